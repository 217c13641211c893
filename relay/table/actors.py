"""Which character a command is for, and whether the sender may play it."""

from collections.abc import Callable
from typing import Any

from relay.parser import Refusal, items_of, subject_of
from relay.table.names import LONGEST_NAME, matches
from relay.table.presence import nick_key
from relay.table.turn import Turn
from relay.table.values import PLAYING, Character, Fate
from relay.table.wording import listing

AnyCharacter = Character[Any]


def actor(
    turn: Turn, name: str = "", awaited: Callable[[AnyCharacter], bool] | None = None
) -> AnyCharacter:
    """The one named; or the sender's only one that is `awaited`; or else their default."""
    if name:
        return living(controlled(turn, name))
    if turn.acting:
        return living(use(turn, turn.acting))
    usual = default(turn)
    waiting = [character for character in mine(turn) if awaited and awaited(character)]
    if usual and (usual in waiting or not waiting):
        return use(turn, usual)
    choices = waiting or turn.game.cast.played_by(turn.me.number)
    if len(choices) == 1:
        return use(turn, choices[0])
    again = f"!as NAME: {turn.command.name} …"
    if choices:
        raise Refusal(f"For {listing((c.name for c in choices), 'or')}? Type {again}")
    if turn.is_gm:
        raise Refusal(f"For which character? Type {again}, or choose one with !play NAME.")
    raise Refusal(lost_key(turn) or f"You have no character in play. Make one {like_this(turn)}")


def like_this(turn: Turn) -> str:
    """How a character is made in this game: the fullest way and the quickest."""
    examples = turn.commands["new"].examples
    return f"like this: {', or '.join(dict.fromkeys((examples[0], examples[-1])))}"


def default(turn: Turn) -> AnyCharacter | None:
    cast = turn.game.cast
    if (chosen := turn.game.things.get(PLAYING, turn.me.number)) is not None:
        character = cast[chosen]
        if character.fate is Fate.PLAYING and controls(turn, character):
            return character
    own = cast.played_by(turn.me.number)
    return own[0] if len(own) == 1 else None


def mine(turn: Turn) -> list[AnyCharacter]:
    """Those in play that the sender answers for without `!as`: their own and a GM's NPCs."""
    return [character for character in turn.game.cast.in_play() if answers_for(turn, character)]


def answers_for(turn: Turn, character: AnyCharacter) -> bool:
    return turn.is_gm if character.npc else character.player == turn.me.number


def controls(turn: Turn, character: AnyCharacter) -> bool:
    return character.player == turn.me.number or turn.is_gm


def controlled(turn: Turn, name: str) -> AnyCharacter:
    character = turn.game.cast.find(name, unmet_too=turn.is_gm)
    if not controls(turn, character):
        player = "the GM" if character.player is None else turn.name_of(character.player)
        raise Refusal(lost_key(turn) or f"{character.name} is played by {player}, not by you.")
    return use(turn, character)


def use(turn: Turn, character: AnyCharacter) -> AnyCharacter:
    turn.subject = character
    turn.guarded |= character.npc
    return character


def living(character: AnyCharacter) -> AnyCharacter:
    if character.fate is not Fate.PLAYING:
        raise Refusal(f"{character.name} is {character.fate}, and out of play.")
    return character


def name_and_rest(turn: Turn) -> tuple[str, str]:
    """`NAME: rest`, for a command that must have both."""
    name, rest = subject_of(turn.typed.args)
    if not name:
        name, rest = leading_name(turn, rest)
    if not name or not rest:
        raise turn.usage()
    return name, rest


def leading_name(turn: Turn, text: str) -> tuple[str, str]:
    """For when the colon is left out: the character that the text starts with, and the rest."""
    words = text.split()
    names = [character.name for character in turn.game.cast.all()]
    for cut in range(min(len(words), LONGEST_NAME // 2), 0, -1):
        if len(matches(start := " ".join(words[:cut]).rstrip(","), names)) == 1:
            return start, " ".join(words[cut:])
    return "", text


def several(turn: Turn, text: str) -> list[AnyCharacter]:
    """The characters in a GM's list, where `all` means every player's."""
    cast = turn.game.cast
    if text.lower() in ("all", "everyone"):
        found = [character for character in cast.in_play() if not character.npc]
    else:
        found = [living(cast.find(name)) for name in items_of(text)]
    if not found:
        raise turn.usage("Name at least one character.")
    return list({character.id: character for character in found}.values())


def credited(turn: Turn, character: AnyCharacter) -> str:
    """Its name, showing when a GM has acted for a player."""
    own = character.player in (None, turn.me.number)
    return character.name if own else f"{character.name} (by {turn.name})"


def lost_key(turn: Turn) -> str:
    """For someone with the nick of a player whom they have not proved to be."""
    game, nick = turn.game, nick_key(turn.message.sender.nick)
    if game.has_stake(turn.me):
        return ""
    stakes = {c.player: f"plays {c.name}" for c in game.cast.in_play() if c.player is not None}
    for number, stake in (stakes | dict.fromkeys(game.gms, "runs this game")).items():
        if nick_key((member := game.member(number)).nick) == nick:
            helper = (
                "a room operator can !gm add you"
                if number in game.gms
                else "the GM can !give it back"
            )
            return (
                f"I cannot tell that you are the {member.nick} who {stake}. If you are, log in to "
                f"your account or send me !login and your key in private; failing that, {helper}."
            )
    return ""
