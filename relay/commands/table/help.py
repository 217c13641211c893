"""Help that knows this table's game, who is asking, and what they most likely need next."""

from collections.abc import Iterable, Mapping
from typing import Annotated

from relay.api import actors
from relay.api.command import Command, Needs, Who
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.reach import how_to_open, in_lobby, shelf_hint
from relay.api.request import Request
from relay.arguments.text import Keyword
from relay.commands.table import rules
from relay.game.models import SESSION
from relay.game.secrecy import Visibility
from relay.parsing.names import matches, slips
from relay.parsing.text import fold
from relay.procedures.waits import character_waits, pending
from relay.text.refusal import Refusal
from relay.text.wording import Wording, echo, listing, phrase

EVERYDAY = ("roll", "check", "vs", "sheet", "status", "recap", "whisper", "who", "rules")
EVERYDAY_FOR_GM = ("npc", "as", "call", "award", "undo")


@command(
    "help",
    "!help",
    "!help roll",
    "!help all",
    aliases=("commands",),
    needs=Needs.NOTHING,
    visibility=Visibility.ASKER,
)
def show_help(draft: Draft, topic: Annotated[str, Keyword("COMMAND or TOPIC")] = "") -> None:
    """Says what you can do next, or explains a command."""
    asked = fold(topic).removeprefix(draft.world.prefix)
    groups = _groups(draft.request)
    if not asked:
        draft.reply(phrase("{}\n{}", next_step(draft.request), _overview(draft.request, groups)))
    elif asked == "all":
        draft.reply("\n".join(_listed(name, commands) for name, commands in groups.items()))
    elif asked not in groups and _is_only_in_rules(draft.request, asked):
        rules.rules.run(draft, asked)
    else:
        draft.reply("\n".join(_explain(draft.request, asked, groups)))


def next_step(request: Request) -> Wording:
    """Return what the sender most likely needs to do next."""
    if not request.in_game:
        return _without_game(request)
    game = request.game
    lead = f"This is {game.name}, a game of {game.system.title}."
    member = request.member
    waits = [wait for wait in pending(game) if member and member.number in wait.on and wait.remind]
    if waits:
        return phrase("{} Waiting on you: {}", lead, waits[0].told(game))
    if request.is_gm:
        return f"{lead} You are the GM. {_for_gm(request)}"
    if request.is_audience:
        return f"{lead} You can watch and talk, and !recap tells the story. To play, ask a GM."
    if not (own := game.cast.played_by(member.number) if member else []):
        start = f"Make your character {actors.like_this(request)}"
        return phrase("{} {}", lead, actors.lost_key(request) or start)
    character = actors.default(request) or own[0]
    if due := next(character_waits(game, character), None):
        return phrase("{} {} !status shows what comes next.", lead, due.what)
    advance = " You have an advance to spend: !help advance." if character.advances else ""
    step = game.system.sheets.next_step(game.situation, character)
    oppose = " To oppose someone, !vs OPPONENT: SKILL." if game.system.contests else ""
    return f"{lead} You play {character.name} (!sheet): {step}{oppose}{advance}"


def _is_only_in_rules(request: Request, asked: str) -> bool:
    """Return whether the word is a system or a topic of `!rules`, and no command."""
    catalogue = request.world.catalogue
    if asked in request.verbs.borrowed or matches(
        asked, request.commands if request.in_game else request.verbs.anywhere
    ):
        return False
    systems = [request.game.system] if request.in_game else catalogue.systems.values()
    words = {word for system in systems for t in system.topics for word in (t.name, *t.also)}
    return asked in catalogue.systems or not words.isdisjoint((asked, f"{asked}s"))


def _overview(request: Request, groups: Mapping[str, list[Command]]) -> str:
    """Return the everyday commands that the sender can use here, and the topics of help."""
    usable = {each.name for commands in groups.values() for each in commands}
    names = EVERYDAY + EVERYDAY_FOR_GM if request.is_gm else EVERYDAY
    everyday = (name for name in names if name in usable)
    topics = listing((name for name in groups if name != "gm" or request.is_gm), "or")
    return (
        f"Everyday: {', '.join(f'!{name}' for name in everyday)}. "
        f"For more, type !help and a command, or a topic: {topics}."
    )


def _without_game(request: Request) -> str:
    """Return the next step for a sender whose message is for no open game."""
    if request.in_browser:
        return in_lobby(request)
    mine = [] if request.place else request.world.open_games_of(request.player.id)
    if mine:
        return f"You are in {listing(row.name for row in mine)}. Choose one with !game use NAME."
    join = "" if request.place else " With an invitation, !join CODE; with a key, !login KEY."
    return (
        f"I roll dice and keep the table for any game. Try !roll 2d6+1.{shelf_hint(request)} To "
        f"run a game as its GM, type {how_to_open(request.world.catalogue)}.{join}"
    )


def _for_gm(request: Request) -> str:
    """Return a GM's next step, by how far the game has been set up."""
    game, commands = request.game, request.commands
    cast, session = game.cast.in_play(), game.state.get(SESSION)
    if all(character.npc for character in cast):
        alone = not request.world.rooms(game) and len(game.seated()) < 2
        invite = "Bring in players with !invite. " if alone else ""
        return f"{invite}Each player makes a character {actors.like_this(request)}"
    if not any(character.npc for character in cast):
        return f"Make someone to oppose them, best in private: {commands['npc'].examples[0]}"
    if not (session and session.running):
        return "Begin with !session start, then !scene TITLE. !help gm lists your commands."
    attack = "; attack with !as NPC: vs NAME: SKILL" if game.system.contests else ""
    ending = "gives advances" if game.system.advancement else "closes the session"
    return (
        f"Ask for a check with {commands['call'].synopsis}{attack}. "
        f"!status shows what is pending, !undo mends a mistake, and !session end {ending}."
    )


def _groups(request: Request) -> dict[str, list[Command]]:
    """Return the commands that work here, by topic. A GM's are all under `gm`."""
    playing = request.in_game
    groups = {
        name: [request.commands.get(each.name, each) for each in commands]
        for name, commands in request.verbs.groups.items()
    }
    if playing:
        groups[request.game.system.name] = _own_commands(request)
        groups["gm"] = [c for group in groups.values() for c in group if c.who is not Who.ANYONE]
    usable = {
        name: [
            each
            for each in commands
            if each.name in request.commands
            and (playing or each.needs is not Needs.GAME)
            and (name == "gm" or each.who in (Who.ANYONE, Who.GM_TO_CHANGE))
        ]
        for name, commands in groups.items()
    }
    return {name: commands for name, commands in usable.items() if commands}


def _listed(group: str, commands: Iterable[Command]) -> str:
    names = dict.fromkeys(f"!{each.name.split()[0]}" for each in commands)
    return f"{'GM' if group == 'gm' else group.capitalize()}: {', '.join(names)}."


def _explain(request: Request, asked: str, groups: Mapping[str, list[Command]]) -> list[str]:
    """Return the lines of help on a group or a command, allowing for one typing slip, or refuse."""
    commands = request.commands
    asked = request.verbs.borrowed[asked].name if asked in request.verbs.borrowed else asked
    commands = commands if request.in_game else request.verbs.anywhere
    if asked not in commands and asked not in groups:
        if asked in request.verbs.anywhere:
            raise Refusal(
                "not-in-this-game", f"This game has no !{asked}. !help all lists what works here."
            )
        known = [*groups, *(name for name in commands if " " not in name)]
        near = matches(asked, known) or [name for name in known if slips(asked, name) == 1]
        if len(set(near)) != 1:
            guesses = listing(dict.fromkeys(near), "or")
            hint = f"Did you mean {guesses}?" if near else "Try !help all, or !rules."
            raise Refusal("unknown-topic", "I have no command or topic {}. {}", echo(asked), hint)
        asked = near[0]
    lines = _topic(request, asked, groups[asked]) if asked in groups else []
    if not lines and (found := commands.get(asked)):
        lines.append(_described(found))
        family = {c.name: c for c in commands.values() if c.name.startswith(f"{found.name} ")}
        if family:
            lines.append(f"Also: {'; '.join(each.synopsis for each in family.values())}.")
    return lines


def _topic(request: Request, name: str, commands: list[Command]) -> list[str]:
    """Return the help on a group: each command's usage, or for `gm` only their names."""
    if name != "gm":
        synopses = (request.commands[each.name].synopsis for each in commands)
        return [f"{name.capitalize()}: {'; '.join(synopses)}"]
    sections = {**request.verbs.groups, request.game.system.name: _own_commands(request)}
    listed = {
        heading: [f"!{each.name}" for each in group if request.commands.get(each.name) in commands]
        for heading, group in sections.items()
    }
    lines = [
        f"{heading.capitalize()}: {', '.join(names)}." for heading, names in listed.items() if names
    ]
    return [f"A GM's commands, each explained by !help and its name. {' '.join(lines)}"]


def _own_commands(request: Request) -> list[Command]:
    """Return the commands that the game's system adds to the shared ones."""
    shared = {each.name for group in request.verbs.groups.values() for each in group}
    return [each for each in request.verbs.own(request.game.system) if each.name not in shared]


def _is_told(found: Command, example: str) -> bool:
    """Return whether the command's usage or summary already gives the example."""
    return example == found.synopsis or f"as in {example}" in found.summary


def _described(found: Command) -> str:
    text = f"Usage: {found.synopsis} — {found.summary}"
    if found.who is not Who.ANYONE:
        text += f" For {found.who.value}."
    if others := (*found.aliases, *found.borrowed[:2]):
        text += f" Also typed as {listing((f'!{word}' for word in others), 'or')}."
    examples = [example for example in found.examples if not _is_told(found, example)]
    return f"{text} For example: {'; '.join(examples)}" if examples else text
