"""What could come next in a command that is being typed in a browser."""

from collections.abc import Iterable

from relay.api.command import Command
from relay.api.request import Request
from relay.engine.completing import completions, is_usable
from relay.web.seat.lines import Json
from relay.web.seat.viewer import Viewer

MOST_COMPLETIONS = 12


def complete(viewer: Viewer, text: str) -> Json:
    """Return the command that the text begins with, its usage, and what could be typed next."""
    prefix = viewer.world.prefix
    if not text.startswith(prefix):
        return {"usage": None, "command": None, "completions": []}
    request, typed = viewer.request(), text.removeprefix(prefix).lower()
    usable = {name: each for name, each in request.commands.items() if is_usable(request, each)}
    found = [
        {"text": f"{prefix}{name} ", "label": prefix + name, "detail": each.summary}
        for name, each in sorted(usable.items())
        if name == each.name and name.startswith(typed)
    ]
    verb = max((name for name in usable if typed.startswith(f"{name} ")), key=len, default=None)
    if verb:
        found += _arguments(request, usable[verb], text, len(prefix + verb))
    usage = verb and prefix + usable[verb].synopsis.removeprefix("!")
    # Sent as it stands, `!send private` is not `!send`.
    command = verb and _described(usable.get(typed, usable[verb]))
    return {"usage": usage, "command": command, "completions": found[:MOST_COMPLETIONS]}


def _described(command: Command) -> Json:
    """Return what a page needs in order to say who will see a command."""
    return {
        "name": command.name,
        "audience": command.visibility.name.lower(),
        "whole_game": command.whole_game,
        "takes_lines": bool(command.line_joiner),
    }


def _arguments(request: Request, command: Command, text: str, start: int) -> Iterable[Json]:
    """Yield the completions of the command's arguments, which begin at `start` in the text."""
    parameters = command.parameters
    for each in completions(request, parameters, text, start):
        separator = "" if each.parameter is parameters[-1] else each.parameter.type.separator
        yield {"text": each.text + separator, "label": each.value, "detail": ""}
