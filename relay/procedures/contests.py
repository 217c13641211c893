"""A contest as a procedure, in the parts that are the same in every game that has them."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Protocol, TypeVar

from adapters.messages import Phrase
from relay.game.impacts import NO_IMPACT, Impact
from relay.game.models import Character, Fate, Sheet
from relay.game.procedure import Answer, Outlook, Pending, Play, ProcedureRules, Setting, Transition
from relay.game.record import Facts
from relay.game.system import Situation
from relay.parsing.attempts import Attempt
from relay.text.refusal import Refusal
from relay.text.wording import Wording, joined, listing, phrase
from rules.contest import Side
from rules.core import DiceSource


class Score(Protocol):
    """What shared code reads of a game's own state of a contest."""

    @property
    def awaited(self) -> Side | None: ...
    @property
    def winner(self) -> Side | None: ...


State = TypeVar("State", bound=Score)
Pair = tuple[Character[Sheet], Character[Sheet]]  # The challenger comes first.
OPPOSITION = "The opposition"  # What a result calls the side that is only a rating.


@dataclass(frozen=True)
class Bout(Generic[State]):
    """The data of a contest."""

    state: State
    answers: int = 0  # How many it has had, so that each new wait has a new key.


@dataclass(frozen=True)
class Played(Generic[State]):
    state: State
    text: Wording  # Every die that was rolled, in words.
    rolled: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())  # The skills of each side.
    impact: Impact = NO_IMPACT
    for_gms: Wording = ""  # What the text has left out, since it would show an NPC's numbers.
    facts: Facts = field(default_factory=dict)


@dataclass(frozen=True)
class Offer:
    """What the awaited side may type. The whole table hears it."""

    verb: str
    usage: str
    choices: Sequence[str] = ()


class Contests(ProcedureRules[Bout[State]], Generic[Sheet, State]):
    """A game gives the abstract methods, and sets `data` to a `Bout` of its own state."""

    name = "contest"
    prefix = "C"
    size = 2

    @abstractmethod
    def challenge(self, now: Situation, character: Character[Sheet], text: str) -> Played[State]:
        """Open a contest. The text names what the challenger leads with."""

    @abstractmethod
    def answer(self, state: State, pair: Pair[Sheet], text: str, dice: DiceSource) -> Played[State]:
        """Play what the awaited side has named."""

    @abstractmethod
    def auto(self, state: State, pair: Pair[Sheet], dice: DiceSource) -> Played[State]:
        """Play the awaited side with its best skills."""

    @abstractmethod
    def concede(self, state: State, pair: Pair[Sheet]) -> Played[State]:
        """End the contest with the awaited side yielding."""

    @abstractmethod
    def standing(self, state: State, pair: Pair[Sheet]) -> Phrase:
        """Return the score or the outcome as a sentence, or nothing before there is either."""

    @abstractmethod
    def offer(self, state: State, side: Side, character: Character[Sheet]) -> Offer:
        """Return what the awaited side may do. The character is as the readers know it."""

    def against(
        self, now: Situation, character: Character[Sheet], text: str, rating: int, dice: DiceSource
    ) -> Played[State]:
        """Play a whole contest against a bare rating. The text ends with its outcome."""
        raise Refusal(
            "bare-rating-in-contest",
            "In this game a contest is between two characters. Name one, or roll with !check.",
        )

    def described(self, answer: Answer, state: State, character: Character[Sheet]) -> Answer:
        """Return the answer for one of the offer's choices, with its odds. By default those are
        of the character's own roll, since what the other side leads with is secret."""
        return replace(answer, attempt=Attempt((answer.label,)))

    def facts(self, state: State) -> Facts:
        return {}

    def is_possible(self, data: Bout[State]) -> bool:
        return data.state.awaited is not None

    def awaits(self, outlook: Outlook[Bout[State]]) -> Pending:
        bout, pair, label = outlook.procedure.data, _pair(outlook), self.label(outlook.procedure)
        side = _awaited(outlook)
        waiting, key = pair[side], str(bout.answers)
        standing = self.standing(bout.state, pair) or phrase("{} has yet to answer.", waiting)
        what = phrase("{}, {} against {}{}: {}", label, *pair, outlook.comment, standing)
        which, colon = (f" {label}", ":") if outlook.several else ("", "")
        giving_up = Answer("Yield", "yield", {"contest": label})
        cancel = Answer(f"Cancel {label}", "cancel", {"what": label})
        if unable := [each.name for each in pair if not outlook.can_act(each)]:
            if all(each.fate is Fate.PLAYING for each in pair):
                todo = f"!yield{which}, or wait until {listing(unable)} can act."
            else:
                todo = f"!yield{which}, or have the GM !cancel {label}."
            return Pending(
                f"{key} held",
                what,
                todo,
                role=side,
                remind=False,
                answers=(giving_up,),
                more=(cancel,),
            )
        offer = self.offer(bout.state, side, seen := outlook.as_seen(waiting))
        todo = f"!{offer.verb}{which}{offer.usage and f'{colon} {offer.usage}'}, or !yield{which}."
        answers = (Answer(c, "answer", {"contest": label, "skills": c}) for c in offer.choices)
        return Pending(
            key,
            what,
            todo,
            role=side,
            answers=(*(self.described(each, bout.state, seen) for each in answers), giving_up),
            more=(
                Answer("Another answer…", "answer", {"contest": label}, asks=True),
                Answer("Play it out", "auto", {"contest": label}),
                cancel,
            ),
            npc=waiting.name if waiting.npc else "",
        )

    # The moves.

    def opened(self, play: Play[Bout[State]], lead: Wording) -> Transition[Bout[State]]:
        """Announce a new contest. `lead` words what the challenger leads with."""
        challenger, opponent = play.cast
        text = phrase("{} challenges {}{}.", challenger.credited(play.author), opponent, lead)
        return self._transition(play, play.procedure.data, text, {Side.CHALLENGER: ()})

    def answered(self, play: Play[Bout[State]], text: str) -> Transition[Bout[State]]:
        state = play.procedure.data.state
        return self._played(play, self._at(play).answer(state, _pair(play), text, play.dice))

    def yielded(self, play: Play[Bout[State]]) -> Transition[Bout[State]]:
        return self._played(play, self.concede(play.procedure.data.state, _pair(play)))

    def played_out(self, play: Play[Bout[State]]) -> Transition[Bout[State]]:
        """Play the awaited side with its best skills, on the author's word."""
        lead = phrase("{} plays out {}.", play.author, play.cast[_awaited(play)])
        state = play.procedure.data.state
        return self._played(play, self._at(play).auto(state, _pair(play), play.dice), lead)

    def cancelled(self, play: Play[Bout[State]]) -> Transition[Bout[State]]:
        label = self.label(play.procedure)
        text = phrase("{}: {} cancels {} against {}. Nobody wins.", label, play.author, *play.cast)
        return Transition(None, text, {"over": True, "winner": None, "waiting": None})

    def _at(self, setting: Setting[Bout[State]]) -> "Contests[Sheet, State]":
        """Return the rules as they are in this setting, for a game whose rolls read the clocks."""
        return self

    def _played(
        self, play: Play[Bout[State]], played: Played[State], lead: Wording = ""
    ) -> Transition[Bout[State]]:
        """Return the transition for an answer, led by who gave it if that was not its player."""
        awaited = play.cast[_awaited(play)]
        if not lead and awaited.player not in (None, play.author.member):
            lead = phrase("{} answers for {}.", play.author, awaited)
        text = joined(" ", [lead, played.text, self.standing(played.state, _pair(play))])
        bout = Bout(played.state, play.procedure.data.answers + 1)
        moved = self._transition(play, bout, text, dict(enumerate(played.rolled)))
        facts = moved.facts | played.facts
        return replace(moved, facts=facts, impact=played.impact, for_gms=played.for_gms)

    def _transition(
        self,
        play: Play[Bout[State]],
        bout: Bout[State],
        text: Wording,
        acted: dict[int, tuple[str, ...]],
    ) -> Transition[Bout[State]]:
        """Add the contest's label and facts to a move, and end it if no side is awaited."""
        awaited, winner = bout.state.awaited, bout.state.winner
        facts = {
            "over": awaited is None,
            "winner": None if winner is None else play.cast[winner].name,
            "waiting": None if awaited is None else play.cast[awaited].name,
            **self.facts(bout.state),
        }
        text = phrase("{}: {}", self.label(play.procedure), text)
        return Transition(None if awaited is None else bout, text, facts, acted)


def _pair(setting: Setting[Any]) -> Pair[Any]:
    challenger, defender = setting.cast
    return challenger, defender


def _awaited(setting: Setting[Bout[State]]) -> Side:
    side = setting.procedure.data.state.awaited
    assert side is not None
    return side
