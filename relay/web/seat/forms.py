"""The commands that a viewer can reach by tapping, and the form of each."""

from dataclasses import asdict

from adapters.rendering import Renderer
from relay.api.command import Command, Pane, Who
from relay.api.request import Request
from relay.engine import filling
from relay.engine.completing import is_usable
from relay.engine.permission import has_chair
from relay.game import side_scenes
from relay.game.secrecy import Visibility
from relay.text.form import Form
from relay.text.refusal import Refusal
from relay.text.wording import sentences_of, spans_of, without_commands
from relay.web.seat.lines import Json, button
from relay.web.seat.requests import Filling
from relay.web.seat.viewer import Viewer


def usable(request: Request) -> dict[str, Command]:
    """Return each command that has a form and that the sender could use here, by its name. What
    only a GM may change, a player sees on the page itself."""
    named = (each for name, each in request.commands.items() if name == each.name and each.title)
    theirs = (c for c in named if c.who is not Who.GM_TO_CHANGE or has_chair(request, c))
    return {each.name: each for each in theirs if is_usable(request, each)}


def shortcuts(request: Request, chair: list[str]) -> list[Json]:
    """Return the buttons that commands ask to have in view. All but a sheet's are for those who
    run the game, and `chair` names the GM's commands that the sender may use."""
    return [
        {"name": c.name, "title": c.title, "pane": c.pane, "for_gms": c.who is not Who.ANYONE}
        for name, c in request.commands.items()
        if c.pane and name == c.name and (c.who is Who.ANYONE or name in chair)
        if chair or c.pane is Pane.SHEET
    ]


def listed(viewer: Viewer) -> Json:
    """Return the commands to search among, under the headings of `!help`, a game's own first."""
    request = viewer.request()
    groups = {c.name: group for group, commands in request.verbs.groups.items() for c in commands}
    commands = [
        {
            "name": each.name,
            "title": each.title,
            "summary": _summary(viewer, each),
            "group": groups.get(each.name, "this game"),
            "about_character": each.pane is Pane.SHEET
            or any(p.type.is_character for p in each.parameters[:1]),
            "only_looks": not each.parameters and each.visibility is Visibility.ASKER,
        }
        for each in usable(request).values()
    ]
    return {"commands": sorted(commands, key=lambda each: each["name"] in groups)}


def filled(viewer: Viewer, asked: Filling) -> Json:
    """Return a command's form with these values in it, and the buttons that would send them."""
    request = viewer.request()
    if (command := usable(request).get(asked.command)) is None:
        raise Refusal("no-form", "That is not open to you here.")
    within = side_scenes.MAIN if command.whole_game else ""
    form = Form(asked.values, asked.picked)
    draft, actions = filling.fill(viewer.at("").request() if within else request, command, form)
    about = draft.request.acting or draft.subject
    return {
        "title": command.title,
        "character": about and about.name,
        "summary": _summary(viewer, command),
        "fields": list(map(asdict, form.fields)),
        "headline": form.headline,
        "notes": list(filter(None, form.notes)),
        "problem": form.problem,
        "actions": [
            button(each.label, each.invocation, within=within) | {"asks": each.asks}
            for each in actions
        ],
    }


def _summary(viewer: Viewer, command: Command) -> str:
    """Return a command's first sentence, since the others tell how to type it. A roll's summary is
    its rules, and so loses only those that name a command."""
    spans = spans_of(command.summary)
    kept = without_commands(spans) if command.pane is Pane.SHEET else sentences_of(spans)[0]
    return Renderer(viewer.world.prefix).phrase(kept).strip()
