"""A game's other rooms: one for other talk, and one for a side scene."""

from collections.abc import Sequence
from typing import Annotated

from adapters.events import ProofKind
from relay.api import reach
from relay.api.command import Argument, Needs
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.games import OwnGame
from relay.game import side_scenes
from relay.game.game import Game
from relay.game.models import SideScene
from relay.game.secrecy import Visibility
from relay.mail import relaying
from relay.mail.outbox import LetterKind
from relay.mail.replies import message
from relay.people.presence import Place
from relay.text.refusal import Misuse, NotAllowed, Refusal
from relay.text.wording import Wording, echo, phrase
from storage import ties
from storage.games import GameRow
from storage.ties import Tie

MOST_TIES = 12  # The tables that one game may have beside its own.


class RunningGame(OwnGame):
    """An open game that the sender runs. It need not be named if there is just one."""

    usage = "GAME"
    required = False
    missing = "You run no open game called"

    def rows(self, request: Request) -> list[GameRow]:
        return _running(request)

    def parse(self, draft: Draft, text: str) -> Game:
        _require_free_room(draft.request)
        rows = self.rows(draft.request)
        if not rows:
            text = "Only the GM of an open game can give it another room."
            raise NotAllowed("not-gm", text + _how_to_be_known(draft.request))
        if not text and rows[1:]:
            raise Misuse("which-game", "You run several games, so name the one that you mean.")
        return super().parse(draft, text) if text else draft.world.game(rows[0])


class OwnScene(Argument[tuple[Game, SideScene]]):
    """A running side scene, by its whole name, in a game that the sender runs."""

    usage = "SCENE"
    if_missing = "Name the side scene."

    def parse(self, draft: Draft, text: str) -> tuple[Game, SideScene]:
        _require_free_room(draft.request)
        found = [
            (game, scene)
            for game in map(draft.world.game, _running(draft.request))
            if (scene := side_scenes.named(side_scenes.running(game), text))
        ]
        found = [each for each in found if each[0].id == draft.request.player.chosen_game] or found
        if found[1:]:
            raise Refusal(
                "which-game",
                "Several of your games have a side scene of that name. First choose the game, with "
                "!game use NAME in a private chat with me.",
            )
        if not found:
            how = "" if _running(draft.request) else _how_to_be_known(draft.request)
            raise Refusal(
                "unknown-scene",
                "You run no side scene called {}. First !split it.{}",
                echo(text),
                how,
            )
        return found[0]


@command(
    "room",
    title="List the rooms",
    aliases=("rooms",),  # The alias serves someone whose macro or game has its own `!room`.
    needs=Needs.TABLE,
    visibility=Visibility.ASKER,
    reserved=False,
)
def room(draft: Draft) -> None:
    """Lists the game's rooms. In private, it also lists those of your side scenes."""
    if not draft.request.in_game:
        how = "a GM can type !room ooc GAME or !room scene SCENE here"
        draft.reply(f"No game is open here. To use this room for a game that is, {how}.")
        return
    world, game = draft.world, draft.game
    seen = {each.number: each.name for each in _scenes_seen(draft)}
    uses: list[tuple[str, Sequence[Place]]] = [("The story", world.rooms(game.in_scene(None)))]
    for tie in ties.of_game(draft.db, game.id):
        if tie.scene is None or tie.scene in seen:
            use = f"The side scene {seen[tie.scene]}" if tie.scene else "Other talk"
            uses.append((use, world.rooms_of.get(tie.table_id, [])))
    listed = [f"{use}: {relaying.described(world, rooms)}." for use, rooms in uses if rooms]
    draft.reply(" ".join(listed) or f"{game.name} has no rooms.")


@command(
    "room ooc",
    "!room ooc",
    "!room ooc Salt Market",
    title="",
    aliases=("rooms ooc",),
    needs=Needs.NOTHING,
    reserved=False,
)
def room_ooc(draft: Draft, game: Annotated[Game, RunningGame()]) -> None:
    """Makes this room the place for other talk of a game that you run. Commands work here, and talk
    is neither recorded nor passed to the story's rooms."""
    news = phrase(
        "This room is now {}'s place for other talk. I record no talk here. Commands work, and the "
        "story's rooms hear their results.",
        game.name,
    )
    _tie(draft, game, None, news)


@command(
    "room scene",
    "!room scene The sewers",
    title="",
    aliases=("rooms scene",),
    needs=Needs.NOTHING,
    reserved=False,
)
def room_scene(draft: Draft, scene: Annotated[tuple[Game, SideScene], OwnScene()]) -> None:
    """Makes this room the place of a side scene that you run. Whoever is in it may watch."""
    game, side_scene = scene
    news = phrase(
        "This room is now {}, a side scene of {}. Its play is recorded, and anyone here may watch.",
        side_scene.name,
        game.name,
    )
    _tie(draft, game, side_scene.number, news)
    where = relaying.described(draft.world, draft.world.rooms_beside(_place(draft.request)))
    told = message(f"This side scene now has a room, where anyone may watch: {where}.")
    draft.replies.to_readers_apart(game.in_scene(side_scene.number), told)


@command(
    "room off",
    title="",
    aliases=("rooms off",),
    needs=Needs.NOTHING,
    reserved=False,
    whole_game=True,
)
def room_off(draft: Draft) -> None:
    """Unties this room from its game. A GM of that game can do it, and so can this room's
    operator."""
    request, place = draft.request, _place(draft.request)
    if (tie := draft.world.tie_at(place)) is None:
        raise Refusal(
            "not-tied", "This room is tied to no game. !game close ends one that is played here."
        )
    if not (request.is_gm or request.incoming.sender.operator):
        raise NotAllowed("not-gm", "Only a GM of its game, or an operator, can untie this room.")
    _tell_rooms(draft, f"This room is no part of {draft.game.name} any more.")
    ties.drop(draft.db, tie.table_id)


def _running(request: Request) -> list[GameRow]:
    """Return the open games that the sender runs."""
    rows = request.world.open_games_of(request.player.id)
    return [row for row in rows if reach.runs(request, row)]


def _how_to_be_known(request: Request) -> str:
    """Return a sentence to add in a room that hides who its people are elsewhere, or nothing."""
    if not ProofKind.ALIAS.covers(request.proof):
        return ""
    return (
        " This room hides who people are. To be known here, type !key where you play, and send me "
        "its !login line as a private message within this room."
    )


def _scenes_seen(draft: Draft) -> list[SideScene]:
    """Return the running side scenes of which everyone who gets the answer may know."""
    request = draft.request
    if request.in_public or request.member is None:
        return [scene] if (scene := draft.game.side_scene) else []
    return side_scenes.open_to(draft.game, request.me.number)


def _place(request: Request) -> Place:
    """Return the room that the command was typed in, or refuse if that is none of the host's."""
    if request.place is None:
        raise NotAllowed("needs-room", "Type that in the room that you mean.")
    return request.place


def _require_free_room(request: Request) -> None:
    """Refuse unless the command was typed in a room that no open game has."""
    if request.world.tie_at(_place(request)):
        raise NotAllowed("room-tied", "This room serves a game already. Its GM can type !room off.")
    if request.in_game:
        raise NotAllowed(
            "table-busy",
            f"{request.game.name} is played in this room. Use one that has no open game.",
        )


def _tie(draft: Draft, game: Game, scene: int | None, news: Wording) -> None:
    """Tie the sender's room, with the others of its table, to a game, and tell them."""
    table_id = draft.world.table_at[_place(draft.request)]
    ties.save(draft.db, Tie(table_id, game.id, scene))
    if len(ties.of_game(draft.db, game.id)) > MOST_TIES:
        raise Refusal(
            "too-many-rooms",
            f"A game can have {MOST_TIES} rooms beside its own. Type !room off in one of those.",
        )
    _tell_rooms(draft, phrase("{}{}", news, _how_to_be_known(draft.request)))


def _tell_rooms(draft: Draft, news: Wording) -> None:
    for place in draft.world.rooms_beside(_place(draft.request)):
        draft.replies.to_room(place, LetterKind.RESULT, message(news))
