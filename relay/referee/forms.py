"""Keeping a command that a form sent to what the form's label says.

One command may add, change or remove, depending on its text and on what the game holds, and it
finds names by their start. So a form also says what it is for, and the command is refused if its
effect was anything else. That covers both a page that is out of date and text that reads as syntax.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from adapters.messages import Scope
from relay.api import actors
from relay.api.draft import Draft
from relay.api.request import Request
from relay.game import side_scenes
from relay.text.refusal import Refusal
from relay.text.wording import echo


def only_adds(request: Request) -> bool:
    """Return whether the command came from a form for adding something."""
    invocation = request.incoming.invocation
    return bool(invocation and invocation.scope and not invocation.scope.name)


@contextmanager
def within_scope(draft: Draft) -> Iterator[None]:
    """Refuse the command that runs inside if it goes beyond its form's scope."""
    request = draft.request
    invocation = request.incoming.invocation
    if not (invocation and (scope := invocation.scope) and request.in_game and request.member):
        yield
        return
    owner = invocation.arguments.get("character", "")
    if owner and not draft.game.cast.named(owner):
        raise Refusal(
            "form-out-of-date", "Nobody is called {} any more, so I changed nothing.", echo(owner)
        )
    before = _held(draft, scope, owner)
    if scope.name and scope.name not in before:
        raise Refusal(
            "form-out-of-date",
            "The {} {} has gone, so I changed nothing.",
            scope.kind,
            echo(scope.name),
        )
    yield
    after = _held(draft, scope, owner)
    changed = [name for name in {**before, **after} if before.get(name) != after.get(name)]
    if scope.name:
        if changed and scope.name not in changed:  # Derived ratings may change along with it.
            raise Refusal(
                "form-misread",
                "That would be read as {}, not {}.",
                echo(changed[0]),
                echo(scope.name),
            )
    elif taken := [name for name in changed if name in before]:
        raise Refusal(
            "form-name-taken", "There is already a {} called {}.", scope.kind, echo(taken[0])
        )
    elif not changed:
        raise Refusal(
            "form-adds-nothing", "That adds no {}. Give it a name that is not in use.", scope.kind
        )


def _held(draft: Draft, scope: Scope, owner: str) -> Mapping[str, object]:
    """Return everything of the scope's kind, by name. Only a sheet that the sender controls is
    read."""
    game = draft.game
    if scope.kind == "clock":
        hidden = (each.meter for each in draft.request.view.hidden_clocks().values())
        return {each.name: each for each in (*hidden, *game.clocks.values())}
    if scope.kind == "list":
        return {each.name: each for each in draft.request.view.lists()}
    if scope.kind == "handout":
        return {each.name: each for each in draft.request.view.handouts()}
    if scope.kind == "side scene":
        return {each.name: each for each in side_scenes.open_to(game, draft.request.me.number)}
    if scope.kind == "character":
        return {each.name: each for each in game.cast.played_by(draft.request.me.number)}
    character = actors.controlled(draft, owner)
    if scope.kind == "meter":
        return {each.name: each for each in character.meters.values()}
    if scope.kind == "rating":
        ratings = game.system.sheets.view(game.situation, character).ratings
        return {each.name: each.score for each in ratings}
    seen = draft.request.view.character(character)
    if scope.kind != "note":
        return dict.fromkeys(seen.gm_notes, True)
    # A new note of a GM's becomes a GM note where the table may not see it.
    added = () if scope.name else seen.gm_notes
    return dict.fromkeys((*seen.notes, *seen.private_notes, *added), True)
