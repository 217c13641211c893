"""Unopposed checks, and the GM's call for one."""

from dataclasses import replace
from typing import Annotated, Any

from relay.api import actors
from relay.api.command import Pane, Who
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.arguments.characters import Party
from relay.arguments.skills import OWN_ACTION, SKILLS
from relay.game.calls import CALLS, called_for
from relay.game.models import AnyCharacter
from relay.game.procedure import Deed
from relay.game.system import Action
from relay.parsing.attempts import Attempt
from relay.procedures.lifecycle import can_act, require_able, store
from relay.procedures.waits import awaited, character_waits
from relay.referee.checks import make_check
from relay.text.refusal import Misuse, Refusal
from relay.text.wording import Wording, joined, mentions, phrase
from rules.core import Illegal


@command("check", title="Roll", pane=Pane.SHEET, aliases=("c",), in_the_open=True, on_menu=True)
def check(draft: Draft, skill: Annotated[Action[Any], OWN_ACTION]) -> None:
    """Rolls against a skill or a bare rating."""
    make_check(draft, skill)


@command("call", title="Call for a check", pane=Pane.DESK, who=Who.GM, for_peers=True)
def call(draft: Draft, characters: Party, skill: Annotated[Attempt, SKILLS]) -> None:
    """Asks for a check. The player answers with a bare !roll."""
    game = draft.game
    if not skill.names:
        raise Misuse("usage")
    asked: dict[str, list[AnyCharacter]] = {}
    unable: list[AnyCharacter] = []
    lacking: list[AnyCharacter] = []
    refusals: list[tuple[AnyCharacter, Exception]] = []
    for character in characters:
        if character.npc:
            raise Refusal(
                "call-on-npc",
                f"{character.name} is an NPC. Roll for it: !as {character.name}: check …",
            )
        try:
            require_able(game, actors.use(draft, character), Deed.ANSWER)
            attempt = game.system.checks.resolve(character, skill)
        except (Refusal, Illegal) as refusal:
            refusals.append((character, refusal))
            (lacking if can_act(game, character, Deed.ANSWER) else unable).append(character)
            continue
        attempt = game.system.checks.as_called(attempt)
        store(game, replace(CALLS.own(character, attempt), comment_in=draft.comment_in), attempt)
        asked.setdefault(called_for(attempt), []).append(character)
    if not asked:
        character, reason = refusals[0]
        draft.focus_on(character)
        raise reason
    everyone = [each for group in asked.values() for each in group]
    calls = joined("; ", (phrase("{} to check {}", mentions(who), n) for n, who in asked.items()))
    players = awaited(draft.world, game, (c.player for c in everyone if c.player), "and")
    waits = (wait for each in everyone for wait in character_waits(game, each))
    prompt = phrase("{}: !roll{}", players, joined("", (wait.choices(game) for wait in waits)))
    text = phrase("{} calls on {}.", draft.author, calls)
    draft.record(text, prompt=prompt, hint=_not_called(unable, lacking))


def _not_called(unable: list[AnyCharacter], lacking: list[AnyCharacter]) -> Wording:
    """Return the GM's hint on who got no call, because they cannot act or lack the skill."""
    sentences = [phrase("{} cannot act, so got no call.", mentions(unable))] if unable else []
    if lacking:
        again = f"!call {', '.join(each.name for each in lacking[:12])}: N"
        text = "{} got no call, for lack of that skill. For a bare rating, type {}"
        sentences.append(phrase(text, mentions(lacking), again))
    return joined(" ", sentences)
