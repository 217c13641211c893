"""Opening, choosing, shelving and erasing games."""

from collections.abc import Iterable

from relay.parser import NotAllowed, Refusal, fold, subject_of, tidy
from relay.table import actors
from relay.table.command import Heard, Needs, Who, command
from relay.table.game import Game
from relay.table.names import new_name, pick
from relay.table.turn import Turn
from relay.table.values import GMS
from relay.table.wording import listing
from storage import games, people
from storage.games import GameRow

MOST_PRIVATE_GAMES_EACH = 10
HOW_TO_OPEN = "!game new My Game percentile"
RECORDED = "Play is recorded, and the GM can share the record; ((double brackets)) stay out of it."


@command("game", heard=Heard.ASKER)
def game(turn: Turn) -> None:
    """Shows the open game."""
    if turn.typed.args:
        raise Refusal("Follow !game with new, list, use, close, open or delete; see !help game.")
    here = turn.game
    seats = listing(turn.name_of(member.number) for member in here.seated())
    link = turn.world.link(here)
    turn.reply(
        f"{here.name} is a game of {here.system.title}, run by {turn.gm_names()}."
        + (f" Seated by direct chat: {seats}." if seats else "")
        + (f" Chronicle: {link}" if link else "")
    )


@command(
    "game new",
    "NAME SYSTEM",
    "!game new Salt Market percentile",
    "!game new Lantern skein",
    needs=Needs.NOTHING,
)
def new(turn: Turn) -> None:
    """Opens a game with you as its GM. In private, it opens a table with no room."""
    if turn.place:
        _require_free(turn.game)
    name, system = _name_and_system(turn)
    if any(fold(row.name) == fold(name) for row in _within_reach(turn)):
        raise Refusal(
            f"There is already a game called {name}. Type !game list, or use another name."
        )
    if turn.place is None:
        _require_room_for_private_game(turn)
    row = games.add(
        turn.db,
        table_id=turn.game.row.table_id if turn.place else None,
        name=name,
        system=system,
        open=True,
        founder_id=turn.player.id,
    )
    opened = turn.world.game(row)
    _enter(turn, opened)
    opened.things.put(GMS, (turn.me.number,))
    opened.things.unrecorded.clear()  # Nobody can undo a game's first GM.
    opened.changed = True
    first = f"Players, make a character {actors.like_this(turn)}"
    if turn.place is None:
        first = "This chat is your seat: players will see your prose and rolls. "
        first += "First, !invite them."
    turn.announce(
        f"{turn.name} opens {name}, a game of {opened.system.title}. {RECORDED}\n"
        f"Lost? Type !help. {first}"
    )


@command("game list", aliases=("games",), needs=Needs.NOTHING, heard=Heard.ASKER)
def list_games(turn: Turn) -> None:
    """Lists this table's games or, in private, your own."""
    rows = _at_table(turn) if turn.place else _mine(turn)
    used = turn.here.id if turn.here and not turn.place else None
    described = [
        f"{name} ({row.system}, {'open' if row.open else 'shelved'}{', in use' * (row.id == used)})"
        for name, row in _by_name(rows).items()
    ]
    turn.reply(f"Games: {listing(described, most=40)}." if rows else f"No games yet: {HOW_TO_OPEN}")


@command("game use", "NAME", "!game use Salt Market", needs=Needs.NOTHING, heard=Heard.PRIVATE)
def use(turn: Turn) -> None:
    """Chooses which of your games your private commands go to."""
    rows = turn.world.open_games_of(turn.player.id)
    row = _pick(turn, turn.typed.args, rows, "You are in no open game called")
    people.update_player(turn.db, turn.player.id, chosen_game=row.id)
    turn.reply(f"What you send me in private now goes to {row.name}.")


@command("game close", who=Who.GM_OR_OPERATOR)
def close(turn: Turn) -> None:
    """Shelves the game whole, and frees the table."""
    name = turn.game.name
    if not fold(name).startswith(fold(turn.typed.args)):
        raise Refusal(f"The game here is {name}. To shelve it, type just !game close.")
    turn.announce(f"{turn.name} shelves {name}. A GM brings it back with !game open {name}")
    turn.game.update(open=False)


@command("game open", "NAME", "!game open Salt Market", needs=Needs.NOTHING)
def reopen(turn: Turn) -> None:
    """Brings back a shelved game that you run. In a room, it moves to that table."""
    shelved = _shelved(turn, turn.typed.args)
    table_id = turn.game.row.table_id if turn.place else shelved.row.table_id
    if table_id is not None:
        _require_free(turn.world.game(games.playing_at(turn.db, table_id)))
    shelved.update(open=True, table_id=table_id)
    _enter(turn, shelved)
    turn.announce(f"{turn.name} opens {shelved.name} again; see !status. {RECORDED}")


@command("game delete", "NAME", "!game delete Salt Market", needs=Needs.NOTHING, heard=Heard.ASKER)
def delete(turn: Turn) -> None:
    """Erases a shelved game that you run, for good. It asks you to confirm."""
    name, confirmation = subject_of(turn.typed.args)
    shelved = _shelved(turn, name or confirmation)
    if not name or confirmation.lower() != "confirm":
        name = next(n for n, row in _by_name(_within_reach(turn)).items() if row.id == shelved.id)
        turn.reply(
            f"That would erase {shelved.name}, with every sheet and its whole record, "
            f"for good. To go ahead, type !game delete {name}: confirm"
        )
    elif not fold(name).startswith(fold(shelved.name)):
        raise Refusal(f"To erase {shelved.name}, type its whole name.")
    else:
        games.erase(turn.db, shelved.id)
        turn.reply(f"{shelved.name} is erased.")


def require_place(turn: Turn, needs: Needs) -> None:
    if needs is Needs.NOTHING or turn.in_game or (turn.here and needs is Needs.TABLE):
        return
    others = (name for name in turn.world.catalogue.systems if name not in HOW_TO_OPEN)
    how = f"{HOW_TO_OPEN} (or {listing(others, 'or')})"
    if turn.place:
        raise NotAllowed(
            f"No game is open here.{shelf_hint(turn)} To open one as its GM, type {how}"
        )
    if mine := turn.world.open_games_of(turn.player.id):
        names = listing(row.name for row in mine)
        raise NotAllowed(f"You are in {names}. Choose one first: !game use {mine[0].name}")
    raise NotAllowed(
        f"I know you from no open game.{shelf_hint(turn)} Speak in its room first, !login with "
        f"your key, or !join with a code from its GM. To open your own, type {how}"
    )


def shelf_hint(turn: Turn) -> str:
    """A sentence about the newest game here, for when none is open."""
    rows = _at_table(turn) if turn.place else _mine(turn)
    if not (shelved := [row for row in rows if not row.open]):
        return ""
    name = max(shelved).name
    return f" {name} is shelved; its GM can type !game open {name} to go on."


def _name_and_system(turn: Turn) -> tuple[str, str]:
    text, systems = turn.typed.args, turn.world.catalogue.systems
    for system in systems.values():
        for spelling in (system.title.lower(), system.name):
            if text.lower().endswith(spelling) and text[: -len(spelling)][-1:] in " :,":
                if name := tidy(text[: -len(spelling)].rstrip(" :,")):
                    return new_name(name), system.name
                raise Refusal(f"Give the game a name too, like this: !game new Tales {system.name}")
    raise turn.usage(f"End with the rules to use: {listing(systems, 'or')}.")


def _enter(turn: Turn, opened: Game) -> None:
    turn.move_to(opened)
    seat = None if turn.world.rooms(opened) else turn.proof
    turn.me = games.update_member(turn.db, turn.me, seat=seat)
    if turn.place is None:
        people.update_player(turn.db, turn.player.id, chosen_game=opened.id)


def _require_free(current: Game) -> None:
    if current.played:
        raise Refusal(
            f"{current.name} is open at that table. Its GM can shelve it with !game close."
        )


def _require_room_for_private_game(turn: Turn) -> None:
    founded = games.matching(turn.db, founder_id=turn.player.id)
    if sum(row.table_id is None for row in founded) >= MOST_PRIVATE_GAMES_EACH:
        raise Refusal(
            f"You have {MOST_PRIVATE_GAMES_EACH} games with no room, which is the limit. "
            "Close one and !game delete it first."
        )
    if games.count_roomless(turn.db) >= turn.world.private_games:
        raise Refusal("This bot takes no more games without a room. Open it in one of my rooms.")


def _at_table(turn: Turn) -> list[GameRow]:
    return [row for row in games.matching(turn.db, table_id=turn.game.row.table_id) if row.system]


def _mine(turn: Turn) -> list[GameRow]:
    return [row for row in games.of_player(turn.db, turn.player.id) if row.system]


def _runs(turn: Turn, row: GameRow) -> bool:
    other = turn.world.game(row)
    member = other.member_for(turn.player.id)
    return member is not None and member.number in other.gms


def _within_reach(turn: Turn) -> list[GameRow]:
    """The games that the sender runs anywhere, and those of the room they are in."""
    rows = [row for row in _mine(turn) if _runs(turn, row)]
    return sorted({*rows, *(_at_table(turn) if turn.place else ())})


def _by_name(rows: Iterable[GameRow]) -> dict[str, GameRow]:
    """Games that share a name are told apart by their ids."""
    rows = list(rows)
    names = [fold(row.name) for row in rows]
    return {
        f"{row.name} ({row.id})" if names.count(fold(row.name)) > 1 else row.name: row
        for row in rows
    }


def _pick(turn: Turn, typed: str, rows: list[GameRow], missing: str) -> GameRow:
    if not typed:
        raise turn.usage("Name the game; !game list shows them.")
    named = _by_name(rows)
    # A room is not told the names of the sender's games elsewhere.
    here = _at_table(turn) if turn.place else rows
    public = [name for name, row in named.items() if row in here]
    return named[pick(typed, named, missing, public)]


def _shelved(turn: Turn, typed: str) -> Game:
    row = _pick(turn, typed, _within_reach(turn), "You run no game called")
    if not _runs(turn, row):
        raise Refusal(f"Only a GM of {row.name} can do that.")
    if row.open:
        raise Refusal(f"{row.name} is open. To shelve it, type !game close at its table.")
    return turn.world.game(row)
