"""Working with the record: striking, citing and counting."""

import secrets
from datetime import UTC, datetime
from typing import Annotated

from adapters.messages import UserText
from adapters.rendering import Renderer
from relay.api.command import Needs, Who
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.entries import EntryNumber
from relay.arguments.text import BareComment
from relay.commands.story import handouts
from relay.game import secrecy, side_scenes, undoing
from relay.game.fairness import Tally, tallies
from relay.game.game import Game
from relay.game.models import GMS, SIDE_SCENE
from relay.game.record import LineKind, message_of, reference
from relay.game.secrecy import Visibility
from relay.mail.replies import message
from relay.parsing.text import fold
from relay.procedures.lifecycle import drop_lost_skills
from relay.procedures.waits import new_prompts, pending
from relay.text.refusal import NotAllowed, Refusal
from relay.text.wording import bbcode_text, count, joined, listing, phrase
from storage import record
from storage.record import Audience, Citation, Line

DICE_IN_STATS = 4
MOST_BLOCKERS_NAMED = 11
_NO_CITING = "A secret cannot be cited. A roll gets a number once a GM has typed !reveal."


@command("undo", "!undo", "!undo 2 she was behind the wall", who=Who.GM, for_peers=True)
def undo(
    draft: Draft,
    entry: Annotated[Line | None, EntryNumber()] = None,
    reason: Annotated[str, BareComment("reason")] = "",
) -> None:
    """Strikes the last entry that stands, or entry N, and restores what it changed."""
    entry = entry or _last_standing(draft.request)
    draft.guard.touch(entry)
    _require_own(draft.request, entry)
    game = draft.game
    if not undoing.stands(entry):
        why = "struck already" if entry.struck_by else "itself an undo; type the command again"
        raise Refusal("not-standing", f"{reference(entry)} is {why}.")
    if entry.member is None:  # Undoing an appointment could leave the game with no GM.
        raise Refusal(
            "hosts-entry",
            f"{reference(entry)} is the host's doing. To unseat a GM, !gm remove NICK.",
        )
    # A secret roll that has been revealed is struck in the open, as the table knows it.
    struck = [*undoing.revelations(game, entry), entry]
    for each in struck:
        _require_no_blockers(draft.request, each)
    _require_no_story_since(game, entry)
    known = struck[0]
    draft.enter_scene(_scene_of_undo(game, known))
    game = draft.game
    waiting = pending(game)
    lead = phrase("{} undoes {}", draft.author, reference(known))
    if known is entry:
        lead = draft.commented(lead)
    elif draft.comment:  # The reason was given for a secret, so the table must not see it.
        draft.tell(
            f"{reference(entry)} was revealed, so its undo is public. I left your reason out."
        )
    for each in struck:
        undoing.strike(game, each)
    _require_distinct_scenes(game)
    handouts.withdraw(draft, entry)
    line = draft.record(
        phrase("{}, which was: {}", lead, message_of(known).spans),
        LineKind.UNDO,
        prompt=joined(" ", [drop_lost_skills(draft.game), new_prompts(draft.world, game, waiting)]),
        about=known,
        commented=False,
    )
    place = draft.request.place
    if (
        place
        and line.hidden
        and (line.audience == Audience.SECRET or place not in draft.world.rooms(game))
    ):
        draft.answer_here(
            f"That undid the hidden entry {reference(known)}; the rest is in private."
        )
    if line.audience == Audience.SECRET and entry.member not in (
        *game.gms,
        draft.request.me.number,
    ):
        draft.replies.result_to(game, game.member(entry.member), message(phrase("{}.", lead)))


@command("cite", "!cite 2", title="Cite an entry", needs=Needs.TABLE, visibility=Visibility.ASKER)
def cite(draft: Draft, entry: Annotated[Line, EntryNumber(if_hidden=_NO_CITING)]) -> None:
    """Gives an entry of the record as plain text and as BBCode, ready for a forum post."""
    origin = draft.request.view.origin(entry)
    when = datetime.fromtimestamp(origin.at, UTC).strftime("%Y-%m-%d %H:%M UTC")
    marks = ", struck" if entry.struck_by else ""
    marks += ", imported" if draft.game.is_imported(origin) else ""
    source = f"{draft.game.name or 'Roll'} {reference(entry)} ({when}{marks})"
    link, spans = _permanent_link(draft, entry), message_of(entry).spans
    heading = f"[url={link}]{source}[/url]" if link else source
    text = bbcode_text(Renderer(draft.world.prefix).phrase(spans))
    bbcode = UserText(f"[quote][b]{heading}[/b] {text}[/quote]")
    draft.reply(phrase("{}: {}\n{}", source, joined(" ", [spans, link or ""]), bbcode))


@command("stats", title="Are the dice fair", needs=Needs.TABLE, visibility=Visibility.ASKER)
def stats(draft: Draft) -> None:
    """Compares this table's recent open rolls with what fair dice would give."""
    lines = [_compare(tally) for tally in tallies(secrecy.view(draft.game))[:DICE_IN_STATS]]
    draft.reply(" ".join(lines) or "No dice have been rolled here in the open yet.")


def _compare(tally: Tally) -> str:
    """Return a sentence on how one kind of die has fallen, against a fair one."""
    rolls = count(tally.shown.total(), "roll")
    average = f"average {tally.mean:.1f} against a fair {tally.fair_mean:.1f}"
    return f"The {tally.name}: {rolls}, {average}; {tally.judgement}."


def _require_no_blockers(request: Request, entry: Line) -> None:
    """Refuse to undo an entry if later entries have changed the same things."""
    found = undoing.blockers(request.game, entry, MOST_BLOCKERS_NAMED + 1)
    # A room must not learn of a side scene from this, nor a peer of a secret.
    seen = secrecy.view(request.game) if request.in_public else request.view
    named = (e for e in found if seen.sees(e) or (request.is_gm and e.scene is None))
    blockers = list(map(reference, named))
    if len(blockers) < len(found):
        blockers.append("something hidden")
    if len(blockers) > MOST_BLOCKERS_NAMED:
        blockers[-1] = "more"
    if blockers:
        raise Refusal(
            "undo-blocked",
            f"{reference(entry)} cannot be undone yet: {listing(blockers)} changed the same things "
            "since. Undo from the latest back.",
        )


def _require_no_story_since(game: Game, entry: Line) -> None:
    """Refuse to undo a change of who is in a side scene once there are later posts in it. The undo
    would show them to someone who had left, or leave them in no scene at all."""
    if not (entry.scene and undoing.changed(game, SIDE_SCENE, entry)):
        return
    later = record.forwards_of(game.db, game.id, LineKind.PROSE, entry.seq)
    if any(post.scene == entry.scene and not post.retracted for post in later):
        raise Refusal(
            "undo-blocked",
            f"{reference(entry)} cannot be undone, since its scene has had posts since. To change "
            "who is in it, type !split again, and to end it, !merge.",
        )


def _require_distinct_scenes(game: Game) -> None:
    """Refuse an undo that has brought back a side scene whose name another now has."""
    names = [fold(each.name) for each in side_scenes.running(game)]
    if len(set(names)) < len(names):
        raise Refusal(
            "undo-blocked", "Another side scene of that name is running. First !merge that one."
        )


def _last_standing(request: Request) -> Line:
    """Return the entry that a bare `!undo` means: the last in the sender's scene or, in a private
    chat, any later one of their own. For a peer, it is always one of their own."""
    me = request.me.number

    def is_meant(entry: Line) -> bool:
        if entry.scene == request.game.scene:
            return request.is_gm or entry.member == me
        return entry.member == me and request.in_chat and not request.incoming.scene

    entry = next(filter(is_meant, record.standing(request.db, request.game.id)), None)
    if entry is None:
        raise Refusal("nothing-to-undo", "There is nothing on the record to undo.")
    return entry


def _require_own(request: Request, entry: Line) -> None:
    """Refuse a peer's undo of another's entry, or of one that they may have made as a GM."""
    if request.is_gm:
        return
    if entry.member != request.me.number or undoing.changed_since(request.game, GMS, entry):
        raise NotAllowed(
            "not-gm", "You can undo only your own entries, back to the last change of GMs."
        )


def _scene_of_undo(game: Game, struck: Line) -> int | None:
    """Return the side scene that is told of an undo: the entry's own, until that is revealed."""
    scene = game.in_scene(struck.scene).side_scene
    return scene.number if scene and not scene.revealed else None


def _permanent_link(draft: Draft, entry: Line) -> str | None:
    """Return the entry's link, which is made at its first citation, or None if there are no
    pages."""
    if draft.world.web_url is None:
        return None
    citation = record.citation_of(draft.db, entry)
    if citation is None:
        citation = Citation(entry.game_id, entry.seq, secrets.token_hex(12))
        record.add_citation(draft.db, citation)
    draft.facts["url"] = link = f"{draft.world.web_url}/r/{citation.token}"
    return link
