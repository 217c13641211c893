"""Seats at a table by direct chat or in a browser, and who is there."""

from dataclasses import replace
from typing import Annotated

from adapters.messages import Name
from relay.api.command import Needs, Who
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.reach import follow_in_private, seats_listed
from relay.api.request import Request
from relay.arguments.people import PersonName, Someone
from relay.arguments.text import Keyword
from relay.commands.table.games import RECORDED
from relay.commands.table.help import next_step
from relay.commands.table.publishing import require_web
from relay.game import secrecy, side_scenes
from relay.game.secrecy import Visibility
from relay.mail.replies import message
from relay.parsing.text import fold
from relay.people import browsers
from relay.people.credentials import INVITATION, digest, mint
from relay.referee.keys import Credential
from relay.roster import admission, attendance, seating
from relay.roster.attendance import Attendee
from relay.roster.seating import MOST_SEATS
from relay.text.refusal import Misuse, NotAllowed, Refusal
from relay.text.wording import echo, joined, mentions, phrase
from storage import games
from storage.browsers import set_unseated

MOST_PEOPLE_WITHOUT_ROOM = 500  # In a game's whole life, since anyone can pass its code around.
_NOBODYS_NAMES = ("gm", "gms", "dm", "all", "everyone")  # Commands take these for a role.


@command(
    "invite", "!invite", "!invite eve", who=Who.GM, visibility=Visibility.PRIVATE, whole_game=True
)
def invite(draft: Draft, person: Annotated[Attendee | None, PersonName()] = None) -> None:
    """Sends you a code that lets friends take a seat by direct chat, and a link for a browser. It
    ends the last code. With a nick, it lets someone in the room play at an invited table."""
    if person:
        _let_in(draft, person)
        return
    code = mint(INVITATION)
    draft.game.update(invitation_hash=digest(code))
    text = (
        f"To bring friends into {draft.game.name}, pass them this line outside the game. It serves "
        f"them all, and ends any earlier code. They send it to me in private: !join {code}"
    )
    if draft.world.web_url:
        link = browsers.address(draft.world.web_url, code)
        text += f"\nOr they open this link, and play in a browser: {link}"
        if not draft.world.network_names:
            text = (
                f"To bring friends into {draft.game.name}, pass them this link outside the game. "
                f"It serves them all, and ends any earlier one: {link}"
            )
    draft.replies.credential(draft.request.return_address, text, code)


@command("web", title="Use another device", needs=Needs.NOTHING, visibility=Visibility.PRIVATE)
def web(draft: Draft) -> None:
    """Sends you a link for playing as yourself in a browser, or on a second device."""
    request, url = draft.request, require_web(draft.request)
    code = browsers.new_link(draft.db, request.player.id, request.now)
    text = (
        f"Open this link within {browsers.OWN_LINK_MINUTES} minutes to play in a browser. It works "
        "once, and ends any earlier one. Keep it to yourself: whoever opens it can play as you. "
        f"{browsers.address(url, code)}"
    )
    draft.replies.credential(request.own_address, text, code)


@command(
    "join",
    f"!join {INVITATION}…",
    title="Join with a code",
    usage="CODE",
    needs=Needs.NOTHING,
    visibility=Visibility.PRIVATE,
    whole_game=True,
)
def join(draft: Draft, code: Annotated[str, Credential()]) -> None:
    """Takes a seat at a table: this chat becomes your room there."""
    if draft.request.place:
        raise NotAllowed(
            "already-at-table",
            "In this room you are at the table already: just play, or type !help.",
        )
    if not code:
        raise Misuse("missing-code", "Ask the GM for a code.")
    row = games.find(draft.db, invitation_hash=digest(code))
    if row is None or not row.open:
        raise Refusal(
            "wrong-code", "That code opens no table. Ask the GM for a new one, from !invite."
        )
    draft.move_to(draft.world.game(row))
    if admission.is_banned(draft.game, draft.request.member, draft.request.incoming.sender):
        raise Refusal("banned", "The GM has banned you from that game.")
    if draft.request.in_browser and not (draft.request.member and draft.request.me.took_part):
        _require_free_name(draft.request)
    draft.take_part(invited=True)
    follow_in_private(draft.request)
    set_unseated(draft.db, row.id, draft.request.player.id, False)
    if not draft.request.from_seat:
        if draft.request.me.seat is None and len(draft.game.seated()) >= MOST_SEATS:
            raise Refusal("seats-full", f"All {MOST_SEATS} seats at {row.name} are taken.")
        if row.table_id is None and draft.request.me.number > MOST_PEOPLE_WITHOUT_ROOM:
            raise Refusal(
                "too-many-newcomers",
                f"{row.name} takes no more newcomers until its GM opens it in a room.",
            )
        how = "in a browser" if draft.request.in_browser else "by direct chat"
        text = phrase("{} takes a seat at the table, {}.", draft.author, how)
        draft.replies.result(draft.game, message(text))
        draft.take_seat()
    seated = (
        f"You have a seat at {row.name}. The whole table sees the prose and rolls that you send "
        f"here{'' if draft.request.is_tapped else ', until you !leave'}. {RECORDED}"
    )
    seated = " ".join(filter(None, [seated, _while_in_scene(draft.request)]))
    draft.reply(joined("\n", [seated, "" if draft.request.is_tapped else next_step(draft.request)]))


@command(
    "leave",
    title="Give up your seat",
    visibility=Visibility.PRIVATE,
    timeless=True,
    whole_game=True,
)
def leave(draft: Draft, game: Annotated[str, Keyword("GAME")] = "") -> None:
    """Gives up your seat. Your character stays yours."""
    if not fold(draft.game.name).startswith(fold(game)):
        raise Refusal("other-game", f"To give up your seat at {draft.game.name}, type just !leave.")
    if draft.request.member is None or draft.request.member.seat is None:
        raise Refusal("no-seat", f"You have no seat at {draft.game.name}.")
    if not draft.world.rooms(draft.game) and draft.game.gms == (draft.request.me.number,):
        raise Refusal(
            "last-gm", "This table has no room and no other GM. Type !gm add NICK, or !game close."
        )
    draft.leave_seat()
    draft.replies.result(draft.game, message(phrase("{} leaves their seat.", draft.author)))
    private = _while_in_scene(draft.request) or "This chat is private again."
    private = "" if draft.request.in_browser else f" {private}"
    draft.reply(f"You have left your seat at {draft.game.name}.{private}")


@command("unseat", "!unseat cy", who=Who.GM, irreversible=True, whole_game=True)
def unseat(draft: Draft, who: Someone) -> None:
    """Takes a seat away, and ends the invitation code. Someone with no character is then out of
    the game."""
    member = who.member
    stays = member is not None and draft.game.has_stake(member)
    # Someone who has left their seat can still follow the game in private, until sent away.
    can_return = who.person and draft.game.table_rules.joining == "open"  # Just by speaking.
    if member is None or not (member.seat or (member.took_part and not stays and not can_return)):
        raise Refusal("no-seat", "They have no seat here. !who lists the seats.")
    if member.number == draft.request.me.number:
        raise Refusal("own-seat", "To give up your own seat, type !leave.")
    how = " To shut them out of the game, !retire their character and !unseat them again."
    draft.announce(
        phrase(
            "{} takes away {}'s seat, and the invitation code has ended.{}",
            draft.author,
            draft.request.name_of(member.number),
            how if stays and member.number not in draft.game.gms else "",
        )
    )
    seating.send_away(draft.world, draft.game, member, stays=stays)
    draft.game.update(invitation_hash=None)


@command("who", title="Who is here", needs=Needs.TABLE, visibility=Visibility.ASKER)
def who(draft: Draft) -> None:
    """Lists who is at this table, on every network."""
    world, game = draft.world, draft.game
    places = []
    rooms = list(world.rooms(game))
    if draft.request.place and draft.request.in_ooc_room:
        rooms += world.rooms_beside(draft.request.place)
    for network, room in rooms:
        present = world.presence.people((network, room))
        names = (
            _name(draft.request, attendance.attendee(world, game, network, p))
            for p in present or ()
        )
        listed = "I am not in it now" if present is None else mentions(names, most=30) or "nobody"
        places.append(phrase("In {} on {}: {}.", room, world.network_name(network), listed))
    if scene := game.side_scene:
        readers = map(draft.request.name_of, side_scenes.readers_of(game, scene))
        places.append(phrase("{} is seen by {}.", scene.name, mentions(readers, most=30)))
    else:
        places += seats_listed(draft.request)
    draft.reply(joined(" ", places) or "Nobody is at this table.")


def _while_in_scene(request: Request) -> str:
    """Return a warning for a player whose private chat goes to a side scene, or nothing."""
    if request.in_chat and side_scenes.played_in(request.game, request.me.number):
        return "While you are in a side scene, what you send here goes there."
    return ""


def _let_in(draft: Draft, person: Attendee) -> None:
    """Make someone who has only watched a member of the game, and tell the table."""
    member = attendance.enrolled(draft.world, draft.game, person)
    name = draft.request.name_of(member.number)
    if admission.is_admitted(draft.game, member):
        raise Refusal(
            "already-admitted",
            "{} may play here already. For a seat's code, type just !invite.",
            name,
        )
    games.update_member(draft.db, member, took_part=True)
    draft.announce(phrase("{} invites {} to play.", draft.author, name))


def _name(request: Request, one: attendance.Attendee) -> Name:
    """Return an attendee's label, marked so that in a room it rings no mere listener's bell."""
    listening = not (one.member and one.member.took_part)
    name = attendance.label_of(request.world, request.game, one)
    return replace(name, quiet=bool(request.place) and listening)


def _require_free_name(request: Request) -> None:
    """Refuse a name that would be taken for someone else at the table. Only a browser is asked
    this, since it alone can choose another on the spot."""
    game, name = request.game, request.incoming.sender.nick
    me = request.member and request.member.number
    others = [one for one in attendance.namesakes(request.world, game, name) if one.who != me]
    character = game.cast.named(name)
    if (
        others
        or fold(name) in _NOBODYS_NAMES
        or (character and secrecy.view(game).knows(character))
    ):
        raise Refusal(
            "name-taken",
            "{} means someone else at this table, so give another name. If you have played here "
            "before, use your key instead.",
            echo(name),
        )
