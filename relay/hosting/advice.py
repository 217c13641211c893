"""What the operator should do about each cause of trouble."""

from adapters.events import Cause, Trouble

_ANY = ""  # Whichever protocol.

# {keys} is the network's section of the configuration.
_FOR_A_LOGIN = {
    (Cause.DNS, _ANY): "Check the spelling of {keys}.host, and this machine's DNS.",
    (Cause.DNS, "xmpp"): (
        "Check the spelling of {keys}.jid, and this machine's DNS. If the server is not where "
        "DNS says, set {keys}.host and {keys}.port."
    ),
    (Cause.REFUSED, _ANY): (
        "Check {keys}.port, that the server is running, and that no firewall is in the way."
    ),
    (Cause.CERTIFICATE, _ANY): (
        "Use the name that the certificate was made for, and check this machine's clock. "
        "For a server with its own authority, set {keys}.ca_file."
    ),
    (Cause.PASSWORD, _ANY): (
        "Check the password under {keys}, and that the account has been registered."
    ),
    (Cause.BANNED, _ANY): "Ask the server's staff to lift the ban, and stop the bot until then.",
    (Cause.OTHER, _ANY): (
        "Check the host, port and tls under {keys}, and try them with an ordinary chat client."
    ),
}
_FOR_A_ROOM = {
    (Cause.DNS, _ANY): "Check the spelling of the room under tables, after its @.",
    (Cause.BANNED, _ANY): "Only the room's operators can lift the ban.",
    (Cause.LOCKED, _ANY): (
        "A room's password goes in {keys}.room_passwords. Any other lock is for its operators "
        "to open to the bot."
    ),
    (Cause.ANONYMOUS, _ANY): "Play works. docs/identity.md says how guests keep their characters.",
    (Cause.ANONYMOUS, "xmpp"): (
        "Play works, but people need their keys each time they return. Ask the room's owner to "
        "make the bot an admin, or to show JIDs to everyone."
    ),
    (Cause.OTHER, _ANY): "Check the room's name under tables, then ask its operators.",
}


def advice_for(trouble: Trouble, name: str, protocol: str) -> str:
    advice = _FOR_A_ROOM if trouble.room else _FOR_A_LOGIN
    fitting = ((trouble.cause, protocol), (trouble.cause, _ANY), (Cause.OTHER, _ANY))
    return next(advice[key] for key in fitting if key in advice).format(keys=f"networks.{name}")
