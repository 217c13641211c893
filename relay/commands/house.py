"""The rules, and the switches that a GM sets."""

import re
from dataclasses import replace

from relay.parser import Refusal, fold, minutes_of, number_of
from relay.table.command import Heard, Needs, Who, command
from relay.table.game import Game
from relay.table.names import new_name, pick
from relay.table.reminders import remind_minutes
from relay.table.system import Switch, System
from relay.table.turn import Turn
from relay.table.values import REMIND
from relay.table.wording import listing, span

SHORTEST_REMIND = 1
REMIND_SWITCH = Switch("remind", "how long something waits before a private reminder")


@command("house", "[SWITCH [VALUE]]", "!house", "!house remind 12h", who=Who.GM_TO_CHANGE)
def house(turn: Turn) -> None:
    """Shows the house rules, explains a switch, or sets it.
    An open contest keeps the rules it began with."""
    game = turn.game
    switches = {switch.name: switch for switch in (*game.system.house.switches, REMIND_SWITCH)}
    if not turn.typed.args:
        settings = ", ".join(
            f"{name} {_setting(game, switch)}" for name, switch in switches.items()
        )
        how = "A GM types !house SWITCH to have one explained, and adds a value to set it."
        turn.reply(f"House rules: {settings}. {how}")
        return
    text = turn.typed.args
    for name in switches:  # `stack limit` is `stack_limit`.
        text = re.sub(f"(?i)^{name.replace('_', '[ _-]')}", name, text)
    typed, _, value = re.sub("[ :=]+", " ", text).strip().partition(" ")
    typed = "colour" if fold(typed) == "color" else typed
    switch = switches[pick(typed, switches, "No switch is called")]
    if not value:
        setting = _setting(game, switch)
        turn.reply(f"{switch.name} is {setting}: {switch.meaning}. It takes {takes(switch)}.")
        return
    value = "none" if fold(value) in ("off", "no") else value
    if switch is REMIND_SWITCH:
        game.things.put(REMIND, _reminder_gap(value))
    else:
        changed = replace(game.house, **{switch.name: _value(switch, value)})
        game.things.put(game.system.house.kind, changed)
    turn.record(f"{turn.name} sets the house rule {switch.name} to {_setting(game, switch)}.")


@command("rules", "[TOPIC]", "!rules", "!rules contests", needs=Needs.NOTHING, heard=Heard.ASKER)
def rules(turn: Turn) -> None:
    """Explains the game's rules, keeping apart the author's rules, our rulings and house rules."""
    systems = turn.world.catalogue.systems
    text = turn.typed.args
    for system in systems.values():
        text = re.sub(f"(?i)^{re.escape(system.title)}", system.name, text)
    first, _, rest = text.partition(" ")
    if fold(first) in systems:
        _explain(turn, systems[fold(first)], rest, f"!rules {fold(first)}")
    elif turn.in_game:
        _explain(turn, turn.game.system, turn.typed.args, "!rules")
    else:
        choices = listing((f"!rules {name}" for name in systems), "or")
        turn.reply(f"No game is open here. To read about one, type {choices}.")


def takes(switch: Switch) -> str:
    if switch is REMIND_SWITCH:
        return f"a time of at least {SHORTEST_REMIND}m, such as 12h or 2d, or none"
    kinds = []
    if switch.numbers:
        kinds.append(f"a number from {switch.numbers[0]} to {switch.numbers[-1]}")
    if switch.any_word:
        kinds.append("a word")
    return listing([*kinds, *switch.words], "or")


def _explain(turn: Turn, system: System, typed: str, asking: str) -> None:
    if not typed:
        names = listing((topic.name for topic in system.topics), "or")
        turn.reply(f"{system.credit} Type {asking} and a topic: {names}.")
        return
    topics = {word: topic for topic in system.topics for word in (topic.name, *topic.also)}
    main = [topic.name for topic in system.topics]
    topic = topics[pick(typed, topics, "The rules have no topic", main)]
    parts = {"Rule": topic.rule, "Ruling": topic.ruling, "House rule": topic.house}
    turn.reply("\n".join(f"{heading}: {text}" for heading, text in parts.items() if text))


def _setting(game: Game, switch: Switch) -> str:
    if switch is REMIND_SWITCH:
        minutes = remind_minutes(game)
        return span(minutes) if minutes else "none"
    value = getattr(game.house, switch.name)
    return next((word for word, meant in switch.words.items() if meant == value), str(value))


def _value(switch: Switch, typed: str) -> object:
    number = number_of(typed)
    if fold(typed) in switch.words:
        return switch.words[fold(typed)]
    if number is not None and number in switch.numbers:
        return number
    if switch.any_word and number is None:
        return new_name(typed)
    raise Refusal(f"{switch.name} takes {takes(switch)}.")


def _reminder_gap(typed: str) -> int:
    if fold(typed) == "none":
        return 0
    minutes = minutes_of(typed) or 0
    if minutes < SHORTEST_REMIND:
        raise Refusal(f"remind takes {takes(REMIND_SWITCH)}.")
    return minutes
