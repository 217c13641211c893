"""Linking rooms that the bot was invited to, parting them, and sending the bot away."""

from typing import Annotated

from relay.api.command import Needs
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.game.secrecy import Visibility
from relay.game.world import World
from relay.mail import relaying
from relay.mail.replies import message
from relay.people.credentials import TABLE_LINK, digest, mint
from relay.referee import keys, table_changes
from relay.text.refusal import NotAllowed, Refusal
from relay.text.wording import phrase
from storage import games, places
from storage.places import RoomRow

CODE_MINUTES = 15
MOST_LINKED = 10  # The rooms of one table.

_NO_SUCH_CODE = Refusal(
    "bad-code",
    f"That code does not work. Each is good once, for {CODE_MINUTES} minutes. To get a new one, "
    "type just !table link in the other room.",
)


class LinkCode(keys.Credential):
    """The code that `!table link` gave in another room."""

    usage = "CODE"
    prefix_in_rooms = TABLE_LINK

    def parse(self, draft: Draft, text: str) -> str:
        return super().parse(draft, text) or text


@command(
    "table",
    title="",
    aliases=("tables",),  # The alias serves someone whose game has its own `!table`.
    needs=Needs.NOTHING,
    visibility=Visibility.ASKER,
    reserved=False,
)
def table(draft: Draft) -> None:
    """Says which rooms this one is linked to, and who can change that."""
    room = _room(draft.request)
    who = "Its operators can type !table link, !table unlink or !table leave."
    who = "My host has listed it, so only they can change that." if room.listed else who
    draft.reply(phrase("{} {}", table_changes.state_of(draft.world, room.place), who))


@command(
    "table link",
    title="",
    aliases=("tables link",),
    needs=Needs.NOTHING,
    visibility=Visibility.PRIVATE,
    reserved=False,
)
def link(draft: Draft, code: Annotated[str, LinkCode()] = "") -> None:
    """Links two rooms that invited me, on any networks, so that they hear each other and share a
    game. An operator types it in one, and gets a code. An operator of the other types it with the
    code."""
    if not code:
        _offer(draft, _own_room(draft.request))
        return
    other = places.take_offer(draft.db, digest(code)) if draft.request.place else None
    try:
        room = _own_room(draft.request)
        if other is None or (other.link_until or 0) < draft.request.now:
            raise _NO_SUCH_CODE
        _require_linkable(draft.world, room, other)
    except Refusal as refusal:
        if other is None:
            raise
        # The room has seen the code, and a refusal would undo its ending.
        draft.answer_here(phrase("{} That code has now ended.", refusal.spans))
        return
    guest, host = (other, room) if draft.world.game_at(room.place).played else (room, other)
    places.link(draft.db, guest, host)
    linked = draft.world.rooms_beside(room.place)
    for place in linked:
        relaying.notice(draft.world, place)  # It is only marked as told, since this says as much.
        state = table_changes.state_of(draft.world, place)
        text = phrase("The rooms are linked. {} An operator can !table unlink.", state)
        table_changes.tell(draft.replies, [place], text)
    draft.move_to(draft.world.game_at(room.place))
    heard = f"The table is now heard in {relaying.described(draft.world, linked)}."
    draft.replies.to_readers_apart(draft.game, message(heard))


@command(
    "table unlink",
    title="",
    aliases=("tables unlink",),
    needs=Needs.NOTHING,
    visibility=Visibility.PRIVATE,
    reserved=False,
)
def unlink(draft: Draft) -> None:
    """Parts this room from those that it is linked to. The game stays with the room that brought
    it. For the room's operators."""
    world, room = draft.world, _own_room(draft.request)
    if not (linked := world.rooms_beside(room.place))[1:]:
        raise NotAllowed("not-linked", "This room is linked to no other. See !help table link.")
    places.unlink(draft.db, [room])
    name = relaying.described(world, [room.place])
    for place in linked:
        text = phrase("An operator has unlinked {}. {}", name, table_changes.state_of(world, place))
        table_changes.tell(draft.replies, [place], text)
    draft.move_to(world.game_at(room.place))


@command(
    "table leave",
    title="",
    aliases=("tables leave",),
    needs=Needs.NOTHING,
    visibility=Visibility.PRIVATE,
    reserved=False,
)
def leave(draft: Draft) -> None:
    """Sends me away from a room that invited me. Its game is shelved, unless a linked room plays
    on. For the room's operators."""
    table_changes.leave(draft.world, draft.replies, _own_room(draft.request), "an operator asked")
    draft.move_to(None)


def _room(request: Request) -> RoomRow:
    if request.place is None:
        raise NotAllowed("needs-room", "Type that in the room that you mean.")
    return request.world.layout.rooms[request.place]


def _own_room(request: Request) -> RoomRow:
    """Return the sender's room, or refuse unless it is an invited one that they moderate."""
    if (room := _room(request)).listed:
        raise NotAllowed("room-listed", "My host has listed this room, so ask them to change it.")
    if not request.incoming.sender.operator:
        raise NotAllowed("not-operator", "Only an operator of this room can do that.")
    return room


def _offer(draft: Draft, room: RoomRow) -> None:
    """Send the sender a code for this room, which ends any earlier one."""
    _require_untied(draft.world, room)
    code = mint(TABLE_LINK)
    places.offer_link(draft.db, room, digest(code), draft.request.now + CODE_MINUTES * 60)
    text = (
        f"Whoever has this code can link their room to {room.name}, and hear all that is said "
        "there. Their room's operators can then make themselves GMs of your game, and see its "
        f"secrets. It works once, within {CODE_MINUTES} minutes.\n"
        f"An operator of the other room types this there: !table link {code}"
    )
    draft.replies.credential(draft.request.own_address, text, code)
    draft.answer_here("I am sending you a code in private, for the other room's operator to type.")


def _require_linkable(world: World, room: RoomRow, other: RoomRow) -> None:
    if room.table_id == other.table_id:
        raise NotAllowed("same-table", "That code is for this table. Type it in the other room.")
    both = (room, other)
    for each in both:
        _require_untied(world, each)
    if all(games.playing_at(world.db, each.table_id).system for each in both):
        raise NotAllowed("table-busy", "Both rooms have a game open. First !game close in one.")
    if sum(len(world.rooms_of[each.table_id]) for each in both) > MOST_LINKED:
        raise NotAllowed("too-many-rooms", f"A table can have at most {MOST_LINKED} rooms.")


def _require_untied(world: World, room: RoomRow) -> None:
    """Refuse a room that a GM has tied to a game, since they did not choose the other room too."""
    if world.tie_at(room.place):
        text = f"{room.name} serves a game that is played elsewhere. First type !room off there."
        raise NotAllowed("room-tied", text)
