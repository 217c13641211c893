"""Seats at a table by direct chat, and who is there."""

from relay.commands.games import RECORDED
from relay.commands.help import next_step
from relay.parser import NotAllowed, Refusal, fold
from relay.table import attendance
from relay.table.command import Heard, Needs, Who, command
from relay.table.credentials import INVITATION, credentials_in, digest, mint
from relay.table.replies import unlit
from relay.table.turn import Turn
from relay.table.wording import listing
from storage import games, people
from storage.mail import LetterKind

MOST_SEATS = 30
MOST_PEOPLE_WITHOUT_ROOM = 500  # Ever, in one game: anyone can open one and pass its code around.


@command("invite", who=Who.GM, heard=Heard.PRIVATE)
def invite(turn: Turn) -> None:
    """Sends you a code that lets friends take a seat by direct chat. It ends the last code."""
    code = mint(INVITATION)
    turn.game.update(invitation_hash=digest(code))
    turn.tell(
        f"To bring friends into {turn.game.name}, pass them this line outside the game. It serves "
        f"them all, and ends any earlier code. They send it to me in private: !join {code}",
        LetterKind.CREDENTIAL,
    )


@command(
    "join",
    "CODE",
    f"!join {INVITATION}…",
    needs=Needs.NOTHING,
    heard=Heard.PRIVATE,
    line_joiner=" ",
)
def join(turn: Turn) -> None:
    """Takes a seat at a table: this chat becomes your room there."""
    codes = credentials_in(turn.typed.rest)
    if turn.place:
        raise NotAllowed("In this room you are at the table already: just play, or type !help.")
    if not codes:
        raise turn.usage("Ask the GM for a code.")
    row = games.find(turn.db, invitation_hash=digest(codes[0]))
    if row is None or not row.open:
        raise Refusal("That code opens no table. Ask the GM for a new one, from !invite.")
    turn.move_to(turn.world.game(row))
    people.update_player(turn.db, turn.player.id, chosen_game=row.id)
    if turn.me.seat is None:
        if len(turn.game.seated()) >= MOST_SEATS:
            raise Refusal(f"All {MOST_SEATS} seats at {row.name} are taken.")
        if row.table_id is None and turn.me.number > MOST_PEOPLE_WITHOUT_ROOM:
            raise Refusal(f"{row.name} takes no more newcomers until its GM opens it in a room.")
        turn.replies.result(turn.game, f"{turn.name} takes a seat at the table, by direct chat.")
        turn.me = games.update_member(turn.db, turn.me, seat=turn.proof)
    turn.reply(
        f"You have a seat at {row.name}. The whole table sees the prose and rolls that you send "
        f"here, until you !leave. {RECORDED}\n{next_step(turn)}"
    )


@command("leave", heard=Heard.PRIVATE)
def leave(turn: Turn) -> None:
    """Gives up your seat. Your character stays yours."""
    if not fold(turn.game.name).startswith(fold(turn.typed.args)):
        raise Refusal(f"To give up your seat at {turn.game.name}, type just !leave.")
    if turn.me.seat is None:
        raise Refusal(f"You have no seat at {turn.game.name}.")
    if not turn.world.rooms(turn.game) and turn.game.gms == (turn.me.number,):
        raise Refusal("This table has no room and no other GM. Type !gm add NICK, or !game close.")
    turn.me = games.update_member(turn.db, turn.me, seat=None)
    turn.replies.result(turn.game, f"{turn.name} leaves their seat.")
    turn.reply(f"You have left your seat at {turn.game.name}. This chat is private again.")


@command("unseat", "NICK", "!unseat cy", who=Who.GM)
def unseat(turn: Turn) -> None:
    """Takes a seat away, and ends the invitation code. Someone with no character is then out of
    the game."""
    one = attendance.find(turn.world, turn.game, turn.typed.args)
    member = one.member
    stays = member is not None and turn.game.has_stake(member)
    # Someone who has left their seat can still follow the game in private, until sent away.
    if member is None or not (member.seat or (member.took_part and not stays and not one.person)):
        raise Refusal("They have no seat here. !who lists the seats.")
    if member.number == turn.me.number:
        raise Refusal("To give up your own seat, type !leave.")
    name = turn.name_of(member.number)
    how = " To shut them out of the game, !retire their character and !unseat them again."
    turn.announce(
        f"{turn.name} takes away {name}'s seat, and the invitation code has ended."
        + how * (stays and member.number not in turn.game.gms)
    )
    games.update_member(turn.db, member, seat=None, took_part=stays)
    turn.game.update(invitation_hash=None)


@command("who", needs=Needs.TABLE, heard=Heard.ASKER)
def who(turn: Turn) -> None:
    """Lists who is at this table, on every network."""
    world, game = turn.world, turn.game
    places = []
    for network, room in world.rooms(game):
        present = world.presence.people((network, room))
        names = (_name(turn, attendance.attendee(world, game, network, p)) for p in present or ())
        listed = "I am not in it now" if present is None else listing(names, most=30) or "nobody"
        places.append(f"In {room} on {world.network_name(network)}: {listed}.")
    if seats := [turn.name_of(member.number) for member in game.seated()]:
        places.append(f"Seated by direct chat: {listing(seats, most=MOST_SEATS)}.")
    turn.reply(" ".join(places) or "Nobody is at this table.")


def _name(turn: Turn, one: attendance.Attendee) -> str:
    """In a room, the list must not ring the bell of everyone who is only listening."""
    name = attendance.label_of(turn.world, turn.game, one)
    return unlit(name) if turn.place and not (one.member and one.member.took_part) else name
