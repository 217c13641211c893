"""Weighted random lists, and decks, which are lists that are drawn without replacement."""

import re
from bisect import bisect_left
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from typing import Annotated

from adapters.messages import InlineRoll
from relay.commands import actors
from relay.commands.arguments import rollers
from relay.commands.arguments.characters import NewName
from relay.commands.arguments.text import Items
from relay.commands.context import Context
from relay.commands.declaring import command
from relay.commands.results import is_recorded, report_result
from relay.game.command import Argument, Audience, Who
from relay.game.dice_text import describe
from relay.game.models import RANDOM_LIST, RandomList
from relay.parsing.names import pick
from relay.parsing.prose import LONGEST_COMMENT, prose_of
from relay.parsing.text import fold
from relay.parsing.values import number_of
from relay.refusal import Refusal
from relay.wording import Wording, count, echo, joined, listing, phrase, quote
from rules import dice

MOST_LISTS = 100
MOST_ITEMS = 100
HEAVIEST = 999
CARDS = [
    f"{rank} of {suit}"
    for suit in ("Clubs", "Diamonds", "Hearts", "Spades")
    for rank in ("Ace", *range(2, 11), "Jack", "Queen", "King")
]
_WEIGHTED = re.compile(r"(?:([-+.]?d?[0-9][-+.,/d0-9]*+) ?[x×] )?(.+)", re.IGNORECASE)


class ListName(Argument[RandomList]):
    usage = "LIST"
    harmless = True

    def parse(self, ctx: Context, text: str) -> RandomList:
        lists = _lists(ctx)
        return lists[pick(text, lists, "This game has no list")]

    def completions(self, ctx: Context) -> list[str]:
        return list(_lists(ctx))


class HiddenItems(Items):
    usage = "A, B, 3x C"
    line_joiner = ", "
    confidential = True
    sentences = True

    def split_comment(self, text: str) -> tuple[str, str]:
        """None: a comment is public, so a # taken for one would show the rest of the list."""
        return text, ""


@command("draw", "!draw Rumours", in_the_open=True, near_private=True)
def draw(ctx: Context, name: Annotated[RandomList | None, ListName()] = None) -> None:
    """Draws from one of the GM's random lists or decks, or names them."""
    if name is None:
        names = listing(map(_label, _lists(ctx).values()), most=MOST_LISTS)
        none_yet = f"No lists yet. A GM types {set_list.examples[0]}"
        ctx.reply(f"Lists: {names}." if names else none_yet)
        return
    if name.left is None:
        place, rest = _place_drawn(ctx, _copies(name)), ""
    else:
        place, rest = _deal(ctx, name, name.left), f" {sum(name.left) - 1} left."
    item, rolled = _with_dice_rolled(ctx, name.weights[place][0])
    ctx.facts["choice"] = item
    report_result(
        ctx, phrase("{} draws from {}: {}{}.{}", ctx.name, name.name, quote(item), rolled, rest)
    )


@command(
    "draw set",
    "!draw set Rumours: a ghost ship, 3x salt is short",
    who=Who.GM,
    audience=Audience.PRIVATE,
    in_the_open=True,
)
def set_list(
    ctx: Context, name: Annotated[str, NewName("LIST")], items: Annotated[list[str], HiddenItems()]
) -> None:
    """Makes or replaces a random list, whose items stay hidden until they are drawn. Dice in
    an item, such as [[2d4]], are rolled then."""
    _store(ctx, new_list(name, items), f"list {name}, with {count(len(items), 'item')}")


@command(
    "draw deck",
    "!draw deck Fates: the Sun, the Moon, 2x the Fool",
    "!draw deck Poker: cards",
    who=Who.GM,
    audience=Audience.PRIVATE,
    in_the_open=True,
)
def set_deck(
    ctx: Context, name: Annotated[str, NewName("DECK")], items: Annotated[list[str], HiddenItems()]
) -> None:
    """Makes or replaces a deck: a list whose items stay out once they are drawn. A first item of
    cards stands for the usual 52."""
    made = new_list(name, [*CARDS, *items[1:]] if fold(items[0]) == "cards" else items)
    left = _copies(made)
    _store(ctx, replace(made, left=left), f"deck {name}, with {count(sum(left), 'card')}")


@command("draw shuffle", "!draw shuffle Fates", who=Who.GM, in_the_open=True)
def shuffle(ctx: Context, name: Annotated[RandomList, ListName("DECK")]) -> None:
    """Puts back all that has been drawn from a deck."""
    if name.left is None:
        raise Refusal(f"{name.name} is a list and not a deck, so nothing ever leaves it.")
    ctx.game.state.put(RANDOM_LIST, whole := replace(name, left=_copies(name)), fold(name.name))
    ctx.record(phrase("{} shuffles {}.", ctx.name, _label(whole)))


@command("draw drop", "!draw drop Rumours", who=Who.GM, in_the_open=True)
def drop_list(ctx: Context, name: Annotated[RandomList, ListName()]) -> None:
    """Removes a random list or a deck."""
    ctx.game.state.put(RANDOM_LIST, None, fold(name.name))
    kind = "list" if name.left is None else "deck"
    ctx.record(phrase("{} removes the {} {}.", ctx.name, kind, name.name))


def new_list(name: str, items: list[str]) -> RandomList:
    weighted = [match for item in items if (match := _WEIGHTED.fullmatch(item))]
    if len(items) > MOST_ITEMS or any(len(item[2]) > LONGEST_COMMENT for item in weighted):
        raise Refusal(f"A list holds {MOST_ITEMS} items of up to {LONGEST_COMMENT} characters.")
    for item in weighted:
        if not 1 <= (number_of(item[1] or "1") or 0) <= HEAVIEST:
            raise Refusal(
                "The weight in {} must be a whole number from 1 to {}.", echo(item[0]), HEAVIEST
            )
        for text in prose_of(item[2], dice.is_roll).rolls:
            dice.parse(text, rollers.any_names(text))
    return RandomList(name, tuple((item[2], int(item[1] or 1)) for item in weighted))


def _store(ctx: Context, made: RandomList, described: str) -> None:
    if f"draw {fold(made.name).split()[0]}" in ctx.commands:
        raise Refusal(f"!draw {made.name} would be read as another command. Choose another name.")
    ctx.game.state.put(RANDOM_LIST, made, fold(made.name))
    if len(_lists(ctx)) > MOST_LISTS:
        raise Refusal(f"A game holds {MOST_LISTS} lists. Remove one with !draw drop LIST.")
    text = phrase("{} sets the {}.", ctx.name, described)
    ctx.record(text, hint=f"Anyone may type !draw {made.name}")


def _copies(of: RandomList) -> tuple[int, ...]:
    return tuple(weight for _, weight in of.weights)


def _label(of: RandomList) -> str:
    return of.name if of.left is None else f"{of.name} ({count(sum(of.left), 'card')})"


def _place_drawn(ctx: Context, copies: tuple[int, ...]) -> int:
    bounds = list(accumulate(copies))
    return bisect_left(bounds, ctx.dice(range(1, bounds[-1] + 1)))


def _deal(ctx: Context, deck: RandomList, left: tuple[int, ...]) -> int:
    if not is_recorded(ctx):
        raise Refusal("A draw changes the deck for everyone, so make it at the table.")
    if not any(left):
        raise Refusal(f"{deck.name} has run out. A GM types !draw shuffle {deck.name}")
    place = _place_drawn(ctx, left)
    left = (*left[:place], left[place] - 1, *left[place + 1 :])
    ctx.game.state.put(RANDOM_LIST, replace(deck, left=left), fold(deck.name))
    return place


def _with_dice_rolled(ctx: Context, item: str) -> tuple[str, Wording]:
    """And how they fell. Dice that cannot be read stay as text: a refusal would show the item and
    yet take back its draw. For the same reason, an NPC's numbers stay out of them."""
    drawer = actors.meant(ctx)
    names = rollers.names_of(ctx, None if drawer and drawer.npc else drawer)
    prose, shown = prose_of(item, lambda text: dice.is_roll(text, names)), list[Wording]()
    for span in prose.spans:
        if isinstance(span, InlineRoll):
            with suppress(dice.DiceError):
                request = dice.parse(prose.rolls[span.index], names)
                shown.append(rolled := describe(request, dice.roll(request, ctx.dice)))
                item = item.replace(span.text, ", ".join(map(str, rolled.totals)), 1)
    return item, phrase(" (rolled {})", joined("; ", shown)) if shown else ""


def _lists(ctx: Context) -> dict[str, RandomList]:
    return {each.name: each for each in ctx.game.state.all(RANDOM_LIST)}
