# Sourced after environment.sh. Gets the Debian packages whose programs the tests start.

# While this file refuses, Debian's packages do not start their services as they are installed.
policy=/usr/sbin/policy-rc.d

missing_from() {
    for package; do
        case $package in
        ejabberd) program=ejabberdctl ;;
        iproute2) program=ip ;;
        webkit2gtk-driver) program=WebKitWebDriver ;;
        xvfb) program=Xvfb ;;
        *) program=$package ;;
        esac
        (PATH=$PATH:/usr/sbin && command -v "$program" >/dev/null) || printf ' %s' "$package"
    done
}

as_root() {
    if [ "$(id -u)" = 0 ]; then env PATH="$PATH:/usr/sbin:/sbin" "$@"; else sudo "$@"; fi
}

apt_install() (
    if [ ! -e "$policy" ]; then
        trap 'as_root rm -f "$policy"' EXIT
        trap 'exit 1' HUP INT TERM
        printf '#!/bin/sh\nexit 101\n' | as_root tee "$policy" >/dev/null || exit
        as_root chmod 755 "$policy" || exit
    fi
    # One broken source fails the update, though the others may have all that is needed.
    as_root apt-get update -qq || true
    as_root env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
        apt-get install -y -qq --no-install-recommends --no-upgrade --no-remove "$@"
)

switch_off() {
    as_root service "$1" stop >/dev/null 2>&1 || true
    as_root systemctl disable "$1" >/dev/null 2>&1 || as_root update-rc.d "$1" disable ||
        echo "Could not disable the $1 service; please do that yourself." >&2
}

# Usage: get_packages "SERVERS" "TOOLS". A server that was there before is left as it is.
get_packages() {
    new_servers=$(missing_from $1)
    missing=$new_servers$(missing_from $2)
    new_epmd=$(missing_from epmd) # Erlang's name service, which comes with ejabberd.
    [ -n "$missing" ] || return 0

    if command -v apt-get >/dev/null && as_root true; then
        echo "Installing$missing ..." >&2
        apt_install $missing >&2 || true
        for server in $new_servers; do
            [ -n "$(missing_from "$server")" ] || switch_off "$server"
        done
        if [ "$new_epmd" != "$(missing_from epmd)" ]; then
            as_root epmd -kill >/dev/null 2>&1 || true # The package's own script starts one.
            as_root systemctl disable epmd.socket epmd.service >/dev/null 2>&1 || true
        fi
    fi
    missing=$(missing_from $missing)
    [ -z "$missing" ] || fail "These programs are needed, and could not be installed:$missing"
}

# Usage: unpack_package PACKAGE. For one that Debian will not install beside the others, as
# ircd-hybrid beside ngircd. Its files go under $venv/packages/PACKAGE.
unpack_package() (
    target=$venv/packages/$1
    [ ! -d "$target" ] || exit 0
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    cd "$work"
    download="apt-get download -qq -o APT::Sandbox::User=root $1"
    $download || { as_root apt-get update -qq || true; $download; } ||
        fail "The package $1 is needed, and could not be downloaded."
    needs=$(dpkg-deb --field ./*.deb Depends | sed 's/ ([^)]*)//g; s/,//g')
    dpkg --status $needs >/dev/null 2>&1 || apt_install $needs >&2
    dpkg-deb --extract ./*.deb files
    mkdir -p "$venv/packages"
    mv files "$target"
)
