"""Looking at characters."""

from itertools import groupby
from typing import Annotated

from adapters.messages import Phrase
from relay.api import actors
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.characters import AnyName
from relay.game import meters
from relay.game.models import AnyCharacter, Fate
from relay.game.secrecy import Visibility
from relay.game.system import Rating
from relay.text.refusal import Refusal
from relay.text.wording import Wording, count, joined, mentions, phrase, quote

MOST_NPCS_NAMED = 60


@command(
    "sheet",
    "!sheet",
    "!sheet Vex",
    title="Show a sheet",
    borrowed=("char", "character"),
    visibility=Visibility.ASKER,
    on_menu=True,
)
def sheet(draft: Draft, character: Annotated[AnyCharacter | None, AnyName()] = None) -> None:
    """Shows a character. An NPC's sheet, and the GMs' notes, go only to a GM, in private."""
    request = draft.request
    game, character = draft.game, character or _own(draft)
    if character.secret and not request.is_gm:
        raise Refusal("npc-sheet", f"{character.name} is an NPC, and only a GM sees that sheet.")
    actors.use(draft, character)
    seen = draft.reply_view.character(character)
    draft.facts |= {"advances": seen.advances, **game.system.sheets.facts(game.situation, seen)}
    draft.facts |= draft.reply_view.condition_facts(seen)
    draft.facts["meters"] = meters.facts(seen.meters.values())
    link = (
        None if seen.npc else draft.world.link(game, f"characters/{request.view.address_of(seen)}")
    )
    draft.reply(joined(" ", [_describe(request, seen), link or ""]))


@command("party", title="List the party", visibility=Visibility.ASKER)
def party(draft: Draft) -> None:
    """Lists the characters and their players. In private, a GM also sees every NPC."""
    request = draft.request
    heroes = joined(", ", (_introduce(request, each) for each in draft.game.cast.of_players()))
    known = draft.reply_view.npcs(MOST_NPCS_NAMED + 1)
    more = ["more"] if known[MOST_NPCS_NAMED:] else []
    npcs = mentions([*known[:MOST_NPCS_NAMED], *more], most=MOST_NPCS_NAMED + 1)
    none_yet = f"There are no characters yet. Make one {actors.like_this(request)}"
    text = phrase("Characters: {}.", heroes) if heroes else none_yet
    draft.reply(phrase("{}\nNPCs: {}.", text, npcs) if npcs else text)


def _own(draft: Draft) -> AnyCharacter:
    """Return the character that a bare `!sheet` shows: the sender's usual one, or their last if all
    of theirs are out of play."""
    if usual := actors.meant(draft.request):
        return usual
    own = [each for each in draft.game.cast.all() if each.player == draft.request.me.number]
    gone = own and all(each.fate is not Fate.PLAYING for each in own)
    return own[-1] if gone else actors.actor(draft)


def _introduce(request: Request, character: AnyCharacter) -> Phrase:
    """Return the character's name, with its player and its condition in brackets."""
    player = "NPC" if character.player is None else request.name_of(character.player)
    state = request.view.condition(character) if character.fate is Fate.PLAYING else character.fate
    return phrase("{} ({})", character, joined(", ", [player, state]))


def _describe(request: Request, character: AnyCharacter) -> Phrase:
    """Return the whole sheet in words. The caller must first strip what its readers may not see."""
    view = request.view.sheet(character)
    groups = groupby((r for r in view.ratings if r.score or r.maximum is None), lambda r: r.group)
    parts: list[Wording] = [f"{name}: {', '.join(map(_rating, each))}" for name, each in groups]
    if character.meters:
        parts.append(phrase("Meters: {}", meters.described(character.meters.values())))
    parts += [f"{heading}: {text}" for heading, text in view.details.items()]
    if character.advances and character.fate is Fate.PLAYING:
        parts.append(f"{count(character.advances, 'advance')} to spend with !advance")
    lists = character.notes, character.private_notes, character.gm_notes
    for heading, notes in zip(("Notes", "Private notes", "GM's notes"), lists, strict=True):
        if notes:
            parts.append(phrase("{}: {}", heading, joined(", ", map(quote, notes))))
    return phrase("{}.", joined(". ", [_introduce(request, character), *parts]))


def _rating(rating: Rating) -> str:
    most = f" (max {rating.maximum})" if rating.maximum else ""
    return f"{rating.name} {rating.text or rating.score}{most}"
