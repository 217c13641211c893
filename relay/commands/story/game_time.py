"""The time that passes in the story."""

from typing import Annotated

from relay.api.command import Pane, Who
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.numbers import Amount, Duration
from relay.game import secrecy
from relay.game.models import MINUTE
from relay.procedures.lifecycle import follow_time
from relay.procedures.waits import pending, prompts
from relay.text.wording import duration, joined, phrase


@command(
    "time",
    "!time +1h30m",
    "!time +2d6 minutes",
    "!time",
    title="Pass time",
    pane=Pane.TABLE,
    who=Who.GM_TO_CHANGE,
    in_the_open=True,
    for_peers=True,
)
def time(draft: Draft, minutes: Annotated[Amount | None, Duration()] = None) -> None:
    """Moves game time on, or shows it."""
    game = draft.game
    if minutes is None:
        draft.reply(f"Game time is {duration(game.minute)} from the start.")
        return
    before, waiting = _conditions(draft.request), {wait.key for wait in pending(game)}
    passed = int(minutes.value)
    game.state.put(MINUTE, game.minute + passed)
    followed = follow_time(game)
    after = _conditions(draft.request)
    changed = (f"{who} is {now}." for who, now in after.items() if now and now != before[who])
    moved = phrase("Game time moves on by {}{}.", duration(passed), minutes.rolled)
    # A countdown is a new wait at every step, but nobody has to answer it.
    urgent = (wait for wait in pending(game) if wait.remind and wait.key not in waiting)
    draft.record(
        joined(" ", [moved, followed, *changed]), prompt=prompts(draft.world, game, urgent)
    )


def _conditions(request: Request) -> dict[str, str]:
    """Return the condition of each character that the table knows of, by name."""
    public = secrecy.view(request.game)
    return {c.name: public.condition(c) for c in request.game.cast.in_play() if public.knows(c)}
