"""Games as arguments: one that exists, and the name and system of a new one.

If the line of `!game new` ends with a word for a system, the rest is the game's name. Otherwise all
of it is the name of a game with no rules, unless it looks like a slip for the first reading.
Wherever both readings are likely, the sender is told how to spell the other.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from relay.api import reach
from relay.api.command import Argument, Parameter
from relay.api.draft import Draft
from relay.api.request import Request
from relay.game.game import Game
from relay.game.system import NO_RULES, System
from relay.parsing.names import new_name, pick, slips
from relay.parsing.text import fold, tidy
from relay.text.form import Form, Labels
from relay.text.refusal import Refusal
from relay.text.wording import Wording, echo, listing, phrase
from storage.games import GameRow

_PARTING = " :,"


@dataclass(frozen=True)
class NewGame:
    name: str
    system: System
    other_reading: Wording = ""  # Advice for a sender who may have meant the line another way.


class NameAndSystem(Argument[NewGame]):
    usage = "NAME [SYSTEM]"

    def parse(self, draft: Draft, text: str) -> NewGame:
        systems, faults = draft.world.catalogue.systems, draft.world.catalogue.faults()
        for name, fault in faults.items():
            if name not in systems and re.search(f"(?i)(?<!\\w){re.escape(name)}$", text):
                raise _wrong_file(name, fault)
        spellings = systems.spellings()
        for spelling in sorted(spellings, key=len, reverse=True):
            start, end = text[: -len(spelling)], text[-len(spelling) :]
            if end.lower() == spelling and start[-1:] in _PARTING:
                return _with_system(start, end, systems[spellings[spelling]])
        _require_no_slip(text, spellings)
        if NO_RULES in faults:
            raise _wrong_file(NO_RULES, faults[NO_RULES])
        others = listing((name for name in systems if name != NO_RULES), "or")
        how = f"!game close and !game delete it, then end its name with {others}."
        told = f"I read all of that as its name, so it has no rules. For a game that has, {how}"
        return NewGame(new_name(text), systems[NO_RULES], told)

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        titles = {name: each.title for name, each in draft.world.catalogue.systems.items()}
        name = form.text("Name", required=True)
        # A comment or an aside in the name would swallow the rules that follow it.
        form.require(not re.search("[#＃]|[(（]{2}", name), "Leave # and (( out of “Name”.")
        return f"{name}: {form.choice('Rules', Labels(titles), start=NO_RULES)}"


def _wrong_file(name: str, fault: Refusal) -> Refusal:
    return Refusal(
        "bad-rules", "The host's rules file for {} is wrong. {}", echo(name), fault.spans
    )


def _with_system(start: str, end: str, system: System) -> NewGame:
    """Return the game whose name is `start`, where `end` is a word for its system."""
    if not (name := tidy(start.rstrip(_PARTING))):
        raise Refusal(
            "missing-game-name",
            f"Give the game a name too, like this: !game new Tales {system.name}",
        )
    name, last = new_name(name), name.split()[-1]
    set_apart = start.rstrip()[-1] in "\"':," or (end.islower() and not last.islower())
    other = phrase(
        "I read {} as its rules. If that is part of the name, !game close it, then type "
        "!game new {}",
        echo(end),
        f"{name} {end} {NO_RULES}",
    )
    return NewGame(name, system, "" if set_apart else other)


def _require_no_slip(text: str, spellings: Mapping[str, str]) -> None:
    """Refuse a name that starts with a system's word, or ends with a near miss for one."""
    words = [word.strip(_PARTING) for word in fold(text).split()]
    free = f"For a game with no rules, end the whole name with {NO_RULES}."
    for spelling, system in spellings.items():
        length = len(spelling.split())
        if " ".join(words[:length]) == spelling:
            raise Refusal(
                "system-before-name",
                f"The rules come after the name: !game new My Game {system}. {free}",
            )
        if _is_near(last := " ".join(words[-length:]), spelling):
            raise Refusal(
                "unknown-system",
                "No rules are called {}. Did you mean {}? {}",
                echo(last),
                system,
                free,
            )


def _is_near(typed: str, spelling: str) -> bool:
    """Return whether a word is a typing slip for a system's. Short words never are, since they are
    one slip from too many others, as End is from `dnd`."""
    if len(typed) < 3 or (len(spelling) < 4 and typed.isalpha()):
        return False
    cut_short = len(typed) > 3 and " " not in spelling and spelling.startswith(typed)
    return cut_short or slips(typed, spelling) <= 1 + (len(spelling) > 7)


class OpenGame(Argument[Game]):
    """An open game that the sender is in."""

    listed = True
    usage = "NAME"
    if_missing = "Name the game; !game list shows them."
    missing = "You are in no open game called"

    def rows(self, request: Request) -> list[GameRow]:
        """Return the games among which the name is looked up."""
        return request.world.open_games_of(request.player.id)

    def parse(self, draft: Draft, text: str) -> Game:
        named, here = reach.by_name(self.rows(draft.request)), reach.listed(draft.request)
        public = [name for name, row in named.items() if row in here]
        return draft.world.game(named[pick(text, named, self.missing, public)])

    def completions(self, request: Request) -> Iterable[str]:
        return reach.by_name(self.rows(request))


class OwnGame(OpenGame):
    """A game that the sender runs, open or shelved."""

    missing = "You run no game called"

    def rows(self, request: Request) -> list[GameRow]:
        return reach.within_reach(request)

    def parse(self, draft: Draft, text: str) -> Game:
        game = super().parse(draft, text)
        if not reach.runs(draft.request, game.row):
            raise Refusal("not-gm", f"Only a GM of {game.name} can do that.")
        return game
