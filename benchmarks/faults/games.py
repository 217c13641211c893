"""Who plays what in a run, and the opening of its two games."""

import asyncio
import re
from pathlib import Path

from benchmarks.faults.kinds.base import eventually
from benchmarks.faults.places import CHAT, INVITED, LISTED, ROOM, SCENE, SEAT
from benchmarks.faults.sequences import PATIENT
from tests.support.browser import LINK

RULES = Path(__file__).with_name("rules")


class Cast:
    """The seed passes each part from one network to the next."""

    def __init__(self, kinds, seed):
        *networks, browsers = kinds
        turn = seed % len(networks)
        first, second, third, fourth = networks[turn:] + networks[:turn]
        self.gms = {LISTED: first.moderator, INVITED: third.inviter}
        self.patients = {LISTED: second.seated[-1], INVITED: fourth.inviter}
        self.scene_players = (second.moderator, third.moderator, browsers.in_scene)
        self.in_scene = frozenset({first.moderator, *self.scene_players})


class Opening:
    def __init__(self, kinds, cast):
        self._kinds, self._cast = kinds, cast
        self._kind_of = {person: kind for kind in kinds for person in kind.people}

    async def open(self):
        await asyncio.gather(self._open_listed_table(), self._open_invited_table())

    async def _open_listed_table(self):
        cast, gm = self._cast, self._cast.gms[LISTED]
        await self._play(gm, f"!game new {LISTED} percentile", "opens")
        invitation = await self._play(gm, "!invite", LINK, privately=True)
        await asyncio.gather(*(kind.take_seats(invitation) for kind in self._kinds))
        names = {person: f"{person.title()}son" for person in cast.scene_players}
        await asyncio.gather(
            *(
                self._play(person, f"!new {name}: Grit, Wits, Luck", f"creates {name}")
                for person, name in (names | {cast.patients[LISTED]: PATIENT}).items()
            )
        )
        split = f"!split {SCENE}: {', '.join(names.values())}"
        await self._play(gm, split, "opens the side scene", privately=True)
        await self._kinds[-1].open_tab()

    async def _open_invited_table(self):
        gm, patient = self._cast.gms[INVITED], self._cast.patients[INVITED]
        networks = self._kinds[:-1]
        await asyncio.gather(*(each.invite_bot() for each in networks))
        for each in networks:
            await self._hears(each.inviter, "This room is now a table")
        for other in (each.inviter for each in networks if each.inviter != gm):
            link = await self._play(gm, "!table link", r"!table link tslink-\w+", privately=True)
            await self._play(other, link, "The rooms are linked")
        await self._play(gm, f"!game new {INVITED} fever", "opens")
        await self._play(patient, f"!new {PATIENT}: Body 2", f"creates {PATIENT}")

    async def _play(self, person, text, answer, privately=False):
        """Type at the table, and return the answer, which may come in private."""
        kind = self._kind_of[person]
        earlier = len(kind.heard(self._place(person, privately)))
        kind.say(self._place(person), text)
        return await self._hears(person, answer, privately, earlier)

    async def _hears(self, person, pattern, privately=False, earlier=0):
        kind, place = self._kind_of[person], self._place(person, privately)
        found = await eventually(lambda: re.search(pattern, " ".join(kind.heard(place)[earlier:])))
        return found[0]

    def _place(self, person, privately=False):
        return self._kind_of[person].place(person, (CHAT if privately else ROOM, SEAT))
