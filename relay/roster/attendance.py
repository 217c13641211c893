"""Telling apart the people at a table, in labels and as the targets of commands.

On each network a nick belongs to the first member of the game who used it, present or not. Anyone
else who goes by it is labelled apart, and a name that could mean either is refused. The nick passes
on only when its owner is out of the game, or is a guest who is not coming back.
"""

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from functools import partial

from adapters.events import Person, Roster
from adapters.messages import Name, Phrase
from relay.game.game import Game
from relay.game.world import World
from relay.parsing.names import matches, near_misses
from relay.parsing.text import fold, plain, tidy
from relay.people import identity
from relay.people.nicks import nick_key, safe_nick
from relay.people.presence import Place
from relay.roster import admission
from relay.text.refusal import Refusal
from relay.text.wording import Wording, echo, mentions, phrase
from storage import games, people
from storage.games import Member
from storage.people import Proof

GUEST_KEEPS_NICK_SECONDS = 24 * 3600  # Counted from the last line of a guest who has gone.

_TARGET = re.compile(r"(?P<nick>.*?\S)(?:@(?P<network>[^@~]+))?(?:~(?P<number>[0-9]{1,9}|new))?")
_IN_CHARACTER = re.compile(r"(?P<character>.+) \((?P<player>[^()]+)\)")
_LABEL_ENDING = re.compile(r"( whispers)?( \[[^][]+\])?$", re.IGNORECASE)
_LOWER_BRACKETS = str.maketrans("[]\\", "{}|")


@dataclass(frozen=True, slots=True)
class Attendee:
    nick: str
    network: str
    member: Member | None
    person: Person | None = None  # Set if they are in one of the rooms now.

    @property
    def who(self) -> object:
        """A key that is equal for one player under any nick and on any network."""
        return self.member.number if self.member else self

    @property
    def number(self) -> str:
        """What follows the `~` in their label."""
        return str(self.member.number) if self.member else "new"


def stake(world: World, here: Game | None, player_id: int) -> int:
    """Return how much a player has to lose, from 0 to 2.

    A chair or a character counts 2 in an open game, and 1 in a shelved one. While a game is open
    `here`, no other game counts.
    """
    rows = [here.row] if here and here.played else games.of_player(world.db, player_id)
    held = (
        game
        for game in map(world.game, rows)
        if (member := game.member_for(player_id)) and game.has_stake(member)
    )
    return max((1 + game.row.open for game in held), default=0)


def identify(world: World, here: Game | None, network: str, person: Person) -> Proof:
    """Return the proof that says who a person is, making a new player if need be."""
    return identity.identify(world.db, network, person, world.clock(), partial(stake, world, here))


def attendee(world: World, game: Game, network: str, person: Person) -> Attendee:
    """Return a person in a room as an attendee, with their member if they have one."""
    member = None
    if proofs := identity.stored(world.db, person):
        member = game.member_for(identity.choose(proofs, partial(stake, world, game)).player_id)
    return Attendee(safe_nick(person.nick), network, member, person)


def update_roster(world: World, roster: Roster) -> list[Proof]:
    """Follow a change in a room, and return the proofs of the players who have come."""
    leavers, newcomers = world.presence.update(roster)
    proofs = [p for person in newcomers for p in identity.link(world.db, roster.network, person)]
    game = world.game_at((roster.network, roster.room))
    for person in leavers + newcomers:
        claim_nick(world, game, attendee(world, game, roster.network, person))
    return proofs


def claim_nick(world: World, game: Game, one: Attendee) -> None:
    """Make a member the owner of the nick that they use, unless it is someone else's."""
    key = nick_key(one.nick)
    number = game.nick_owners(key).get(one.network)
    if one.member and number != one.member.number:
        owner = _owner(world, game, number) if number else None
        if owner is None or owner.number == one.member.number:
            game.own_nick(one.member, key, one.network)


def pass_nick_on(world: World, game: Game, number: int) -> None:
    """Pass a departed guest's nick to the namesake who now has their character or chair.

    Call it after a GM has taken one of those from this member. The namesake is the same person, who
    came back without their key.
    """
    old = game.member(number)
    if not game.has_stake(old) and not _has_proof(world, old):
        key = nick_key(old.nick)
        heirs = [m for m in _players_called(world, game, key) if game.has_stake(m)]
        for network, owner in game.nick_owners(key).items():
            if owner == number and len(heirs) == 1:
                game.own_nick(heirs[0], key, network)


def inherit_nick(world: World, game: Game, gm: Member) -> None:
    """Give a new GM their nick, if it belongs to a GM who was a guest and has gone.

    Whoever appointed them has taken them for that GM. Only the label passes: the old GM keeps the
    chair, so a command that names the nick alone still asks which of the two is meant.
    """
    key = nick_key(gm.nick)
    for network, owner in game.nick_owners(key).items():
        if owner in game.gms and not _has_proof(world, game.member(owner)):
            game.own_nick(gm, key, network)


def namesakes(world: World, game: Game, nick: str, me: Attendee | None = None) -> list[Attendee]:
    """Return those who go by a nick now, and those who own it. A player may be listed twice."""
    key = nick_key(nick)
    found = [me] if me else []
    listed = {(me.network, me.person.address)} if me and me.person else set()
    for network, person in world.presence.holding(world.all_rooms(game), key):
        if (network, person.address) not in listed:
            listed.add((network, person.address))
            found.append(attendee(world, game, network, person))
    found += [as_last_heard(m) for m in game.seated() if nick_key(m.nick) == key]
    for network, number in game.nick_owners(key).items():
        if same := next((one for one in found if one.who == number), None):
            if same.network != network:
                found.append(replace(same, network=network))
        elif owner := _owner(world, game, number):
            found.append(
                Attendee(owner.nick if nick_key(owner.nick) == key else nick, network, owner)
            )
    return found


def label_among(world: World, one: Attendee, everyone: list[Attendee]) -> str:
    """Return a label that tells someone from their namesakes.

    It is `ada` with no namesake, `ada@libera` with one, and `ada@libera~3` with one on the same
    network.
    """
    networks = [other.network for other in everyone if other.who != one.who]
    if not networks:
        return one.nick
    label = f"{one.nick}@{world.network_name(one.network)}"
    return f"{label}~{one.number}" if one.network in networks else label


def label_of(world: World, game: Game, one: Attendee) -> Name:
    """Return what the table calls an attendee now."""
    return _named(one, label_among(world, one, namesakes(world, game, one.nick, one)))


def name_of(world: World, game: Game, member: Member) -> Name:
    """Return what the table calls a member now, by the nick that they last used."""
    return label_of(world, game, as_last_heard(member))


def lasting_name(game: Game, member: Member) -> str:
    """Return a member's name for pages and the turn order, which ignore who is present.

    It is `ada`, or `ada~3` if another member had the nick first.
    """
    first = _first_owner(game, member.nick) or member.number
    return member.nick if first == member.number else f"{member.nick}~{member.number}"


def in_chronicle(game: Game, name: Name) -> Name:
    """Return a name from the record as pages and exports show it, which is with no network.

    A label such as `ada@libera~3` told of who else was in the room then. It becomes `ada`, or
    `ada~3` if the nick belongs to another. Two GMs with one nick are a GM who has come back.
    """
    nick, labelled, _ = name.text.partition("@")
    if not labelled or name.member is None:
        return name
    owner = _first_owner(game, nick) or name.member
    is_plain = owner == name.member or {owner, name.member} <= set(game.gms)
    return replace(name, text=nick if is_plain else f"{nick}~{name.member}")


def by_lasting_name(game: Game, name: str) -> int | None:
    """Return the number of the member with this `lasting_name`, or None."""
    nick, _, number = name.partition("~")
    if number.isdecimal() and games.member(game.db, game.id, number=int(number[:9])):
        return int(number[:9])
    return None if number else _first_owner(game, nick)


def find(world: World, game: Game, typed: str, unlikely: Container[object] = ()) -> Attendee:
    """Return the one person meant by a nick, a label, or the name of their character.

    `unlikely` has the numbers of members to whom the command could do nothing. They give way to a
    namesake who is here.
    """
    target = _target(game, typed)
    if target is None:
        raise Refusal("missing-argument", "Name someone at this table. !who lists them.")
    nick = safe_nick(target["nick"])
    everyone = _called(world, game, nick)
    number = (target["number"] or "").lstrip("0")
    if number.isdigit():  # A label still means them after the nick has passed on.
        member = games.member(world.db, game.id, number=int(number))
        if member and nick_key(member.nick) == nick_key(nick):
            everyone.append(as_last_heard(member))
    found = _distinct(
        [
            one
            for one in everyone
            if fold(target["network"] or "") in ("", fold(world.network_name(one.network)))
            and (not target["number"] or number == one.number)
        ]
    )
    likely = [one for one in found if one.who not in unlikely]
    if len(likely) == 1 and (likely[0].person or (likely[0].member and likely[0].member.seat)):
        found = likely
    if len(found) == 1:
        if not target["network"] and not number:
            _require_no_rival(world, game, found[0], nick)
        return found[0]
    if everyone:
        choices = (_choice(world, game, one, everyone) for one in _distinct(everyone))
        raise Refusal(
            "which-person", "Which {} do you mean: {}?", Name(nick), mentions(choices, "or")
        )
    raise Refusal(
        "unknown-person",
        "Nobody at this table is called {}.{}",
        echo(typed),
        _guess(world, game, nick),
    )


def has_namesake(world: World, game: Game, typed: str) -> bool:
    """Return whether the text is a nick that several people go by, or a label with one."""
    target = _target(game, typed)
    return bool(target and _distinct(_by_nick(world, game, safe_nick(target["nick"])))[1:])


def knows(world: World, game: Game, typed: str) -> bool:
    """Return whether anyone goes by this name, even if several do."""
    target = _target(game, typed)
    return target is not None and bool(_called(world, game, safe_nick(target["nick"])))


def enrolled(world: World, game: Game, one: Attendee) -> Member:
    """Return an attendee's member, making one if they have only been listening."""
    if admission.is_banned(game, one.member, one.person):
        raise Refusal("banned", "{} is banned from this game. First type !unban.", Name(one.nick))
    require_no_host_ban(game, one)
    if one.member and one.member.player_id:
        return one.member
    if one.person is None:
        raise Refusal(
            "not-at-table",
            "{} is not at this table yet. They can speak here or !join first.",
            Name(one.nick),
        )
    proof = identify(world, game, one.network, one.person)
    return game.enrol(proof.player_id, one.nick, one.network)


def require_no_host_ban(game: Game, one: Attendee) -> None:
    """Refuse to involve someone whom the host has banned, since they would never hear of it."""
    player_id = one.member.player_id if one.member else None
    if admission.is_banned_by_host(game.db, player_id, one.person.proofs if one.person else ()):
        raise Refusal("banned", "My host has banned {}.", Name(one.nick))


def _guess(world: World, game: Game, name: str) -> Wording:
    """Return a suggestion of whom an unknown name may mean.

    Part of a name is only ever a suggestion, since a wrong guess would hand over a whisper.
    """
    nicks = dict.fromkeys(m.nick for m in games.members_of(world.db, game.id) if m.player_id)
    played = [each.name for each in game.cast.of_players()] if game.played else []
    if begun := matches(name, [*nicks, *played]):
        return phrase(" Did you mean {}? Type the whole name.", mentions(map(Name, begun), "or"))
    if near := near_misses(name, nicks):
        return phrase(" Did you mean {}?", mentions(map(Name, near), "or"))
    return phrase(" Choose {}.", mentions(map(Name, nicks), "or", most=22)) if nicks else ""


def as_last_heard(member: Member) -> Attendee:
    """Return the member as an attendee, by the nick and the network that they last used."""
    return Attendee(member.nick, member.network, member)


def as_now_heard(world: World, game: Game, member: Member) -> Attendee:
    """Return the member as they are in one of the rooms now, or else as they were last heard."""
    present = (one for one in namesakes(world, game, member.nick) if one.who == member.number)
    return next(present, as_last_heard(member))


def is_in(world: World, rooms: Iterable[Place], member: Member) -> bool:
    """Return whether the member is in one of these rooms now, by a proof and not by a nick."""
    present = (person for place in rooms for person in world.presence.people(place) or ())
    if not (shown := {proof for person in present for proof in person.proofs}):
        return False
    proofs = people.proofs_of(world.db, member.player_id) if member.player_id else []
    return any(each.proof in shown for each in proofs)


def _named(one: Attendee, label: str) -> Name:
    return Name(label, one.member.number if one.member else None)


def _distinct(found: list[Attendee]) -> list[Attendee]:
    """Return each player once, as they were first listed."""
    distinct: dict[object, Attendee] = {}
    for each in found:
        distinct.setdefault(each.who, each)
    return list(distinct.values())


def _choice(world: World, game: Game, one: Attendee, everyone: list[Attendee]) -> Phrase:
    """Return an attendee's label, with what else tells them from their namesakes."""
    facts = game.roles_of(one.member) if one.member and game.played else []
    if one.person or (one.member and one.member.seat):
        facts.append("here now" if one.person else "seated")
    else:
        facts.append("not here by that nick")
    return phrase("{} ({})", _named(one, label_among(world, one, everyone)), ", ".join(facts))


def _first_owner(game: Game, nick: str) -> int | None:
    """Return the lowest number among the members who own this nick on any network, or None."""
    return min(game.nick_owners(nick_key(nick)).values(), default=None)


def _has_proof(world: World, member: Member) -> bool:
    """Return whether a member has an account or a connection, and so needs no key."""
    return bool(member.player_id and people.proofs_of(world.db, member.player_id))


def _owner(world: World, game: Game, number: int) -> Member | None:
    """Return the member who now owns a nick that this member claimed, or None if it is free."""
    member = game.member(number)
    if game.has_stake(member):
        return member
    if not member.took_part or member.player_id is None:
        return None
    if other := identity.logged_in_as(world.db, member.player_id):
        return game.member_for(other) or member
    if identity.can_return(world.db, member.player_id):
        return member
    silence = world.clock() - games.last_heard(world.db, member)
    return member if silence < GUEST_KEEPS_NICK_SECONDS else None


def _players_called(world: World, game: Game, key: str) -> list[Member]:
    """Return all who last spoke by this nick and are still in the game.

    It reads every member, so it is too slow for labels.
    """
    return [
        member
        for member in games.members_of(world.db, game.id)
        if member.player_id and nick_key(member.nick) == key
        if game.has_stake(member) or (member.took_part and _has_proof(world, member))
    ]


def _target(game: Game, typed: str) -> re.Match[str] | None:
    """Parse a name into its nick, network and number.

    The name may be any label as it was copied, such as `<Vex (ann) [Salt Market]>`.
    """
    name = tidy(plain(typed)).lstrip("<@* ").removesuffix(">")
    name = re.sub(_LABEL_ENDING, "", name)
    spoken = _IN_CHARACTER.fullmatch(name)
    if spoken and game.played and game.cast.named(spoken["character"]):
        name = spoken["player"]
    return _TARGET.fullmatch(name)


def _require_no_rival(world: World, game: Game, one: Attendee, name: str) -> None:
    """Refuse a name that is one person's nick and another's character.

    Otherwise anyone could take that name as a nick, and get what is meant for its player.
    """
    player = _player_of(game, name)
    if player and player != one.member:
        raise Refusal(
            "nick-or-character",
            "{} could mean two people. Type {} for whoever has that nick, or {} for whoever plays "
            "that part.",
            Name(name),
            _named(one, f"{name}@{world.network_name(one.network)}"),
            name_of(world, game, player),
        )


def _player_of(game: Game, name: str) -> Member | None:
    """Return the member who plays the character of this name, or the only GM for "gm"."""
    if fold(name) == "gm" and len(game.gms) == 1:
        return game.member(game.gms[0])
    character = game.cast.named(name) if game.played else None
    return game.member(character.player) if character and character.player is not None else None


def _called(world: World, game: Game, name: str) -> list[Attendee]:
    """Return everyone whom a name could mean: as a nick or, failing that, in any other way."""
    return _by_nick(world, game, name) or _by_other_name(world, game, name)


def _by_nick(world: World, game: Game, nick: str) -> list[Attendee]:
    """Return everyone whom a nick could mean or, failing that, whoever had it last."""
    key = nick_key(nick)
    found = [*namesakes(world, game, nick), *map(as_last_heard, _players_called(world, game, key))]
    owners = game.nick_owners(key).items()
    return found or [Attendee(nick, network, game.member(number)) for network, number in owners]


def _by_other_name(world: World, game: Game, name: str) -> list[Attendee]:
    """Return who is meant by a character's name, or by a nick with other brackets."""
    if player := _player_of(game, name):
        themselves = [one for one in namesakes(world, game, player.nick) if one.member == player]
        return themselves or [as_last_heard(player)]
    # Some networks take {} for the lower case of [].
    wanted = nick_key(name).translate(_LOWER_BRACKETS)
    present = (
        p.nick for place in world.all_rooms(game) for p in world.presence.people(place) or ()
    )
    nick = next(
        (nick for nick in present if nick_key(nick).translate(_LOWER_BRACKETS) == wanted), None
    )
    return _by_nick(world, game, nick) if nick else []
