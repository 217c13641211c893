"""A defined game's contests, in words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from adapters.messages import Phrase, Punctuation, RollOff, Verdict
from relay.game.impacts import Impact
from relay.game.procedure import Answer, Awaited, Outlook, Pending, Setting
from relay.game.record import Facts
from relay.game.system import Situation
from relay.parsing.attempts import Attempt
from relay.parsing.names import matches
from relay.parsing.text import fold
from relay.parsing.values import number_of
from relay.procedures.contests import OPPOSITION, Bout, Contests, Offer, Pair, Played
from relay.systems.defined import attempts, telling
from relay.systems.defined.boards import Clocks, Hero, board_of, id_of
from relay.systems.defined.loading import endings_of
from relay.systems.defined.reading.sheets import RATINGS
from relay.text.dice_text import explain
from relay.text.refusal import Refusal
from relay.text.wording import Wording, joined, listing, phrase
from rules.contest import Side
from rules.core import DiceSource
from rules.defined import contests, rolls, sheets
from rules.defined.amending import unpayable
from rules.defined.board import Board
from rules.defined.contests import Clash, Sides, Wins
from rules.defined.definition import NEED, STAT, Definition, Roll
from rules.defined.evaluation import HiddenMistake
from rules.defined.rolls import Setup
from rules.defined.sheets import Sheet

Rivals = tuple[Hero, Hero | None]  # The second side may be a bare rating.

MOST_BUTTONS = 12
# The limits of one that is played out at once: its exchanges, and the size of their formulas.
MOST_EXCHANGES = 100
MOST_PLAYED_OUT = 100_000
_AGAIN = "again"  # The answer of a button that names nothing new.


@dataclass(frozen=True)
class Match:
    """How far a contest has got. It is stored, so a change here needs a migration."""

    roll: str
    named: tuple[Attempt, Attempt | None]  # What each side last named.
    wins: Wins = (0, 0)
    over: bool = False
    winner: Side | None = None

    @property
    def awaited(self) -> Side | None:
        if self.over:
            return None
        return Side.CHALLENGER if self.wins[0] < self.wins[1] else Side.DEFENDER


class DefinedContests(Contests[Sheet, Match]):
    data = Bout[Match]

    def __init__(self, game: Definition, clocks: Clocks | None = None) -> None:
        self._game, self._clocks = game, clocks or {}

    def challenge(self, now: Situation, character: Hero, text: str) -> Played[Match]:
        attempt = DefinedContests(self._game, now.clocks)._commit(character, text, None)
        state = Match(attempts.roll_of(self._game, attempt).name, (attempt, None))
        return Played(state, attempts.named(self._game, character, attempt, {}))

    def answer(self, state: Match, pair: Pair[Sheet], text: str, dice: DiceSource) -> Played[Match]:
        side, roll = _side(state), self._roll(state)
        is_again = fold(text) == _AGAIN and not matches(text, pair[side].sheet.ratings)
        attempt = state.named[side] if is_again or not text else None
        return self._exchange(state, pair, attempt or self._commit(pair[side], text, roll), dice)

    def auto(self, state: Match, pair: Pair[Sheet], dice: DiceSource) -> Played[Match]:
        """Answer with what the side last named, or else with the challenger's stat. A defender who
        lacks that stat has 0 in it."""
        side, (ours, _) = _side(state), state.named
        attempt = Attempt(ours.names, options=attempts.word_for(self._game, self._roll(state)))
        try:
            attempt = attempts.resolve(self._game, pair[side], attempt)
        except Refusal:
            attempt = replace(attempt, names=("0",))
        return self._exchange(state, pair, state.named[side] or attempt, dice)

    def against(
        self, now: Situation, character: Hero, text: str, rating: int, dice: DiceSource
    ) -> Played[Match]:
        """Play every exchange against the rating, with the sheet as it stands."""
        rules = DefinedContests(self._game, now.clocks)
        state, pair = rules.challenge(now, character, text).state, (character, None)
        if STAT not in (roll := self._roll(state)).names:
            raise Refusal(
                "bare-rating-in-contest", f"The {roll.name} roll takes no rating. Name an opponent."
            )
        state = replace(state, named=(state.named[0], Attempt((str(rating),))))
        plays: list[Played[Match]] = []
        while not state.over:
            if len(plays) == MOST_EXCHANGES or len(plays) * roll.size > MOST_PLAYED_OUT:
                raise Refusal(
                    "never-ends", "That contest is too long to play out at once. Name an opponent."
                )
            plays.append(rules._exchange(state, pair, None, dice))
            state = plays[-1].state
        return Played(
            state,
            joined(" ", [*(each.text for each in plays), _outcome(state, _names(pair))]),
            plays[0].rolled,
            Impact(tuple(effect for each in plays for effect in each.impact.effects)),
            joined(" ", (each.for_gms for each in plays)),
            {name: fact for each in plays for name, fact in each.facts.items()},
        )

    def concede(self, state: Match, pair: Pair[Sheet]) -> Played[Match]:
        side = _side(state)
        return Played(
            replace(state, over=True, winner=side.other), phrase("{} yields.", pair[side])
        )

    def standing(self, state: Match, pair: Pair[Sheet]) -> Phrase:
        least, most = sorted(state.wins)
        if state.over:
            return _outcome(state, pair)
        if least < most:
            return phrase("{} trails {}-{}.", pair[_side(state)], least, most)
        return phrase("They are level at {}-{}.", least, most) if state.named[1] else ()

    def offer(self, state: Match, side: Side, character: Hero) -> Offer:
        game, roll = self._game, self._roll(state)
        if not roll.takes_stat:
            return Offer("answer", "", [roll.name])
        scores = sheets.scores(game, character.sheet)
        if character.secret:  # The table knows only the ratings that it has rolled.
            scores = character.sheet.ratings
        names = (
            sorted(scores, key=lambda name: -scores[name]) if STAT in roll.names else game.groups
        )
        again = [_AGAIN] if state.named[side] else []
        return Offer("answer", "[STAT]" if again else "STAT", [*again, *names][:MOST_BUTTONS])

    def described(self, answer: Answer, state: Match, character: Hero) -> Answer:
        word = attempts.word_for(self._game, self._roll(state))
        again = state.named[_side(state)] if answer.label == _AGAIN else None
        return replace(answer, attempt=again or Attempt((answer.label,), options=word))

    def awaits(self, outlook: Outlook[Bout[Match]]) -> Pending:
        roll = self._game.rolls_by_name.get(outlook.procedure.data.state.roll)
        if roll and roll.contest:
            return super().awaits(outlook)
        label = self.label(outlook.procedure)
        what = phrase("{}, {} against {}: the rules have lost its roll.", label, *outlook.cast)
        cancel = Answer("Cancel", "cancel", {"what": label})
        return Pending(
            "lost", what, f"!cancel {label}.", Awaited.GM, remind=False, answers=(cancel,)
        )

    def facts(self, state: Match) -> Facts:
        return {"wins": list(state.wins)}

    def is_possible(self, data: Bout[Match]) -> bool:
        named = all(each.names for each in data.state.named if each)
        return super().is_possible(data) and named and min(data.state.wins) >= 0

    def _at(self, setting: Setting[Bout[Match]]) -> "DefinedContests":
        return DefinedContests(self._game, setting.clocks)

    def _roll(self, state: Match) -> Roll:
        roll = self._game.rolls_by_name.get(state.roll)
        if roll is None or roll.contest is None:
            raise Refusal(
                "contest-lost",
                f"The rules no longer have a {state.roll} contest. A GM can !cancel.",
            )
        return roll

    def _commit(self, hero: Hero, text: str, roll: Roll | None) -> Attempt:
        """Resolve what a side names, or refuse an option that it cannot pay for."""
        attempt = attempts.resolve(self._game, hero, side_attempt(self._game, text, roll))
        roll = attempts.roll_of(self._game, attempt)
        attempts.require_no_tens_dice(roll, attempt.shift)
        board = board_of(self._game, self._clocks, hero)
        parties = setup_for(roll, attempt, board, hero.id).parties
        for word in attempt.options.keys() & roll.options.keys():
            does = roll.options[word].does
            telling.require_affordable(does, board, parties, hero, word, option=True)
        return attempt

    def _exchange(
        self, state: Match, pair: Rivals, attempt: Attempt | None, dice: DiceSource
    ) -> Played[Match]:
        """Roll both sides, with any new attempt for the one that is awaited."""
        game, roll, board = self._game, self._roll(state), board_of(self._game, self._clocks, *pair)
        named = [attempt if attempt and s is state.awaited else state.named[s] for s in Side]
        ours, theirs = (self._affordable(roll, pair[s], named[s], board) for s in Side)
        us, them = map(id_of, pair)
        sides = setup_for(roll, ours, board, us, them), setup_for(roll, theirs, board, them, us)
        with telling.explained(*sorted(pair, key=lambda each: bool(each and not each.secret))):
            try:
                clash = contests.exchange(sides, board, dice)
            except HiddenMistake as error:
                if not (pair[1] and (awaited := pair[_side(state)])) or awaited.secret:
                    raise
                # A refusal would let a player try an NPC's numbers for free.
                untried = "The dice of that exchange cannot all be rolled, so it counts for nobody."
                why = explain(error, comments=False)
                return Played(state, untried, for_gms=why, facts={"veiled": True})
        assert roll.contest is not None
        wins, over = contests.scored(roll.contest, state.wins, (clash.winner, clash.worth))
        leads = [
            attempts.named(game, hero, each, board.numbers(id_of(hero)))
            for hero, each in zip(pair, (ours, theirs), strict=True)
        ]
        score = wins if roll.contest.wins > 1 else None
        text, whole = (_told(pair, leads, sides, clash, score, whole) for whole in (False, True))
        is_veiled = any(map(telling.hides_dice, sides, clash.rolls))
        spent = _without(ours, *roll.options), _without(theirs, *roll.options)
        return Played(
            Match(roll.name, spent, wins, over, clash.winner if over else None),
            text,
            (ours.names, theirs.names),
            Impact(clash.effects),
            "" if whole == text else whole,
            {"veiled": True} if is_veiled else {},
        )

    def _affordable(
        self, roll: Roll, hero: Hero | None, attempt: Attempt | None, board: Board
    ) -> Attempt:
        """Return a side's attempt as its sheet now stands. An option that it can no longer pay for
        is dropped, since a refusal would hold up the other side."""
        assert attempt is not None
        own = {word: n for word, n in attempt.options.items() if word in roll.options}
        attempt = replace(attempt, options=own | attempts.word_for(self._game, roll))
        attempt = attempts.resolve(self._game, hero, attempt)
        parties = setup_for(roll, attempt, board, id_of(hero)).parties
        costly = (w for w in own if unpayable(roll.options[w].does, board, parties, clocks=False))
        return _without(attempt, *costly)


def side_attempt(game: Definition, text: str, roll: Roll | None = None) -> Attempt:
    """Read what one side names. Its roll is the given one, or else the one that it names, or else
    the first that has a contest."""
    having, words = {each.name: each for each in game.rolls if each.contest}, text.split()
    named = None
    for at in (-1, 0) if words and not matches(text, game.stats) else ():
        if named := game.rolls_by_name.get(fold(words[at])):
            del words[at]
            break
    if not named:  # Its name may be followed by a bonus.
        named = next((game.rolls_by_name.get(fold(w)) for w in words if fold(w) in having), None)
        named = None if named is game.rolls[0] else named
    chosen = named or roll or next(iter(having.values()))
    if chosen.name not in having or chosen is not (roll or chosen):
        allowed = roll.name if roll else listing(having, "or")
        raise Refusal(
            "no-such-contest", f"That contest takes the {allowed} roll, not {chosen.name}."
        )
    rest = " ".join(word for word in words if not named or fold(word) != chosen.name)
    if chosen.takes_stat and not rest:
        raise Refusal("missing-skill", "Name a stat for the contest. !sheet lists them.")
    rest = rest if chosen.takes_stat else f"{chosen.name} {rest}"
    typed = attempts.read(game, endings_of(game.rolls), rest)
    if NEED in typed.options or typed.foe:
        raise Refusal(
            "need-in-contest", "Each side of a contest rolls against the other, with no need or at."
        )
    if any(n not in RATINGS for name in typed.names if (n := number_of(name)) is not None):
        raise Refusal("rating-out-of-range", f"A rating runs from {RATINGS[0]} to {RATINGS[-1]}.")
    return replace(typed, options=typed.options | attempts.word_for(game, chosen))


def setup_for(roll: Roll, attempt: Attempt, board: Board, character: int, foe: int = 0) -> Setup:
    asked = attempts.declared(roll, attempt, board.numbers(character))
    return rolls.setup_of(asked, board, character, foe)


def _told(
    pair: Rivals, leads: list[str], sides: Sides, clash: Clash, score: Wins | None, whole: bool
) -> Phrase:
    """Return an exchange in words: for the table, or `whole` for the GMs."""

    def rolled(side: Side) -> Phrase:
        played, setup = clash.rolls[side], sides[side]
        numbers = joined(": ", [leads[side], telling.numbers_of(setup, played, whole=whole)])
        told = joined(". ", [numbers, *telling.outcome(setup.roll, played)])
        return phrase("{}{}{}", _names(pair)[side], Punctuation(", "), told)

    ours, theirs = map(rolled, Side)
    margin: Wording = ""
    if clash.winner is not None and (whole or not clash.margin_hidden):
        margin = f" The margin is {clash.margin}." if clash.margin else " The tie is broken."
    return phrase(
        "{}{}{}", RollOff(ours, theirs, ". ", clash.winner, score), Punctuation("."), margin
    )


def _outcome(state: Match, names: Sequence[Wording]) -> Phrase:
    if state.winner is None:
        return phrase("It is a {}.", Verdict("DRAW"))
    ours, theirs = state.wins[state.winner], state.wins[state.winner.other]
    score = f" {ours}-{theirs}" if ours + theirs > 1 else ""
    return phrase("{} {}{}.", names[state.winner], Verdict("WINS"), score)


def _names(pair: Rivals) -> list[Wording]:
    return [hero or OPPOSITION for hero in pair]


def _without(attempt: Attempt, *options: str) -> Attempt:
    return replace(attempt, options={w: n for w, n in attempt.options.items() if w not in options})


def _side(state: Match) -> Side:
    assert state.awaited is not None
    return state.awaited
