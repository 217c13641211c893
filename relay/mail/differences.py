"""The short line that says how a post has changed, for a place whose copy cannot be changed."""

import re
from collections.abc import Container
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from adapters.messages import (
    EDITED,
    Aside,
    Flag,
    InlineRoll,
    Message,
    Phrase,
    Quote,
    Span,
    Speaker,
    Spoiler,
)
from adapters.rendering import PLAIN, without_ping
from relay.parsing.prose import story_in
from relay.people.nicks import nick_key
from relay.text.wording import Wording, count, joined, phrase, spans_of

CHANGES_SHOWN = 3
WORDS_AROUND = 2  # The unchanged words that are shown on each side of a change.
WORDS_AT_EACH_END = 4  # Of a longer excerpt, only this many first and last words are shown.
_WORD = re.compile(r"\S{1,20}\s*|\s+")  # Some scripts have no spaces, so a long run is cut.
_NICK = re.compile(r"[\w\[\]\\`^{|}-]+")


class _Word(NamedTuple):
    text: str  # With the space that follows it.
    covered: bool = False  # Whether it is a whole spoiler.


def of_edit(earlier: Message, said: Message, nicks: Container[str]) -> Message:
    """Return the few words that an edit changed, before and after, under the speaker's label.

    No spoiler is shown, and none of `nicks`, which are keys, is pinged.
    """
    old, new = _words(earlier.spans), _words(story_in(said.spans))
    # The record keeps no asides, so they count only if nothing else has changed.
    if not (changes := _changes(old, new)):
        changes = _changes(old, new := _words(said.spans))
    if not changes:
        what = "formatting or links" if said.speaker == earlier.speaker else "speaker"
        return Message((EDITED, f"(only its {what})"), said.speaker)

    def excerpt(words: list[_Word], changed: slice) -> Quote:
        first, last = max(changed.start - WORDS_AROUND, 0), changed.stop + WORDS_AROUND
        shown = ["[spoiler]" if word.covered else word.text for word in words[first:last]]
        if len(shown) > 2 * WORDS_AT_EACH_END + 1:
            shown[WORDS_AT_EACH_END:-WORDS_AT_EACH_END] = ["… "]
        text = _NICK.sub(quietly, " ".join("".join(shown).split()))
        return Quote(("…" if first else "") + text + ("…" if last < len(words) else ""))

    def quietly(word: re.Match[str]) -> str:
        return without_ping(word[0]) if nick_key(word[0]) in nicks else word[0]

    # The earlier words may be the very ones that the author has now covered.
    covers = any(word.covered for _, now in changes for word in new[now])
    told: list[Wording] = [
        excerpt(new, now) if covers else phrase("{} → {}", excerpt(old, was), excerpt(new, now))
        for was, now in changes[:CHANGES_SHOWN]
    ]
    if untold := len(changes[CHANGES_SHOWN:]):
        told.append(f"and {count(untold, 'more change')}")
    return Message((EDITED, *spans_of(joined("; ", told))), said.speaker)


def of_removal(speaker: Speaker | None) -> Message:
    """Return the news that one of this speaker's posts has been removed."""
    if speaker is None:
        return Message(("A post was removed.",))
    return Message(("A post by ", replace(speaker.name, quiet=True), " was removed."))


def _words(spans: Phrase) -> list[_Word]:
    """Return a post's words without their styles. Each spoiler counts as one word."""
    words = []
    prose = (span for span in spans if not isinstance(span, Flag))
    for covered, run in groupby(prose, _is_covered):
        text = "".join(getattr(span, "text", None) or PLAIN.span(span) for span in run)
        words += [_Word(text, covered=True)] if covered else list(map(_Word, _WORD.findall(text)))
    return words


def _is_covered(span: Span) -> bool:
    """Return whether a span is a spoiler, or holds one in the bars that it was typed with."""
    return isinstance(span, Spoiler) or (isinstance(span, Aside | InlineRoll) and "||" in span.text)


def _changes(old: list[_Word], new: list[_Word]) -> list[tuple[slice, slice]]:
    """Return where each change is in the old words and in the new. Changes whose excerpts would
    overlap count as one."""
    from rapidfuzz.distance import Indel  # Only now, since it takes 3 MiB.

    ids: dict[tuple[str, bool], int] = {}
    before, after = (
        [ids.setdefault((word.text.strip(), word.covered), len(ids)) for word in words]
        for words in (old, new)
    )
    changes: list[tuple[slice, slice]] = []
    for step in Indel.opcodes(before, after):
        if step.tag == "equal":
            continue
        starts = step.src_start, step.dest_start
        if changes and step.src_start - changes[-1][0].stop < 2 * WORDS_AROUND:
            was, now = changes.pop()
            starts = was.start, now.start
        changes.append((slice(starts[0], step.src_end), slice(starts[1], step.dest_end)))
    return changes
