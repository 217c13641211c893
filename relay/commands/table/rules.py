"""Reading a game's rules, and changing those that came from a file."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated

from relay.api.command import Needs, Who
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.arguments.text import Keyword, OneOf, Paragraphs
from relay.game import meters, packs
from relay.game.game import Game
from relay.game.library import BadRules, lines_in
from relay.game.models import CLOCK, RANDOM_LIST, RULES, Meter
from relay.game.secrecy import Visibility
from relay.game.system import Feature, System
from relay.parsing.lists import MOST_LISTS
from relay.parsing.names import pick
from relay.parsing.text import fold
from relay.procedures.lifecycle import drop_lost_skills
from relay.referee.rating import starting_meters
from relay.text.refusal import Refusal
from relay.text.wording import listing, phrase

_CHARACTER_WORK = 3  # What reading one character of a file costs a message's budget.


class Confirmation(OneOf[bool]):
    def __init__(self) -> None:
        super().__init__({"confirm": True}, "Switch to these rules")

    def take(self, draft: Draft, text: str) -> tuple[str, str]:
        word, rest = super().take(draft, text)
        return (word, rest) if fold(word) == "confirm" else ("", text)


class RulesText(Paragraphs):
    """The text of a rules file. It is confidential, since it may hold the items of a list."""

    usage = "YAML"
    confidential = True
    past_commands = True
    document = True

    def parse(self, draft: Draft, text: str) -> str:
        if "\n" in text and not draft.request.incoming.invocation:
            raise Refusal(
                "rules-in-chat",
                "Chat loses a file's indents. Paste it at the GM's desk in the browser, or have "
                "the host put it in the rules folder.",
            )
        return text


Confirmed = Annotated[bool, Confirmation()]


@command(
    "rules",
    "!rules",
    "!rules skein",
    title="Explain the rules",
    needs=Needs.NOTHING,
    visibility=Visibility.ASKER,
)
def rules(draft: Draft, topic: Annotated[str, Keyword("TOPIC")] = "") -> None:
    """Explains the game's rules, and says which are the author's, which are our rulings and which
    are house rules."""
    own = [draft.game.system] if draft.request.in_game else []
    if own and fold(topic) in ("", *(each.name for each in own[0].topics)):
        _explain(draft, own[0], topic, "!rules")
        return
    systems = draft.world.catalogue.systems
    for system in (*own, *systems.values()):
        spellings = sorted((system.title, system.name, *system.also), key=len, reverse=True)
        if named := re.match(f"(?i)(?:{'|'.join(map(re.escape, spellings))})(?: |$)", topic):
            _explain(draft, system, topic[named.end() :], f"!rules {system.name}")
            return
    if own:
        _explain(draft, own[0], topic, "!rules")
    else:
        choices = listing(systems, "or", most=40)
        draft.reply(f"No game is open here. To read about one, type !rules and {choices}.")


@command(
    "rules reload",
    title="Reload the rules file",
    feature=Feature.RULES_FILE,
    who=Who.GM,
    in_the_open=True,
    whole_game=True,
)
def reload(draft: Draft, confirm: Confirmed = False) -> None:
    """Says how the host's rules file now differs from the rules that this game is using. Add
    confirm to switch to the file."""
    name = draft.game.row.system or ""
    found = draft.world.catalogue.files().get(name)
    if found is None:
        raise Refusal(
            "no-rules-file",
            f"The host has no rules file called {name}, so this game keeps its rules.",
        )
    if isinstance(found, BadRules):
        raise Refusal(
            "bad-rules", "The rules file for {} is wrong, so nothing changes. {}", name, found.spans
        )
    _adopt(draft, found, confirm, "type !rules reload confirm")


@command(
    "rules paste",
    "!rules paste {title: Duel, rolls: {strike: {steps: {total: d8 + stat}}}}",
    title="Paste a rules file",
    feature=Feature.RULES_FILE,
    who=Who.GM,
    whole_game=True,
    visibility=Visibility.PRIVATE,
    in_the_open=True,
)
def paste(draft: Draft, confirm: Confirmed = False, *, text: Annotated[str, RulesText()]) -> None:
    """Says how the rules file that you paste differs from this game's rules. Put confirm before it
    to switch to it. In chat, it must fit on one line."""
    lines = lines_in(text)
    draft.db.usage.charge(_CHARACTER_WORK * len(text))
    system = draft.world.catalogue.admit(draft.game.system.name, lines)
    _adopt(draft, system, confirm, "send it again with confirm")


def install_rules(game: Game, system: System, before: System | None = None) -> None:
    """Give a game its copy of the rules, and the clocks and lists that are new in them."""
    state = game.state
    if system.rules_file:
        state.put(RULES, system.rules_file.lines)
    for clock in system.clocks:
        if clock not in (before.clocks if before else ()):
            key = fold(clock.name)
            state.put(CLOCK, _carried(state.get(CLOCK, key), clock), key)
    for items in system.lists:
        if items not in (before.lists if before else ()):
            state.put(RANDOM_LIST, items, fold(items.name))
    if state.count(CLOCK) > meters.MOST_METERS or packs.count_lists(game) > MOST_LISTS:
        raise Refusal(
            "too-many-clocks-or-lists",
            "That would give this game too many clocks or lists. Drop some first.",
        )


def _explain(draft: Draft, system: System, typed: str, asking: str) -> None:
    """Answer with the typed topic, or else list the topics. `asking` is the command to ask by."""
    if not typed:
        names = listing((each.name for each in system.topics if each.listed), "or", most=80)
        draft.reply(f"Type {asking} and a topic: {names}. {system.credit}")
        return
    topics = {word: topic for topic in system.topics for word in (topic.name, *topic.also)}
    main = [topic.name for topic in system.topics]
    topic = topics[pick(typed, topics, "The rules have no topic", main)]
    parts = {"Rule": topic.rule, "Ruling": topic.ruling, "House rule": topic.house}
    draft.reply("\n".join(f"{heading}: {text}" for heading, text in parts.items() if text))


def _adopt(draft: Draft, new: System, confirmed: bool, how: str) -> None:
    """Say how new rules differ from the game's, or if confirmed, switch to them. `how` tells the
    sender how to confirm."""
    game, old = draft.game, draft.game.system
    assert old.rules_file and new.rules_file
    changes = _changes(old.rules_file.outline, new.rules_file.outline)
    draft.facts["changes"] = changes
    if not changes and confirmed and new.rules_file.lines != old.rules_file.lines:
        changes = ["changes only how their file is written"]
    if not changes:
        draft.reply("This game already has those rules.")
    elif not confirmed:
        kept = "Sheets keep their ratings, and nothing is taken off them"
        draft.reply(f"That {'; '.join(changes)}. {kept}. To go ahead, {how}")
    else:
        install_rules(game, new, old)
        _update_meters(draft, old, new)
        draft.move_to(game.with_system(new))
        text = phrase("{} changes the rules, which {}.", draft.author, "; ".join(changes))
        draft.record(text, prompt=drop_lost_skills(draft.game))


def _changes(old: Mapping[str, object], new: Mapping[str, object]) -> list[str]:
    """Return phrases for what the new outline of a rules file adds, changes and removes."""
    parts = {
        "adds": [part for part in new if part not in old],
        "changes": [part for part in new if part in old and old[part] != new[part]],
        "removes": [part for part in old if part not in new],
    }
    return [f"{verb} {listing(names)}" for verb, names in parts.items() if names]


def _update_meters(draft: Draft, old: System, new: System) -> None:
    """Bring each character's meters into line with the new rules, where their rule has changed. Any
    dice stay off the record, since an NPC's would be in the open."""
    for character in draft.game.cast.in_play():
        before, after = (
            starting_meters(draft.request, s.sheets, character.sheet, max) for s in (old, new)
        )
        if changed := {key for key, meter in after.items() if meter != before.get(key)}:
            fresh = starting_meters(draft.request, new.sheets, character.sheet, draft.chance)
            own = character.meters
            own = own | {
                key: _carried(own.get(key), m) for key, m in fresh.items() if key in changed
            }
            if len(own) > meters.MOST_METERS:
                raise Refusal(
                    "too-many-meters", f"That would give a sheet over {meters.MOST_METERS} meters."
                )
            draft.game.cast.save(character, meters=own)


def _carried(old: Meter | None, new: Meter) -> Meter:
    """Return the new meter, with as much of the old one's value as fits."""
    return meters.moved(replace(new, value=old.value), 0)[0] if old else new
