"""The games within a sender's reach, and what to say when a command has none to go to."""

from collections.abc import Iterable

from adapters.messages import Name, Phrase
from relay.api.command import Needs
from relay.api.request import Request
from relay.game import side_scenes
from relay.game.catalogue import Catalogue
from relay.game.system import NO_RULES
from relay.parsing.text import fold
from relay.roster import seating
from relay.text.refusal import NotAllowed
from relay.text.wording import listing, mentions, phrase
from storage import games, people
from storage.games import GameRow


def how_to_open(catalogue: Catalogue) -> str:
    """Return an example of `!game new` that lists the systems."""
    first, *others = (name for name in catalogue.systems if name != NO_RULES)
    return (
        f"!game new My Game {first} (or {listing(others, 'or')}; for any other game, just a name)"
    )


def require_place(request: Request, needs: Needs) -> None:
    """Refuse, with advice, unless the request has the table or the game that a command needs."""
    if needs is Needs.NOTHING or request.in_game or (request.here and needs is Needs.TABLE):
        return
    if request.place:
        how = how_to_open(request.world.catalogue)
        raise NotAllowed(
            "no-game",
            f"No game is open here.{shelf_hint(request)} To open one as its GM, type {how}",
        )
    if request.in_browser:
        raise NotAllowed("no-seat", in_lobby(request))
    if request.world.open_games_of(request.player.id):
        raise NotAllowed("which-game", which_game(request))
    # This answer is the same for everyone, so that it tells a stranger nothing about who plays.
    raise NotAllowed(
        "no-game",
        f"I know you from no open game.{shelf_hint(request)} To join one, speak in its room, or "
        "send me !join and its GM's code. If you already play in a room, type !key there, and send "
        "me here the !login line that you get. To open your own, see !help.",
    )


def in_lobby(request: Request) -> str:
    """Return how a browser that is at no game gets to one."""
    if seating.seats_of(request.world, request.player.id):
        return "This page is at no game. Go to one of yours first."
    return "You have no seat at an open game. Ask a GM for a link, or open a game of your own."


def which_game(request: Request) -> str:
    """Return the question for someone whose private chat is set to none of their open games."""
    names = [row.name for row in request.world.open_games_of(request.player.id)]
    ended = "" if request.player.chosen_game is None else "A game of yours is no longer open. "
    return f"{ended}You are in {listing(names)}. Choose one first: !game use {names[0]}"


def which_scene(request: Request, then: str) -> str:
    """Return the question for a player in several side scenes. `then` is what they are to type."""
    names = [each.name for each in side_scenes.played_in(request.game, request.me.number)]
    return f"You are in {listing(names)}. Say which you mean, like this: !in {names[0]}: {then}"


def left_scene(request: Request, then: str) -> str:
    """Return the warning for a player who has left a side scene. `then` is what they are to
    type."""
    scene = request.game.side_scene
    now, name = (scene.name, scene.name) if scene else ("the whole table", side_scenes.MAIN)
    return (
        f"You have left a side scene, so that would go to {now}. If you mean it to, type "
        f"!in {name}: {then}"
    )


def follow_in_private(request: Request) -> None:
    """Set the sender's private chat to the game that they have just entered from it. A room or a
    browser leaves it as it is, since the next whisper there may be for the earlier game."""
    if request.in_chat:
        people.update_player(request.db, request.player.id, chosen_game=request.game.id)


def require_no_guess(request: Request) -> None:
    """Refuse a private command unless the sender has said which game it is for, or has only one.
    Such a command goes to their only open game, but they may mean a shelved one."""
    named = (request.player.chosen_game, request.incoming.game)
    if not request.place and request.game.id not in named and mine(request)[1:]:
        raise NotAllowed(
            "game-not-chosen",
            "You are in several games, and for this I will not guess which you mean. "
            f"For {request.game.name}, first type !game use {request.game.name}",
        )


def shelf_hint(request: Request) -> str:
    """Return a sentence about the newest shelved game here, or nothing if there is none."""
    if not (shelved := [row for row in listed(request) if not row.open]):
        return ""
    name = max(shelved).name
    return f" {name} is shelved; its GM can type !game open {name} to go on."


def seats_listed(request: Request) -> list[Phrase]:
    """Return a sentence for each kind of seat, naming those who have one."""
    kinds: dict[str, list[Name]] = {"by direct chat": [], "in a browser": []}
    for member in request.game.seated():
        kind = "by direct chat" if seating.is_by_chat(member) else "in a browser"
        kinds[kind].append(request.name_of(member.number))
    return [
        phrase("Seated {}: {}.", kind, mentions(names, most=seating.MOST_SEATS))
        for kind, names in kinds.items()
        if names
    ]


def mine(request: Request) -> list[GameRow]:
    """Return the games that the sender is in, open or shelved."""
    return [row for row in games.of_player(request.db, request.player.id) if row.system]


def listed(request: Request) -> list[GameRow]:
    """Return the games that may be named here: the table's in a room, and the sender's in private.
    A room is not told of the sender's games elsewhere."""
    if not request.place:
        return mine(request)
    return [
        row for row in games.matching(request.db, table_id=request.game.row.table_id) if row.system
    ]


def runs(request: Request, row: GameRow) -> bool:
    """Return whether the sender is a GM of that game."""
    other = request.world.game(row)
    member = other.member_for(request.player.id)
    return member is not None and member.number in other.gms


def within_reach(request: Request) -> list[GameRow]:
    """Return the games that the sender runs anywhere, and those of the room they are in."""
    rows = [row for row in mine(request) if runs(request, row)]
    return sorted({*rows, *(listed(request) if request.place else ())})


def by_name(rows: Iterable[GameRow]) -> dict[str, GameRow]:
    """Index games by name. Those that share a name get their ids after it."""
    rows = list(rows)
    names = [fold(row.name) for row in rows]
    return {
        f"{row.name} ({row.id})" if names.count(fold(row.name)) > 1 else row.name: row
        for row in rows
    }
