"""How an operator sets up XMPP: from a URL, by `tableside init`, and with `doctor`'s advice."""

from functools import partial
from urllib.parse import unquote, urlsplit

from adapters.advice import FOR_A_SERVER, Advice
from adapters.events import Cause
from adapters.protocols import MissingVariable, UrlForm, UrlRoom, are_installed, how_to_install
from adapters.questions import NICK, STAND_IN, Questions, SettingValues

_VARIABLES = {key: f"TABLESIDE_XMPP_{key.upper()}" for key in ("jid", "password", "host", "port")}
_ACCOUNT = f"{_VARIABLES['jid']} and {_VARIABLES['password']}"

OMEMO_MODULES = ("omemo", "oldmemo", "xmlschema")
WITHOUT_OMEMO = (
    "OMEMO is not installed, so players whose apps encrypt direct chats, such as Conversations, "
    "Monal and Dino, must turn that off to write to the bot."
)
_LICENCE = (
    "OMEMO uses the library Oldmemo, which is under the AGPL-3.0. If you change it, or a program "
    "built on it, that licence has you offer the source to everyone who chats with the bot. If you "
    "pass on the bot with it, the whole must be under the AGPL. See docs/reference/networks.md."
)

TEMPLATE = """\
jid: {{ settings.jid }}
password: {{ settings.secret }}  # Or password_env: the name of a variable that holds it.
nick: {{ settings.nick }}
{% if settings.host %}
host: {{ settings.host }}
{% if settings.port %}
port: {{ settings.port }}
{% endif %}
{% else %}
# If DNS does not say where the server is:
# host: xmpp.example.org
# port: 5222
{% endif %}
"""

ADVICE = FOR_A_SERVER | Advice(
    login={
        Cause.DNS: (
            "Check the spelling of {keys}.jid, and this machine's DNS. If the server is not where "
            "DNS says, set {keys}.host and {keys}.port."
        ),
        Cause.NO_ARCHIVE: (
            "Play works. Ask the server's staff for mod_mam or mod_stream_mgmt (ejabberd), or for "
            "mam or smacks (Prosody)."
        ),
        Cause.NO_ENCRYPTION: (
            "Play works in rooms, and with encryption off. Ask the server's staff for mod_pubsub "
            "with its pep plugin (ejabberd), or for pep (Prosody)."
        ),
    },
    room={
        Cause.DNS: "Check the spelling of the room under tables, after its @.",
        Cause.UNPROVEN: (
            "Ask the room's owner to make the bot's JID an admin of the room, or to show JIDs to "
            'anyone (muc#roomconfig_whois; "anonymous: false" in ejabberd). Or name a new room '
            "under tables: the bot makes it, and sees JIDs there."
        ),
        Cause.NO_ARCHIVE: (
            "Play works. Ask the server's staff for mod_mam (ejabberd) or muc_mam (Prosody), and "
            "the room's owner to turn on archiving, and to let the bot read it."
        ),
    },
)


def has_omemo() -> bool:
    return are_installed(OMEMO_MODULES)


def ask(questions: Questions) -> None:
    nick = questions.latest("nick", NICK)
    if questions.optional(
        "The bot's XMPP account, such as tableside@example.org",
        lambda jid: {"jid": jid, "password": STAND_IN, "nick": nick},
    ):
        questions.needed("Its password", lambda password: {"password": password}, secret=True)
        questions.room("Room, such as salt@rooms.example.org")
        if has_omemo():
            questions.say("Direct chats can be encrypted, since OMEMO is installed.")
        else:
            questions.say(f"{WITHOUT_OMEMO} To add it, {how_to_install('omemo')}.")
        questions.say(_LICENCE)
        questions.at_end(partial(_ask_for_host, questions, questions.latest("jid")))


def _ask_for_host(questions: Questions, jid: str) -> None:
    """Ask where the account's server is, unless its domain has SRV records."""
    from adapters.xmpp.routes import is_published

    if not is_published(domain := jid.partition("@")[2]):
        questions.say(f"DNS has no record of where {domain}'s XMPP server is.")
        questions.optional(
            f"Its HOST or HOST:PORT, unless that is {domain} itself",
            _server,
            fix="write it like xmpp.example.org or xmpp.example.org:5222",
        )


def _server(typed: str) -> SettingValues:
    host, _, port = typed.partition(":")
    return {"host": host, "port": port} if typed.count(":") == 1 else {"host": typed}


def _read_url(url: str, given: SettingValues) -> UrlRoom:
    parts = urlsplit(url)
    if parts.netloc or ":" in parts.path or parts.query not in ("", "join"):
        raise ValueError
    if not given.keys() >= {"jid", "password"}:
        raise MissingVariable(f"an XMPP room needs an account; set {_ACCOUNT}.")
    return UrlRoom("xmpp", given, unquote(parts.path))


URL = UrlForm(
    ("xmpp",),
    "xmpp:tavern@rooms.example.org",
    _read_url,
    _VARIABLES,
    help=f"The XMPP account comes from {_ACCOUNT}.",
)
