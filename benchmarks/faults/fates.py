"""What became of each message, and whether anything excuses one that was not played."""

import re
from collections import Counter

from benchmarks.faults.evidence import WORD, lines_of, words_in

PLAYED, REFUSED, UNCLEAR = "played", "refused as late", "refused as unclear"
BEYOND_REACH, MOOT, LOST = "beyond reach", "overtaken", "lost"
IN_FLIGHT_SECONDS = 2  # What was sent this soon before an absence may have been on its way still.


def fates(evidence):
    played, refused = played_words(evidence), set(evidence.refusals)
    moot, unclear = _overtaken(evidence, played), _asked_about(evidence, played)

    def fate(word):
        if word in played:
            return PLAYED
        if word in refused:
            return REFUSED
        if word in evidence.said_without_bot or _met_an_absence(evidence, word, played):
            return BEYOND_REACH
        if word in unclear:
            return UNCLEAR
        return MOOT if word in moot else LOST

    return {word: fate(word) for word in evidence.sent}


def played_words(evidence):
    words = {*words_in(lines_of(evidence.records)), *evidence.whispers}
    edits = WORD.findall(" ".join(lines_of(evidence.wordings)))
    removals = (w for w, sent in evidence.sent.items() if w.startswith("removal"))
    return {
        *words,
        *(word for word in edits if word.startswith("edit")),
        *(word for word in removals if is_removed(evidence, evidence.sent[word].post)),
    }


def is_removed(evidence, word):
    return evidence.wordings.get(word, [word])[-1] == ""


def _overtaken(evidence, played):
    """Return the words that need no playing: a post that its author has removed, an edit that a
    later change has replaced, and a change to a post that the bot never got."""
    moot, changed_later = set(), set()
    for word, sent in reversed(evidence.sent.items()):
        if sent.post and (sent.post in changed_later or sent.post not in played):
            moot.add(word)
        if word.startswith("removal"):
            moot.add(sent.post)
        if word in played or word.startswith("removal"):
            changed_later.add(sent.post)
    return moot


def _asked_about(evidence, played):
    """Return the whispers whose senders were asked whom they meant. Just after the bot has joined a
    channel, it does not yet know who has which account."""
    question = re.compile(r"Which (\w+) do you mean: .*@irc~new ")
    asked = Counter(
        (place.person, found[1])
        for place, lines in evidence.heard.items()
        for found in filter(None, map(question.match, lines))
    )
    words = set()
    for word, sent in evidence.sent.items():
        if word.startswith("whisper") and word not in played:
            pair = sent.person, *(sent.readers - {sent.person})
            if asked[pair] and not _met_an_absence(evidence, word, played):
                asked[pair] -= 1
                words.add(word)
    return words


def _met_an_absence(evidence, word, played):
    """Whether a message was sent while the bot was away, or was still on its way when it left."""
    sent = evidence.sent[word]

    def is_excuse(absence):
        if not absence.start - IN_FLIGHT_SECONDS <= sent.at <= absence.end:
            return False
        if absence.only_changes:
            return bool(sent.post)
        # It was not on its way if a later one from the same place had arrived.
        arrived = (evidence.sent[each] for each in played)
        return not any(s.place == sent.place and sent.at < s.at < absence.start for s in arrived)

    return any(map(is_excuse, evidence.absences[sent.place]))
