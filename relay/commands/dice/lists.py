"""Weighted random lists, and decks, which are lists that are drawn without replacement."""

from dataclasses import replace
from itertools import takewhile
from typing import Annotated

from relay.api.command import Who
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments import rollers
from relay.arguments.lists import (
    Draws,
    HiddenItems,
    ListName,
    ListsToDraw,
    ListToExtend,
    NameAndDie,
    NewListName,
)
from relay.game import lists, packs
from relay.game.models import RANDOM_LIST, Pack, RandomList
from relay.game.secrecy import Visibility
from relay.parsing.links import DRAW_WORDS
from relay.parsing.lists import (
    LONGEST_ITEM,
    MOST_ITEMS,
    MOST_LISTS,
    WeightedItems,
    pasted_additions,
    pasted_table,
    weights_of,
)
from relay.parsing.prose import prose_of
from relay.parsing.tables import D66, BadTable
from relay.parsing.text import LONGEST_MESSAGE, fold
from relay.referee.drawing import drawn_from, too_long
from relay.referee.results import is_recorded, report_result
from relay.text.refusal import NotAllowed, Refusal
from relay.text.wording import Wording, count, joined, listing, phrase
from rules import dice

# A game's own lists are held in memory, and stored again at each change. Longer ones go in packs.
LONGEST_LIST = 100_000  # Characters.
LONGEST_IN_ALL = 3_000_000
_MOST_NAMED = 100
CARDS = [
    f"{rank} of {suit}"
    for suit in ("Clubs", "Diamonds", "Hearts", "Spades")
    for rank in ("Ace", *range(2, 11), "Jack", "Queen", "King")
]


@command(
    "draw",
    "!draw Rumours",
    "!draw Action, Theme",
    "!draw Poker 3",
    "!draw Injury +2",
    title="Draw from a list",
    in_the_open=True,
    near_private=True,
)
def draw(draft: Draft, name: Annotated[list[Draws] | None, ListsToDraw()] = None) -> None:
    """Draws from the GM's random lists or decks. After a name, a number draws that many times, and
    a bonus moves the die. Alone, it says which lists there are."""
    if name is None:
        _say_which(draft)
        return
    choices: list[str] = []
    texts = []
    for wanted in name:
        texts.append(_drawn(draft, wanted))
        choices += draft.facts.pop("choices", None) or [draft.facts.pop("choice")]
        if sum(map(len, choices)) > LONGEST_MESSAGE:
            raise too_long()
    draft.facts |= {"choices": choices} if choices[1:] else {"choice": choices[0]}
    report_result(draft, phrase("{} draws from {}", draft.author, joined(" From ", texts)))


@command(
    "draw set",
    "!draw set Rumours: a ghost ship, 3x salt is short",
    "!draw set Injury 2d6: 2-4 an arm, 5-9 the ribs, 10-12 the head",
    title="New list",
    adds="list",
    who=Who.GM,
    visibility=Visibility.PRIVATE,
    in_the_open=True,
    for_peers=True,
)
def set_list(
    draft: Draft,
    name: Annotated[tuple[str, str], NameAndDie()],
    items: Annotated[str, HiddenItems()],
) -> None:
    """Makes or replaces a random list, whose items stay hidden until they are drawn. Dice in
    an item, such as [[2d4]], are rolled then, and [[Weather]] draws from that list. The table hears
    nothing of one that you make in private."""
    title, die = name
    table = pasted_table(items, die)
    _set(draft, replace(_checked(title, list(table.weights)), die=table.die, first=table.first))


@command(
    "draw deck",
    "!draw deck Fates: the Sun, the Moon, 2x the Fool",
    "!draw deck Poker: cards",
    title="New deck",
    adds="list",
    who=Who.GM,
    visibility=Visibility.PRIVATE,
    in_the_open=True,
    for_peers=True,
)
def set_deck(
    draft: Draft,
    name: Annotated[str, NewListName("DECK")],
    items: Annotated[str, HiddenItems()],
) -> None:
    """Makes or replaces a deck: a list whose items stay out once they are drawn. For the usual 52
    playing cards, make the first item the word cards."""
    made = _checked(name, _with_cards(pasted_additions(items, first=1)[0]))
    _set(draft, replace(made, left=_copies(made)))


@command(
    "draw add",
    "!draw add Rumours: the well is dry",
    title="Add to a list",
    who=Who.GM,
    visibility=Visibility.PRIVATE,
    in_the_open=True,
    for_peers=True,
)
def add_items(
    draft: Draft,
    name: Annotated[RandomList, ListToExtend()],
    items: Annotated[str, HiddenItems()],
) -> None:
    """Adds items to a random list or a deck."""
    begin_change(draft, name)
    first = name.first + name.bounds[-1]  # A numbered table goes on where it left off.
    if name.die == D66:
        raise BadTable(
            f"{name.name} has a row for every roll of its d66. Replace it with !draw set."
        )
    more, are_numbered = pasted_additions(items, first)
    if name.die and not are_numbered:
        raise BadTable(
            f"{name.name} is rolled on {name.die}, which would never give that. For a row that a "
            f"bonus can reach, number it {first}. Or replace the list with !draw set."
        )
    more = more if name.left is None else _with_cards(more)
    _require_readable_dice(more)
    longer = replace(name, weights=_within_limits([*name.weights, *more]), pack="")
    if name.left is not None:
        longer = replace(longer, left=(*name.left, *(copies for _, copies in more)))
    own = draft.game.state.get(RANDOM_LIST, fold(name.name))
    if name.pack and own:
        raise Refusal("list-in-pack", f"Add to this game's own {name.name}, by just that name.")
    _store(draft, longer)
    draft.record(phrase("{} adds to {}, which now has {}.", draft.author, name.name, _size(longer)))


@command(
    "draw shuffle",
    "!draw shuffle Fates",
    title="Shuffle a deck",
    who=Who.GM,
    in_the_open=True,
    for_peers=True,
)
def shuffle(draft: Draft, name: Annotated[RandomList, ListName("DECK")]) -> None:
    """Puts back all that has been drawn from a deck."""
    begin_change(draft, name)
    if name.left is None:
        raise Refusal(
            "not-a-deck", f"{name.name} is a list and not a deck, so nothing ever leaves it."
        )
    draft.game.state.put(RANDOM_LIST, whole := replace(name, left=_copies(name)), fold(name.name))
    draft.record(phrase("{} shuffles {}.", draft.author, _label(whole)))


@command(
    "draw drop",
    "!draw drop Rumours",
    title="Remove a list",
    who=Who.GM,
    in_the_open=True,
    for_peers=True,
)
def drop_list(draft: Draft, name: Annotated[RandomList, ListName()]) -> None:
    """Removes a random list or a deck."""
    begin_change(draft, name)
    if name.pack:
        draft.guard.touch_secret()
        raise Refusal(
            "list-in-pack",
            f"{name.name} is part of a pack. To remove all of that, type !pack drop {name.pack}",
        )
    draft.game.state.put(RANDOM_LIST, None, fold(name.name))
    draft.record(phrase("{} removes the {} {}.", draft.author, _kind(name), name.name))


def new_list(name: str, items: list[str]) -> RandomList:
    """Return a list of the items as typed, weights and all, without storing it."""
    return _checked(name, weights_of(items))


def _say_which(draft: Draft) -> None:
    view = draft.reply_view
    labels = list(map(_label, view.lists()))
    for part in view.pack_parts("list"):
        if not draft.game.state.get(RANDOM_LIST, fold(part.name)):
            labels.append(
                f"{part.name} (hidden)" if packs.is_hidden(draft.game, part) else part.name
            )
    none_yet = f"No lists yet. A GM types {set_list.examples[0]}"
    draft.reply(f"Lists: {listing(labels, most=_MOST_NAMED)}." if labels else none_yet)


def _drawn(draft: Draft, wanted: Draws) -> Wording:
    """Draw from one list, and return its name and the result."""
    request, (items, times, bonus) = draft.request, wanted
    if not items.pack:  # An earlier draw of this command may have changed it.
        items = draft.game.state.get(RANDOM_LIST, fold(items.name)) or items
    # A GM may try out a list. For anyone else, that would be a way to read it.
    if not is_recorded(draft) and not (request.is_gm and items.left is None):
        raise Refusal("draw-in-private", "A draw is for everyone to see, so make it at the table.")
    if bonus and items.left is not None:
        raise Refusal("bonus-on-deck", f"{items.name} is a deck, so it has no die to add to.")
    if items.hidden and request.in_main_story and is_recorded(draft):
        items = lists.show(draft.game, items)
    drawn, rest = drawn_from(draft, items, times, bonus), ""
    if items.left is not None and (deck := draft.game.state.get(RANDOM_LIST, fold(items.name))):
        rest = f" {sum(deck.left or ())} left."
    return phrase("{}{}: {}.{}", items.name, f" {bonus:+}" if bonus else "", drawn, rest)


def _checked(name: str, weights: WeightedItems) -> RandomList:
    """Return a list of these items, unless it is too long or has dice that cannot be read."""
    made = RandomList(name, _within_limits(weights))
    _require_readable_dice(weights)
    return made


def _within_limits(weights: WeightedItems) -> tuple[tuple[str, int], ...]:
    lengths = [len(item) for item, _ in weights]
    if len(lengths) > MOST_ITEMS or max(lengths, default=0) > LONGEST_ITEM:
        limit = f"A list holds {MOST_ITEMS:,} items of up to {LONGEST_ITEM:,} characters."
        raise Refusal("list-too-long", limit)
    if sum(lengths) > LONGEST_LIST:
        limit = f"A list that is made in chat holds {LONGEST_LIST:,} characters"
        raise Refusal("list-too-long", f"{limit}. Put a longer one in a file; see !help pack.")
    return tuple(weights)


def _require_readable_dice(weights: WeightedItems) -> None:
    for item, _ in weights:
        for text in prose_of(item, dice.is_roll).rolls:
            dice.parse(text, rollers.any_names(text))


def _with_cards(weights: WeightedItems) -> WeightedItems:
    """Put the usual 52 in place of `cards`, where only jokers or other packs come before it."""
    packs = list(takewhile(lambda each: fold(each[0]) in ("cards", "joker", "jokers"), weights))
    copies = sum(weight for item, weight in packs if fold(item) == "cards")
    jokers = (each for each in packs if fold(each[0]) != "cards")
    return [*((card, copies) for card in CARDS if copies), *jokers, *weights[len(packs) :]]


def _set(draft: Draft, made: RandomList) -> None:
    """Store and record a list or a deck, in place of any of that name."""
    if fold(made.name).split()[0] in DRAW_WORDS:
        raise Refusal(
            "list-name-taken",
            f"!draw {made.name} would be read as another command. Choose another name.",
        )
    old = draft.game.state.get(RANDOM_LIST, fold(made.name))
    request = draft.request
    if not old and (packed := lists.named(draft.game, made.name)):
        old = packed if packed.pack and fold(packed.name) == fold(made.name) else None
    if old and not request.is_gm:
        begin_change(draft, old)
    if is_preparing(request):
        draft.guard.touch_preparation()
        made = replace(made, hidden=old is None or old.hidden)
    made = replace(made, shared=request.is_peer and not (request.is_gm and made.hidden))
    _store(draft, made)
    deed = f"sets the {_kind(made)} {made.name}, with {_size(made)}"
    hint = ""
    if old:
        deed += f", which replaces the {_kind(old)} of that name"
        hint = f"To keep the old items too, !undo that and type !draw add {made.name}: ITEMS"
    draft.record(phrase("{} {}.", draft.author, deed), hint=hint)
    if made.hidden:
        draft.tip(
            "hidden list", f"The table hears of it when someone types !draw {made.name} there."
        )
    else:
        draft.tip("draw", f"Anyone may type !draw {made.name}")


def _store(draft: Draft, items: RandomList) -> None:
    draft.game.state.put(RANDOM_LIST, items, fold(items.name))
    advice = "Remove one with !draw drop LIST."
    if packs.count_lists(draft.game) > MOST_LISTS:
        raise Refusal("too-many-lists", f"A game holds {MOST_LISTS:,} lists. {advice}")
    if draft.game.state.size(RANDOM_LIST) > LONGEST_IN_ALL:
        limit = f"The lists that are made in chat hold {LONGEST_IN_ALL:,} characters in all"
        raise Refusal("too-many-lists", f"{limit}. {advice}")


def reveal(draft: Draft, hidden: RandomList) -> None:
    """Tell the table that a hidden list exists. Its items stay hidden."""
    draft.enter_scene(None)
    lists.show(draft.game, hidden)
    draft.record(phrase("{} reveals the {} {}.", draft.author, _kind(hidden), hidden.name))


def is_preparing(request: Request) -> bool:
    """Return whether what the sender does to a list is kept from the table. A peer's never is,
    except in a side scene."""
    return not request.in_main_story if request.is_gm else bool(request.game.scene)


def begin_change(draft: Draft, old: RandomList | Pack) -> None:
    """Refuse a peer's change to a list or a pack of the GMs', and keep from the table any change to
    a hidden one or made in private."""
    if old.hidden or is_preparing(draft.request):
        draft.guard.touch_preparation()
    if not (draft.request.is_gm or old.shared):
        sort = "pack" if isinstance(old, Pack) else "list"
        raise NotAllowed("not-gm", f"Only a GM can change a {sort} of that name.")


def _kind(of: RandomList) -> str:
    return "list" if of.left is None else "deck"


def _size(of: RandomList) -> str:
    if of.left is not None:
        return count(sum(of.left), "card")
    return count(len(of.weights), "item") + (f" on {of.die}" if of.die else "")


def _copies(of: RandomList) -> tuple[int, ...]:
    """Return each item's weight, which in a deck is its number of copies before any is drawn."""
    return tuple(weight for _, weight in of.weights)


def _label(of: RandomList) -> str:
    notes = [*(["hidden"] if of.hidden else []), *([] if of.left is None else [_size(of)])]
    return f"{of.name} ({', '.join(notes)})" if notes else of.name
