"""Sending each line, and learning whether the server took it."""

import asyncio
import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic

from adapters.base import Lost, Receipt, Refused, RetryAfter, Taken
from adapters.events import Cause
from adapters.irc import timings
from adapters.irc.connection import REFUSALS, TOO_SOON, Stage
from adapters.irc.context import SessionContext
from adapters.irc.flow import Mark
from adapters.irc.own_nick import OwnNick
from adapters.irc.targets import Targets
from adapters.irc.whois import Whois
from adapters.irc.wire import NICK, IrcLine

# By a mode of the channel or the person.
_SHUT_OUT = ("404", "415", "477", "486", "492", "493", "531", "716", "717")
# InspIRCd's word filter uses those numerics too, though it objects only to the one line.
_FILTERED = re.compile(r"Your message to this \w+ was blocked: ")
_ABOUT_NO_TARGET = ("411", "412", "417")
# Solanum's and ircd-hybrid's only word of it, when a channel or a person gets too much from anyone.
_THROTTLED = re.compile(r"Message to (\S+) throttled")
_STATED_WAIT = re.compile(r"wait ([0-9]{1,4}) seconds")


@dataclass(slots=True, eq=False)
class _Sent:
    to: str  # Folded.
    text: str
    at: float
    mark: Mark
    receipt: asyncio.Future[Receipt]


class Receipts:
    """A server answers in order: a line with no refusal before a later PONG was taken."""

    def __init__(self, context: SessionContext, own_nick: OwnNick, whois: Whois) -> None:
        self.targets = Targets()
        self._context = context
        self._connection = connection = context.connection
        self._fold = context.features.fold
        self._own_nick = own_nick
        self._whois = whois
        self._loop = asyncio.get_running_loop()
        self._open: deque[_Sent] = deque()
        self._any_open = asyncio.Event()
        connection.on_read = self._on_read
        connection.on(REFUSALS, self._on_refusal, Stage.SESSION)
        connection.on("263 FAIL", self._on_refused_command)
        connection.on("NOTICE", self._on_notice)
        connection.on("KICK", self._on_kick)

    def send(
        self, to: str, text: str, obstacle: Callable[[], Receipt | None]
    ) -> asyncio.Future[Receipt]:
        """The line may have to wait its turn, so `obstacle` is asked just before it goes."""
        receipt: asyncio.Future[Receipt] = self._loop.create_future()
        line, folded = f"PRIVMSG {to} :{text}", self._fold(to)

        def write() -> None:
            outcome = Lost() if self._connection.failure else obstacle() or self._too_soon(folded)
            if outcome:
                _settle(receipt, outcome)
            else:
                mark = self._connection.write(line)
                self._open.append(_Sent(folded, text, monotonic(), mark, receipt))
                self._any_open.set()

        self._connection.flow.when_free(len(line.encode()) + 2, write)
        return receipt

    def echoed(self, to: str, text: str) -> None:
        """An echo that the server has altered matches nothing, and is left to a barrier."""
        to = self._fold(to)
        for sent in self._open:
            if sent.text == text and sent.to == to:
                self._open.remove(sent)
                self._take(sent)
                self._connection.flow.confirm(sent.mark)
                return

    async def keep_confirming(self) -> None:
        allowance = self._context.allowance
        while await self._any_open.wait():
            echoes = "echo-message" in self._context.features.capabilities
            patience = timings.ECHO if echoes else timings.BARRIER
            if not self._open:
                self._any_open.clear()
            elif (wait := self._open[0].at + patience - monotonic()) > 0:
                await asyncio.sleep(wait)
            else:
                await allowance.take()
                await self.barrier()
                await asyncio.sleep(2 * allowance.seconds_per_line)

    async def barrier(self) -> None:
        if self._open:
            await self._connection.round_trip()

    def close(self) -> None:
        self._settle_all(lambda _: True, Lost())

    def _take(self, sent: _Sent) -> None:
        self.targets.wrote_to(sent.to)
        _settle(sent.receipt, Taken())

    def _too_soon(self, to: str) -> Receipt | None:
        wait = self.targets.seconds_until(to)
        return RetryAfter(wait) if wait and NICK.fullmatch(to) else None

    def _on_read(self, mark: Mark) -> None:
        while self._open and self._open[0].mark <= mark:
            self._take(self._open.popleft())

    def _on_refusal(self, line: IrcLine) -> None:
        """The server does not say which line it means, so it may be any that is open."""
        if line.command in _ABOUT_NO_TARGET:
            self._settle_all(lambda _: True, Refused())
            return
        # ngircd names someone who shuts out strangers only at the end of its sentence.
        to = self._fold(line.params[1] if len(line.params) > 2 else line.last.rpartition(" ")[2])
        answer = self._whois.arriving
        if answer and self._fold(answer.nick) == to and line.command not in _SHUT_OUT + TOO_SOON:
            return  # Some numerics in the range of refusals are part of that answer.
        locked = line.command in _SHUT_OUT and not _FILTERED.match(line.last)
        outcome: Receipt = Refused(Cause.LOCKED if locked else Cause.OTHER)
        if line.command == "439" and (stated := _STATED_WAIT.search(line.last)):
            outcome = RetryAfter(int(stated[1]) + 1)
            self.targets.refuse(to, outcome.seconds)
            self._give_up_new_targets_after(to, outcome)
        elif line.command in TOO_SOON:
            outcome = RetryAfter(timings.NEW_TARGET)
        self._settle_all(lambda sent: sent.to == to, outcome)

    def _give_up_new_targets_after(self, refused: str, outcome: Receipt) -> None:
        """Their lines will be refused too, and perhaps in silence."""
        order = list(dict.fromkeys(sent.to for sent in self._open))
        if refused in order:
            later = set(filter(self._too_soon, order[order.index(refused) :]))
            self._settle_all(lambda sent: sent.to in later, outcome)

    def _on_refused_command(self, line: IrcLine) -> None:
        if "PRIVMSG" in line.params[:2]:
            too_soon = line.command == "263"
            self._settle_all(lambda _: True, RetryAfter(timings.BUSY) if too_soon else Refused())

    def _on_notice(self, line: IrcLine) -> None:
        if not line.userhost and (throttled := _THROTTLED.search(line.last)):
            to = self._fold(throttled[1])
            self._settle_all(lambda sent: sent.to == to, RetryAfter(timings.THROTTLED))

    def _on_kick(self, line: IrcLine) -> None:
        if self._own_nick.matches(line.params[1]):
            self._settle_all(lambda sent: sent.to == self._fold(line.params[0]), Lost())

    def _settle_all(self, meant: Callable[[_Sent], bool], outcome: Receipt) -> None:
        for sent in filter(meant, self._open):
            _settle(sent.receipt, outcome)
        self._open = deque(sent for sent in self._open if not meant(sent))


def _settle(receipt: asyncio.Future[Receipt], outcome: Receipt) -> None:
    if not receipt.done():  # Its holder may have cancelled it.
        receipt.set_result(outcome)
