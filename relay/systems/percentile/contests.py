"""Percentile contests, in words."""

from collections.abc import Sequence
from dataclasses import replace

from adapters import messages
from adapters.messages import Phrase, Punctuation, Verdict
from relay.game.procedure import Answer
from relay.game.record import Facts
from relay.game.system import Situation
from relay.parsing.attempts import attempt_of
from relay.parsing.values import items_of
from relay.procedures.contests import OPPOSITION, Bout, Contests, Offer, Pair, Played
from relay.systems.percentile import lookup
from relay.systems.percentile.lookup import Hero
from relay.text.refusal import Refusal
from relay.text.wording import Wording, difficulty, joined, listing, percent, phrase
from rules import percentile
from rules.contest import Side
from rules.core import DiceSource
from rules.percentile import YIELD, Bid, Ending, Exchange, Order, Sheet, Throw
from rules.percentile.odds import roll_off_chance

State = percentile.Contest


class PercentileContests(Contests[Sheet, State]):
    data = Bout[State]

    def challenge(self, now: Situation, character: Hero, text: str) -> Played[State]:
        state = percentile.challenge(character.sheet, _orders(character, text), now.house)
        entry = state.sides[Side.CHALLENGER].entry
        return Played(state, _entry(entry) + difficulty(entry.shift))

    def answer(self, state: State, pair: Pair[Sheet], text: str, dice: DiceSource) -> Played[State]:
        orders = _orders(pair[state.behind], text)
        return _played(pair, *percentile.answer(state, orders, _sheets(pair), dice))

    def auto(self, state: State, pair: Pair[Sheet], dice: DiceSource) -> Played[State]:
        return _played(pair, *percentile.auto(state, _sheets(pair), dice))

    def against(
        self, now: Situation, character: Hero, text: str, rating: int, dice: DiceSource
    ) -> Played[State]:
        orders, pair = _orders(character, text), (character, OPPOSITION)
        state, roll_offs = percentile.against(character.sheet, orders, rating, now.house, dice)
        played, (least, most) = _played(pair, state, roll_offs), sorted(state.wins)
        outcome = phrase("{} {} {}-{}.", pair[state.behind.other], Verdict("WINS"), most, least)
        return replace(played, text=joined(" ", [played.text, outcome]))

    def concede(self, state: State, pair: Pair[Sheet]) -> Played[State]:
        return Played(percentile.concede(state), "")

    def standing(self, state: State, pair: Pair[Sheet]) -> Phrase:
        """Return who trails or who has won, in words, or nothing before the first roll-off."""
        behind, ahead = pair[state.behind], pair[state.behind.other]
        least, most = sorted(state.wins)
        if state.ending is None:
            return () if state.opening else phrase("{} trails {}-{}.", behind, least, most)
        why = {
            Ending.THREE_WINS: (),
            Ending.YIELDED: phrase("{} yields. ", behind),
            Ending.OUT_OF_SKILLS: phrase("{} has too few skills left to draw level. ", behind),
        }[state.ending]
        score = f" {most}-{least}" if most else ""
        return phrase("{}{} {}{}.", why, ahead, Verdict("WINS"), score)

    def offer(self, state: State, side: Side, character: Hero) -> Offer:
        unused = percentile.unused(state, side, character.sheet)
        # The table may know only some of an NPC's skills.
        usage = listing(unused, "or") if unused and not character.npc else "SKILL"
        if state.opening:
            return Offer("answer", f"{usage} (none if no skill fits)", [*unused, "none"])
        return Offer("push", usage, unused)

    def described(self, answer: Answer, state: State, character: Hero) -> Answer:
        """Add the chance of winning the next roll-off. Before the first, what the challenger leads
        with is secret, so add just the rating."""
        rating = character.sheet.skills.get(answer.label, 0)
        if state.opening:
            return replace(answer, detail=f"adds {rating}")
        chance = roll_off_chance(rating - state.sides[state.behind.other].adds)
        return replace(answer, detail=f"{percent(chance)} to win the round")

    def facts(self, state: State) -> Facts:
        return {"wins": list(state.wins)}

    def renamed(self, data: Bout[State], role: int, old: str, new: str) -> Bout[State]:
        return replace(data, state=percentile.rename_in_contest(data.state, Side(role), old, new))


def _sheets(pair: Pair[Sheet]) -> tuple[Sheet, Sheet]:
    return pair[0].sheet, pair[1].sheet


def _orders(hero: Hero, text: str) -> list[Order]:
    """Parse a side's orders. An ending on the last skill serves all, unless another has its own."""
    items = [attempt_of(item) for item in items_of(text)]
    shifts = list(map(lookup.shift_of, items))
    given = [shift for shift in shifts if shift]
    last_skill = max(
        (i for i, item in enumerate(items) if item.names not in ((), (YIELD,))), default=0
    )
    if len(given) == 1 and any(shifts[last_skill:]):
        shifts = given * len(items)
    orders: list[Order] = []
    for item, shift in zip(items, shifts, strict=True):
        for name in lookup.parted(hero, item.names):
            if name.lower() == YIELD:
                orders.append(YIELD)
            else:
                named = None if name.lower() == "none" else _skill(hero, name)
                orders.append(percentile.entry(hero.sheet, named, shift))
    return orders


def _skill(hero: Hero, typed: str) -> str:
    if typed.isdecimal():
        raise Refusal(
            "bare-rating-in-contest", "A contest needs a skill from the sheet, not a bare rating."
        )
    return lookup.skill_or_talent(hero, typed)


def _played(
    pair: tuple[Wording, Wording], state: State, roll_offs: Sequence[Exchange]
) -> Played[State]:
    """Return the new state, with the roll-offs in words and the skills that each side rolled."""
    parts = []
    for index, roll_off in enumerate(roll_offs):
        lead: Wording = ""
        if index and roll_offs[index - 1].winner is None:
            lead = "A tie, so again: "
        elif index and roll_off.decider:
            lead = "Level at {}-{}, so a decider: ".format(*roll_offs[index - 1].wins)
        elif index:
            wins = roll_offs[index - 1].wins
            lead = phrase("{} trails {}-{}. Then ", pair[wins.index(min(wins))], *sorted(wins))
        ours, theirs = (_throw(pair[side], roll_off.throws[side]) for side in Side)
        both = messages.RollOff(ours, theirs, "; ", roll_off.winner, roll_off.wins)
        parts.append(phrase("{}{}{}", lead, both, Punctuation(".")))
    first, second = (
        tuple(skill for roll_off in roll_offs if (skill := roll_off.throws[side].entry.skill))
        for side in Side
    )
    return Played(state, joined(" ", parts), (first, second))


def _throw(who: Wording, throw: Throw) -> Phrase:
    shift = throw.entry.shift
    moved = f"{shift:+} {'easier' if shift > 0 else 'harder'}" if shift else ""
    sum_up = f"{throw.die}+{throw.rating}{moved} = {throw.total}"
    return phrase("{}{}{} {}", who, Punctuation(", "), _entry(throw.entry), sum_up)


def _entry(entry: Bid) -> str:
    return f"{entry.talent} ({entry.skill})" if entry.talent else entry.skill or "no skill"
