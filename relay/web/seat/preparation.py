"""What a GM prepares and sets, as the viewer may see it: clocks, lists, handouts, house rules."""

from adapters.markdown import as_markdown
from adapters.messages import Name, Speaker, lines_in
from relay.archive.chronicle import ChronicleProse
from relay.commands.story.handouts import page_of
from relay.commands.table import house
from relay.game import secrecy, side_scenes
from relay.game.secrecy import View
from relay.game.system import Switch
from relay.parsing.text import fold
from relay.text.refusal import Refusal
from relay.web.seat import sheets
from relay.web.seat.lines import Json
from relay.web.seat.viewer import Viewer

MOST_OPTIONS = 12  # A switch with more values than this is typed in.


def clocks(view: View) -> list[Json]:
    """Return the open clocks, and then the hidden ones. A running side scene's are in its own
    tab."""
    game = view.game
    elsewhere = {each.number for each in side_scenes.running(game)} - {game.scene}
    shown = [
        each | {"hidden": False, "for_anyone": fold(each["name"]) in game.system.players_clocks}
        for each in sheets.meters(game.clocks)
    ]
    return shown + [
        meter | {"hidden": True, "in_scene": bool(game.scene) and clock.scene == game.scene}
        for key, clock in view.hidden_clocks().items()
        if clock.scene not in elsewhere
        for meter in sheets.meters({key: clock.meter})
    ]


def lists(view: View) -> list[Json]:
    """Return the lists and decks. What is left of a deck would show a side scene's draws."""
    return [
        {"name": e.name, "hidden": e.hidden, "deck": e.left is not None, "shared": e.shared}
        for e in view.lists()
    ]


def handouts(view: View) -> list[Json]:
    """Return the handouts. To a GM, one is hidden until everyone in the tab's scene has it."""
    shown = secrecy.view(view.game).handouts() if view.gm else view.handouts()
    return [{"name": each.name, "hidden": each not in shown} for each in view.handouts()]


def handout(viewer: Viewer, name: str) -> Json:
    """Return a handout's page, and for a GM its Markdown to write it again from."""
    view = viewer.view
    found = [each for each in view.handouts() if fold(each.name) == fold(name)] if view else []
    if not (view and found):
        raise Refusal("unknown-handout", "There is no such handout for you to read.")
    spans = page_of(view, found[0]).spans
    html = viewer.html.prose(ChronicleProse(Speaker(Name(name)), lines_in(spans), None))
    return {"html": html, "markdown": as_markdown(spans) if view.gm else None}


def house_rules(viewer: Viewer) -> Json:
    """Return each house rule with its value, as `!house` shows them to anyone."""

    def described(view: View, switch: Switch) -> Json:
        values = [*map(str, switch.numbers[: MOST_OPTIONS + 1]), *switch.words]
        is_choice = 0 < len(values) <= MOST_OPTIONS and not switch.any_word
        return {
            "name": switch.name,
            "meaning": switch.meaning,
            "value": house.setting_of(view.game, switch),
            "takes": house.takes(switch),
            "options": values if is_choice else None,
        }

    view = viewer.view
    return {"rules": [described(view, s) for s in house.switches_of(view.game)] if view else []}
