"""Which character a command is for, and whether the sender may play it."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from adapters.messages import Name, Phrase
from relay.api.command import Who
from relay.api.draft import Draft
from relay.api.request import Request
from relay.game import side_scenes
from relay.game.game import Game
from relay.game.models import PLAYING, AnyCharacter, Fate
from relay.people.nicks import nick_key
from relay.text.refusal import NotAllowed, Refusal
from relay.text.wording import listing, phrase
from storage.games import Member

IsAwaited = Callable[[Game, AnyCharacter], bool]


def actor(draft: Draft, name: str = "", awaited: IsAwaited | None = None) -> AnyCharacter:
    """Return the acting character: the one named here or by `!as`, or else the sender's default. If
    some of the sender's characters are `awaited`, it is one of those."""
    if name:
        return living(use(draft, controlled(draft, name)))
    if draft.request.acting:
        return living(use(draft, draft.request.acting))
    usual = default(draft.request)
    waiting = awaitable(draft.request, awaited) if awaited else []
    if usual and (usual in waiting or not waiting):
        return use(draft, usual)
    choices = waiting or _own(draft.request)
    if len(choices) == 1:
        return use(draft, choices[0])
    again = f"!as NAME: {draft.command.name} …"
    if choices:
        raise Refusal(
            "which-character", f"For {listing((c.name for c in choices), 'or')}? Type {again}"
        )
    if draft.request.is_gm:
        raise Refusal(
            "which-character", f"For which character? Type {again}, or choose one with !play NAME."
        )
    raise Refusal(
        "no-character",
        lost_key(draft.request)
        or f"You have no character in play. Make one {like_this(draft.request)}",
    )


def like_this(request: Request) -> str:
    """Return the fullest and the quickest example of making a character in this game."""
    examples = request.commands["new"].examples
    return f"like this: {', or '.join(dict.fromkeys((examples[0], examples[-1])))}"


def default(request: Request) -> AnyCharacter | None:
    """Return the character that the sender chose through a proxy bot or with `!play`, or else
    their only one."""
    cast = request.game.cast
    if (named := behind_persona(request)) and may_voice(request.game, request.member, named):
        return named
    if (chosen := request.game.state.get(PLAYING, request.me.number)) is not None:
        character = cast[chosen]
        is_here = character.fate is Fate.PLAYING and side_scenes.is_present(request.game, character)
        if is_here and controls(request, character):
            return character
    own = _own(request)
    return own[0] if len(own) == 1 else None


def _own(request: Request) -> list[AnyCharacter]:
    """Return the sender's characters in play, or in a side scene those that are there."""
    own = request.game.cast.played_by(request.me.number)
    return [each for each in own if side_scenes.is_present(request.game, each)]


def behind_persona(request: Request) -> AnyCharacter | None:
    """Return the character whose whole name starts the name that a proxy bot gave the sender. Such
    a bot may add more, as in `Vex | The Crew`."""
    words = request.incoming.persona.split() if request.in_game else []
    starts = (" ".join(words[:cut]) for cut in range(len(words), 0, -1))
    return next(filter(None, map(request.game.cast.named, starts)), None) if words else None


def voice(request: Request) -> AnyCharacter | None:
    """Return the character that the sender has chosen with `!voice`, if it is in their scene."""
    chosen = voice_of(request.game, request.member) if request.member else None
    return chosen if chosen and side_scenes.is_present(request.game, chosen) else None


def voice_of(game: Game, member: Member) -> AnyCharacter | None:
    """Return the character that a member has chosen with `!voice`, if they may still use it."""
    if member.voice is None:
        return None
    character: AnyCharacter | None = game.state.get(game.system.sheets.kind, member.voice)
    return character if character and may_voice(game, member, character) else None


def may_voice(game: Game, member: Member | None, character: AnyCharacter) -> bool:
    """Return whether a member's prose may be this character's: their own, or an NPC for a GM."""
    is_theirs = member is not None and member.number in game.answering_for(character)
    return is_theirs and character.fate is Fate.PLAYING


def meant(request: Request, name: str = "") -> AnyCharacter | None:
    """Return the acting character, or None if the sender has none or does not control the one
    named. Unlike `actor`, this never refuses, and does not count as reading its sheet."""
    if not (request.in_game and request.member):
        return None
    if not name:
        return request.acting or default(request)
    with suppress(Refusal):
        if controls(request, character := request.view.find(name)):
            return character
    return None


def awaitable(request: Request, awaited: IsAwaited) -> list[AnyCharacter]:
    """Return the characters that are `awaited`, of those that the sender answers for. After `!as`,
    only the one that it names counts."""
    game = request.game
    if request.acting:
        return [request.acting] if awaited(game, request.acting) else []
    mine = _own(request)
    if request.is_gm or request.is_peer:  # An NPC is awaited only by a procedure.
        busy = (game.cast[id] for id in {id for each in game.all_procedures() for id in each.roles})
        npcs = (each for each in busy if each.npc and each.fate is Fate.PLAYING)
        mine = [*mine, *(each for each in npcs if answers_for(request, each))]
    return [each for each in sorted(mine, key=lambda each: each.id) if awaited(game, each)]


def answers_for(request: Request, character: AnyCharacter) -> bool:
    """Return whether the character's waits are the sender's: their own, or an NPC's for a GM or a
    peer who shares it."""
    return request.me.number in request.game.answering_for(character)


def controls(request: Request, character: AnyCharacter) -> bool:
    """Return whether the sender may act as the character, as a GM may for any."""
    return request.is_gm or answers_for(request, character)


def find(draft: Draft, name: str) -> AnyCharacter:
    """Return the character that the sender means by this name, whoever controls it."""
    view = draft.request.view
    character = view.find(name)
    draft.guard.note_named(view, character)
    if draft.command_tells_table and not side_scenes.is_present(draft.game, character):
        raise Refusal("not-in-scene", "{} is not in this side scene.", character)
    return character


def controlled(draft: Draft, name: str) -> AnyCharacter:
    """Return the character with this name, or refuse unless the sender controls it."""
    character = find(draft, name)
    if not controls(draft.request, character):
        player = "the GM" if character.player is None else draft.request.name_of(character.player)
        raise Refusal(
            "not-your-character",
            lost_key(draft.request) or phrase("{} is played by {}, not by you.", character, player),
        )
    return character


def require_chair_over(draft: Draft, character: AnyCharacter) -> None:
    """Refuse a peer who would use a GM's command on anyone but a shared NPC."""
    if draft.command.who is Who.GM and not (draft.request.is_gm or character.shared):
        raise NotAllowed("not-gm", "Only a GM can do that to {}.", character)


def use(draft: Draft, character: AnyCharacter) -> AnyCharacter:
    """Note that the command reads or changes this sheet. An NPC's makes the answer private."""
    draft.focus_on(character)
    draft.guard.touch(character)
    return character


def note_roll(draft: Draft, character: AnyCharacter, rolled: Iterable[str]) -> None:
    """Count a roll as the character's action. One that is kept from its player counts only once it
    is revealed, or being told that the character has acted would give it away."""
    if draft.guard.in_the_open or answers_for(draft.request, character):
        draft.game.cast.note_action(character, rolled)
    else:
        draft.game.cast.rely_on(character)


def living(character: AnyCharacter) -> AnyCharacter:
    """Return the character, or refuse if it is dead or retired."""
    if character.fate is not Fate.PLAYING:
        raise Refusal("out-of-play", f"{character.name} is {character.fate}, and out of play.")
    return character


def credited(request: Request, character: AnyCharacter) -> Phrase:
    """Return the character's name, with the sender's if a GM has acted for its player."""
    return character.credited(request.author)


def lost_key(request: Request) -> Phrase:
    """Return advice for a sender who has the nick of a player whom they have not proved to be, or
    nothing for anyone else."""
    game, nick = request.game, nick_key(request.incoming.sender.nick)
    if request.member and game.has_stake(request.member):
        return ()
    stakes = {c.player: f"plays {c.name}" for c in game.cast.of_players() if c.player is not None}
    for number, stake in (stakes | dict.fromkeys(game.gms, "runs this game")).items():
        # A chat client may add _ to a nick that its old connection still holds.
        if nick_key((member := game.member(number)).nick).rstrip("_") == nick.rstrip("_"):
            helper = (
                "a room operator can !gm add you"
                if number in game.gms
                else "the GM can !give it back"
            )
            return phrase(
                "I cannot tell that you are the {} who {}. If you are, log in to your account or "
                "send me !login and your key in private; failing that, {}.",
                Name(member.nick),
                stake,
                helper,
            )
    return ()
