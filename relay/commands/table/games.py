"""Opening, choosing, shelving and erasing games."""

import re
from typing import Annotated

from relay.api import actors, reach
from relay.api.command import Argument, Needs, Parameter, Who
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.characters import before_colon
from relay.arguments.games import NameAndSystem, NewGame, OpenGame, OwnGame
from relay.arguments.text import Keyword
from relay.commands.table.rules import install_rules
from relay.game.game import Game
from relay.game.models import GMS
from relay.game.secrecy import Visibility
from relay.parsing.names import matches
from relay.parsing.text import fold
from relay.procedures import reminders
from relay.text.form import Form
from relay.text.refusal import Refusal
from relay.text.wording import joined, listing, phrase
from storage import erasure, games, people, ties

MOST_PRIVATE_GAMES_EACH = 10
IDLE_DAYS = 14  # After this long, a game with no room stops counting toward `private_games`.
RECORDED = "Play is recorded, and the GM can share the record; ((double brackets)) stay out of it."
_CONFIRM_WITH_NO_COLON = re.compile(",? confirm$", re.IGNORECASE)


class ShelvedGame(OwnGame):
    def parse(self, draft: Draft, text: str) -> Game:
        game = super().parse(draft, text)
        if game.row.open:
            raise Refusal(
                "game-is-open", f"{game.name} is open. To shelve it, type !game close at its table."
            )
        return game

    def completions(self, request: Request) -> list[str]:
        return [name for name, row in reach.by_name(self.rows(request)).items() if not row.open]


class GameToErase(Argument[tuple[Game, bool]]):
    """A shelved game, and whether erasing it is confirmed, which takes its whole name."""

    usage = "NAME"
    if_missing = ShelvedGame.if_missing

    def parse(self, draft: Draft, text: str) -> tuple[Game, bool]:
        name, word = before_colon(text)
        if not name and not matches(text, reach.by_name(reach.within_reach(draft.request))):
            name, word = before_colon(_CONFIRM_WITH_NO_COLON.sub(": confirm", text))
        game = ShelvedGame().parse(draft, name or word)
        confirmed = bool(name) and word.lower() == "confirm"
        if confirmed and not fold(name).startswith(fold(game.name)):
            raise Refusal("name-cut-short", f"To erase {game.name}, type its whole name.")
        return game, confirmed

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        name = ShelvedGame().fill(draft, form, parameter)
        return f"{name}: confirm" if form.confirm() else name


@command("game", title="About this game", visibility=Visibility.ASKER)
def game(draft: Draft) -> None:
    """Shows the open game."""
    here = draft.game
    link = draft.world.link(here)
    parts = [
        phrase(
            "{} is a game of {}, run by {}.", here.name, here.system.title, draft.request.gm_names()
        ),
        *reach.seats_listed(draft.request),
        phrase("Chronicle: {}", link) if link else (),
    ]
    draft.reply(joined(" ", parts))


@command(
    "game new",
    "!game new Salt Market percentile",
    "!game new Lantern skein",
    "!game new Night Watch",
    title="Open a game",
    needs=Needs.NOTHING,
    whole_game=True,
)
def new(draft: Draft, game: Annotated[NewGame, NameAndSystem()]) -> None:
    """Opens a game with you as its GM. Name no system, and you get sheets and dice that suit any
    game. Type it in private for a game that needs no room."""
    name, system, in_room = game.name, game.system, draft.request.place is not None
    if in_room:
        _require_free(draft.game)
    if any(fold(row.name) == fold(name) for row in reach.within_reach(draft.request)):
        raise Refusal(
            "game-name-taken",
            f"There is already a game called {name}. Type !game list, or use another name.",
        )
    if not in_room:
        _require_within_private_limits(draft.request)
    row = games.add(
        draft.db,
        table_id=draft.game.row.table_id if in_room else None,
        name=name,
        system=system.name,
        open=True,
        founder_id=draft.request.player.id,
    )
    opened = Game(draft.db, row, system)
    _enter(draft, opened)
    opened.state.put(GMS, (draft.request.me.number,))
    install_rules(opened, opened.system)
    opened.state.unrecorded.clear()  # Nobody can undo what a game starts with.
    opened.state.changed = True
    first = f"Players, make a character {actors.like_this(draft.request)}"
    if not in_room:
        first = f"This {'page' if draft.request.in_browser else 'chat'} is your seat: "
        first += "players will see your prose and rolls. "
        first += "First, !invite them."
    advice = f"Lost? Type !help. {first}"
    if draft.request.is_tapped:
        advice = "Players will see the prose and rolls that you send here."
    opening = phrase("{} opens {}, a game of {}.", draft.author, name, opened.system.title)
    draft.announce(phrase("{} {}\n{}", opening, RECORDED, advice))
    if game.other_reading and not draft.request.is_tapped:
        draft.answer_here(game.other_reading)
    shelved = [row for row in reach.listed(draft.request) if in_room and not row.open]
    if shelved and (last := draft.world.game(max(shelved))).seated():
        draft.answer_here(
            f"The seats at {last.name} do not carry over. For new ones, type !invite."
        )


@command(
    "game list",
    title="List your games",
    aliases=("games",),
    needs=Needs.NOTHING,
    visibility=Visibility.ASKER,
)
def list_games(draft: Draft) -> None:
    """Lists this table's games or, in private, your own."""
    request = draft.request
    used = request.here.id if request.here and not request.place else None
    described = [
        f"{name} ({row.system}, {'open' if row.open else 'shelved'}"
        f"{', in use' if row.id == used else ''})"
        for name, row in reach.by_name(reach.listed(request)).items()
    ]
    none_yet = f"No games yet: {reach.how_to_open(draft.world.catalogue)}"
    draft.reply(f"Games: {listing(described, most=40)}." if described else none_yet)


@command(
    "game use",
    "!game use Salt Market",
    title="Choose the game for private chat",
    needs=Needs.NOTHING,
    visibility=Visibility.PRIVATE,
)
def use(draft: Draft, game: Annotated[Game, OpenGame()]) -> None:
    """Chooses which of your games your private commands go to."""
    people.update_player(draft.db, draft.request.player.id, chosen_game=game.id)
    draft.reply(f"What you send me in private now goes to {game.name}.")


@command("game close", title="Shelve this game", who=Who.GM_OR_OPERATOR, whole_game=True)
def close(draft: Draft, game: Annotated[str, Keyword("NAME")] = "") -> None:
    """Shelves the game with everything in it, so that the table is free for another."""
    name = draft.game.name
    if not fold(name).startswith(fold(game)):
        raise Refusal(
            "other-game", f"The game here is {name}. To shelve it, type just !game close."
        )
    text = phrase("{} shelves {}. A GM brings it back with !game open {}", draft.author, name, name)
    draft.announce(text)
    draft.game.update(open=False)
    # Its players who have another open game must choose it before private messages go there.
    people.require_choice(draft.db, draft.game.id)


@command(
    "game open",
    "!game open Salt Market",
    title="Reopen a game",
    needs=Needs.NOTHING,
    whole_game=True,
)
def reopen(draft: Draft, game: Annotated[Game, ShelvedGame()]) -> None:
    """Brings back a shelved game that you run. Type it in a room, and the game moves to that room's
    table."""
    place = draft.request.place
    table_id = draft.world.table_at[place] if place else game.row.table_id
    if table_id is not None:
        rooms = draft.world.rooms_of.get(table_id)
        own = draft.world.game(games.playing_at(draft.db, table_id))
        _require_free(draft.world.game_at(rooms[0]) if rooms else own)
    game.update(open=True, table_id=table_id)
    for tie in ties.of_game(draft.db, game.id):
        if tie.scene:  # Other people may have come into that room since.
            ties.drop(draft.db, tie.table_id)
    _enter(draft, game)
    reminders.track(game, draft.request.now)
    draft.announce(phrase("{} opens {} again; see !status. {}", draft.author, game.name, RECORDED))


@command(
    "game delete",
    "!game delete Salt Market",
    title="Erase a game",
    needs=Needs.NOTHING,
    visibility=Visibility.ASKER,
)
def delete(draft: Draft, game: Annotated[tuple[Game, bool], GameToErase()]) -> None:
    """Erases a shelved game that you run, for good. It asks you to confirm."""
    shelved, confirmed = game
    if confirmed:
        erasure.delete_game(draft.db, shelved.id)
        erasure.step(draft.db)  # One step of erasure is all that a short game needs.
        draft.reply(f"{shelved.name} is erased.")
        return
    named = reach.by_name(reach.within_reach(draft.request))
    name = next(name for name, row in named.items() if row.id == shelved.id)
    draft.reply(
        f"That would erase {shelved.name}, with every sheet and its whole record, "
        f"for good. To go ahead, type !game delete {name}: confirm"
    )


def _enter(draft: Draft, opened: Game) -> None:
    """Go on in a game that has just been opened, and seat the sender there if they need it."""
    if opened.row.table_id is not None:
        ties.drop(draft.db, opened.row.table_id)  # It may serve a game that is shelved.
    draft.move_to(opened)
    draft.take_part()
    if draft.request.in_browser or not draft.world.rooms(opened):
        draft.take_seat()
    else:
        draft.leave_seat()
    draft.seat_browser()
    reach.follow_in_private(draft.request)


def _require_free(current: Game) -> None:
    """Refuse if a table's current game is a real one, and not just the table's own record."""
    if current.played:
        raise Refusal(
            "table-busy",
            f"{current.name} is open at that table. Its GM can shelve it with !game close.",
        )


def _require_within_private_limits(request: Request) -> None:
    founded = games.matching(request.db, founder_id=request.player.id)
    if sum(row.table_id is None for row in founded) >= MOST_PRIVATE_GAMES_EACH:
        raise Refusal(
            "too-many-own-games",
            f"You have {MOST_PRIVATE_GAMES_EACH} games with no room, which is the limit. "
            "Close one and !game delete it first.",
        )
    if (
        games.count_roomless(request.db, request.now - IDLE_DAYS * 86_400)
        >= request.world.private_games
    ):
        raise Refusal(
            "too-many-private-games",
            "This bot takes no more games without a room. Open it in one of my rooms.",
        )
