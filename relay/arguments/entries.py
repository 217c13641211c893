"""An entry of the record, by its number."""

import re

from relay.api.command import Argument
from relay.api.draft import Draft
from relay.game.record import reference_to
from relay.parsing.text import plain_in_place
from relay.text.refusal import Misuse, Refusal
from storage import record
from storage.record import Line

_REFERENCE = re.compile(r"#? ?([sS]?)([0-9]{1,12})(?!\w)[:,]?")
_ANOTHER_NUMBER = re.compile(r"[-+*/.,&\s]*+(?:(?:and|to) )?#?[sSdD]?[0-9]")
_WORDS_BEFORE_NUMBER = re.compile(
    r"(?:the )?(?:last|x|entry|roll|line|number|no\.?) ?#?s?[0-9]", re.IGNORECASE
)
_ONE_ENTRY = "Give one entry's number at a time."


class EntryNumber(Argument[Line]):
    """An entry, typed as `12`, `#12` or `s3`. If `if_hidden` is given, a secret entry is refused
    with those words."""

    label = "Number of the entry"
    usage = "N"
    if_missing = "Give the entry's number."
    harmless = True

    def __init__(self, usage: str = "", *, if_hidden: str = "") -> None:
        super().__init__(usage)
        self._if_hidden = if_hidden

    def take(self, draft: Draft, text: str) -> tuple[str, str]:
        found = _REFERENCE.match(marks := plain_in_place(text))
        if _ANOTHER_NUMBER.match(marks, found.end() if found else 0):
            raise Misuse("one-entry", f"{_ONE_ENTRY} Start a reason with a word.")
        if _WORDS_BEFORE_NUMBER.match(marks):
            raise Misuse("one-entry", f"{_ONE_ENTRY} Put no word before it.")
        return (found[0], text[found.end() :]) if found else ("", re.sub("(?i)^last$", "", text))

    def split_comment(self, text: str) -> tuple[str, str]:
        found = _REFERENCE.match(plain_in_place(text))
        rest, comment = super().split_comment(text[found.end() :] if found else text)
        return (f"{found[0]} {rest}" if found else rest), comment

    def parse(self, draft: Draft, text: str) -> Line:
        if (found := _REFERENCE.match(text)) is None:
            raise Misuse("missing-argument", self.if_missing)
        if any(map(str.isnumeric, text[found.end() :])):
            raise Misuse("one-entry", _ONE_ENTRY)
        hidden, number = bool(found[1]), int(found[2])
        if hidden and self._if_hidden:  # The refusal must not show whether the entry exists.
            raise Refusal("hidden-entry", self._if_hidden)
        entry = record.numbered(draft.db, draft.game.id, hidden, number)
        if entry is None or not draft.request.view.sees(entry):
            raise Refusal(
                "unknown-entry", f"The record here has no {reference_to(hidden, number)}."
            )
        return entry
