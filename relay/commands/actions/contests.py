"""The commands of contests, and `!cancel`, which ends any procedure that allows it."""

import re
from typing import Annotated, Any

from relay.api import actors
from relay.api.command import Argument, Parameter, Who
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.characters import before_colon
from relay.arguments.check_fields import ask_for_check
from relay.arguments.opponents import Opponent
from relay.arguments.text import Words
from relay.game.check_forms import Purpose
from relay.game.game import Game
from relay.game.models import AnyCharacter
from relay.game.procedure import AnyProcedure, Procedure, Reactive
from relay.game.system import Feature
from relay.parsing.names import pick, whole_matches
from relay.procedures import lifecycle
from relay.procedures.contests import Bout, Contests
from relay.procedures.waits import character_waits, own_procedures, pending, prompts
from relay.referee.bare_contests import contest_rating
from relay.referee.moves import make_move, play_of
from relay.text.form import Form, Labels
from relay.text.refusal import Misuse, Refusal
from relay.text.wording import Wording, echo, listing, phrase
from rules.core import Illegal

MOST_CONTESTS = 50
_NUMBERED = re.compile(r"c ?([0-9]{1,9})(?:[:,.] ?| |$)(.*)", re.IGNORECASE)

AnyContest = Procedure[Bout[Any]]


class ContestSkills(Words):
    """What one side of a contest names, which the game's rules will read."""

    usage = "SKILL"

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        if draft.subject is None:  # Nobody has been chosen yet, or no contest waits.
            return super().fill(draft, form, parameter)
        purpose = Purpose.CHALLENGE if draft.request.acting else Purpose.ANSWER
        return ask_for_check(draft, form, purpose, [draft.subject])


SkillText = Annotated[str, ContestSkills()]


class OpenContest(Argument[AnyContest]):
    """An open contest: the one with this number, or else the only one."""

    usage = "C1"
    listed = True
    required = False

    def parse(self, draft: Draft, text: str) -> AnyContest:
        if named := _NUMBERED.fullmatch(text) or _NUMBERED.fullmatch(f"c{text}"):
            if named[2]:
                raise Misuse("one-contest", "Name one contest, and put # before a comment.")
            return _numbered(draft.request, int(named[1]))
        if text:
            raise Misuse("usage")
        return _only(draft.game, _open_contests(draft.game), "No contest is open.")

    def completions(self, request: Request) -> list[str]:
        return [_label(request.game, contest) for contest in _open_contests(request.game)]


class AwaitingContest(OpenContest):
    """A contest that waits on the sender: by its number, by the character awaited, or the only
    one."""

    usage = "C2"
    separator = ": "

    def take(self, draft: Draft, text: str) -> tuple[str, str]:
        """Split off the contest's number and the character's name together, as in `C2 Vex`."""
        named = _NUMBERED.fullmatch(text)
        name, rest = before_colon(named[2] if named else text)
        return f"C{named[1]} {name}" if named else name, rest

    def parse(self, draft: Draft, text: str) -> AnyContest:
        game = draft.game
        contests = _open_contests(game)
        if named := _NUMBERED.fullmatch(text):
            contests, text = [_numbered(draft.request, int(named[1]))], named[2]
        name = text.removesuffix(":")
        chosen = actors.use(draft, actors.controlled(draft, name)) if name else draft.request.acting
        awaited = {each.number: _awaited(game, each) for each in contests}
        mine = [
            each for each in contests if _speaks_for(draft.request, awaited[each.number], chosen)
        ]
        if len(mine) == 1:
            actors.use(draft, awaited[mine[0].number])
            return mine[0]
        verb = draft.command.name
        if mine:
            which = listing(f"{_label(game, c)} ({awaited[c.number].name})" for c in mine)
            example = f"!{verb} {_label(game, mine[0])}{': SKILL' if verb == 'answer' else ''}"
            raise Refusal("which-contest", f"{which} wait on you. Say which, like this: {example}")
        if not contests:
            raise Refusal("no-contest", "No contest is open. Open one with !vs OPPONENT: SKILL")
        others = listing(f"{_label(game, c)} waits on {awaited[c.number].name}" for c in contests)
        as_gm = f" To act for a player, type !as {awaited[contests[0].number].name}: {verb} …"
        raise Refusal(
            "not-awaited",
            actors.lost_key(draft.request)
            or f"{others}, not on you.{as_gm if draft.request.is_gm else ''}",
        )

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        game = draft.game
        awaited = {_label(game, each): _awaited(game, each) for each in _open_contests(game)}
        own = {at: c for at, c in awaited.items() if actors.controls(draft.request, c)}
        label = form.choice("Contest", Labels({at: f"{at}, for {c.name}" for at, c in own.items()}))
        return f"{label} {draft.focus_on(own[label]).name}" if label else ""


Awaiting = Annotated[AnyContest, AwaitingContest()]


@command("vs", title="Challenge", feature=Feature.CONTESTS, in_the_open=True)
def challenge(
    draft: Draft, opponent: Annotated[AnyCharacter | int, Opponent()], skills: SkillText
) -> None:
    """Opens a contest. Nothing is rolled until the other side answers."""
    game, rules, challenger = draft.game, _rules(draft.request), actors.actor(draft)
    if isinstance(opponent, int):
        contest_rating(draft, rules, challenger, skills, opponent)
        return
    if challenger.id == opponent.id:
        raise Refusal("both-sides", f"{opponent.name} cannot be on both sides. Name someone else.")
    if len(_open_contests(game)) >= MOST_CONTESTS:
        raise Refusal(
            "too-many-contests",
            f"{MOST_CONTESTS} contests are open, which is the limit. Finish or !cancel one.",
        )
    lifecycle.require_able(game, challenger)
    opening = rules.challenge(game.situation, challenger, skills)
    number, sides = game.state.next_number(game.system.procedure_kind), (challenger.id, opponent.id)
    contest = Procedure(rules.name, number, sides, Bout(opening.state), draft.comment_in)
    # What it leads with is shown only if the room has seen it typed.
    lead = (
        phrase(" with {}", opening.text) if draft.request.place and not draft.guard.private else ""
    )
    make_move(draft, contest, rules.opened, lead)


@command("answer", aliases=("push",), feature=Feature.CONTESTS, in_the_open=True)
def answer(draft: Draft, contest: Awaiting, skills: SkillText = "") -> None:
    """Names your skill for the contest that waits on you."""
    if skills.lower() == "yield":
        give_up.run(draft, contest)
    elif not skills:
        awaited = _awaited(draft.game, contest)
        raise Misuse("missing-skill", f"Name a skill. !sheet {awaited.name} lists them.")
    else:
        require_able_sides(draft.request, contest)
        make_move(draft, contest, _rules(draft.request).answered, skills)


@command("yield", feature=Feature.CONTESTS, in_the_open=True)
def give_up(draft: Draft, contest: Awaiting) -> None:
    """Gives up the contest that waits on you."""
    make_move(draft, contest, _rules(draft.request).yielded)


@command(
    "auto",
    "!auto C1",
    title="Play out a contest",
    feature=Feature.CONTESTS,
    who=Who.GM,
    in_the_open=True,
)
def auto(draft: Draft, contest: Annotated[AnyContest, OpenContest()]) -> None:
    """Plays out the awaited side of a contest, best skill first."""
    require_able_sides(draft.request, contest)
    make_move(draft, contest, _rules(draft.request).played_out)


class Cancellable(Argument[AnyProcedure]):
    """A contest by its number, or a procedure by a character in it, whose own come first. One that
    follows a sheet comes last, unless it is named too."""

    usage = "C1 or NAME"
    required = False

    def parse(self, draft: Draft, text: str) -> AnyProcedure:
        if not text and not draft.game.system.contests:
            raise Misuse("usage")
        if not text or _NUMBERED.match(text) or text.isdecimal():
            return OpenContest().parse(draft, text)
        game, (name, word) = draft.game, before_colon(text)
        if not (name or draft.request.view.matching(text)):  # The colon may be left out.
            start, _, last = text.rpartition(" ")
            if whole_matches(last, (rules.word for rules in game.system.reactive)):
                name, word = start, last
        character = actors.find(draft, name or text)
        followed = {
            rules.word: procedure
            for rules in game.system.reactive
            if (procedure := lifecycle.running(game, rules, character))
        }

        def can_end(procedure: AnyProcedure) -> bool:
            rules = game.system.rules_of(procedure)
            return not isinstance(rules, Reactive) and bool(
                rules.cancelled(play_of(draft, procedure))
            )

        if name and word:
            actors.use(draft, character)
            return followed[pick(word, followed, f"{character.name} is in no sequence")]
        if own := next(filter(can_end, own_procedures(game, character)), None):
            return own
        others = list(filter(can_end, lifecycle.involving(game, character)))
        if game.system.reactive and not others:
            actors.use(draft, character)  # Whether an NPC is in one is the GMs' business.
            if len(followed) > 1:
                example = f"!cancel {character.name}: {min(followed)}"
                raise Refusal("which-sequence", f"{listing(followed, 'or')}? Type {example}")
            others = list(followed.values())
        return _only(game, others, phrase("No call or contest waits on {}.", echo(text)))

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        waits = pending(draft.game, draft.request.view)
        answers = (each for wait in waits for each in wait.more if each.command == "cancel")
        return form.choice("What", Labels({each.arguments["what"]: each.label for each in answers}))


@command("cancel", "!cancel C1", title="Cancel or withdraw", who=Who.GM, for_peers=True)
def cancel(draft: Draft, what: Annotated[AnyProcedure, Cancellable()]) -> None:
    """Ends a contest with no winner, or withdraws your call on a character."""
    transition = draft.game.system.rules_of(what).cancelled(play_of(draft, what))
    assert transition is not None
    lifecycle.store(draft.game, what, transition.data)
    draft.facts |= transition.facts
    draft.record(transition.text)


def _rules(request: Request) -> Contests[Any, Any]:
    assert isinstance(request.game.system.contests, Contests)
    return request.game.system.contests


def _open_contests(game: Game) -> list[AnyContest]:
    return [each for each in game.procedures() if each.name == Contests.name]


def _label(game: Game, procedure: AnyProcedure) -> str:
    return game.system.rules_of(procedure).label(procedure)


def _awaited(game: Game, contest: AnyContest) -> AnyCharacter:
    return game.cast[contest.roles[contest.data.state.awaited]]


def _numbered(request: Request, number: int) -> AnyContest:
    contest = next((each for each in _open_contests(request.game) if each.number == number), None)
    if contest is None:
        raise Refusal(
            "unknown-contest",
            f"No contest C{number} is open in this game. !status lists those that are.",
        )
    return contest


def _only(game: Game, contests: list[AnyContest], none: Wording) -> AnyContest:
    """Return the one contest, or refuse if there are several or none."""
    if len(contests) > 1:
        labels = listing((_label(game, each) for each in contests), "or")
        raise Misuse("which-contest", f"Which contest: {labels}?")
    if not contests:
        raise Refusal("nothing-pending", none)
    return contests[0]


def _speaks_for(request: Request, awaited: AnyCharacter, chosen: AnyCharacter | None) -> bool:
    """Return whether the sender is answering for the awaited side, given any character they
    chose."""
    return awaited.id == chosen.id if chosen else actors.answers_for(request, awaited)


def require_able_sides(request: Request, contest: AnyContest) -> None:
    """Refuse unless both characters in the contest are in play and able to act."""
    game = request.game
    for side in (actors.living(game.cast[role]) for role in contest.roles):
        if not (actors.controls(request, side) or lifecycle.can_act(game, side)):
            # The rules' own refusal would tell the sender to type what only another may.
            owed = (w for w in character_waits(game, side) if w.remind)
            if prompt := prompts(request.world, game, owed):
                raise Refusal("opponent-unable", "{} cannot go on yet. {}", side, prompt)
        try:
            lifecycle.require_able(game, side)
        except Illegal as error:
            raise Refusal(error.code, game.system.explain(error, side)) from None
