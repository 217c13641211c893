"""What a game waits for, with the buttons that the viewer may press and the odds of each."""

from dataclasses import asdict

from adapters.messages import Invocation
from relay.api.command import Who
from relay.game import side_scenes
from relay.game.procedure import Answer
from relay.game.secrecy import View
from relay.procedures import offers, reminders
from relay.procedures.lifecycle import can_act
from relay.procedures.waits import Wait, pending
from relay.roster.attendance import name_of
from relay.web.seat import sheets
from relay.web.seat.lines import Json, button
from relay.web.seat.viewer import Viewer


def described(viewer: Viewer, chair: list[str]) -> list[Json]:
    """Return what is pending, and then the viewer's offers to amend a roll. The waits' keys are
    left out, since their numbers would count secrets. `chair` names the viewer's GM commands."""
    view = viewer.table_view
    waits = [
        _wait(viewer, view, each, chair) | {"since": reminders.beginning(view.game, each)}
        for each in pending(view.game, view)
    ]
    for what, offered in offers.standing(view):
        offer = Wait(key="", what=what, todo="", on=(view.member or 0,))
        buttons = [button(each.label, each.invocation) for each in offered]
        waits.append(_wait(viewer, view, offer, chair) | {"since": None, "choices": buttons})
    return waits


def _wait(viewer: Viewer, view: View, wait: Wait, chair: list[str]) -> Json:
    game, mine = view.game, view.member in wait.on
    own = (c for c in game.cast.played_by(view.member or 0) if side_scenes.is_present(game, c))
    may_answer = mine or view.gm or (not wait.on and any(can_act(game, each) for each in own))
    commands = viewer.request().commands

    def is_offered(answer: Answer) -> bool:
        command = commands.get(answer.command)
        is_for_anyone = command is None or command.who is Who.ANYONE
        return may_answer if is_for_anyone else answer.command in chair

    hero = None if wait.character is None else game.cast[wait.character]
    key = (wait.public_key or wait.key) if wait.answers else None
    return {
        "html": viewer.html.phrase(wait.what),
        "detail": wait.detail,
        "character": view.address_of(hero) if hero and view.knows(hero) else None,
        "tracks": list(map(asdict, view.sheet(hero).tracks)) if hero and not wait.label else [],
        "on": [name_of(viewer.world, game, game.member(each)).text for each in wait.on],
        "on_each": wait.on_each,
        "mine": mine,
        "contest": wait.label or None,
        "choices": [
            button(choice.label, choice.invocation)
            | {"odds": _odds(view, wait, answer) if mine or view.gm else None}
            for answer, choice in zip(wait.answers, wait.choices(game), strict=True)
            if is_offered(answer)
        ],
        "more": [
            button(each.label, Invocation(each.command, each.arguments, wait=key))
            | {"asks": each.asks}
            for each in filter(is_offered, wait.more)
        ],
    }


def _odds(view: View, wait: Wait, answer: Answer) -> str | None:
    """Return what is known of an answer's chance, for someone who plays its character."""
    if answer.attempt is None or wait.character is None:
        return answer.detail or None
    chance = sheets.chance_of(view.game, view.game.cast[wait.character], answer.attempt)
    return chance and f"{chance} {'on their own roll' if wait.label else 'to succeed'}"
