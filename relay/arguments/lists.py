"""Lists as arguments: one by its name, a new one, its items, and what to draw."""

import re
from typing import NamedTuple

from relay.api.command import Argument, Parameter
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.characters import NewName
from relay.game import lists, packs, secrecy
from relay.game.check_forms import spaced
from relay.game.models import RandomList
from relay.parsing.names import matches, pick, with_words
from relay.parsing.tables import split_die
from relay.parsing.text import plain, tidy
from relay.text.form import Form
from relay.text.refusal import Misuse, Refusal
from relay.text.wording import echo, listing

MOST_DRAWS = 60  # In one command, so a whole deck of cards can be dealt.
_BONUS = re.compile(r"(.*\S) ?([-+]) ?([0-9]{1,4})")
_TIMES = re.compile(r"(.*\S) [x×]?([0-9]{1,4})[x×]?|([0-9]{1,4})[x×] (.+)", re.IGNORECASE)


class Draws(NamedTuple):
    items: RandomList
    times: int = 1
    bonus: int = 0


class ListName(Argument[RandomList]):
    label = "List"
    listed = True
    usage = "LIST"
    harmless = True

    def parse(self, draft: Draft, text: str) -> RandomList:
        return lists.named(draft.game, text) or _by_part_of_name(draft, text)

    def completions(self, request: Request) -> list[str]:
        return request.view.list_names()


class ListsToDraw(Argument[list[Draws]]):
    """Lists with commas between, each with any number of draws and any bonus after it."""

    usage = "LIST [N] [+N], LIST"
    harmless = True

    def parse(self, draft: Draft, text: str) -> list[Draws]:
        if whole := lists.named(draft.game, text):
            return [Draws(whole)]
        if text.count(",") >= MOST_DRAWS:
            raise _too_many()
        if "," in text and (whole := lists.named(draft.game, text.replace(",", " "))):
            return [Draws(whole)]
        wanted = [_draws(draft, name) for each in text.split(",") if (name := tidy(each))]
        if not 1 <= sum(each.times for each in wanted) <= MOST_DRAWS or not all(
            w.times for w in wanted
        ):
            raise _too_many()
        return wanted

    def completions(self, request: Request) -> list[str]:
        return request.view.list_names()

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        name = form.choice("List", self.completions(draft.request))
        times = form.number("Draws", range(1, MOST_DRAWS + 1), start=1) or 1
        bonus = form.number("Added to its die", range(-9999, 10_000), example="0")
        return spaced(name, f"x{times}" if times > 1 else "", f"{bonus:+}" if bonus else "")


class NewListName(NewName):
    def take(self, draft: Draft, text: str) -> tuple[str, str]:
        """End the name on the first line, or the colon of a row such as `1: rain` would end it."""
        first, *rows = text.splitlines() or [""]
        name, rest = super().take(draft, first if ":" in plain(first) or not rows else f"{first}:")
        return name, "\n".join([rest, *rows])


class NameAndDie(Argument[tuple[str, str]]):
    """A new list's name, and any die that is named for it."""

    label = "Name"
    usage = "LIST [DICE]"
    separator = ": "

    def take(self, draft: Draft, text: str) -> tuple[str, str]:
        return NewListName().take(draft, text)

    def parse(self, draft: Draft, text: str) -> tuple[str, str]:
        name, die = split_die(text)
        if not name:
            raise Misuse("missing-argument", "Give the list a name.")
        return NewListName().parse(draft, name), die


class ListToExtend(ListName):
    separator = ": "

    def take(self, draft: Draft, text: str) -> tuple[str, str]:
        return NewListName().take(draft, text)


class HiddenItems(Argument[str]):
    """Items as they were typed or pasted."""

    usage = "A, B, 3x C"
    line_joiner = "\n"
    confidential = True
    verbatim = True

    def parse(self, draft: Draft, text: str) -> str:
        return text

    def split_comment(self, text: str) -> tuple[str, str]:
        """Find no comment. One is public, so a # taken for one would show the rest of the list."""
        return text, ""


def _draws(draft: Draft, text: str) -> Draws:
    """Read one list's name and its numbers. A list with the whole name comes first, and then one
    whose name starts so."""
    readings = [(text, 1, 0)]
    for _ in range(2):  # The two numbers may come in either order.
        name, times, bonus = readings[-1]
        if not bonus and (found := _BONUS.fullmatch(name)):
            readings.append((found[1], times, int(found[2] + found[3])))
        elif times == 1 and (found := _TIMES.fullmatch(name)):
            readings.append((found[1] or found[4], int(found[2] or found[3]), bonus))
    for name, times, bonus in readings:
        if whole := lists.named(draft.game, name):
            return Draws(whole, times, bonus)
    public = secrecy.view(draft.game).list_names()
    name, times, bonus = next((r for r in readings if matches(r[0], public)), readings[-1])
    return Draws(_by_part_of_name(draft, name), times, bonus)


def _by_part_of_name(draft: Draft, typed: str) -> RandomList:
    """Find one of the lists that the table has heard of. A refusal names a hidden one only to a GM
    in private."""
    parts = list(filter(draft.request.view.knows_part, packs.named(draft.game, "list", typed)))
    if parts[1:]:
        if any(each.pack.hidden for each in parts):
            draft.guard.touch_secret()
        raise _unclear(typed, [each.name for each in packs.told_apart(parts)])
    public, known = secrecy.view(draft.game).list_names(), draft.reply_view.list_names()
    if not matches(typed, public) and (worded := with_words(typed, known)):
        if len(found := set(worded) & set(public)) != 1:
            raise _unclear(typed, worded)
        typed = found.pop()
    name = pick(typed, public, "This game has no list", known)
    if not (items := lists.named(draft.game, name)):
        raise Refusal(
            "ambiguous-name", f"Several lists are called {name}. Put its pack's name first."
        )
    return items


def _unclear(typed: str, names: list[str]) -> Refusal:
    text = "{} could be {}. Type the whole name."
    return Refusal("ambiguous-name", text, echo(typed), listing(names, "or"))


def _too_many() -> Refusal:
    return Refusal("too-many-draws", f"Draw from 1 to {MOST_DRAWS} times at once.")
