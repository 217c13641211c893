"""Which part of the story a private message is for: the main story, or one side scene.

A room needs none of this, since all that is typed in one belongs to the part that it serves.
"""

from dataclasses import replace

from relay.api.request import Doubt, Request
from relay.game import side_scenes
from relay.game.game import Game
from relay.mail import inbox
from relay.procedures.waits import buttons
from storage import record


def placed(request: Request) -> Request:
    """Return the request in the part of the story that it is for, or with its doubt."""
    heard, me = request.incoming, request.member
    if request.place or heard.scene in (side_scenes.MAIN, side_scenes.PRIVATE):
        return request
    if heard.scene:
        mine = side_scenes.open_to(request.game, me.number) if me else []
        scene = side_scenes.named(mine, heard.scene)
        return request.in_scene(scene.number) if scene else replace(request, doubt=Doubt.UNKNOWN)
    if me is None or not (me.left_scene or side_scenes.every(request.game)):
        return request
    if part := _part_of_edit(request) or _part_of_button(request):
        return replace(request, here=part)
    if request.in_browser:
        return request
    mine = side_scenes.played_in(request.game, me.number)
    if mine[1:]:
        return replace(request, doubt=Doubt.SEVERAL)
    request = request.in_scene(mine[0].number) if mine else request
    # An edit of what was never recorded, such as an aside, may be for any scene that they were in.
    has_left = me.left_scene or (heard.edit and _has_ever_left(request))
    return replace(request, doubt=Doubt.LEFT) if has_left else request


def _has_ever_left(request: Request) -> bool:
    game, me = request.game, request.me.number
    stays = (s for each in side_scenes.every(game) for s in side_scenes.stays_of(game, each, me))
    return any(stay.last is not None for stay in stays)


def _part_of_edit(request: Request) -> Game | None:
    """Return the part that has the post which the message edits, if it edits one."""
    source = inbox.source_of(request.incoming) if request.incoming.edit else None
    lines = record.from_source(request.db, source) if source else []
    own = (line for line in lines if line.game_id == request.game.id)
    return next((request.game.in_scene(line.scene) for line in own), None)


def _part_of_button(request: Request) -> Game | None:
    """Return the part that has the wait which a button answers, among those open to the sender."""
    invocation, game = request.incoming.invocation, request.game
    if invocation is None or invocation.wait is None:
        return None
    scenes = side_scenes.open_to(game, request.me.number)
    for part in (game, *(game.in_scene(each.number) for each in scenes)):
        if any(invocation.wait in (each.token, each.invocation.wait) for each in buttons(part)):
            return part
    return None
