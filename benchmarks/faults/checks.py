"""The promises. Each check yields the cases in which its own was broken."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

from benchmarks.faults.evidence import LATE, WORD, results_in, words_in


def results_spoken_but_not_recorded(evidence):
    recorded = set(evidence.record)
    for place, lines in evidence.heard.items():
        yield from (f"{line} in {place}" for line in results_in(lines) if line not in recorded)


def numbers_with_two_results(evidence):
    spoken = {line for lines in evidence.heard.values() for line in results_in(lines)}
    yield from _repeated(line.split()[0] for line in spoken)


def messages_rolled_or_played_twice(evidence):
    yield from _repeated(_played(evidence))


def results_missing_from_a_room_or_seat(evidence):
    yield from _missing_from_table(evidence, "roll")


def posts_missing_from_a_room_or_seat(evidence):
    yield from _missing_from_table(evidence, "prose")


def secret_results_missed_by_their_roller_or_the_gm(evidence):
    heard = _heard_in_private(evidence)
    for word in words_in(evidence.record):
        if (sent := evidence.sent[word]).reader:
            missed = (person for person in {sent.person, sent.reader} if word not in heard[person])
            yield from (f"{word} by {person}" for person in missed)


def whispers_accepted_but_never_heard(evidence):
    heard = _heard_in_private(evidence)
    yield from (word for word in evidence.whispers if word not in heard[evidence.sent[word].reader])


def private_text_in_a_room_or_to_the_wrong_person(evidence):
    for place, lines in evidence.heard.items():
        for word in WORD.findall(" ".join(lines)):
            sent = evidence.sent[word]
            is_theirs = place.sort != "room" and place.person in (sent.person, sent.reader)
            if sent.reader and not is_theirs:
                yield f"{word} in {place}"


def lines_first_heard_out_of_order(evidence):
    for place, lines in evidence.heard.items():
        cases = _out_of_order(words_in(lines), words_in(evidence.record))
        yield from (f"{case} in {place}" for case in cases)


def messages_recorded_out_of_the_order_sent(evidence):
    """Of those that one person sent to one address. What was held is recorded at `!send`."""
    recorded = defaultdict(list)
    for word in words_in(evidence.record):
        if word not in evidence.held:
            recorded[evidence.sent[word][:2]].append(word)
    for words in recorded.values():
        yield from _out_of_order(words, evidence.sent)


def messages_lost(evidence):
    excused = {*_played(evidence), *evidence.refusals, *evidence.beyond_reach}
    yield from (f"{s.person}'s {word}" for word, s in evidence.sent.items() if word not in excused)


def refusals_never_heard(evidence):
    lines = (line for lines in evidence.heard.values() for line in lines)
    yield from (Counter(evidence.refusals) - Counter(LATE.findall(" ".join(lines)))).elements()


def letters_left_in_the_outbox(evidence):
    yield from ["a letter"] * evidence.letters_left


def bugs_in_the_log(evidence):
    yield from re.findall(r".*(?:Traceback|A bug).*", evidence.log)


CHECKS = (
    results_spoken_but_not_recorded,
    numbers_with_two_results,
    messages_rolled_or_played_twice,
    results_missing_from_a_room_or_seat,
    posts_missing_from_a_room_or_seat,
    secret_results_missed_by_their_roller_or_the_gm,
    whispers_accepted_but_never_heard,
    private_text_in_a_room_or_to_the_wrong_person,
    lines_first_heard_out_of_order,
    messages_recorded_out_of_the_order_sent,
    messages_lost,
    refusals_never_heard,
    letters_left_in_the_outbox,
    bugs_in_the_log,
)


def compare(evidence):
    return {check.__name__.replace("_", " "): list(check(evidence)) for check in CHECKS}


def fates_by_person(evidence):
    fates = {}
    for person in dict.fromkeys(place.person for place in evidence.heard):
        sent = sum(each.person == person for each in evidence.sent.values())
        unplayed = _unplayed(evidence, person)
        refused = len(set(evidence.refusals).intersection(unplayed))
        beyond_reach = len(evidence.beyond_reach.intersection(unplayed) - set(evidence.refusals))
        fates[person] = {
            "sent": sent,
            "played": sent - len(unplayed),
            "refused as late": refused,
            "beyond reach": beyond_reach,
            "lost": len(unplayed) - refused - beyond_reach,
        }
    return fates


def _played(evidence):
    return words_in(evidence.record) + evidence.whispers


def _unplayed(evidence, person):
    played = set(_played(evidence))
    return [w for w, sent in evidence.sent.items() if sent.person == person and w not in played]


def _repeated(items):
    return [item for item, times in Counter(items).items() if times > 1]


def _missing_from_table(evidence, sort):
    recorded = [word for word in words_in(evidence.record) if word.startswith(sort)]
    for place, lines in evidence.heard.items():
        heard = set(words_in(lines))
        if sort == "prose" and place.person not in evidence.shown_own_posts:
            heard |= {word for word in recorded if evidence.sent[word].person == place.person}
        if place.sort != "private chat":
            yield from (f"{word} in {place}" for word in recorded if word not in heard)


def _heard_in_private(evidence):
    heard = evidence.heard.items()
    return {place.person: set(words_in(lines)) for place, lines in heard if place.sort != "room"}


def _out_of_order(words, order):
    position = {word: index for index, word in enumerate(order)}
    firsts = [word for word in dict.fromkeys(words) if word in position]
    return [f"{a} before {b}" for a, b in pairwise(firsts) if position[a] > position[b]]
