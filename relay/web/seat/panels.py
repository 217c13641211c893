"""All that stands beside the story, as one value.

It is made of parts, each a function of the viewer (see `memo.py`). A new key may go in any part, or
in one of its own. A part that looks through the record or the inbox is worked out again at each
message, so keep such a part small, and keep that out of a character's entry.
"""

from collections.abc import Set
from itertools import chain

from adapters.events import Person
from relay.api import actors, reach
from relay.api.command import Who
from relay.commands.table import bans
from relay.engine.permission import has_chair
from relay.game import side_scenes
from relay.game.models import PLAYING, SCENE, SESSION, Slot
from relay.game.secrecy import View
from relay.people.credentials import digest
from relay.procedures import turns
from relay.roster import admission, attendance, seating
from relay.text.wording import duration
from relay.web.seat import forms, material, preparation, scenes, sheets, waits
from relay.web.seat.lines import Json
from relay.web.seat.memo import Parts
from relay.web.seat.viewer import Viewer
from relay.web.static_files import STATIC_VERSION
from storage.games import Member, members_of

CHARACTERS_IN_A_GROUP = 16


def state(viewer: Viewer, online: Set[int], part: Parts | None = None) -> Json:
    """Return all that a page shows beside the story. `online` holds the players who have this game
    open in a browser. With a stream's `Memo`, only the parts that are outdated are worked out."""
    part = part or Parts(viewer)
    tabs = scenes.tabs(part) if viewer.seat else []
    games = [_game_tab(part, *each, viewer.game_id, tabs) for each in part(_games)]
    common: Json = {"version": STATIC_VERSION, "player": viewer.player.id, "games": games}
    if not viewer.tab:
        me = {"name": viewer.player.nick, "gm": False}
        return common | {"game": None, "me": me, "shelved": part(_shelved)}
    chair = part(_chair)
    return common | {
        "game": part(_game),
        "me": part(_me) | {"chair": chair, "shortcuts": part(_shortcuts, tuple(chair))},
        "tab": viewer.tab.scenes[-1].name if viewer.tab.scenes else viewer.scene,
        "tabs": tabs,
        "sight": part(_sight),
        "sheets": part(_sheets),
        "cast": _cast(part),
        "waits": part(_waits, tuple(chair)) if viewer.tab.in_play else [],
        **part(_prepared),
        "turns": part(_turns),
        "here": part(_here, part, frozenset(online)),
        "banned": part(_banned),
    }


def rules(viewer: Viewer) -> Json:
    """Return the game's rules file to a GM. Others get no text, since it may hold a list's
    items."""
    file = viewer.view.game.system.rules_file if viewer.view and viewer.gm else None
    return {"text": "\n".join(file.lines if file else ())}


def invitation(viewer: Viewer, code: str) -> Json:
    """Tell a GM whether the game has an invitation, and whether this code is it."""
    live = viewer.view.game.row.invitation_hash if viewer.view and viewer.gm else None
    return {"live": live is not None, "same": live == digest(code)}


def _games(viewer: Viewer) -> list[tuple[int, str]]:
    return [(game.id, game.name) for game, _ in seating.seats_of(viewer.world, viewer.player.id)]


def _game_tab(part: Parts, game_id: int, name: str, open_id: int | None, own: list[Json]) -> Json:
    """Return the tab for a game: whether any part has unread lines, or waits on the viewer. `own`
    is the tabs of the game that is open."""
    tabs = own if game_id == open_id else part(_tabs_at, game_id)
    news = {what: any(each[what] for each in tabs) for what in ("unread", "waiting")}
    return {"id": game_id, "name": name} | news


def _tabs_at(viewer: Viewer, game_id: int) -> list[Json]:
    seat = seating.seat_at(viewer.world, viewer.player.id, game_id)
    return scenes.tabs(Parts(viewer.seated(seat)))


def _game(viewer: Viewer) -> Json:
    assert viewer.seat and viewer.tab
    world, game, in_play = viewer.world, viewer.seat[0], viewer.tab.in_play
    return {
        "id": game.id,
        "name": game.name,
        "system": game.system.name,
        "scene": in_play and game.state.get(SCENE, in_play.scene_key),
        "chronicle": world.link(game),
        "time": duration(game.minute) if game.minute else None,
        "rules_file": game.system.rules_file is not None,
        "session": bool((session := game.state.get(SESSION)) and session.running),
        "invited": game.table_rules.joining == "invited",
        "forgotten": sum(each.player_id is None for each in members_of(world.db, game.id)),
    }


def _me(viewer: Viewer) -> Json:
    assert viewer.seat
    view, (game, me) = viewer.table_view, viewer.seat
    own = game.cast.played_by(me.number)
    present = [each for each in own if side_scenes.is_present(view.game, each)]
    playing = game.cast.find(game.state.get(PLAYING, me.number) or 0)
    chosen = [playing] if playing and view.knows(playing) else []
    usual = [each for each in chosen if side_scenes.is_present(view.game, each)]
    return {
        "name": attendance.name_of(viewer.world, game, me).text,
        "gm": view.gm,
        "character": next(map(view.address_of, usual or present or own), None),
        "playing": next(map(view.address_of, chosen), None),
        "may_add": len(own) < game.table_rules.characters,
        "voice": voice.name if (voice := actors.voice(viewer.request())) else None,
    }


def _sight(viewer: Viewer) -> str:
    return viewer.sight


def _sheets(viewer: Viewer) -> list[Json]:
    view = viewer.table_view
    return [sheets.sheet(view, each) for each in view.game.cast.played_by(view.member or 0)]


def _cast(part: Parts) -> list[Json]:
    """Return the characters that the viewer knows of. They are kept in groups, so that a change to
    one costs little however many there are."""
    return list(chain.from_iterable(part(_cast_from, part, start) for start in part(_groups)))


def _groups(viewer: Viewer) -> list[int]:
    """Return the first id of each group that has a character."""
    ids = viewer.table_view.game.cast.ids()
    return sorted({each - each % CHARACTERS_IN_A_GROUP for each in ids})


def _cast_from(_: Viewer, part: Parts, start: int) -> list[Json]:
    ids = range(start, start + CHARACTERS_IN_A_GROUP)
    return [entry for each in ids if (entry := part(_character, each))]


def _character(viewer: Viewer, character_id: int) -> Json | None:
    view = viewer.table_view
    whole = view.game.cast.find(character_id)
    return sheets.summary(view, whole) if whole and view.knows(whole) else None


def _prepared(viewer: Viewer) -> Json:
    view = viewer.table_view
    return {
        "clocks": preparation.clocks(view),
        "lists": preparation.lists(view),
        "packs": material.held(view),
        "handouts": preparation.handouts(view),
    }


def _turns(viewer: Viewer) -> Json | None:
    if not (viewer.tab and viewer.tab.in_play and (order := turns.current(viewer.tab.in_play))):
        return None
    places = [_place(viewer.table_view, each) for each in order.places]
    return {"round": order.round, "turn": order.turn, "places": places}


def _banned(viewer: Viewer) -> list[Json]:
    assert viewer.seat
    game = viewer.seat[0]
    banned = map(game.member, admission.banned(game) if viewer.gm else ())
    return [{"name": each.nick, "label": bans.label_of(each)} for each in banned]


def _chair(viewer: Viewer) -> list[str]:
    """Return the names of the GM's commands that the viewer may use, as a GM or as a peer."""
    request = viewer.at("").request()
    # A button means the shared command, even where a rules file's roll has taken its name.
    unreserved = (each for each in request.verbs.shared.values() if not each.reserved)
    for_gms = (c for c in (*request.commands.values(), *unreserved) if c.who is not Who.ANYONE)
    return sorted({each.name for each in for_gms if has_chair(request, each)})


def _shortcuts(viewer: Viewer, chair: tuple[str, ...]) -> object:
    return forms.shortcuts(viewer.request(), list(chair))


def _waits(viewer: Viewer, chair: tuple[str, ...]) -> list[Json]:
    return waits.described(viewer, list(chair))


def _shelved(viewer: Viewer) -> list[Json]:
    """Return the viewer's shelved games, the latest first, and whether they could open each."""
    request = viewer.request()
    names = {row.id: name for name, row in reach.by_name(reach.within_reach(request)).items()}
    rows = sorted((row for row in reach.mine(request) if not row.open), reverse=True)
    return [{"name": names.get(row.id, row.name), "runs": row.id in names} for row in rows]


def _place(view: View, slot: Slot) -> Json:
    """Return a place in the turn order, with its character if the viewer knows of that."""
    whole = view.game.cast[slot.character] if slot.character else None
    known = view.address_of(whole) if whole and view.knows(whole) else None
    return {"name": slot.name, "score": slot.score, "character": known}


def _here(viewer: Viewer, part: Parts, online: Set[int]) -> list[Json]:
    """Return everyone who is seated, or in one of the table's rooms."""
    assert viewer.seat
    world, game = viewer.world, viewer.seat[0]
    here: dict[object, Json] = {
        member.number: part(_seated, member, member.player_id in online) for member in game.seated()
    }
    for network, room in world.rooms(game):
        for person in world.presence.people((network, room)) or ():
            who, listed = part(_in_room, network, room, person)
            if not here.get(who, {}).get("online"):
                here[who] = listed
    return list(here.values())


def _seated(viewer: Viewer, member: Member, is_online: bool) -> Json:
    by_chat = seating.is_by_chat(member) and not is_online
    where, present = ("direct chat", None) if by_chat else ("browser", is_online)
    return _listed(viewer, attendance.as_last_heard(member), where, present)


def _in_room(viewer: Viewer, network: str, room: str, person: Person) -> tuple[object, Json]:
    assert viewer.seat
    one = attendance.attendee(viewer.world, viewer.seat[0], network, person)
    return one.who, _listed(viewer, one, f"{room} on {viewer.world.network_name(network)}", True)


def _listed(viewer: Viewer, one: attendance.Attendee, where: str, present: bool | None) -> Json:
    assert viewer.seat
    game, me = viewer.seat
    return {
        "name": attendance.label_of(viewer.world, game, one).text,
        "where": where,
        "online": present,
        "roles": game.roles_of(one.member) if one.member else [],
        "gm": one.who in game.gms,
        "takes_part": bool(one.member and one.member.took_part),
        "banned": admission.is_banned(game, one.member, one.person),
        "me": one.who == me.number,
    }
