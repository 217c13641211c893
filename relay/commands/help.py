"""Help that knows this table's game, who is asking, and what they most likely need next."""

from collections.abc import Iterable, Mapping

from relay.commands.games import shelf_hint
from relay.parser import Refusal, fold
from relay.table import actors
from relay.table.command import Command, Heard, Needs, Who, command
from relay.table.names import matches, slips
from relay.table.pending import pending
from relay.table.turn import Turn
from relay.table.values import SESSION
from relay.table.wording import echo, listing

EVERYDAY = ("roll", "check", "vs", "sheet", "status", "recap", "whisper", "who", "rules")
EVERYDAY_FOR_GM = ("npc", "as", "call", "award", "undo")


@command(
    "help",
    "[COMMAND or TOPIC]",
    "!help",
    "!help roll",
    "!help all",
    aliases=("commands",),
    needs=Needs.NOTHING,
    heard=Heard.ASKER,
)
def show_help(turn: Turn) -> None:
    """Says what you can do next, or explains a command."""
    asked = fold(turn.typed.args).removeprefix(turn.world.prefix)
    groups = _groups(turn)
    if not asked:
        turn.reply(f"{next_step(turn)}\n{_overview(turn, groups)}")
    elif asked == "all":
        turn.reply("\n".join(_listed(name, commands) for name, commands in groups.items()))
    else:
        turn.reply("\n".join(_explain(turn, asked, groups)))


def next_step(turn: Turn) -> str:
    if not turn.in_game:
        return _without_game(turn)
    game = turn.game
    lead = f"This is {game.name}, a game of {game.system.title}."
    member = game.member_for(turn.player.id)
    waits = [wait for wait in pending(game) if member and member.number in wait.on and wait.remind]
    if waits:
        return f"{lead} Waiting on you: {waits[0]}"
    if turn.is_gm:
        return f"{lead} You are the GM. {_for_gm(turn)}"
    if not (own := game.cast.played_by(member.number) if member else []):
        start = f"Make your character {actors.like_this(turn)}"
        return f"{lead} {actors.lost_key(turn) or start}"
    character = actors.default(turn) or own[0]
    if owed := game.system.sheets.owed(game, character):
        return f"{lead} {owed.what} !status shows what comes next."
    advance = " You have an advance to spend: !help advance." if character.advances else ""
    step = game.system.sheets.next_step(game, character)
    return (
        f"{lead} You play {character.name} (!sheet): {step}"
        f" To oppose someone, !vs OPPONENT: SKILL.{advance}"
    )


def _overview(turn: Turn, groups: Mapping[str, list[Command]]) -> str:
    usable = {each.name for commands in groups.values() for each in commands}
    everyday = (name for name in EVERYDAY + EVERYDAY_FOR_GM * turn.is_gm if name in usable)
    topics = listing((name for name in groups if name != "gm" or turn.is_gm), "or")
    return (
        f"Everyday: {', '.join(f'!{name}' for name in everyday)}. "
        f"For more, type !help and a command, or a topic: {topics}."
    )


def _without_game(turn: Turn) -> str:
    mine = [] if turn.place else turn.world.open_games_of(turn.player.id)
    if mine:
        return f"You are in {listing(row.name for row in mine)}. Choose one with !game use NAME."
    systems = turn.world.catalogue.systems
    first, *others = systems
    join = "" if turn.place else " With an invitation, !join CODE; with a key, !login KEY."
    return (
        f"I roll dice and referee games. Try !roll 2d6+1.{shelf_hint(turn)} To run a game as its "
        f"GM, type !game new My Game {first} (or {listing(others, 'or')}; see !rules).{join}"
    )


def _for_gm(turn: Turn) -> str:
    game, commands = turn.game, turn.commands
    cast, session = game.cast.in_play(), game.things.get(SESSION)
    if all(character.npc for character in cast):
        alone = not turn.world.rooms(game) and len(game.seated()) < 2
        invite = "Bring in players with !invite. " if alone else ""
        return f"{invite}Each player makes a character {actors.like_this(turn)}"
    if not any(character.npc for character in cast):
        return f"Make someone to oppose them, best in private: {commands['npc'].examples[0]}"
    if not (session and session.running):
        return "Begin with !session start, then !scene TITLE. !help gm lists your commands."
    return (
        f"Ask for a check with {commands['call'].synopsis}; attack with !as NPC: vs NAME: SKILL. "
        "!status shows what is pending, !undo mends a mistake, and !session end gives advances."
    )


def _groups(turn: Turn) -> dict[str, list[Command]]:
    """The commands that work here. A GM's are listed together, whatever they are for."""
    playing = turn.in_game
    groups = {name: list(commands) for name, commands in turn.world.catalogue.groups.items()}
    if playing:
        groups[turn.game.system.name] = _own_commands(turn)
        groups["gm"] = [c for group in groups.values() for c in group if c.who is not Who.ANYONE]
    usable = {
        name: [
            each
            for each in commands
            if (playing or each.needs is not Needs.GAME)
            and (name == "gm" or each.who in (Who.ANYONE, Who.GM_TO_CHANGE))
        ]
        for name, commands in groups.items()
    }
    return {name: commands for name, commands in usable.items() if commands}


def _listed(group: str, commands: Iterable[Command]) -> str:
    names = dict.fromkeys(f"!{each.name.split()[0]}" for each in commands)
    return f"{'GM' if group == 'gm' else group.capitalize()}: {', '.join(names)}."


def _explain(turn: Turn, asked: str, groups: Mapping[str, list[Command]]) -> list[str]:
    commands, catalogue = turn.commands, turn.world.catalogue
    if asked not in commands and asked not in groups:
        if asked in catalogue.commands[None]:
            raise Refusal(f"This game has no !{asked}. !help all lists what works here.")
        known = [*groups, *(name for name in commands if " " not in name)]
        near = matches(asked, known) or [name for name in known if slips(asked, name) == 1]
        if len(set(near)) != 1:
            guesses = listing(dict.fromkeys(near), "or")
            hint = f"Did you mean {guesses}?" if near else "Try !help all, or !rules."
            raise Refusal(f"I have no command or topic {echo(asked)}. {hint}")
        asked = near[0]
    lines = _topic(turn, asked, groups[asked]) if asked in groups else []
    if not lines and (found := commands.get(asked)):
        lines.append(_described(found))
        family = {c.name: c for c in commands.values() if c.name.startswith(f"{found.name} ")}
        if family:
            lines.append(f"Also: {'; '.join(each.synopsis for each in family.values())}.")
    return lines


def _topic(turn: Turn, name: str, commands: list[Command]) -> list[str]:
    if name != "gm":
        synopses = (turn.commands[each.name].synopsis for each in commands)
        return [f"{name.capitalize()}: {'; '.join(synopses)}"]
    sections = {**turn.world.catalogue.groups, turn.game.system.name: _own_commands(turn)}
    listed = {
        heading: [f"!{each.name}" for each in group if each in commands]
        for heading, group in sections.items()
    }
    lines = [
        f"{heading.capitalize()}: {', '.join(names)}." for heading, names in listed.items() if names
    ]
    return [f"A GM's commands, each explained by !help and its name. {' '.join(lines)}"]


def _own_commands(turn: Turn) -> list[Command]:
    shared = {each.name for group in turn.world.catalogue.groups.values() for each in group}
    return [each for each in turn.game.system.commands if each.name not in shared]


def _described(found: Command) -> str:
    text = f"Usage: {found.synopsis} — {found.summary}"
    if found.who is not Who.ANYONE:
        text += f" For {found.who.value}."
    if found.aliases:
        text += f" Also typed as {listing((f'!{alias}' for alias in found.aliases), 'or')}."
    examples = [example for example in found.examples if example != found.synopsis]
    return f"{text} For example: {'; '.join(examples)}" if examples else text
