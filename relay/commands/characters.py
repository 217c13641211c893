"""Making and changing my own characters."""

from relay.parser import Refusal, fold, items_of, plain, subject_of, tidy
from relay.table import actors
from relay.table.actors import AnyCharacter
from relay.table.command import command
from relay.table.names import matches, new_name
from relay.table.pending import character_waits
from relay.table.turn import Turn
from relay.table.values import PLAYING
from relay.table.wording import echo, quote

MOST_NOTES = 30
LONGEST_NOTE = 200


@command("new", "NAME: …")
def new(turn: Turn) -> None:
    """Makes your character. You may make it again until it has acted."""
    game = turn.game
    args = turn.typed.args
    after_name = next((mark for mark in ":," if mark in args), " ")
    name, _, text = map(tidy, args.partition(after_name))
    if not name or not text:
        raise turn.usage()
    draft = _draft(turn)
    # The name is claimed first, so that a bad one is refused before any die is rolled.
    if draft:
        character = game.cast.rename(draft, name)
    else:
        character = game.cast.add(name, turn.me.number, game.system.sheets.blank)
    made = game.system.sheets.create(turn, text, draft)
    advances = character.advances + character.spent
    character = game.cast.save(character, sheet=made.sheet, advances=advances, spent=0, call=None)
    again = f"makes {draft.name} again as" if draft else "creates"
    hint = coaching(turn, character)
    turn.record(f"{turn.name} {again} {character.name}: {made.text}.", hint=hint)


@command("advance", "SKILL", discreet=True)
def advance(turn: Turn) -> None:
    """Spends an advance."""
    name, text = subject_of(turn.typed.args)
    character = actors.actor(turn, name)
    if character.advances < 1:
        raise Refusal(f"{character.name} has no advance to spend. The GM gives one with !award.")
    if not text:
        raise turn.usage()
    revised = turn.game.system.sheets.advance(turn, character, text)
    # A die rolled here must not be escaped by making the character again.
    acted = character.acted or (bool(turn.thrown) and not character.npc)
    left, spent = character.advances - 1, character.spent + 1
    turn.game.cast.save(character, sheet=revised.sheet, advances=left, spent=spent, acted=acted)
    who = actors.credited(turn, character)
    turn.record(f"{who} spends an advance: {revised.text}.", hidden=character.npc)


@command(
    "note",
    "NAME: TEXT, or NAME: -TEXT",
    "!note Vex: a coil of rope",
    "!note Vex: -rope",
    discreet=True,
    free_text=True,
    line_joiner="\n",
)
def note(turn: Turn) -> None:
    """Adds a line of gear, condition or description to a sheet, or with a minus removes one. The
    whole table sees the notes on a player's character, wherever they are typed."""
    name, _ = subject_of(turn.typed.rest)
    character = actors.controlled(turn, name) if name else actors.actor(turn)
    text = tidy(turn.typed.after(":") if name else turn.typed.raw)
    if not text.strip("-"):
        raise turn.usage()
    if plain(text).startswith("-"):
        notes, removed = _without(character, text[1:].strip())
        change = f"removes {quote(removed)} from"
    else:
        if len(text) > LONGEST_NOTE or len(character.notes) >= MOST_NOTES:
            raise Refusal(f"A sheet holds {MOST_NOTES} notes of up to {LONGEST_NOTE} characters.")
        if fold(text) in map(fold, character.notes):
            raise Refusal(f"{character.name} has that note already.")
        notes, change = (*character.notes, text), f"notes {quote(text)} on"
    turn.game.cast.save(character, notes=notes)
    turn.record(f"{turn.name} {change} {character.name}.", hidden=character.npc)


@command("rename", "OLD: NEW", "!rename Vex: Vesper", discreet=True)
def rename(turn: Turn) -> None:
    """Renames a character."""
    name, text = actors.name_and_rest(turn)
    character = actors.controlled(turn, name)
    old, part, new = text.partition("=")
    if part:
        change = turn.game.system.sheets.rename_part(turn, character, tidy(old), tidy(new))
        turn.record(f"{turn.name} renames {character.name}'s {change}.", hidden=character.npc)
    else:
        renamed = turn.game.cast.rename(character, new_name(text))
        change = f"{character.name} to {renamed.name}"
        turn.record(f"{turn.name} renames {change}.", hidden=not character.known)


@command("play", "NAME, or none", "!play Vex", discreet=True)
def play(turn: Turn) -> None:
    """Chooses which of your characters your commands are for."""
    things, me = turn.game.things, turn.me.number
    if not turn.typed.args:
        turn.reply(f"You are playing {actors.actor(turn).name}. !play NAME changes that.")
    elif turn.typed.args.lower() == "none":
        things.put(PLAYING, None, me)
        turn.record(f"{turn.name} no longer has a chosen character.", hidden=turn.is_gm)
    else:
        character = actors.actor(turn, turn.typed.args)
        things.put(PLAYING, character.id, me)
        turn.game.cast.save(character)  # So that it cannot be undone while it is chosen.
        turn.record(f"{turn.name} now plays {character.name}.", hidden=character.npc)


@command(
    "as", "NAME: COMMAND", "!as Vex: roll d20", discreet=True, free_text=True, line_joiner="\n"
)
def act_as(turn: Turn) -> None:
    """Runs one command as a character that you control. A GM controls them all."""
    # A well-formed one has already been replaced by the command inside it.
    raise turn.usage("Give a name, a colon, then a command. To speak as someone, use !say.")


def coaching(turn: Turn, character: AnyCharacter) -> str:
    """The next step with a character that is being made."""
    step = turn.game.system.sheets.next_step(turn.game, character)
    return prompt_for(turn, character) or f"{character.name} is ready: {step}"


def prompt_for(turn: Turn, *characters: AnyCharacter) -> str:
    """Who is now awaited for these characters, and what they should type."""
    waits = (wait for character in characters for wait in character_waits(turn.game, character))
    return " ".join(dict.fromkeys(wait.prompt(turn.world, turn.game) for wait in waits))


def _without(character: AnyCharacter, typed: str) -> tuple[tuple[str, ...], str]:
    """The other notes, and what was removed: a whole note, or one item of a list in it."""
    parts = {item: note for note in character.notes for item in items_of(note)}
    whole = [note for note in character.notes if fold(note) == fold(typed)]
    found = whole or matches(typed, parts)
    if len(found) != 1:
        problem = "Several notes fit" if found else "No note fits"
        raise Refusal(f"{problem} {echo(typed)}. !sheet {character.name} shows them all.")
    note = found[0] if whole else parts[found[0]]
    left = "" if whole else ", ".join(item for item in items_of(note) if item != found[0])
    notes = (left if each == note else each for each in character.notes)
    return tuple(dict.fromkeys(filter(None, notes))), found[0]


def _draft(turn: Turn) -> AnyCharacter | None:
    """The character that `!new` would make again, if the sender has one."""
    if not turn.acting and not turn.game.cast.played_by(turn.me.number):
        return None
    if not turn.acting and not actors.default(turn):
        raise Refusal("You have characters already. For another, ask the GM to !give you an NPC.")
    draft = actors.actor(turn)
    if draft.npc:
        raise Refusal(f"{draft.name} is an NPC: change it with !set, or type !play none first.")
    if draft.acted:
        raise Refusal(
            f"{draft.name} has acted, so cannot be made again. "
            f"For a new character, the GM first types !retire {draft.name}"
        )
    return draft
