"""The questions that `tableside init` asks."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from relay.config import BadConfig, Config, validate

Values = dict[str, Any]
Changes = Callable[[str], Values]  # What an answer would add to the configuration.

NONE = "none"
NICK = "tableside"
_STAND_IN = "not asked yet"  # A name cannot be checked without a password.


class Terminal(Protocol):
    def ask(self, question: str, default: str = "", secret: bool = False) -> str: ...

    def say(self, text: str) -> None: ...


class Interview:
    """Each answer is tried as part of the whole, so the result is one that `serve` accepts."""

    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal
        self._values: Values = {"networks": {}}

    def conduct(self) -> Values:
        while not self._values["networks"]:
            self._irc()
            self._xmpp()
            if not self._values["networks"]:
                self._terminal.say("The bot needs at least one network.")
        self._optional(
            "Public address for the games' web pages, such as https://dice.example.org",
            lambda url: {"web": {"url": url}},
        )
        return self._values

    def _irc(self) -> None:
        irc = partial(_network, "irc")

        def server(typed: str) -> Values:
            host, port = typed.split(":") if typed.count(":") == 1 else (typed, "6697")
            return irc(host=host, port=port)

        fix = "write it like irc.example.org or irc.example.org:6697"
        if not self._optional("IRC server, as HOST or HOST:PORT", server, "irc.libera.chat", fix):
            return
        if (port := int(self._values["networks"]["irc"]["port"])) != 6697:
            usual = "no" if port == 6667 else "yes"
            self._needed("Does that port use TLS", lambda tls: irc(tls=tls), usual)
        self._needed("The bot's nick", lambda nick: irc(nick=nick), NICK)
        self._optional(
            "Your own nick, to show who runs the bot",
            lambda owner: irc(real_name=f"Tableside, a bot for tabletop games, run by {owner}"),
        )
        self._optional(
            "Channel, such as #saltmarket",
            lambda name: self._room("irc", name if name[0] in "#&" else f"#{name}"),
        )
        if self._optional(
            "The bot's NickServ account", lambda name: irc(account=name, password=_STAND_IN)
        ):
            self._needed("Its password", lambda password: irc(password=password), secret=True)

    def _xmpp(self) -> None:
        nick = self._values["networks"].get("irc", {}).get("nick", NICK)
        xmpp = partial(_network, "xmpp", nick=nick)
        if self._optional(
            "The bot's XMPP account, such as tableside@example.org",
            lambda jid: xmpp(jid=jid, password=_STAND_IN),
        ):
            self._needed("Its password", lambda password: xmpp(password=password), secret=True)
            self._optional("Room, such as salt@rooms.example.org", partial(self._room, "xmpp"))

    def _room(self, network: str, name: str) -> Values:
        others = self._values.get("tables", {}).get("main", [])
        return {"tables": {"main": [*others, f"{network}/{name}"]}}

    def _needed(
        self, question: str, changes: Changes, default: str = "", secret: bool = False
    ) -> None:
        while not self._accept(changes(self._terminal.ask(question, default, secret))):
            pass

    def _optional(
        self, question: str, changes: Changes, default: str = NONE, fix: str = ""
    ) -> bool:
        """False if they want none. `fix` is for an answer that fills more than one key."""
        question += "" if default == NONE else f", or {NONE}"
        while (answer := self._terminal.ask(question, default)).lower() not in (NONE, "no", "n"):
            if self._accept(changes(answer), fix):
                return True
        return False

    def _accept(self, changes: Values, fix: str = "") -> bool:
        values = _merged(self._values, changes)
        try:
            validate(Config, values, Path())
        except BadConfig as error:
            self._terminal.say(f"That will not do: {fix or error.faults[0].partition(': ')[2]}.")
            return False
        self._values = values
        return True


def _network(protocol: str, **settings: str) -> Values:
    return {"networks": {protocol: {"protocol": protocol, **settings}}}


def _merged(old: Values, new: Values) -> Values:
    return old | {
        key: _merged(old.get(key, {}), value) if isinstance(value, dict) else value
        for key, value in new.items()
    }
