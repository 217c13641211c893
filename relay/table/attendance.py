"""Telling apart the people at a table, in labels and as the targets of commands."""

import re
from dataclasses import dataclass

from adapters.events import Person
from relay.parser import Refusal, fold, plain, tidy
from relay.table import identity
from relay.table.game import Game
from relay.table.names import suggestion
from relay.table.presence import nick_key
from relay.table.wording import echo, listing, safe_nick
from relay.table.world import World
from storage import games
from storage.games import Member

_TARGET = re.compile(r"[<@* ]*(?P<nick>.+?)(?:@(?P<network>[^@~>]+)(?:~(?P<number>\d{1,9}))?)?>?")
_RFC1459 = str.maketrans("[]\\", "{}|")


@dataclass(frozen=True, slots=True)
class Attendee:
    nick: str
    network: str
    member: Member | None
    person: Person | None = None  # Set if they are in one of the rooms now.


def has_stake(game: Game, player_id: int) -> bool:
    member = game.member_for(player_id)
    return member is not None and game.has_stake(member)


def attendee(world: World, game: Game, network: str, person: Person) -> Attendee:
    member = None
    if proofs := identity.link(world.db, network, person):
        member = game.member_for(identity.choose(proofs, lambda p: has_stake(game, p)).player_id)
    return Attendee(safe_nick(person.nick), network, member, person)


def namesakes(world: World, game: Game, nick: str, me: Attendee | None = None) -> list[Attendee]:
    """Each person with this nick: who holds it now or, where nobody does, who last did."""
    key = nick_key(nick)
    found = [me] if me else []
    for network, person in world.presence.holding(world.rooms(game), key):
        if not any(
            a.person and (a.network, a.person.address) == (network, person.address) for a in found
        ):
            found.append(attendee(world, game, network, person))
    found += [Attendee(m.nick, m.network, m) for m in game.seated() if nick_key(m.nick) == key]
    for network, number in games.last_holders(world.db, game.id, key).items():
        if all(other.network != network for other in found):
            found.append(Attendee(nick, network, game.member(number)))
    distinct: dict[object, Attendee] = {}
    for each in found:
        distinct.setdefault(each.member.number if each.member else each, each)
    return list(distinct.values())


def label_among(world: World, one: Attendee, everyone: list[Attendee]) -> str:
    """`ada`, or with a namesake `ada@libera`, or with one on that network too `ada@libera~3`."""
    if len(everyone) < 2:
        return one.nick
    label = f"{one.nick}@{world.network_name(one.network)}"
    twins = sum((other.nick, other.network) == (one.nick, one.network) for other in everyone)
    return f"{label}~{one.member.number}" if twins > 1 and one.member else label


def label_of(world: World, game: Game, one: Attendee) -> str:
    return label_among(world, one, namesakes(world, game, one.nick, one))


def name_of(world: World, game: Game, member: Member) -> str:
    return label_of(world, game, Attendee(member.nick, member.network, member))


def find(world: World, game: Game, typed: str) -> Attendee:
    """The one person meant by a nick, a label, or the name of their character."""
    target = _TARGET.fullmatch(tidy(plain(typed)))
    if target is None:
        raise Refusal("Name someone at this table; !who lists them.")
    nick = safe_nick(target["nick"])
    everyone = _called(world, game, nick)
    found = [
        one
        for one in everyone
        if fold(target["network"] or "") in ("", fold(world.network_name(one.network)))
        and (not target["number"] or (one.member and one.member.number == int(target["number"])))
    ]
    if len({one.network for one in found}) == 1:
        found = [one for one in found if one.nick == nick] or found  # XMPP has both GM and gm.
    if len(found) == 1:
        return found[0]
    if everyone:
        labels = listing((label_among(world, one, everyone) for one in everyone), "or")
        raise Refusal(f"Which {nick} do you mean: {labels}?")
    nicks = dict.fromkeys(m.nick for m in games.members_of(world.db, game.id) if m.player_id)
    raise Refusal(f"Nobody at this table is called {echo(typed)}.{suggestion(nick, nicks)}")


def knows(world: World, game: Game, typed: str) -> bool:
    """Whether anyone goes by this name, even if several do."""
    target = _TARGET.fullmatch(tidy(plain(typed)))
    return target is not None and bool(_called(world, game, safe_nick(target["nick"])))


def enrolled(world: World, game: Game, typed: str) -> Member:
    """The one meant, who becomes a member even if they have only been listening."""
    one = find(world, game, typed)
    if one.member and one.member.player_id:
        return one.member
    if one.person is None:
        raise Refusal(f"{one.nick} is not at this table yet. They can speak here or !join first.")
    proof = identity.identify(world.db, one.network, one.person, world.clock(), lambda _: False)
    return game.enrol(proof.player_id, one.nick, one.network)


def _called(world: World, game: Game, name: str) -> list[Attendee]:
    return namesakes(world, game, name) or _by_other_name(world, game, name)


def _by_other_name(world: World, game: Game, name: str) -> list[Attendee]:
    character = game.cast.named(name) if game.played else None
    if character and character.player is not None:
        member = game.member(character.player)
        return [Attendee(member.nick, member.network, member)]
    # Most IRC servers take {} for the lower case of [].
    wanted = nick_key(name).translate(_RFC1459)
    present = (p.nick for place in world.rooms(game) for p in world.presence.people(place) or ())
    nick = next((nick for nick in present if nick_key(nick).translate(_RFC1459) == wanted), None)
    return namesakes(world, game, nick) if nick else []
