"""Guests on InspIRCd, whom the bot must know again with no account, and an inviter who has one."""

import re
from math import inf

from benchmarks.faults.kinds.base import Network
from benchmarks.faults.places import Absence
from tests.support.bot import CHANNEL, NICK, irc_network
from tests.support.club import PASSWORD
from tests.support.irc_client import IrcClient
from tests.support.ircd import Atheme, Inspircd
from tests.support.proxy import Proxy

_BOT = rf"{NICK}\S*"  # It takes a second nick while a dead link has the first.
_MOVE = re.compile(
    rf":(?P<nick>{_BOT})!\S+ (?:(?P<joins>JOIN)|NICK :?(?P<new>\S+)|QUIT)"
    rf"|:\S+ KICK \S+ (?P<kicked>{_BOT})"
)


def absences_seen(lines, losses, privately):
    """Return when the bot was away from a channel, or from its nick, by the times and the raw lines
    that someone in the channel saw. `losses` are the times at which its link was ended."""
    nicks, starts, returns = set(), list(losses), []
    for at, line in lines:
        if move := _MOVE.match(line):
            if came := move["nick"] if move["joins"] else move["new"]:
                nicks = nicks - {move["nick"]} | {came}
                if came == NICK if privately else move["joins"]:
                    returns.append(at)
            else:
                nicks.discard(move["nick"] or move["kicked"])
                if move["nick"] == NICK if privately else not nicks:
                    starts.append(at)
    return [Absence(start, min((r for r in returns if r > start), default=inf)) for start in starts]


class Irc(Network):
    name = "irc"
    faults = ("restart", "cut", "silence", "kick")
    moderator, inviter, seated = "mara", "kit", ("bob",)
    room, invited_room, bot_address = CHANNEL, "#pepper", NICK

    def __init__(self, folder):
        super().__init__(folder)
        self._latest = {}  # Each person's last message, as `say` returned it.

    async def start(self):
        self.server = await self.enter_async_context(Inspircd(self.folder))
        self.services = await self.enter_async_context(Atheme(self.server))
        self.link = await self.enter_async_context(Proxy(self.server.tls_port))
        await self._connect(IrcClient.register)

    def network(self):
        return irc_network(self.server, port=self.link.port)

    async def reconnect(self):
        await self.services.stop()
        await self.services.start()
        await self._connect(IrcClient.identify)

    async def _connect(self, log_in):
        for person in self.people:
            client = await self.enter_async_context(IrcClient(self.server.port, person))
            self.add_client(person, client)
        await log_in(self.client(self.inviter), PASSWORD)
        await self.client(self.moderator).join(self.room)
        await self.client(self.inviter).join(self.invited_room)

    async def invite_bot(self):
        self.client(self.inviter).raw(f"INVITE {NICK} {self.invited_room}")

    def say(self, place, text):
        """Prose is held if it comes soon after a whisper, so its sender then types `!send`."""
        super().say(place, text)
        if not text.startswith("!"):
            super().say(place, "!send")
        self._latest[place.person] = text
        return text

    def can_change(self, place, handle, word):
        """A command changes its sender's latest post, so that must be this one, and by itself."""
        if self._latest[place.person] != handle:
            return False
        latest = "SELECT message FROM lines WHERE author = ? AND number IS NULL ORDER BY at DESC"
        stored = str(self.bot.query(f"{latest} LIMIT 1", place.person))
        return re.findall(r"prose\d+", stored) == [word]

    def edit(self, place, handle, text):
        super().say(place, f"!edit {text}")

    def remove(self, place, handle, word):
        super().say(place, "!retract")

    def shown(self, place):
        return self.heard(place)

    def absences(self, place, faults):
        """A private chat goes by the listed channel, whose moderator sees who has the nick."""
        room = self.room_of(place)
        seen = (client.lines for client in self.clients[place.person if room else self.moderator])
        lines = [pair for each in seen for pair in each.timed()]
        losses = [fault.start for fault in faults if fault.name != "kick"]
        return absences_seen(lines, losses, privately=not room)

    def is_served(self):
        """It may have the rooms under a second nick, until its dead link gives up the first."""
        runners = {self.moderator: self.room, self.inviter: self.invited_room}
        return super().is_served() and all(
            self.client(person).members[room] == {NICK, person} for person, room in runners.items()
        )

    async def kick(self):
        async with self.until_rejoined():
            self.client(self.moderator).raw(f"KICK {CHANNEL} {NICK}")
