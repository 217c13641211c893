"""The promises. Each check yields the cases in which its own was broken."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

from benchmarks.faults import sequences
from benchmarks.faults.evidence import LATE, WORD, lines_of, results_in, words_in
from benchmarks.faults.fates import LOST, fates, is_removed
from benchmarks.faults.places import CHAT, ROOM, SEAT, TAB


def results_spoken_but_not_recorded(evidence):
    for place, lines in evidence.heard.items():
        recorded = set(evidence.records[place.table])
        yield from (f"{line} in {place}" for line in results_in(lines) if line not in recorded)


def numbers_with_two_results(evidence):
    heard = evidence.heard.items()
    spoken = {(place.table, line) for place, lines in heard for line in results_in(lines)}
    yield from _repeated(f"{line.split()[0]} of {table}" for table, line in spoken)


def messages_rolled_or_played_twice(evidence):
    yield from _repeated(_recorded(evidence) + evidence.whispers)


def results_missing_from_a_room_seat_or_scene(evidence):
    yield from _missed(evidence, _recorded(evidence, "roll", "move"))


def posts_missing_from_a_room_seat_or_scene(evidence):
    standing = [word for word in _recorded(evidence, "prose") if not is_removed(evidence, word)]
    yield from _missed(evidence, standing)


def secret_results_missed_by_their_roller_or_the_gm(evidence):
    yield from _missed(evidence, _recorded(evidence, "secret"))


def whispers_accepted_but_never_heard(evidence):
    yield from _missed(evidence, evidence.whispers)


def edits_missing_from_a_room_seat_or_scene(evidence):
    """The last that a place shows of a post is its last wording, or the news of that."""
    for place, lines in evidence.shown.items():
        latest = {word: line for line in lines for word in _posts_in(line)}
        for word, (*_, last) in evidence.wordings.items():
            is_stale = WORD.findall(latest.get(word, ""))[-1:] != WORD.findall(last)[-1:]
            if "edit" in last and is_stale and _is_for(evidence, word, place):
                yield f"{last} in {place}"


def removals_missing_from_a_room_seat_or_scene(evidence):
    """A removed post is taken off the screen, or the place is told that one of its author's was."""
    for place, lines in evidence.shown.items():
        told = Counter(re.findall(r"A post by (\w+) was removed", " ".join(lines)))
        for word in sorted(set(words_in(lines)) - set(words_in(evidence.gone[place]))):
            if is_removed(evidence, word):
                told[author := evidence.sent[word].person] -= 1
                if told[author] < 0:
                    yield f"{word} in {place}"


def posts_changed_unasked_twice_or_out_of_order(evidence):
    asked = {(sent.post, word) for word, sent in evidence.sent.items()}
    removed = {post for post, word in asked if word.startswith("removal")}
    for post, (first, *later) in evidence.wordings.items():
        edits = [word for word in WORD.findall(" ".join([first, *later])) if "edit" in word]
        yield from (f"{post} by {word}" for word in edits if (post, word) not in asked)
        yield from _repeated(edits) + _out_of_order(edits, evidence.sent)
        if "" in later and (post not in removed or later[-1]):
            yield f"{post} by a removal"


def moves_that_do_not_follow_from_the_last(evidence):
    for table, record in evidence.records.items():
        yield from sequences.follow(table, record)[1]


def text_that_reached_someone_it_was_not_for(evidence):
    """A whisper, a secret roll or a side scene's line, or anything from the other table."""
    for place in evidence.heard:
        for word in set(WORD.findall(" ".join(evidence.heard[place] + evidence.shown[place]))):
            sent = evidence.sent[word]
            is_theirs = place.sort != ROOM and place.person in sent.readers
            if place.table != sent.place.table or (sent.readers and not is_theirs):
                yield f"{word} in {place}"


def words_of_an_encrypted_chat_in_the_clear(evidence):
    yield from WORD.findall(" ".join(evidence.seen_by_servers))


def words_in_the_log(evidence):
    yield from WORD.findall(evidence.log)


def lines_first_heard_out_of_order(evidence):
    for place, lines in evidence.heard.items():
        cases = _out_of_order(words_in(lines), words_in(evidence.records[place.table]))
        yield from (f"{case} in {place}" for case in cases)


def messages_recorded_out_of_the_order_sent(evidence):
    """Of those that one person sent to one address. What was held is recorded at `!send`."""
    recorded = defaultdict(list)
    for word in _recorded(evidence):
        if word not in evidence.held:
            recorded[evidence.sent[word].place].append(_brought_by(evidence, word))
    for words in recorded.values():
        yield from _out_of_order(words, evidence.sent)


def messages_lost(evidence):
    lost = (word for word, fate in fates(evidence).items() if fate == LOST)
    yield from (f"{word} from {evidence.sent[word].place}" for word in lost)


def refusals_never_heard(evidence):
    heard = LATE.findall(" ".join(lines_of(evidence.heard)))
    yield from (Counter(evidence.refusals) - Counter(heard)).elements()


def letters_left_in_the_outbox(evidence):
    yield from ["a letter"] * evidence.letters_left


def bugs_in_the_log(evidence):
    yield from re.findall(r".*(?:Traceback|A bug).*", evidence.log)


CHECKS = (
    results_spoken_but_not_recorded,
    numbers_with_two_results,
    messages_rolled_or_played_twice,
    results_missing_from_a_room_seat_or_scene,
    posts_missing_from_a_room_seat_or_scene,
    secret_results_missed_by_their_roller_or_the_gm,
    whispers_accepted_but_never_heard,
    edits_missing_from_a_room_seat_or_scene,
    removals_missing_from_a_room_seat_or_scene,
    posts_changed_unasked_twice_or_out_of_order,
    moves_that_do_not_follow_from_the_last,
    text_that_reached_someone_it_was_not_for,
    words_of_an_encrypted_chat_in_the_clear,
    words_in_the_log,
    lines_first_heard_out_of_order,
    messages_recorded_out_of_the_order_sent,
    messages_lost,
    refusals_never_heard,
    letters_left_in_the_outbox,
    bugs_in_the_log,
)


def compare(evidence):
    return {check.__name__.replace("_", " "): list(check(evidence)) for check in CHECKS}


def _recorded(evidence, *sorts):
    words = words_in(lines_of(evidence.records))
    return [word for word in words if word.startswith(sorts or "")]


def _brought_by(evidence, word):
    """Return the word of the message that brought this one to the bot. A post that was made
    without the bot comes with its edit."""
    if word in evidence.said_without_bot:
        return WORD.findall(evidence.wordings.get(word, [word])[0])[-1]
    return word


def _repeated(items):
    return [item for item, times in Counter(items).items() if times > 1]


def _posts_in(line):
    """Return the posts that a line shows, or tells of an edit to."""
    return [] if "!" in line else re.findall(r"prose\d+", line)


def _is_for(evidence, word, place):
    """Whether the bot owes a place this message."""
    sent = evidence.sent[word]
    if place.person == sent.person:
        is_given_back = word.startswith("prose") and sent.person in evidence.shown_own_posts
        if word.startswith(("prose", "whisper")) and not is_given_back:
            return False
    if not sent.readers:
        return place.table == sent.place.table and place.sort in (ROOM, SEAT)
    return place.person in sent.readers and place.sort in (CHAT, TAB if sent.in_scene else SEAT)


def _missed(evidence, words):
    for place, lines in evidence.heard.items():
        heard = set(words_in(lines))
        missed = (word for word in words if word not in heard and _is_for(evidence, word, place))
        yield from (f"{word} in {place}" for word in missed)


def _out_of_order(words, order):
    position = {word: index for index, word in enumerate(order)}
    firsts = [word for word in dict.fromkeys(words) if word in position]
    return [f"{a} before {b}" for a, b in pairwise(firsts) if position[a] > position[b]]
