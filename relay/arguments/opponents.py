"""The other side of a contest: a character, or a bare rating."""

import re
from collections.abc import Iterable

from relay.api.command import Argument, Parameter
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.characters import OpponentName, act_in_form, others_met
from relay.game import secrecy
from relay.game.models import AnyCharacter, Fate
from relay.parsing.names import has_words
from relay.text.form import Form, Labels
from relay.text.refusal import Refusal

_RATING = re.compile(r"(?:rating )?([+-]?[0-9]{1,9})", re.IGNORECASE)
_LEADING_RATING = re.compile(rf"({_RATING.pattern}),?(?: |$)(.*)", re.IGNORECASE)
_NAME = OpponentName()


class Opponent(Argument[AnyCharacter | int]):
    """A number is a rating, unless it is a word of a name such as Guard 2. `rating 2` always is."""

    usage = _NAME.usage
    separator = _NAME.separator
    harmless = True

    def take(self, draft: Draft, text: str) -> tuple[str, str]:
        name, rest = _NAME.take(draft, text)
        bare = _LEADING_RATING.fullmatch(name)
        return (bare[1], bare[3]) if bare and not rest and ":" not in text else (name, rest)

    def parse(self, draft: Draft, text: str) -> AnyCharacter | int:
        bare = _RATING.fullmatch(text)
        if not bare:
            return _NAME.parse(draft, text)
        if _is_name(draft.request, text):
            return _met(draft, _NAME.parse(draft, text), int(bare[1]))
        allowed = draft.game.system.sheets.ratings
        if int(bare[1]) not in allowed:
            raise Refusal(
                "rating-out-of-range",
                f"Name an opponent, or a rating from {allowed[0]} to {allowed[-1]}.",
            )
        return int(bare[1])

    def completions(self, request: Request) -> Iterable[str]:
        return _NAME.completions(request)

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        others = others_met(draft.request, act_in_form(draft, form))
        name = form.choice("Opponent", Labels(Labels.of(others) | {"#": "A bare rating"}))
        if name != "#":
            return name
        rating = form.number("Their rating", draft.game.system.sheets.ratings, required=True)
        return f"rating {rating}"


def _met(draft: Draft, opponent: AnyCharacter, number: int) -> AnyCharacter:
    """Return the opponent, or ask a GM which they mean if a guess would show the table an NPC."""
    if not secrecy.view(draft.game).knows(opponent):
        raise Refusal(
            "name-or-rating",
            f"For the NPC, type !vs {opponent.name}: SKILL. "
            f"For a bare rating, type !vs rating {number}: SKILL.",
        )
    return opponent


def _is_name(request: Request, text: str) -> bool:
    meant = request.view.matching(text)
    return any(each.fate is Fate.PLAYING and has_words(each.name, text) for each in meant)
