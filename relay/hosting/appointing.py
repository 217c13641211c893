"""The host's way to give a game a GM, when nobody at its table can."""

from relay.hosting.players import find_player, identity_of
from relay.parser import Refusal
from relay.table import reminders
from relay.table.game import Game
from relay.table.record import LineKind, reference
from relay.table.replies import Replies
from relay.table.values import GMS
from relay.table.wording import with_prefix
from relay.table.world import World
from storage import mail, people
from storage.games import Member
from storage.record import Line

HOST = "The host"


def appoint(world: World, game: Game, typed: str) -> str:
    """The caller holds the transaction. Returns what to tell the host."""
    db, now = world.db, world.clock()
    player = find_player(db, game.id, typed)
    network = next((proof.network for proof in people.proofs_of(db, player.id)), "")
    member = game.enrol(player.id, player.nick, network)
    if member.number in game.gms:
        raise Refusal(f"{member.nick} is a GM of {game.name} already.")
    # The GMs that came with an imported game are nobody here.
    staying = [number for number in game.gms if game.member(number).player_id]
    game.things.put(GMS, (*staying, member.number))
    text = f"{HOST} makes {member.nick} a GM of {game.name}."
    _tell(world, game, member, game.add_entry(LineKind.CHANGE, None, HOST, text, now))
    reminders.track(game, now)
    return (
        f"{member.nick} (player {player.id}: {identity_of(db, player)}) "
        f"is now a GM of {game.name}.\n{with_prefix(_next_step(world, game, member), world.prefix)}"
    )


def _tell(world: World, game: Game, gm: Member, entry: Line) -> None:
    # A shelved game's table may be in another game, whose numbers this would pass for.
    text = f"{reference(entry)} {entry.text}" if game.row.open else f"{entry.text} It is shelved."
    replies = Replies(world, entry.at)
    replies.result(game, text)
    if not gm.seat and not world.rooms(game):
        replies.result_to(game, gm, text)
    for letter in replies.letters:
        mail.post(world.db, letter)


def _next_step(world: World, game: Game, gm: Member) -> str:
    if not game.row.open:
        return (
            "It is shelved. To bring it back, they type this in the room that is to have it, "
            f"or to the bot in private: !game open {game.name}"
        )
    if world.rooms(game):
        return "To see what is pending, they type this at its table: !status"
    seat = "" if gm.seat else ", then !invite, and for a seat the !join line that it gives"
    return f"They send the bot this in private: !game use {game.name}{seat}"
