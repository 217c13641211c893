"""The commands for a defined game's contests and sequences, each only where it has a use."""

from dataclasses import replace
from typing import Annotated, NamedTuple

from relay.api import actors
from relay.api.command import Argument, Command, Parameter, Who
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.characters import Controlled, ControlledName
from relay.arguments.text import Offered
from relay.commands.actions.contests import (
    AwaitingContest,
    ContestSkills,
    answer,
    auto,
    cancel,
    challenge,
    give_up,
    require_able_sides,
)
from relay.game.game import Game
from relay.game.procedure import Procedure
from relay.parsing.names import matches, pick
from relay.parsing.text import fold
from relay.procedures import lifecycle
from relay.referee.moves import make_move
from relay.systems.defined.boards import Hero
from relay.systems.defined.contests import DefinedContests
from relay.systems.defined.sequences import Sequences, StageReached
from relay.text.form import Form
from relay.text.refusal import Refusal
from relay.text.wording import listing
from rules.defined.definition import Definition, StageRule

_CONTEST = AwaitingContest()


class Choosing(NamedTuple):
    """A sequence that waits for a choice."""

    hero: Hero
    rules: Sequences
    procedure: Procedure[StageReached]
    stage: StageRule


class Addressee(Argument[str]):
    """The contest or the character that an answer is for, as typed. Which of them it is depends on
    the answer too."""

    usage = "NAME"
    separator = ": "
    required = False

    def take(self, draft: Draft, text: str) -> tuple[str, str]:
        return _CONTEST.take(draft, text)

    def parse(self, draft: Draft, text: str) -> str:
        return text

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        if any(each.name == DefinedContests.name for each in draft.game.procedures()):
            return _CONTEST.fill(draft, form, parameter)
        return form.choice("Character", ControlledName().completions(draft.request))


class OptionalStat(ContestSkills):
    required = False


def waiting_commands(game: Definition, stat: str) -> list[Command]:
    """Return the commands, with `stat` in their examples. A macro or a meter comes before each."""
    commands = _contest_commands(game, stat) if game.has_contests else []
    if game.has_contests or game.has_choices:
        commands.append(_answer_command(game, stat))
    if game.sequences:
        commands.append(replace(begin, examples=(f"!begin Vex: {next(iter(game.sequences))}",)))
    unreserved = (replace(each, aliases=(), reserved=False) for each in commands)
    return [*unreserved, _cancel_command(game)]


def _sequence_names(request: Request, _: object) -> list[str]:
    return [each.word for each in _sequences(request.game)]


@command("begin", title="Begin a sequence", who=Who.GM)
def begin(
    draft: Draft,
    character: Controlled,
    sequence: Annotated[str, Offered("SEQUENCE", "Sequence", _sequence_names)],
) -> None:
    """Begins one of the game's sequences for a character. An NPC's is told only to the GMs."""
    named = {each.word: each for each in _sequences(draft.game)}
    rules = named[pick(sequence, named, "This game has no sequence")]
    if lifecycle.running(draft.game, rules, actors.living(character)):
        raise Refusal(
            "already-begun",
            f"{character.name} is in {rules.word} already. To end it, type !cancel "
            f"{character.name}: {rules.word}",
        )
    make_move(draft, rules.own(character, rules.unbegun), rules.begun_by_gm)


def _answer(draft: Draft, contest: str, skills: str = "") -> None:
    """Run `!answer`. It means a choice that is typed in full, or else a contest, or else a choice
    that is cut short."""
    waiting = _choosing(draft, contest)
    own = [each for each in waiting if _may_choose(draft, each, named=bool(contest))]
    whole = [
        (each, word)
        for each in own
        for word in each.stage.choices
        if fold(skills) in (word, f"{each.rules.word} {word}")
    ]
    if not whole and (rules := draft.game.system.contests):
        assert isinstance(rules, DefinedContests)
        try:
            awaiting = _CONTEST.parse(draft, contest)
        except Refusal:
            if not waiting:
                raise
        else:
            if fold(skills) == "yield":
                return give_up.run(draft, awaiting)
            require_able_sides(draft.request, awaiting)
            return make_move(draft, awaiting, rules.answered, skills)
    begun = [(each, word) for each in own for word in matches(skills, each.stage.choices)]
    each, word = _only_choice(draft, whole or begun, own, waiting)
    if actors.use(draft, each.hero).secret:
        draft.guard.keep_secret()
    return make_move(draft, each.procedure, each.rules.chosen, word)


def _choosing(draft: Draft, name: str) -> list[Choosing]:
    """Return the sequences that wait for a choice, of the characters that the sender may mean."""
    game, request = draft.game, draft.request
    chosen = actors.meant(request, name.removesuffix(":")) if name else request.acting
    if name and not chosen:
        return []
    waiting = []
    for procedure in (p for p in game.all_procedures() if p.scene in (None, game.scene)):
        rules = game.system.rules_of(procedure)
        if isinstance(rules, Sequences) and (stage := rules.stage_of(procedure.data)):
            hero = game.cast[procedure.number]
            if stage.choices and actors.controls(request, hero) and hero.id == (chosen or hero).id:
                waiting.append(Choosing(hero, rules, procedure, stage))
    return waiting


def _may_choose(draft: Draft, each: Choosing, *, named: bool) -> bool:
    """Return whether the choice is the sender's. A GM makes a player's only by naming them."""
    request = draft.request
    if each.stage.by_gm:
        return request.is_gm
    return named or request.acting is not None or actors.answers_for(request, each.hero)


def _only_choice(
    draft: Draft, meant: list[tuple[Choosing, str]], own: list[Choosing], waiting: list[Choosing]
) -> tuple[Choosing, str]:
    """Return the one choice that was meant, or refuse."""
    if len(meant) == 1:
        return meant[0]
    for each in own or waiting:
        draft.guard.touch(each.hero)  # A refusal must not tell the room of an NPC's sequence.
    if meant:
        ways = (f"!answer {each.hero.name}: {each.rules.word} {word}" for each, word in meant)
        raise Refusal("which-choice", f"Which do you mean: {listing(ways, 'or', most=4)}?")
    if own:
        words = dict.fromkeys(word for each in own for word in each.stage.choices)
        raise Refusal("unknown-choice", f"Choose {listing(words, 'or', most=22)}.")
    if waiting and draft.request.is_gm:
        name = waiting[0].hero.name
        raise Refusal(
            "not-awaited",
            f"That is for {name}'s player. To choose for them, type !answer {name}: WORD",
        )
    if waiting:
        raise Refusal("not-awaited", "That choice is the GM's. !status shows what is pending.")
    raise Refusal("nothing-pending", "No choice waits on you. !status shows what is pending.")


def _contest_commands(game: Definition, stat: str) -> list[Command]:
    having = [roll for roll in game.rolls if roll.contest]
    subject = f": {stat}" if having[0].takes_stat else ""
    usage = f"OPPONENT{subject and ': STAT'}{' [ROLL]' if having[1:] else ''}"
    others = f" It makes the {listing((roll.name for roll in having), 'or')} roll."
    return [
        challenge.refined(
            usage,
            f"!vs Sentry{subject}",
            summary=challenge.summary + others,
            types={"skills": OptionalStat("STAT")},
        ),
        give_up.refined(),
        auto.refined(
            summary="Answers once for the awaited side of a contest, with what it last named or "
            "else with the challenger's stat."
        ),
    ]


def _answer_command(game: Definition, stat: str) -> Command:
    words = (w for each in game.sequences.values() for s in each.stages.values() for w in s.choices)
    uses = {
        "STAT": game.has_contests and "names your stat for the contest that waits on you",
        "WORD": game.has_choices and "picks a choice that waits on you",
    }
    return answer.refined(
        f"[NAME:] {' or '.join(usage for usage, use in uses.items() if use)}",
        f"!answer {next(words, stat)}",
        summary=", or ".join(use for use in uses.values() if use).capitalize() + ".",
        types={"contest": Addressee()},
        run=_answer,
    )


def _cancel_command(game: Definition) -> Command:
    contests = ["ends a contest with no winner"] if game.has_contests else []
    sequences = ["ends one of its sequences"] if game.sequences else []
    return cancel.refined(
        f"{'C1, or ' if contests else ''}NAME{'[: SEQUENCE]' if sequences else ''}",
        "!cancel Vex",
        summary=", or ".join(
            [*contests, "withdraws your call on a character", *sequences]
        ).capitalize()
        + ".",
    )


def _sequences(game: Game) -> list[Sequences]:
    return [each for each in game.system.reactive if isinstance(each, Sequences)]
