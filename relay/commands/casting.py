"""The GM's powers over characters."""

from relay.parser import Refusal, items_of, rated, subject_of
from relay.table import actors, attendance
from relay.table.actors import AnyCharacter
from relay.table.cast import HIGHEST_RATING
from relay.table.command import Heard, Who, command
from relay.table.credentials import offer_key
from relay.table.turn import Turn
from relay.table.values import Fate
from relay.table.wording import echo, listing


@command("npc", "NAME: SKILL N, SKILL N", who=Who.GM, heard=Heard.PRIVATE, line_joiner=", ")
def npc(turn: Turn) -> None:
    """Makes an NPC with just these ratings, which stay hidden until they are rolled."""
    name, text = subject_of(turn.typed.args)
    if not name and (not text or "," in text or text[-1].isdigit()):
        raise turn.usage("Start with a name and a colon.")
    name, text = (name, text) if name else (text, "")
    character = turn.game.cast.add(name, None, turn.game.system.sheets.blank)
    ratings = _rate(turn, character, text) or "no ratings"
    hint = (
        f"Use !as {character.name}: COMMAND and !say {character.name}: TEXT. "
        "Its name is no secret, since players can challenge it."
    )
    turn.record(f"{turn.name} creates the NPC {character.name}: {ratings}.", hidden=True, hint=hint)


@command("set", "NAME: SKILL N, SKILL N", who=Who.GM, discreet=True, line_joiner=", ")
def set_ratings(turn: Turn) -> None:
    """Sets ratings on any sheet."""
    character, text = _target(turn)
    ratings = _rate(turn, character, text)
    turn.record(f"{turn.name} sets {character.name}: {ratings}.", hidden=character.npc)


@command("unset", "NAME: SKILL", who=Who.GM, discreet=True)
def unset(turn: Turn) -> None:
    """Removes a skill or a talent from any sheet."""
    character, text = _target(turn)
    removed = []
    for item in items_of(text):
        revised = turn.game.system.sheets.unset(character, item)
        character = turn.game.cast.save(character, sheet=revised.sheet)
        removed.append(revised.text)
    turn.record(f"{turn.name} unsets {character.name}'s {listing(removed)}.", hidden=character.npc)


@command("give", "NAME: NICK", "!give Vex: bob", who=Who.GM)
def give(turn: Turn) -> None:
    """Hands a character to someone at this table. An NPC's sheet then becomes public."""
    name, nick = actors.name_and_rest(turn)
    character = actors.living(turn.game.cast.find(name))
    nick = nick.removeprefix("to ")
    if not attendance.knows(turn.world, turn.game, nick):
        raise Refusal(
            f"Nobody here is called {echo(nick)}; see !who. This hands {character.name} to "
            f"another player. For gear, type !note {character.name}: TEXT"
        )
    member = attendance.enrolled(turn.world, turn.game, nick)
    if character.player == member.number:
        raise Refusal(f"{member.nick} already plays {character.name}.")
    # An NPC was never rolled up, so `!new` must not take it for a draft.
    turn.game.cast.save(character, player=member.number, acted=character.acted or character.npc)
    turn.record(f"{turn.name} gives {character.name} to {turn.name_of(member.number)}.")
    offer_key(turn, member)


@command("retire", "NAME", "!retire Vex", who=Who.GM)
def retire(turn: Turn) -> None:
    """Takes a character out of play. Its sheet is kept, and its player may make another."""
    _end(turn, Fate.RETIRED)


@command("kill", "NAME", "!kill Vex", who=Who.GM)
def kill(turn: Turn) -> None:
    """Declares a character dead. Its sheet is kept, and its player may make another."""
    _end(turn, Fate.DEAD)
    turn.facts["health"] = Fate.DEAD


@command("award", "NAME[, NAME], or all", "!award Vex", who=Who.GM)
def award(turn: Turn) -> None:
    """Gives one advance each."""
    characters = actors.several(turn, turn.typed.args)
    prompt = grant_advances(turn, characters)
    names = listing(character.name for character in characters)
    hidden = not any(character.known for character in characters)
    turn.record(f"{turn.name} awards an advance to {names}.", hidden=hidden, prompt=prompt)


def grant_advances(turn: Turn, characters: list[AnyCharacter]) -> str:
    """Returns the prompt for spending them."""
    for character in characters:
        turn.game.cast.save(character, advances=character.advances + 1)
    return f"Save it, or spend it: {turn.commands['advance'].synopsis}"


def _target(turn: Turn) -> tuple[AnyCharacter, str]:
    turn.guarded = True  # Until the name is known not to be an NPC's.
    if turn.acting and turn.typed.args and ":" not in turn.typed.args:
        character, text = actors.actor(turn), turn.typed.args
    else:
        name, text = actors.name_and_rest(turn)
        character = actors.controlled(turn, name)
    if not items_of(text):
        raise turn.usage()
    turn.guarded = character.npc
    return character, text


def _rate(turn: Turn, character: AnyCharacter, text: str) -> str:
    sheet, ratings = character.sheet, {}
    for item in items_of(text):
        name, rating = rated(item) or ("", 0)
        if not name:
            raise turn.usage(f"{echo(item)} needs a name and then a number.")
        if not 0 <= rating <= HIGHEST_RATING:
            raise Refusal(f"A rating is a whole number from 0 to {HIGHEST_RATING}.")
        revised = turn.game.system.sheets.rate(sheet, name, rating, character.sheet)
        if revised.text in ratings:
            raise Refusal(f"{revised.text} is named twice. Give it one rating.")
        sheet, ratings[revised.text] = revised.sheet, rating
    turn.game.cast.save(character, sheet=sheet)
    return ", ".join(f"{name} {rating}" for name, rating in ratings.items())


def _end(turn: Turn, fate: Fate) -> None:
    game = turn.game
    if not turn.typed.args:
        raise turn.usage()
    character = actors.living(game.cast.find(turn.typed.args))
    game.cast.save(character, fate=fate, call=None)
    held = [contest.name for contest in game.contests() if character.id in contest.sides]
    prompts = [f"{listing(held)} cannot go on: !cancel {held[0]}."] if held else []
    if character.player is not None and not game.cast.played_by(character.player):
        prompts.append(f"{turn.name_of(character.player)}: !new makes your next character.")
    text = f"{turn.name} declares {character.name} {fate}."
    turn.record(text, hidden=not character.known, prompt=" ".join(prompts))
