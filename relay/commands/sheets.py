"""Looking at characters."""

from itertools import groupby

from relay.parser import Refusal
from relay.table import actors
from relay.table.actors import AnyCharacter
from relay.table.command import Heard, command
from relay.table.system import Rating
from relay.table.turn import Turn
from relay.table.values import Fate
from relay.table.wording import count, listing, quote


@command("sheet", "[NAME]", "!sheet", "!sheet Vex", heard=Heard.ASKER)
def sheet(turn: Turn) -> None:
    """Shows a character. An NPC's sheet goes only to a GM, in private."""
    game = turn.game
    if turn.typed.args:
        character = game.cast.find(turn.typed.args, unmet_too=turn.is_gm)
    else:
        own = [c for c in game.cast.all() if c.player == turn.me.number]
        gone = own and all(character.fate is not Fate.PLAYING for character in own)
        character = turn.acting or actors.default(turn) or (own[-1] if gone else actors.actor(turn))
    if character.npc and not turn.is_gm:
        raise Refusal(f"{character.name} is an NPC, and only a GM sees that sheet.")
    actors.use(turn, character)
    turn.facts |= {"advances": character.advances, **game.system.sheets.facts(game, character)}
    link = None if character.npc else turn.world.link(game, f"characters/{character.id}")
    turn.reply(f"{_describe(turn, character)} {link or ''}".strip())


@command("party", heard=Heard.ASKER)
def party(turn: Turn) -> None:
    """Lists the characters and their players. In private, a GM also sees every NPC."""
    game = turn.game
    cast = game.cast.in_play()
    heroes = [_introduce(turn, character) for character in cast if not character.npc]
    sees_all = turn.is_gm and turn.place is None
    npcs = [c.name for c in cast if c.npc and (c.known or sees_all)]
    text = f"Characters: {', '.join(heroes)}."
    if not heroes:
        text = f"There are no characters yet. Make one {actors.like_this(turn)}"
    turn.reply(text + (f"\nNPCs: {listing(npcs, most=60)}." if npcs else ""))


def _introduce(turn: Turn, character: AnyCharacter) -> str:
    player = "NPC" if character.player is None else turn.name_of(character.player)
    state = turn.game.system.sheets.view(turn.game, character).condition
    if character.fate is not Fate.PLAYING:
        state = character.fate
    return f"{character.name} ({player}{f', {state}' if state else ''})"


def _describe(turn: Turn, character: AnyCharacter) -> str:
    view = turn.game.system.sheets.view(turn.game, character)
    groups = groupby((r for r in view.ratings if r.score or r.maximum is None), lambda r: r.group)
    parts = [f"{group}: {', '.join(map(_rating, ratings))}" for group, ratings in groups]
    parts += [f"{heading}: {text}" for heading, text in view.details.items()]
    if character.advances and character.fate is Fate.PLAYING:
        parts.append(f"{count(character.advances, 'advance')} to spend with !advance")
    if character.notes:
        parts.append(f"Notes: {', '.join(map(quote, character.notes))}")
    return ". ".join([_introduce(turn, character), *parts]) + "."


def _rating(rating: Rating) -> str:
    return f"{rating.name} {rating.score}" + (f" (max {rating.maximum})" if rating.maximum else "")
