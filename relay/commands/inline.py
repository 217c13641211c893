"""What stands in `[[ ]]` in prose: dice, or a skill of the speaker's character.

Anything else there is only text, such as a link to a wiki. So a skill needs its whole name.
"""

from collections.abc import Sequence
from functools import cached_property

from adapters.messages import Dice
from relay.commands import actors
from relay.commands.arguments import rollers
from relay.commands.arguments.skills import SKILLS
from relay.commands.checks import roll_check
from relay.commands.context import Context
from relay.commands.dice import note_totals
from relay.commands.results import is_recorded, report_result
from relay.game.dice_text import describe
from relay.game.models import AnyCharacter
from relay.game.system import Action
from relay.parsing.attempts import attempt_of
from relay.parsing.names import parted_by_and
from relay.parsing.prose import comment_of
from relay.parsing.text import loose
from relay.refusal import Refusal
from relay.wording import joined, phrase
from rules import dice
from rules.dice import DiceError, Outcome, Reason, limits
from storage.record import Line

_LONGEST_CHECK = 200


class InlineRolls:
    """For one piece of prose, which may be spoken as a character."""

    def __init__(self, ctx: Context, voice: AnyCharacter | None = None) -> None:
        self._ctx = ctx
        self._voice = voice

    def is_roll(self, text: str) -> bool:
        return dice.is_roll(text, rollers.names_of(self._ctx, self._character)) or self._is_check(
            text
        )

    def roll(self, texts: Sequence[str], prose: Line | None) -> None:
        """They share one entry, and each has its own `Dice` span in it."""
        ctx = self._ctx
        with rollers.reading(ctx, self._character, " ".join(texts)) as names:
            asked = [dice.parse_all(t, names) if dice.is_roll(t, names) else () for t in texts]
        requests = [request for each in asked for request in each]
        if asked.count(()) + sum(each.repeats for each in requests) > limits.MAX_RESULTS:
            raise DiceError(Reason.TOO_MANY_RESULTS)
        if is_recorded(ctx):
            rollers.note_rolled(ctx, self._character, requests)
        results = dice.roll_each(requests, ctx.dice)
        spans: list[Dice] = []
        outcomes: list[Outcome] = []
        for text, its_requests in zip(texts, asked, strict=True):
            if not its_requests:
                spans.append(self._check(text))
            for request in its_requests:
                outcomes += (result := next(results))
                spans.append(describe(request, result, comment_of(request.comment)))
        retry = note_totals(ctx, requests[0], outcomes) if requests else ()
        uses_sheet = () in asked or any(request.names for request in requests)
        character = self._character if uses_sheet else self._voice
        roller = phrase("{} ({})", character, ctx.name) if character else ctx.name
        report_result(ctx, phrase("{}: {}{}", roller, joined("; ", spans), retry), about=prose)

    @cached_property
    def _character(self) -> AnyCharacter | None:
        """An NPC only when it is named, since a GM's other prose is narration."""
        ctx = self._ctx
        if self._voice or not ctx.in_game or ctx.member is None:
            return self._voice
        usual = actors.default(ctx)
        return None if usual is None or usual.npc else usual

    @cached_property
    def _skills(self) -> set[str]:
        character = self._character
        scores = self._ctx.game.system.sheets.scores(character.sheet) if character else ()
        return set(map(loose, scores))

    def _is_check(self, text: str) -> bool:
        if len(text) > _LONGEST_CHECK or not self._skills:
            return False
        try:
            names = attempt_of(text, self._ctx.game.system.checks.options).names
        except Refusal:
            return False
        skills = parted_by_and(names, self._skills)
        return bool(skills) and self._skills.issuperset(map(loose, skills))

    def _check(self, text: str) -> Dice:
        ctx = self._ctx
        assert self._character is not None
        # As it is now, since an earlier check in the same prose may have changed it.
        character = actors.living(actors.use(ctx, ctx.game.cast[self._character.id]))
        attempt = ctx.game.system.checks.resolve(character, SKILLS.parse(ctx, text))
        _, result, _ = roll_check(ctx, Action(character, attempt))
        return Dice(result, success=ctx.facts["success"])
