"""The GM's chair."""

from relay.parser import Refusal, fold
from relay.table import attendance
from relay.table.command import Heard, Who, command
from relay.table.credentials import offer_key
from relay.table.turn import Turn
from relay.table.values import GMS


@command("gm", heard=Heard.ASKER)
def gm(turn: Turn) -> None:
    """Shows who runs this game."""
    if turn.typed.args:
        raise Refusal("Type !gm add NICK or !gm remove NICK.")
    turn.reply(f"{turn.game.name} is run by {turn.gm_names()}.")


@command("gm add", "NICK", "!gm add bob", who=Who.GM_OR_OPERATOR)
def add_gm(turn: Turn) -> None:
    """Shares the GM's chair, and with it every secret of the game."""
    here = turn.game
    turn.take_part()  # An operator who names themselves must be a member first.
    member = attendance.enrolled(turn.world, here, turn.typed.args)
    if member.number in here.gms:
        raise Refusal(f"{member.nick} is a GM already.")
    here.things.put(GMS, (*here.gms, member.number))
    turn.record(f"{turn.name} makes {turn.name_of(member.number)} a GM.")
    offer_key(turn, member)


@command("gm remove", "NICK", "!gm remove bob", who=Who.GM)
def remove_gm(turn: Turn) -> None:
    """Takes someone out of the GM's chair."""
    here = turn.game
    named = [n for n in here.gms if fold(here.member(n).nick) == fold(turn.typed.args)]
    member = here.member(named[0]) if len(named) == 1 else None
    member = member or attendance.find(turn.world, here, turn.typed.args).member
    if member is None or member.number not in here.gms:
        raise Refusal(f"They are not a GM. {here.name} is run by {turn.gm_names()}.")
    if len(here.gms) == 1:
        raise Refusal("A game needs a GM. First add another with !gm add NICK.")
    here.things.put(GMS, tuple(number for number in here.gms if number != member.number))
    turn.record(f"{turn.name_of(member.number)} is no longer a GM, by {turn.name}'s word.")
