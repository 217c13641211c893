"""The side scenes in a page's state: each one's tab, with what is new there or waits."""

from collections.abc import Iterator

from relay.game import side_scenes
from relay.procedures.waits import pending
from relay.web.seat import story
from relay.web.seat.lines import Json
from relay.web.seat.memo import Parts
from relay.web.seat.tabs import Tab
from relay.web.seat.viewer import Viewer

MOST_CLOSED_WATCHED = 5  # Only the latest closed tabs are checked for unread lines.


def tabs(part: Parts) -> list[Json]:
    """Return the main story's tab, and then that of each side scene that the viewer knows of."""
    return [
        tab | {"unread": is_watched and part(_has_unread, tab["name"])}
        for tab, is_watched in part(_tabs)
    ]


def _tabs(viewer: Viewer) -> list[tuple[Json, bool]]:
    """Return each tab, and whether it is checked for unread lines."""
    assert viewer.tab
    main, sides = viewer.at("").tab, viewer.tab.side_tabs()
    assert main
    watched = [each for each in sides if not each.in_play and _took_part(each)]
    watched = [main, *(each for each in sides if each.in_play), *watched[-MOST_CLOSED_WATCHED:]]
    keys = {each.key for each in watched}
    return [(_described(viewer, each), each.key in keys) for each in (main, *sides)]


def _has_unread(viewer: Viewer, name: str) -> bool:
    return story.has_unread(viewer.at(name))


def _described(viewer: Viewer, tab: Tab) -> Json:
    """Describe a tab. Someone who has left a scene learns nothing of how it has gone on."""
    game = tab.in_play
    scene = game and game.side_scene
    present = side_scenes.characters_in(tab.main.game, scene) if scene else []
    return {
        "name": tab.name,
        "open": game is not None,
        "revealed": bool(tab.scenes) and all(each.revealed for each in tab.scenes),
        "characters": [each.name for each in present],
        "watched": bool(game and scene and viewer.world.rooms(game)),
        "waiting": any(_waits_on_viewer(tab)),
    }


def _waits_on_viewer(tab: Tab) -> Iterator[bool]:
    for wait in pending(tab.in_play, secrets=tab.main.gm) if tab.in_play else ():
        yield wait.remind and tab.main.member in wait.on


def _took_part(tab: Tab) -> bool:
    view = tab.main
    return view.gm or any(side_scenes.stays_of(view.game, s, view.member) for s in tab.scenes)
