"""The fault run in short: one fault of each kind."""

from copy import deepcopy

import pytest

from benchmarks import faults

SEED = 101  # It deals the two silent links last, so no crash cuts the watchdogs' wait short.


def lose_an_entry(evidence):
    del evidence.record["#1"]


def speak_another_result(evidence):
    evidence.in_rooms["ann"].append("#1 ann: 1d1000 [0] = 0")


def miss_a_room(evidence):
    evidence.in_rooms["mara"] = [text for text in evidence.in_rooms["mara"] if "#1 " not in text]


def leak_a_whisper(evidence):
    whisper = next(t for texts in evidence.in_private.values() for t in texts if "whispers" in t)
    evidence.in_rooms["ann"].append(whisper)


def mistake_a_person(evidence):
    evidence.in_private["bob"] += evidence.in_private["mara"]


def roll_again(evidence):
    evidence.record["#9999"] = evidence.record["#1"]


FORGERIES = {
    "spoken but not recorded": lose_an_entry,
    "numbers with two results": speak_another_result,
    "recorded but not heard in both rooms": miss_a_room,
    "private text in a room": leak_a_whisper,
    "private text to the wrong person": mistake_a_person,
    "commands rolled twice": roll_again,
}


@pytest.mark.timeout(400)
async def test_faults_break_no_promise_and_each_check_can_fail(tmp_path):
    figures, evidence = await faults.run(tmp_path, seed=SEED, messages=300, faults=10)
    assert faults.compare(evidence) == {name: [] for name in FORGERIES}
    assert figures["public results recorded"] >= 30
    assert figures["silent links noticed by a watchdog"] == 2
    assert figures["letters left in the outbox"] == 0
    for name, forge in FORGERIES.items():
        forge(forged := deepcopy(evidence))
        assert faults.compare(forged)[name], name
