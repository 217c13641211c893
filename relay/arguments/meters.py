"""A meter's name, and what is to be done to it: `HP 12`, `HP 9/12`, `HP -3` or `HP +d6`.

The name ends at the first number or sign. One that holds a number, such as `Level 2 slots`, is read
whole if the meter exists, or if a value and a maximum follow it.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Annotated

from relay.api import actors
from relay.api.command import Argument, Parameter
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.characters import ActorName, before_colon, leading_name
from relay.game import side_scenes
from relay.game.models import AnyCharacter, Meter
from relay.parsing.names import LONGEST_NAME, parted_unless
from relay.parsing.text import fold, plain, tidy
from relay.parsing.values import has_dice, items_of
from relay.text.form import Form
from relay.text.refusal import Misuse, Refusal
from relay.text.wording import echo

_START_OF_AMOUNT = re.compile(r"[=+]|(?:^| )(?:[-(0-9]|d[0-9%])|-d?[0-9]", re.IGNORECASE)
_STRAY_SIGN = re.compile(r"[-+=]$|[-+] ?[-+]")
_LEVEL = re.compile(r"(-?[0-9,]++) ?/ ?([0-9,]++)")  # `2d6/2` is a division.
_NAME_AND_LEVEL = re.compile(r"([^=+]{0,80}?\w[^-+*/=: ]*+)[ :=]++([0-9,]++ ?/ ?[0-9,]++)")
_ANOTHER_METER = re.compile(r"[0-9][,;] ?[^\W\d]")
_TO_MAXIMUM = re.compile(r"(.+?)(?: to|:| ?=)? (?:max|maximum|full)", re.IGNORECASE)
_NAMES_AND_MOVE = re.compile(r"([^\W\d][^:]{0,400}?) ([-+][^:]*|max|full)", re.IGNORECASE)
_TWO_NUMBERS = re.compile(r"[0-9]\w*+ .*[0-9]")


@dataclass(frozen=True)
class Adjustment:
    """A change to a meter or a rating. With no amount, it only names the meter."""

    name: str = ""
    amount: str = ""  # A number or dice.
    sign: str = ""  # `+` or `-`. With neither, the amount is the new value.
    maximum: str = ""
    to_maximum: bool = False  # Whether it fills the meter, in place of any amount.
    for_anyone: bool = False  # Whether it moves a clock that the rules let players move.


def setting(name: str, number: str) -> Adjustment:
    """Return the adjustment that sets a name to a number, or to a level such as `9/12`."""
    level = _LEVEL.fullmatch(number)
    return Adjustment(name, level[1], maximum=level[2]) if level else Adjustment(name, number)


def adjustment_of(text: str, held: Iterable[Meter]) -> Adjustment:
    """Read a meter's name and its change. `held` are the meters that exist already."""
    if _ANOTHER_METER.search(text):
        raise Refusal("one-meter", "Name one at a time, and put # before a comment.")
    known = (len(each.name) for each in held if text.lower().startswith(each.name.lower()))
    start = _START_OF_AMOUNT.search(text, end_of_known := max(known, default=0))
    if not start:
        return Adjustment(tidy(text))
    follows_known = 0 < end_of_known == start.start()
    if not follows_known and (whole := _NAME_AND_LEVEL.fullmatch(text)):
        if (name := tidy(whole[1].removesuffix(" to")))[-1:].isdigit():
            raise Refusal(
                "name-ends-in-number",
                "The end of {} would be read as its value. End the name with a word.",
                echo(name),
            )
        return setting(name, whole[2])
    name = tidy(text[: start.start()].rstrip(" :").removesuffix(" to"))
    number = text[start.start() :].strip()
    if not follows_known and _TWO_NUMBERS.fullmatch(number) and not has_dice(number):
        raise Refusal(
            "unclear-value",
            "I cannot tell which number of {} is the value. After the name, give a value and a "
            "maximum, such as 0/6.",
            echo(text),
        )
    if not name or _STRAY_SIGN.match(number):
        raise Misuse("usage", "Give a name, and then a number such as 12, 9/12, -3 or +d6.")
    if number[0] in "+-" and not _LEVEL.fullmatch(number):
        return Adjustment(name, number[1:].strip(), sign=number[0])
    return setting(name, number.lstrip("= "))


def meter_names(request: Request, character: AnyCharacter | None) -> list[str]:
    """Return the names of the meters of a character that the sender controls."""
    return [meter.name for meter in character.meters.values()] if character else []


def clock_names(request: Request, _: object = None) -> list[str]:
    """Return the names of the clocks that the sender knows of."""
    hidden = (each.meter for each in request.view.hidden_clocks().values())
    return [each.name for each in (*request.game.clocks.values(), *hidden)]


class ClockAdjustment(Argument[Adjustment]):
    label = "Clock"
    usage = "CLOCK N/N, +N or -N"

    def parse(self, draft: Draft, text: str) -> Adjustment:
        game, hidden = draft.game, draft.request.view.hidden_clocks().values()
        change = adjustment_of(text, [*game.clocks.values(), *(each.meter for each in hidden)])
        is_open = fold(change.name) in game.clocks.keys() & game.system.players_clocks
        return replace(change, for_anyone=is_open and not change.maximum)

    def changes(self, value: Adjustment) -> bool:
        return bool(value.amount) and not value.for_anyone

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        name = form.name(self.label, suggested=self.names(draft), required=True)
        change = form.text("Change", example="-3, +d6, 7 or 7/12", required=True)
        return f"{name} {change}"

    def names(self, draft: Draft) -> Iterable[str]:
        """Return the names of those that a form could change."""
        return clock_names(draft.request)


class MeterAdjustment(ClockAdjustment):
    label = "Meter"
    usage = "METER N, N/N, +N, -N or max"
    confidential = True

    def parse(self, draft: Draft, text: str) -> Adjustment:
        held = draft.subject.meters if draft.subject else {}
        if (full := _TO_MAXIMUM.fullmatch(text)) and fold(text) not in held:
            return Adjustment(tidy(full[1]), to_maximum=True)
        return adjustment_of(text, held.values())

    def resembles(self, text: str) -> bool:
        """Return whether a number follows a colon, as in `Ogre: HP 59`."""
        return _START_OF_AMOUNT.search(plain(text).partition(":")[2]) is not None

    def completions(self, request: Request) -> Iterable[str]:
        return meter_names(request, actors.meant(request))

    def names(self, draft: Draft) -> Iterable[str]:
        return meter_names(draft.request, draft.subject)


class MeterOwner(ActorName):
    """The character whose meter or rating is meant. A whole name needs no colon, or `Ogre HP 59`
    would make a meter on the sender's own sheet."""

    def take(self, draft: Draft, text: str) -> tuple[str, str]:
        name, rest = before_colon(text)
        if name:
            return name, rest
        cast, starts = draft.game.cast, accumulate(text.split()[:LONGEST_NAME], "{} {}".format)
        if not any(cast.named(each.rstrip(",")) for each in starts):
            return "", text  # A search for names like `-1` would try every numbered NPC.
        name, rest = leading_name(draft.request, text)
        return (name, rest) if name and cast.named(name) else ("", text)


class MeterOwners(Argument[list[AnyCharacter]]):
    """One character, or several: with commas between, by their group's name, or as `all`, which is
    every player's character in the scene."""

    is_character = True
    usage = "NAME[, NAME]"
    separator = ": "
    required = False
    harmless = True

    def take(self, draft: Draft, text: str) -> tuple[str, str]:
        return MeterOwner().take(draft, text)

    def parse(self, draft: Draft, text: str) -> list[AnyCharacter]:
        if not is_several(draft.request, text):
            return [MeterOwner().parse(draft, text)]
        found = [MeterOwner().parse(draft, name) for name in owners_in(draft.request, text)]
        if not found:
            raise Misuse("missing-argument", "Name at least one character.")
        return list({each.id: each for each in found}.values())

    def completions(self, request: Request) -> Iterable[str]:
        return MeterOwner().completions(request)

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        return MeterOwner().fill(draft, form, parameter)


def is_several(request: Request, text: str) -> bool:
    return bool(text) and owners_in(request, text) != [text]


def several_before_amount(request: Request, text: str) -> tuple[str, str] | None:
    """Split text such as `Wolf 1, Vex -4` or `all max`, which has no colon, after its names."""
    if not ((found := _NAMES_AND_MOVE.fullmatch(text)) and is_several(request, found[1])):
        return None
    return (
        (found[1], found[2])
        if all(map(request.view.matching, owners_in(request, found[1])))
        else None
    )


def owners_in(request: Request, text: str) -> list[str]:
    """Return the names that the text lists, with those of a group or of `all` in its place."""
    game, names = request.game, []
    for name in parted_unless(items_of(text), request.view.matching):
        if fold(name) in ("all", "everyone"):
            names += [c.name for c in game.cast.of_players() if side_scenes.is_present(game, c)]
        else:
            group = [] if game.cast.named(name) else game.cast.in_group(name)
            names += [each.name for each in group if actors.controls(request, each)] or [name]
    return names


Owners = Annotated[list[AnyCharacter], MeterOwners()]
Owner = Annotated[AnyCharacter, MeterOwner()]
