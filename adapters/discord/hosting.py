"""How an operator sets up Discord: from a URL, by `tableside init`, and with `doctor`'s advice."""

import re
from base64 import urlsafe_b64decode

from adapters.advice import Advice
from adapters.events import Cause
from adapters.protocols import MissingVariable, UrlForm, UrlRoom
from adapters.questions import Questions, SettingValues

_VARIABLE = "TABLESIDE_DISCORD_TOKEN"
# A message's link names its channel too.
CHANNEL_LINK = re.compile(
    r"https://(?:\w+\.)?discord(?:app)?\.com/channels/[0-9]+/([0-9]+)(?:/[0-9]*)?", re.IGNORECASE
)
# View Channel, Send Messages, Read Message History, Manage Webhooks, Send Messages in Threads.
PERMISSIONS = sum(1 << bit for bit in (10, 11, 16, 29, 38))
TURN_ON_INTENT = "turn on Message Content Intent on the Bot page of Discord's Developer Portal"

TEMPLATE = """\
token: {{ settings.secret }}  # Or token_env: the name of a variable that holds it.
"""

ADVICE = Advice(
    login={
        Cause.DNS: "Check this machine's DNS.",
        Cause.REFUSED: "Check that no firewall keeps this machine from Discord.",
        Cause.PASSWORD: "Reset the token on the Developer Portal's Bot page, and set {keys}.token.",
        Cause.LOCKED: "The switch is under Privileged Gateway Intents. "
        "See docs/reference/networks.md.",
        Cause.BANNED: "Stop every program that uses Discord from this address, and wait an hour.",
        Cause.PACE: "Look in the log for why the bot keeps reconnecting.",
    },
    room={Cause.LOCKED: "Give that to the bot's role, in the server's and the channel's settings."},
)


def invitation(application_id: int) -> str:
    """Return the URL that adds the bot to a server, with the permissions that it needs."""
    query = f"client_id={application_id}&scope=bot&permissions={PERMISSIONS}"
    return f"https://discord.com/oauth2/authorize?{query}"


def ask(questions: Questions) -> None:
    if questions.optional(
        "The Discord bot's token, from the Developer Portal",
        lambda token: {"token": token},
        secret=True,
    ):
        questions.room("Channel, as its copied link or its id")
        questions.say(f"If you have not yet, {TURN_ON_INTENT}.")
        if application_id := _id_in(questions.latest("token")):
            questions.say(f"Add the bot to your server at {invitation(application_id)}")
        else:
            questions.say("tableside doctor gives the address that adds the bot to your server.")


def _id_in(token: str) -> int | None:
    """Return the application id that a token starts with, or None: Discord promises no such id."""
    try:
        return int(urlsafe_b64decode(token.removeprefix("Bot ").partition(".")[0] + "=="))
    except ValueError:
        return None


def _read_url(url: str, given: SettingValues) -> UrlRoom:
    if not CHANNEL_LINK.fullmatch(url):
        raise ValueError
    if not given:
        raise MissingVariable(f"a Discord channel needs a bot's token; set {_VARIABLE}.")
    return UrlRoom("discord", given, url)


URL = UrlForm(
    ("https",),
    "https://discord.com/channels/SERVER/CHANNEL",
    _read_url,
    {"token": _VARIABLE},
    help=f"The Discord bot's token comes from {_VARIABLE}.",
)
