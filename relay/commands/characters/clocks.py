"""The table's clocks, and those that a GM keeps from it."""

from dataclasses import replace
from typing import Annotated

from relay.api import actors
from relay.api.command import Who
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.meters import Adjustment, ClockAdjustment, clock_names
from relay.arguments.text import Offered
from relay.game import meters
from relay.game.models import CLOCK, HIDDEN_CLOCK, HiddenClock, Meter
from relay.parsing.names import whole_matches
from relay.parsing.text import fold
from relay.referee.adjusting import (
    Held,
    adjusted,
    looked_at,
    meter_meant,
    meter_named,
    require_own_name,
)
from relay.text.refusal import Refusal
from relay.text.wording import Wording, joined, phrase

_LOOK = Adjustment()
_MISSING = "This game has no clock"


@command(
    "clock",
    "!clock Alarm 0/6",
    "!clock Alarm +2",
    "!clock",
    title="Change a clock",
    aliases=("clocks",),
    who=Who.GM_TO_CHANGE,
    for_peers=True,
)
def clock(draft: Draft, change: Annotated[Adjustment, ClockAdjustment()] = _LOOK) -> None:
    """Makes, sets, moves or shows a clock, which is a meter that the whole table shares. One that a
    GM makes in private is hidden until they !reveal it."""
    request, clocks = draft.request, draft.game.clocks
    hidden = hidden_clock(draft, change.name)
    is_new = not (hidden or change.sign or meter_meant(clocks, change))
    if not change.amount:
        _show(draft, change.name, hidden)
    elif hidden:
        changed, text = _adjusted(draft, meters.keyed([hidden.meter]), change)
        _save_hidden(
            draft, replace(hidden, meter=changed), phrase("marks the hidden clock {}", text)
        )
    elif is_new and (draft.game.scene or (request.is_gm and not request.at_table)):
        _start_hidden(draft, change)
    else:
        changed, text = _adjusted(draft, clocks, change)
        draft.game.state.put(CLOCK, changed, fold(changed.name))
        verb = "marks" if fold(changed.name) in clocks else "starts"
        draft.record(phrase("{} {} the clock {}.", draft.author, verb, text))


@command(
    "clock drop",
    "!clock drop Alarm",
    title="Remove a clock",
    aliases=("clock remove",),
    who=Who.GM,
    for_peers=True,
)
def drop_clock(draft: Draft, name: Annotated[str, Offered("CLOCK", "Clock", clock_names)]) -> None:
    """Removes a clock."""
    if hidden := hidden_clock(draft, name):
        gone = hidden.meter
        draft.game.state.put(HIDDEN_CLOCK, None, fold(gone.name))
    else:
        gone = meter_named(draft.game.clocks, name, _MISSING)
        draft.game.state.put(CLOCK, None, fold(gone.name))
    draft.record(phrase("{} removes the clock {}.", draft.author, meters.described([gone])))


def known_to(request: Request) -> list[Meter]:
    """Return the clocks that the sender may name, the open ones first."""
    hidden = request.view.hidden_clocks().values()
    return [*request.game.clocks.values(), *(each.meter for each in hidden)]


def hidden_clock(draft: Draft, typed: str) -> HiddenClock | None:
    """Return the hidden clock that the sender may see and has named in full, unless an open one has
    that name too."""
    if whole_matches(typed, (each.name for each in draft.game.clocks.values())):
        return None
    found = hidden_named(draft.request, typed)
    if found and (found.scene is None or found.scene != draft.game.scene):
        draft.guard.touch_secret()
    return found


def hidden_named(request: Request, typed: str) -> HiddenClock | None:
    """Return the hidden clock of this whole name, if the sender may see it."""
    clocks = request.view.hidden_clocks().values()
    return next((each for each in clocks if whole_matches(typed, [each.meter.name])), None)


def reveal(draft: Draft, hidden: HiddenClock) -> None:
    """Make a hidden clock the table's, as it stands. In a side scene, one of the GMs' becomes that
    scene's. Its earlier changes stay hidden."""
    if draft.game.scene not in (None, hidden.scene):
        deed = phrase("reveals the clock {} in this scene", meters.described([hidden.meter]))
        _save_hidden(draft, replace(hidden, scene=draft.game.scene), deed)
        return
    draft.enter_scene(None)
    game, key = draft.game, fold(hidden.meter.name)
    if key in game.clocks or len(game.clocks) >= meters.MOST_METERS:
        draft.guard.touch_secret()
        raise Refusal(
            "no-room-for-clock",
            f"The table has {meters.MOST_METERS} clocks, or one of that name. First !clock drop "
            "one.",
        )
    game.state.put(HIDDEN_CLOCK, None, key)
    game.state.put(CLOCK, hidden.meter, key)
    draft.record(phrase("{} reveals the clock {}.", draft.author, meters.described([hidden.meter])))


def _adjusted(draft: Draft, clocks: Held, change: Adjustment) -> tuple[Meter, Wording]:
    """Return a clock as made or changed, with the words for that."""
    if not (change.sign or change.maximum or meter_meant(clocks, change)):
        require_own_name(clocks, change)
        change = Adjustment(change.name, "0", maximum=change.amount)  # A clock starts empty.
    return adjusted(draft, clocks, change, _MISSING, actors.meant(draft.request))


def _start_hidden(draft: Draft, change: Adjustment) -> None:
    """Make a clock for the GMs alone or, in a side scene, for its players too."""
    game = draft.game
    if not change.maximum:
        require_own_name(meters.keyed(known_to(draft.request)), change)
    made, text = _adjusted(draft, {}, change)
    is_taken = game.state.get(HIDDEN_CLOCK, fold(made.name)) is not None
    if is_taken or game.state.count(HIDDEN_CLOCK) >= meters.MOST_METERS:
        raise Refusal(
            "too-many-meters",
            f"A game holds {meters.MOST_METERS} hidden clocks, each with a name of its own.",
        )
    _save_hidden(draft, HiddenClock(made, game.scene), phrase("starts the hidden clock {}", text))
    if draft.request.is_gm:
        draft.tip("reveal a clock", f"To show it to the whole table, type !reveal {made.name}")


def _save_hidden(draft: Draft, changed: HiddenClock, deed: Wording) -> None:
    draft.game.state.put(HIDDEN_CLOCK, changed, fold(changed.meter.name))
    draft.record(phrase("{} {}.", draft.author, deed))


def _show(draft: Draft, name: str, named: HiddenClock | None) -> None:
    """Answer with the clock that is named, or with all that the readers may see."""
    if named:
        shown = looked_at(draft, meters.keyed([named.meter]), "", _MISSING)
        draft.reply(phrase("Hidden clocks: {}.", shown))
        return
    shown = looked_at(draft, draft.game.clocks, name, _MISSING)
    others = () if name else (each.meter for each in draft.reply_view.hidden_clocks().values())
    lists = {"Clocks": shown, "Hidden clocks": meters.described(others)}
    told = joined(" ", (phrase("{}: {}.", what, each) for what, each in lists.items() if each))
    draft.reply(told or f"There are no clocks. A GM makes one like this: {clock.examples[0]}")
