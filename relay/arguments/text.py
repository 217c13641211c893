"""Words, people's own text and lists."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, TypeVar

from relay.api import actors
from relay.api.command import Argument, Parameter
from relay.api.draft import Draft
from relay.api.request import Request
from relay.game.models import AnyCharacter
from relay.parsing.lists import has_uneven_odds
from relay.parsing.prose import comment_of, uncovered, without_asides
from relay.parsing.text import fold, plain_in_place, tidy
from relay.parsing.values import choices_of, items_of
from relay.text.form import Form
from relay.text.refusal import Misuse, Refusal

T = TypeVar("T")
_COMMENT_AFTER_LIST = re.compile(r"(?<!\S)#(?![0-9])")  # Not that of `room #3` or `C#`.


class Words(Argument[str]):
    """Text that the command, or its game's rules, will look up."""

    def parse(self, draft: Draft, text: str) -> str:
        return text


class Keyword(Words):
    """Words that can hold no secret, such as a topic of help."""

    harmless = True


class Offered(Words):
    """One of the names that a function offers, given the sender and the character in hand."""

    def __init__(
        self,
        usage: str,
        label: str,
        offered: Callable[[Request, AnyCharacter | None], Iterable[str]],
    ) -> None:
        super().__init__(usage, label=label)
        self._offered = offered

    def completions(self, request: Request) -> Iterable[str]:
        return self._offered(request, actors.meant(request))

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        return form.choice(parameter.label, self._offered(draft.request, draft.subject))


class OneOf(Argument[T]):
    """One of a few fixed words, each with the value that it stands for."""

    harmless = True
    listed = True

    def __init__(self, meanings: Mapping[str, T], label: str = "") -> None:
        super().__init__(" or ".join(meanings), label=label)
        self._meanings = meanings

    def parse(self, draft: Draft, text: str) -> T:
        if fold(text) not in self._meanings:
            raise Misuse("usage")
        return self._meanings[fold(text)]

    def completions(self, request: Request) -> Iterable[str]:
        return self._meanings

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        first, *others = self._meanings
        if others:
            return super().fill(draft, form, parameter)
        # A single word with no label changes nothing, as in `!publish on`.
        return first if self.label and form.tick(parameter.label) else ""


class FreeText(Words):
    """People's own words, to the end of the line. A # in them starts no comment."""

    verbatim = True

    def split_comment(self, text: str) -> tuple[str, str]:
        return text, ""


class Paragraphs(FreeText):
    """People's own words, to the end of the message."""

    line_joiner = "\n"
    paragraphs = True


class Caption(FreeText):
    """A title or a note, which is kept, and so loses its asides."""

    def parse(self, draft: Draft, text: str) -> str:
        if not (kept := tidy(without_asides(text))):
            raise Misuse("only-an-aside", "An aside is not kept, so that leaves nothing.")
        if uncovered(kept) != kept:
            raise Refusal(
                "spoiler-in-caption",
                "A title or a note is always shown plainly, so it cannot hold a spoiler.",
            )
        return kept


class BareComment(FreeText):
    """The command's comment, which needs no # before it."""

    def parse(self, draft: Draft, text: str) -> str:
        draft.comment_with(comment_of(text.lstrip("# ")))
        return text


class Items(Argument[list[str]]):
    """A list with commas."""

    usage = "A, B, C"

    def parse(self, draft: Draft, text: str) -> list[str]:
        if not (items := items_of(text)):
            raise Misuse("missing-argument", self.if_missing)
        return items

    def split_comment(self, text: str) -> tuple[str, str]:
        mark = _COMMENT_AFTER_LIST.search(plain_in_place(text))
        return (text[: mark.start()], text[mark.end() :].strip()) if mark else (text, "")


class Choices(Items):
    own_words = True

    def parse(self, draft: Draft, text: str) -> list[str]:
        if has_uneven_odds(choices := choices_of(text)):
            raise Refusal(
                "uneven-choices",
                "Each choice has the same chance, so put each in quotes if its numbers are part of "
                "it. For other odds, a GM makes a list with !draw set.",
            )
        return list(map(tidy, choices))


Spoken = Annotated[str, Paragraphs()]
