"""A defined game's sequence as a procedure, in words. `answering.py` has its commands."""

from dataclasses import dataclass, replace

from adapters.messages import Verdict
from relay.game.impacts import Impact
from relay.game.procedure import (
    Answer,
    Awaited,
    Outlook,
    Pending,
    Play,
    Reactive,
    Setting,
    SheetStatus,
    Transition,
)
from relay.game.record import Facts
from relay.parsing.attempts import Attempt
from relay.systems.defined import attempts, telling
from relay.systems.defined.boards import Clocks, Hero, board_of
from relay.systems.defined.contests import MOST_BUTTONS
from relay.text.refusal import Refusal
from relay.text.wording import Wording, joined, listing, phrase
from rules.defined import sequences, sheets
from rules.defined.definition import STAT, Definition, SequenceRule, StageRule, size_of
from rules.defined.evaluation import Evaluation, Parties, WouldRoll, holds, no_dice
from rules.dice.rolling import Roller


@dataclass(frozen=True)
class StageReached:
    """Where a sequence waits. It is stored, so a change here needs a migration."""

    stage: str
    moves: int = 0  # How many it has made, so that each new wait has a new key.


class Sequences(Reactive[StageReached]):
    data = StageReached
    unbegun = StageReached("")
    lapses = True

    def __init__(self, game: Definition, rule: SequenceRule) -> None:
        self._game, self.rule = game, rule
        self.word, self.name = rule.name, f"sequence {rule.name}"
        stages = (each.until_size + each.does.size for each in rule.stages.values())
        self.work = 10 + game.sheet_size + size_of(rule.when or 0) + max(stages, default=0)

    def stage_of(self, data: StageReached) -> StageRule | None:
        """Return the stage that it waits at, unless the rules have changed and lost it."""
        stage = self.rule.stages.get(data.stage)
        return stage if stage and stage.waits else None

    def is_running(self, data: StageReached) -> bool:
        return self.stage_of(data) is not None

    def awaits(self, outlook: Outlook[StageReached]) -> Pending | None:
        (hero,), data = outlook.cast, outlook.procedure.data
        if (stage := self.stage_of(data)) is None:
            return None
        what = phrase("{}.", self._told(hero, stage))
        whose = f"{hero.name}: {self.word}"
        ending = (Answer(f"End {self.word} for {hero.name}", "cancel", {"what": whose}),)
        key = f"{self.name} {stage.name} {data.moves}"
        due = Pending(key, what, "", more=ending, secret=hero.secret)
        if stage.choices:
            due = self._with_choices(due, hero, stage)
        if stage.roll:
            due = self._with_roll(due, hero, stage)
        if due.todo:
            return replace(due, todo=f"{due.todo}.")
        tests = listing(map(str, stage.until.values()), "or", most=3)
        todo = f"wait until {tests}, or !cancel {whose}."
        return replace(due, todo=todo, whom=Awaited.GM, remind=False)

    def condition(self, setting: Setting[StageReached]) -> SheetStatus:
        if (stage := self.stage_of(setting.procedure.data)) is None:
            return SheetStatus()
        word = "" if setting.cast[0].secret else self.word  # The table is told an NPC's word too.
        details = {self.word.capitalize(): stage.name}
        return SheetStatus(word, details, facts={"stages": {self.word: stage.name}})

    def is_due(self, character: Hero, clocks: Clocks) -> bool | None:
        if self.rule.when is None or character.npc:
            return False
        return holds(self.rule.when, board_of(self._game, clocks, character).values(character.id))

    def is_answered_by(self, data: StageReached, attempt: Attempt) -> bool:
        stage = self.stage_of(data)
        return bool(
            stage and stage.roll and stage.roll == attempts.roll_of(self._game, attempt).name
        )

    # The moves.

    def begun(self, play: Play[StageReached]) -> Transition[StageReached] | None:
        return self._entered(play, next(iter(self.rule.stages)))

    def begun_by_gm(self, play: Play[StageReached]) -> Transition[StageReached]:
        entered = self.begun(play)
        assert entered is not None
        return replace(
            entered, text=phrase("{} begins {}. {}", play.author, self.word, entered.text)
        )

    def followed(self, play: Play[StageReached]) -> Transition[StageReached] | None:
        (hero,), stage = play.cast, self.rule.stages[play.procedure.data.stage]
        if not stage.until:
            return None
        board = board_of(self._game, play.clocks, hero)
        return self._entered(play, sequences.due(stage, board, hero.id))

    def checked(self, play: Play[StageReached], result: Verdict) -> Transition[StageReached]:
        stage = self.rule.stages[play.procedure.data.stage]
        return self._entered(play, stage.then.get(result.text, "")) or _waiting_on(play)

    def chosen(self, play: Play[StageReached], word: str) -> Transition[StageReached]:
        """Pick one of the stage's choices, or refuse it."""
        (hero,), stage = play.cast, self.rule.stages[play.procedure.data.stage]
        choice, board = stage.choices[word], board_of(self._game, play.clocks, hero)
        try:
            with telling.explained(hero):
                trial = Evaluation(board.values(hero.id), Roller(no_dice))
                if choice.test is not None and not trial.other(choice.test).total:
                    raise Refusal(
                        "choice-unmet", f"{word.capitalize()} works only if {choice.test}."
                    )
        except WouldRoll:
            raise Refusal(
                "test-would-roll", f"The test of {word} has dice, so it cannot be tried."
            ) from None
        telling.require_affordable(choice.does, board, Parties(hero.id), hero, word)
        effects, rolled = board.effects(choice.does, hero.id, Roller(play.dice))
        if stage.by_gm:
            text = phrase("{} chooses {} for {}", play.author, word, hero)
        else:
            text = phrase("{} chooses {}", hero.credited(play.author), word)
        return replace(
            _waiting_on(play),
            text=phrase("{}.", joined(", ", [text, telling.also(rolled)])),
            acted={} if stage.by_gm else {0: ()},
            impact=Impact(tuple(effects), choice.does.draw),
            then=lambda later: self._entered(later, choice.then),
        )

    def cancelled(self, play: Play[StageReached]) -> Transition[StageReached]:
        text = phrase("{} ends {} for {}.", play.author, self.word, *play.cast)
        return Transition(None, text, _facts(play.procedure.data.stage, ended=True))

    def _entered(self, play: Play[StageReached], name: str) -> Transition[StageReached] | None:
        """Enter the stage with this name, if one is named that this entry has not entered."""
        if not name or name in play.entered:
            return None
        (hero,), stage = play.cast, self.rule.stages[name]
        board = board_of(self._game, play.clocks, hero)
        effects, rolled = board.effects(stage.does, hero.id, Roller(play.dice))
        return Transition(
            StageReached(name, play.procedure.data.moves + 1) if stage.waits else None,
            phrase("{}.", joined(", ", [self._told(hero, stage), telling.also(rolled)])),
            _facts(name, ended=not stage.waits),
            impact=Impact(tuple(effects)),
            entered=name,
        )

    def _told(self, hero: Hero, stage: StageRule) -> Wording:
        where = f"{self.word}{':' if stage.waits else ' ends:'} {stage.name}"
        return joined(": ", [phrase("{} ({})", hero, where), telling.said(stage.say)])

    def _with_choices(self, due: Pending, hero: Hero, stage: StageRule) -> Pending:
        whose = f"{hero.name}: " if stage.by_gm or hero.npc else ""
        answers = tuple(
            Answer(
                word.capitalize(), "answer", {"contest": hero.name, "skills": f"{self.word} {word}"}
            )
            for word in stage.choices
        )
        todo = f"!answer {whose}{listing(stage.choices, 'or', most=20)}"
        whom = Awaited.GM if stage.by_gm and not stage.roll else Awaited.PLAYER
        return replace(due, todo=todo, answers=answers, whom=whom)

    def _with_roll(self, due: Pending, hero: Hero, stage: StageRule) -> Pending:
        game, roll = self._game, self._game.rolls_by_name[stage.roll]
        command, check = attempts.command_for(game, roll), None
        names = [""]
        if roll.takes_stat:
            scores = sheets.scores(game, hero.sheet)
            names = (
                sorted(scores, key=lambda n: -scores[n]) if STAT in roll.names else [*game.groups]
            )
        elif not roll.needs_foe:
            check = Attempt((roll.name,), options=attempts.word_for(game, roll))
        typed = [f"!as {hero.name}: {command}" if hero.npc else f"!{command}"]
        typed += ["STAT"] * roll.takes_stat + ["at NAME"] * roll.needs_foe
        answers = (
            Answer(
                name or f"Roll {roll.name}",
                command,
                {"skill": f"{hero.name}: {name}".strip()},
                attempt=Attempt((name or roll.name,), options=attempts.word_for(game, roll)),
            )
            for name in ([] if roll.needs_foe else names[:MOST_BUTTONS])
        )
        todo = ", or ".join(filter(None, [" ".join(typed), due.todo]))
        more = (
            Answer("Another way to roll…", command, {"character": hero.name}, asks=True),
            *due.more,
        )
        return replace(due, todo=todo, answers=(*answers, *due.answers), more=more, check=check)


def _waiting_on(play: Play[StageReached]) -> Transition[StageReached]:
    """Return the transition of an answer after which the stage waits on."""
    data = play.procedure.data
    return Transition(replace(data, moves=data.moves + 1), facts=_facts(data.stage, ended=False))


def _facts(stage: str, *, ended: bool) -> Facts:
    return {"stage": stage, "ended": ended}
