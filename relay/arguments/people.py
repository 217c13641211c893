"""People at the table, by nick, by label or by the name of their character."""

import re
from collections.abc import Iterable
from typing import Annotated, TypeVar

from adapters.messages import Name
from relay.api.command import Argument, Needs, Parameter
from relay.api.draft import Draft
from relay.api.reach import require_place
from relay.api.request import Request
from relay.arguments.characters import before_colon
from relay.parsing.text import fold, plain_in_place
from relay.roster import attendance
from relay.roster.attendance import Attendee
from relay.text.form import Form
from relay.text.refusal import Refusal
from relay.text.wording import echo
from storage import games

T = TypeVar("T")
MOST_WORDS_IN_NAME = 5
MOST_RECIPIENTS = 12

_FIRST_NAME = re.compile(r"<[^<>]+>[:,]?|\S*")  # A copied label may hold spaces.
# `[GAME]` inside a copied label, just before the colon, or after the first word.
_GAME_IN_LABEL = re.compile(r"(?:<[^<>]*|[^:]*(?= \[[^][]*\]>? ?:)|[^\s:]+) \[([^][]+)\]")
_BETWEEN_NAMES = re.compile(r"\s*+(?:[,;&+]\s*+(?:and\s++)?|(?<=\s)and\s++)", re.IGNORECASE)


class _Nick(Argument[T]):
    label = "Person"
    listed = True
    usage = "NICK"
    if_missing = "Name someone at this table; !who lists them."

    def completions(self, request: Request) -> Iterable[str]:
        members = games.members_of(request.db, request.game.id) if request.here else []
        return (request.name_of(member.number).text for member in members if member.took_part)


class PersonName(_Nick[Attendee]):
    def parse(self, draft: Draft, text: str) -> Attendee:
        return attendance.find(draft.world, draft.game, text)


class Recipients(_Nick[list[Attendee]]):
    """One or several people, each by a whole name. Anything unclear is refused, since a wrong guess
    would hand over a secret. `ann [Lantern]`, from a whisper's label, means Ann of that game."""

    usage = "NICK[, NICK]"
    separator = ": "
    if_missing = ""

    def __init__(self, *, after_dm: bool = False) -> None:
        super().__init__()
        self._after_dm = after_dm

    def after(self, verb: str) -> "Recipients":
        return Recipients(after_dm=verb == "dm")

    def take(self, draft: Draft, text: str) -> tuple[str, str]:
        """Split off the names. If they include `[GAME]`, this also moves the draft to that game."""
        marks = plain_in_place(text)
        _move_to_named_game(draft, marks)
        names, rest = before_colon(text)
        first = next(_FIRST_NAME.finditer(marks))[0]
        if names and _are_names(draft.request, names, first):
            return names, rest
        _require_one_word_name(draft.request, marks)
        if first and self._after_dm:
            # `!dm bob is lying` may be for the Dungeon Master, and not for Bob to read.
            raise Refusal(
                "unclear-dm",
                "Who is that for? Put a colon after the name, as in !dm NICK: TEXT. For whoever "
                "runs the game, type !whisper gm: TEXT",
            )
        return first.rstrip(":,"), text[len(first) :]

    def parse(self, draft: Draft, text: str) -> list[Attendee]:
        require_place(draft.request, Needs.TABLE)
        names = _names_in(text)
        if _knows(draft.request, text):
            _require_one_reading(draft.request, text, names)
            names = [text]
        if len(names) > MOST_RECIPIENTS:
            raise Refusal("too-many-recipients", f"Name at most {MOST_RECIPIENTS} people.")
        found = (attendance.find(draft.world, draft.game, name) for name in names or [""])
        return list({one.member or one: one for one in found}.values())

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        others = (n for n in self.completions(draft.request) if n != draft.author.text)
        form.require(bool(names := form.several("To", others)), "Tick at least one person.")
        return ", ".join(names)


def _knows(request: Request, name: str) -> bool:
    """Return whether the name means someone at the table."""
    return attendance.knows(request.world, request.game, name)


def _names_in(text: str) -> list[str]:
    return list(filter(None, _BETWEEN_NAMES.split(text)))


def _require_one_reading(request: Request, text: str, names: list[str]) -> None:
    """Refuse a name that is also a list of names. Otherwise, whoever took the name `Bob and Mara`
    would get what is meant for those two."""
    if names[1:] and "~" not in names[-1] and all(_knows(request, name) for name in names):
        one = attendance.find(request.world, request.game, text)
        raise Refusal(
            "one-or-several",
            '{} could be one person or several. For the one, type "{}"; or send it to each alone.',
            echo(text),
            Name(f"{one.nick}~{one.number}"),
        )


def _move_to_named_game(draft: Draft, text: str) -> None:
    """Go on in the game that a private message names as `[GAME]`, and require a table."""
    if not draft.request.place and (marked := _GAME_IN_LABEL.match(text)):
        rows = draft.world.open_games_of(draft.request.player.id)
        named = [row for row in rows if fold(row.name) == fold(marked[1])]
        if named[1:]:
            raise Refusal(
                "which-game",
                "Two of your games have that name. Choose with !game use, and leave it out.",
            )
        if named:
            draft.move_to(draft.world.game(named[0]))
    require_place(draft.request, Needs.TABLE)


def _are_names(request: Request, text: str, first_word: str) -> bool:
    """Return whether all before the colon is meant as names, and not as the start of the text."""
    is_label = text.rstrip(">").endswith("]") and text.startswith(f"{first_word} [")
    if " " not in text or is_label or _knows(request, text):
        return True
    first, *others = _names_in(text) or [""]
    if others:
        return _knows(request, first)
    if all(_knows(request, word) for word in text.split()[:MOST_WORDS_IN_NAME]):
        raise Refusal("missing-comma", "Put commas between the names in {}.", echo(text))
    return False


def _require_one_word_name(request: Request, text: str) -> None:
    """Refuse a name of several words, or several names, with no colon after. Otherwise `ada marie
    hello` would go to Ada and not Ada Marie, and `ann, bob hello` to Ann alone."""
    words = text.split()[:MOST_WORDS_IN_NAME]
    if words and not words[0].startswith("<"):
        for length in range(len(words), 1, -1):
            name = " ".join(words[:length]).rstrip(",")
            if all(_knows(request, each) for each in _names_in(name)) or _knows(request, name):
                raise Refusal(
                    "missing-colon",
                    "Put a colon after the name, as in !whisper {}: TEXT",
                    echo(name),
                )


Someone = Annotated[Attendee, PersonName()]
