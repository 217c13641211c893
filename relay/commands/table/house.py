"""The switches that a GM sets."""

import re
from dataclasses import replace
from typing import Annotated, Any

from relay.api.command import Argument, Who
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.text import Keyword
from relay.game.game import Game
from relay.game.models import REMIND, TABLE_RULES
from relay.game.state import Kind
from relay.game.system import Switch
from relay.parsing.names import new_name, pick, require_no_number
from relay.parsing.text import fold
from relay.parsing.values import minutes_of, number_of
from relay.procedures.reminders import remind_minutes
from relay.text.refusal import Refusal
from relay.text.wording import duration, listing, phrase

SHORTEST_REMIND = 1
REMIND_SWITCH = Switch("remind", "how long something waits before a private reminder")
MOST_CHARACTERS_EACH = 10
# One for each field of `TableRules`.
TABLE_SWITCHES = (
    Switch(
        "joining",
        "whether anyone here may play, or only members and those whom a GM invites",
        words={"open": "open", "invited": "invited"},
    ),
    Switch(
        "record",
        "whether prose is always recorded, or only during a session",
        words={"always": "always", "sessions": "sessions"},
    ),
    Switch(
        "characters",
        "how many characters each player may make and have in play",
        numbers=range(1, MOST_CHARACTERS_EACH + 1),
    ),
    Switch(
        "gm",
        "whether only the GMs run the game, or every player shares the work and none of the "
        "secrets",
        words={"usual": "usual", "shared": "shared"},
    ),
    Switch(
        "retries",
        "whether a roll is marked when it tries again what has just failed",
        words={"mark": True, "none": False},
    ),
)
SHARED_SWITCHES = (REMIND_SWITCH, *TABLE_SWITCHES)


class SwitchName(Argument[Switch]):
    label = "House rule"
    listed = True
    usage = "SWITCH"
    harmless = True

    def take(self, draft: Draft, text: str) -> tuple[str, str]:
        for name in self.completions(draft.request):  # `stack limit` is `stack_limit`.
            text = re.sub(f"(?i)^{name.replace('_', '[ _-]')}", name, text)
        return super().take(draft, re.sub("[ :=]+", " ", text).strip())

    def parse(self, draft: Draft, text: str) -> Switch:
        named = {each.name: each for each in switches_of(draft.game)}
        also = {word: each for each in named.values() for word in each.also}
        return also.get(fold(text)) or named[pick(text, named, "No switch is called")]

    def completions(self, request: Request) -> list[str]:
        return [switch.name for switch in switches_of(request.game)]


@command(
    "house",
    "!house",
    "!house remind 12h",
    title="House rules",
    who=Who.GM_TO_CHANGE,
    whole_game=True,
)
def house(
    draft: Draft,
    switch: Annotated[Switch | None, SwitchName()] = None,
    value: Annotated[str, Keyword("VALUE")] = "",
) -> None:
    """Shows the house rules. Name one to have it explained, and add a value to change it. An open
    contest keeps the rules it began with."""
    game = draft.game
    if switch is None:
        settings = ", ".join(f"{each.name} {setting_of(game, each)}" for each in switches_of(game))
        how = "Type !house SWITCH to have one explained. A GM adds a value to set it."
        draft.reply(f"House rules: {settings}. {how}")
        return
    if not value:
        setting = setting_of(game, switch)
        draft.reply(f"{switch.name} is {setting}: {switch.meaning}. It takes {takes(switch)}.")
        return
    value = "none" if fold(value) in ("off", "no") else value
    if switch is REMIND_SWITCH:
        game.state.put(REMIND, _reminder_gap(value))
    else:
        kind = _kind(game, switch)
        rules: Any = game.state.get(kind)
        game.state.put(kind, replace(rules, **{switch.name: _value(switch, value)}))
    setting = setting_of(game, switch)
    draft.record(phrase("{} sets the house rule {} to {}.", draft.author, switch.name, setting))


def switches_of(game: Game) -> tuple[Switch, ...]:
    return (*game.system.house.switches, *SHARED_SWITCHES)


def _kind(game: Game, switch: Switch) -> Kind[Any]:
    """Return the kind of the thing that has this switch as a field."""
    return TABLE_RULES if switch in TABLE_SWITCHES else game.system.house.kind


def takes(switch: Switch) -> str:
    """Return the values that a switch takes, in words."""
    if switch is REMIND_SWITCH:
        return f"a time of at least {SHORTEST_REMIND}m, such as 12h or 2d, or none"
    kinds = []
    if switch.numbers:
        kinds.append(f"a number from {switch.numbers[0]} to {switch.numbers[-1]}")
    if switch.any_word:
        kinds.append("a word")
    return listing([*kinds, *switch.words], "or")


def setting_of(game: Game, switch: Switch) -> str:
    """Return the switch's present value, in words."""
    if switch is REMIND_SWITCH:
        minutes = remind_minutes(game)
        return duration(minutes) if minutes else "none"
    value = getattr(game.state.get(_kind(game, switch)), switch.name)
    return next((word for word, meant in switch.words.items() if meant == value), str(value))


def _value(switch: Switch, typed: str) -> object:
    """Return the value that the typed text gives a switch, or refuse if it takes no such thing."""
    number = number_of(typed)
    if fold(typed) in switch.words:
        return switch.words[fold(typed)]
    if number is not None and number in switch.numbers:
        return number
    if switch.any_word and number is None:
        return require_no_number(new_name(typed))
    raise Refusal("bad-switch-value", f"{switch.name} takes {takes(switch)}.")


def _reminder_gap(typed: str) -> int:
    """Return the minutes that something waits before a reminder, or 0 for no reminders."""
    if fold(typed) == "none":
        return 0
    minutes = minutes_of(typed) or 0
    if minutes < SHORTEST_REMIND:
        raise Refusal("bad-switch-value", f"remind takes {takes(REMIND_SWITCH)}.")
    return minutes
