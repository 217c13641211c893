"""Games and the people in them."""

from enum import StrEnum
from typing import NamedTuple, TypedDict, Unpack

from sqlalchemy import Select, func, select

from storage.database import Database, arg, kept
from storage.schema import games, lines, members, nicks, proofs


class GameRow(NamedTuple):
    id: int
    table_id: int | None
    name: str
    system: str | None
    open: bool
    founder_id: int | None
    invitation_hash: str | None
    web_token: str | None
    imported_up_to: int | None

    @property
    def deleted(self) -> bool:
        """Whether the game is being erased. Any other has a system, or is a table's record."""
        return self.system is None and self.table_id is None


class SeatKind(StrEnum):
    CHAT = "chat"  # One private chat. The player's browsers are at the table too.
    BROWSER = "browser"  # The player's browsers alone, so their chats stay private.


class Member(NamedTuple):
    game_id: int
    number: int
    player_id: int | None
    nick: str
    network: str
    took_part: bool  # False until they take part, and again once they are out of the game.
    seat: str | None  # A `SeatKind`, if they have a seat.
    recap_from: int | None
    seat_proof: str | None = None  # The proof of the chat that is their seat.
    voice: int | None = None  # The id of the character whose words their prose is.
    left_scene: bool = False  # Whether their private posts are held, since they left a side scene.
    posted_after: int | None = None  # The game's last seq at their last unrecorded post.


class GameFields(TypedDict, total=False):
    id: int
    table_id: int | None
    name: str
    system: str | None
    open: bool
    founder_id: int | None
    invitation_hash: str | None
    web_token: str | None
    imported_up_to: int | None


class MemberFields(TypedDict, total=False):
    number: int
    player_id: int | None
    nick: str
    network: str
    took_part: bool
    recap_from: int | None
    voice: int | None
    left_scene: bool
    posted_after: int | None


@kept(games)
def find(db: Database, **equal: Unpack[GameFields]) -> GameRow | None:
    return next(iter(matching(db, **equal)), None)


def matching(db: Database, **equal: Unpack[GameFields]) -> list[GameRow]:
    """Return the games whose columns have these values, less any that are being erased."""
    return [row for row in db.select(GameRow, games, **equal) if not row.deleted]


@kept(games)
def playing_at(db: Database, table_id: int) -> GameRow:
    """Return a table's open game or, with none, the row with no system that stands for it."""
    return max(matching(db, table_id=table_id, open=True), key=lambda row: row.system is not None)


def of_player(db: Database, player_id: int) -> list[GameRow]:
    """Return every game that the player is a member of, shelved ones and tables' records too."""
    return db.rows(
        GameRow,
        lambda: select(games).join(members).where(members.c.player_id == arg("player")),
        player=player_id,
    )


def count_roomless(db: Database, used_since: float) -> int:
    """Return how many games with no room have been used since this time.

    A game's last use is its last line or, if it has none, its founder's last message.
    """

    def statement() -> Select[int]:
        last_line = select(lines.c.at).where(lines.c.game_id == games.c.id)
        last_line = last_line.order_by(lines.c.seq.desc()).limit(1)
        founder = select(func.max(proofs.c.used_at)).where(proofs.c.player_id == games.c.founder_id)
        used = func.coalesce(last_line.scalar_subquery(), founder.scalar_subquery())
        roomless = games.c.table_id.is_(None) & games.c.system.is_not(None)
        return select(func.count()).where(roomless, used >= arg("since"))

    return int(db.value(statement, since=used_since))


def add(db: Database, **values: Unpack[GameFields]) -> GameRow:
    return matching(db, id=db.insert(games, **values))[0]


def update(db: Database, game_id: int, **values: Unpack[GameFields]) -> None:
    db.update(games, {"id": game_id}, **values)


@kept(members)
def member(db: Database, game_id: int, **equal: Unpack[MemberFields]) -> Member | None:
    return db.find(Member, members, game_id=game_id, **equal)


def members_of(db: Database, game_id: int) -> list[Member]:
    """Return all of a game's members. One who has been forgotten has no `player_id`."""
    return db.select(Member, members, game_id=game_id)


@kept(members)
def seated(db: Database, game_id: int) -> list[Member]:
    return db.rows(
        Member,
        lambda: select(members).where(
            members.c.game_id == arg("game"), members.c.seat.is_not(None)
        ),
        game=game_id,
    )


@kept(members)
def with_voices(db: Database, game_id: int) -> list[Member]:
    return db.rows(
        Member,
        lambda: select(members).where(
            members.c.game_id == arg("game"), members.c.voice.is_not(None)
        ),
        game=game_id,
    )


def add_member(
    db: Database, game_id: int, player_id: int | None, nick: str, network: str = ""
) -> Member:
    """Add a member with the game's next number, who has no seat and has yet to take part."""
    last = db.value(
        lambda: select(func.max(members.c.number)).where(members.c.game_id == arg("game")),
        game=game_id,
    )
    new = Member(game_id, (last or 0) + 1, player_id, nick, network, False, None, None)
    db.append(members, new)
    return new


def update_member(db: Database, old: Member, **values: Unpack[MemberFields]) -> Member:
    db.update(members, {"game_id": old.game_id, "number": old.number}, **values)
    return old._replace(**values)


def set_seat(db: Database, old: Member, kind: SeatKind | None, proof: str | None = None) -> Member:
    """Give a member a seat of this kind, or none. A chat's seat needs the chat's proof."""
    db.update(members, {"game_id": old.game_id, "number": old.number}, seat=kind, seat_proof=proof)
    return old._replace(seat=kind, seat_proof=proof)


def free_seats(db: Database, **equal: object) -> None:
    """Take away the seat of every member, in any game, whose columns have these values."""
    db.update(members, equal, seat=None, seat_proof=None)


def own_nick(db: Database, owner: Member, nick: str, network: str) -> None:
    """Make the member the owner of this folded nick on a network, in place of any other."""
    db.upsert(nicks, game_id=owner.game_id, nick=nick, network=network, member=owner.number)


def last_heard(db: Database, one: Member) -> float:
    """Return the time of a member's last line, or 0."""
    times = db.rows(
        float,
        lambda: (
            select(lines.c.at)
            .where(lines.c.game_id == arg("game"), lines.c.member == arg("member"))
            .order_by(lines.c.seq.desc())
            .limit(1)
        ),
        game=one.game_id,
        member=one.number,
    )
    return max(times, default=0)


@kept(nicks)
def nick_owners(db: Database, game_id: int, nick: str) -> dict[str, int]:
    """Return, by network, the number of the member who owns this folded nick there."""
    return dict(db.select(lambda *row: row[2:], nicks, game_id=game_id, nick=nick))
