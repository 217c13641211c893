"""All that stands beside the story, as one value."""

from collections.abc import Set

from relay.api import actors, reach
from relay.api.command import Who
from relay.api.request import Request
from relay.commands.table import bans
from relay.engine.permission import has_chair
from relay.game import side_scenes
from relay.game.models import PLAYING, SCENE, SESSION, Fate, Slot
from relay.game.secrecy import View
from relay.game.world import World
from relay.people.credentials import digest
from relay.procedures import turns
from relay.roster import admission, attendance, seating
from relay.text.wording import duration
from relay.web import character_views
from relay.web.rendering import STATIC_VERSION
from relay.web.seat import forms, material, preparation, scenes, sheets, waits
from relay.web.seat.lines import Json
from relay.web.seat.viewer import Viewer
from storage.games import Member, members_of


def state(viewer: Viewer, online: Set[int]) -> Json:
    """Return all that a page shows beside the story. `online` holds the players who have this game
    open in a browser."""
    world, view = viewer.world, viewer.view
    seats = seating.seats_of(world, viewer.player.id)
    tabs = [_game_tab(viewer.seated(seat)) for seat in seats]
    common: Json = {"version": STATIC_VERSION, "player": viewer.player.id, "games": tabs}
    if not (view and viewer.seat and viewer.tab):
        lobby: Json = {"game": None, "me": {"name": viewer.player.nick, "gm": False}}
        return common | lobby | {"shelved": _shelved(viewer.request())}
    game, me = viewer.seat
    cast = character_views.known(view)
    own = [c for c in cast if c.fate is Fate.PLAYING and c.player == me.number]
    request, in_play = viewer.request(), viewer.tab.in_play
    present = [each for each in own if side_scenes.is_present(view.game, each)]
    chosen = [c for c in cast if c.id == game.state.get(PLAYING, me.number)]
    usual = [each for each in chosen if side_scenes.is_present(view.game, each)]
    order, chair = in_play and turns.current(in_play), _chair(viewer.at("").request())
    return common | {
        "game": {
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
        },
        "me": {
            "name": attendance.name_of(world, game, me).text,
            "gm": view.gm,
            "chair": chair,
            "shortcuts": forms.shortcuts(request, chair),
            "character": next(map(view.address_of, usual or present or own), None),
            "playing": next(map(view.address_of, chosen), None),
            "may_add": len(own) < game.table_rules.characters,
            "voice": voice.name if (voice := actors.voice(request)) else None,
        },
        "tab": viewer.tab.scenes[-1].name if viewer.tab.scenes else viewer.scene,
        "tabs": scenes.tabs(viewer),
        "sight": viewer.sight,
        "sheets": [sheets.sheet(view, each) for each in own],
        "cast": [sheets.summary(view, each) for each in cast],
        "waits": waits.described(viewer, chair) if in_play else [],
        "clocks": preparation.clocks(view),
        "lists": preparation.lists(view),
        "packs": material.held(view),
        "handouts": preparation.handouts(view),
        "turns": order
        and {
            "round": order.round,
            "turn": order.turn,
            "places": [_place(view, each) for each in order.places],
        },
        "here": _here(world, viewer.tab.main, online),
        "banned": [
            {"name": each.nick, "label": bans.label_of(each)}
            for each in map(game.member, admission.banned(game) if view.gm else ())
        ],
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


def _game_tab(viewer: Viewer) -> Json:
    """Return the tab for the viewer's game: whether any part has unread lines, or waits on them."""
    assert viewer.seat
    game, parts = viewer.seat[0], scenes.tabs(viewer)
    news = {what: any(each[what] for each in parts) for what in ("unread", "waiting")}
    return {"id": game.id, "name": game.name} | news


def _shelved(request: Request) -> list[Json]:
    """Return the sender's shelved games, the latest first, and whether they could open each."""
    names = {row.id: name for name, row in reach.by_name(reach.within_reach(request)).items()}
    rows = sorted((row for row in reach.mine(request) if not row.open), reverse=True)
    return [{"name": names.get(row.id, row.name), "runs": row.id in names} for row in rows]


def _place(view: View, slot: Slot) -> Json:
    """Return a place in the turn order, with its character if the viewer knows of that."""
    whole = view.game.cast[slot.character] if slot.character else None
    known = view.address_of(whole) if whole and view.knows(whole) else None
    return {"name": slot.name, "score": slot.score, "character": known}


def _chair(request: Request) -> list[str]:
    """Return the names of the GM's commands that the sender may use, as a GM or as a peer."""
    # A button means the shared command, even where a rules file's roll has taken its name.
    unreserved = (each for each in request.verbs.shared.values() if not each.reserved)
    for_gms = (c for c in (*request.commands.values(), *unreserved) if c.who is not Who.ANYONE)
    return sorted({each.name for each in for_gms if has_chair(request, each)})


def _here(world: World, view: View, online: Set[int]) -> list[Json]:
    """Return everyone who is seated, or in one of the table's rooms."""
    game = view.game

    def listed(one: attendance.Attendee, where: str, present: bool | None) -> Json:
        return {
            "name": attendance.label_of(world, game, one).text,
            "where": where,
            "online": present,
            "roles": game.roles_of(one.member) if one.member else [],
            "gm": one.who in game.gms,
            "takes_part": bool(one.member and one.member.took_part),
            "banned": admission.is_banned(game, one.member, one.person),
            "me": one.who == view.member,
        }

    def seat(member: Member) -> Json:
        by_chat = seating.is_by_chat(member) and member.player_id not in online
        where, present = (
            ("direct chat", None) if by_chat else ("browser", member.player_id in online)
        )
        return listed(attendance.as_last_heard(member), where, present)

    here: dict[object, Json] = {member.number: seat(member) for member in game.seated()}
    for network, room in world.rooms(game):
        for person in world.presence.people((network, room)) or ():
            one = attendance.attendee(world, game, network, person)
            if not here.get(one.who, {}).get("online"):
                here[one.who] = listed(one, f"{room} on {world.network_name(network)}", True)
    return list(here.values())
