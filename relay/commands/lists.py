"""Weighted random lists."""

import re
from bisect import bisect_left
from itertools import accumulate

from relay.commands.results import publish
from relay.parser import LONGEST_COMMENT, Refusal, fold, items_of, subject_of
from relay.table.command import Heard, Who, command
from relay.table.names import new_name, pick
from relay.table.turn import Turn
from relay.table.values import RANDOM_LIST, RandomList
from relay.table.wording import count, listing, quote

MOST_LISTS = 100
MOST_ITEMS = 100
_WEIGHTED = re.compile(r"(?:([1-9][0-9]{0,2}) ?[x×] )?(.+)", re.IGNORECASE)


@command("draw", "[LIST]", "!draw Rumours")
def draw(turn: Turn) -> None:
    """Draws from one of the GM's random lists, or names them."""
    if not turn.typed.args:
        names = listing(_lists(turn), most=MOST_LISTS)
        none_yet = f"No lists yet. A GM types {set_list.examples[0]}"
        turn.reply(f"Lists: {names}." if names else none_yet)
        return
    chosen = _named(turn)
    bounds = list(accumulate(weight for _, weight in chosen.weights))
    item, _ = chosen.weights[bisect_left(bounds, turn.dice(range(1, bounds[-1] + 1)))]
    turn.facts["choice"] = item
    publish(turn, f"{turn.name} draws from {chosen.name}: {quote(item)}.")


@command(
    "draw set",
    "LIST: A, B, 3x C",
    "!draw set Rumours: a ghost ship, 3x salt is short",
    who=Who.GM,
    heard=Heard.PRIVATE,
    line_joiner=", ",
)
def set_list(turn: Turn) -> None:
    """Makes or replaces a random list, whose items stay hidden until they are drawn."""
    typed, text = subject_of(turn.typed.args)
    items = [match for item in items_of(text) if (match := _WEIGHTED.fullmatch(item))]
    if not typed or not items:
        raise turn.usage()
    if len(items) > MOST_ITEMS or any(len(item[2]) > LONGEST_COMMENT for item in items):
        raise Refusal(f"A list holds {MOST_ITEMS} items of up to {LONGEST_COMMENT} characters.")
    name = new_name(typed)
    if fold(name).split()[0] in ("set", "drop"):
        raise Refusal(f"!draw {name} would be read as another command. Choose another name.")
    made = RandomList(name, tuple((item[2], int(item[1] or 1)) for item in items))
    turn.game.things.put(RANDOM_LIST, made, fold(name))
    if len(_lists(turn)) > MOST_LISTS:
        raise Refusal(f"A game holds {MOST_LISTS} lists. Remove one with !draw drop LIST.")
    text = f"{turn.name} sets the list {name}, with {count(len(items), 'item')}."
    turn.record(text, hint=f"Anyone may type !draw {name}")


@command("draw drop", "LIST", "!draw drop Rumours", who=Who.GM)
def drop_list(turn: Turn) -> None:
    """Removes a random list."""
    if not turn.typed.args:
        raise turn.usage()
    name = _named(turn).name
    turn.game.things.put(RANDOM_LIST, None, fold(name))
    turn.record(f"{turn.name} removes the list {name}.")


def _lists(turn: Turn) -> dict[str, RandomList]:
    return {each.name: each for each in turn.game.things.all(RANDOM_LIST)}


def _named(turn: Turn) -> RandomList:
    lists = _lists(turn)
    return lists[pick(turn.typed.args, lists, "This game has no list")]
