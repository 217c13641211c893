"""Lines of gear, condition or description on a sheet: the table's, its player's and the GMs'."""

from typing import Annotated

from relay.api.command import Who
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.characters import OwnerName
from relay.arguments.text import Caption
from relay.game import secrecy
from relay.game.models import AnyCharacter
from relay.game.record import LineKind
from relay.game.secrecy import NoteList, Visibility
from relay.parsing.names import matches
from relay.parsing.text import fold, plain
from relay.parsing.values import items_of
from relay.referee.forms import only_adds
from relay.text.refusal import Misuse, Refusal
from relay.text.wording import echo, phrase, quote

MOST_NOTES = 30
LONGEST_NOTE = 200

_READERS: dict[NoteList, str] = {
    "notes": "",
    "private_notes": ", for its player and the GMs alone",
    "gm_notes": ", for the GMs alone",
}

Notes = tuple[str, ...]
NoteOwner = Annotated[AnyCharacter, OwnerName()]


class Note(Caption):
    usage = "TEXT or -TEXT"
    line_joiner = "\n"


class SecretNote(Note):
    confidential = True
    past_commands = True


@command(
    "note",
    "!note Vex: a coil of rope",
    "!note Vex: -rope",
    title="Add a note",
    adds="note",
    timeless=True,
)
def note(draft: Draft, character: NoteOwner, text: Annotated[str, Note()]) -> None:
    """Adds a line of gear, condition or description to a sheet. Start with a minus to remove one.
    The whole table sees it, unless it is on an NPC, or you type it in a side scene or in a private
    chat that is not your seat."""
    request = draft.request
    which = secrecy.notes_for(character, by_gm=request.is_gm, in_main_story=request.in_main_story)
    if unwanted := _unwanted(request, text):
        # It is removed from whichever of the lists that the sender sees has it.
        seen = request.view.character(character)
        having = [each for each in _READERS if _fitting(getattr(seen, each), unwanted)]
        which = having[0] if having and which not in having else which
    _change(draft, character, text, which)


@command(
    "gmnote",
    "!gmnote Vex: owes the guild",
    title="Add a GM note",
    adds="GM note",
    who=Who.GM,
    visibility=Visibility.PRIVATE,
    timeless=True,
)
def gm_note(draft: Draft, character: NoteOwner, text: Annotated[str, SecretNote()]) -> None:
    """Adds a note to any sheet that only the GMs can see. Start with a minus to remove one."""
    _change(draft, character, text, "gm_notes")


def _change(draft: Draft, character: AnyCharacter, text: str, which: NoteList) -> None:
    """Add a note, or remove one if the text starts with a minus, and record that."""
    if which != "notes":
        draft.guard.touch_secret()
    notes: Notes = getattr(character, which)
    if unwanted := _unwanted(draft.request, text):
        notes, removed = _without(character, notes, unwanted)
        change = phrase("removes {} from", quote(removed))
    else:
        if len(text) > LONGEST_NOTE or len(notes) >= MOST_NOTES:
            raise Refusal(
                "notes-full",
                f"A sheet holds {MOST_NOTES} notes of up to {LONGEST_NOTE} characters.",
            )
        if fold(text) in map(fold, notes):
            raise Refusal("duplicate-note", f"{character.name} has that note already.")
        notes, change = (*notes, text), phrase("notes {} on", quote(text))
    draft.game.cast.save(character, **{which: notes})
    whose = "" if character.secret else _READERS[which]
    draft.record(phrase("{} {} {}{}.", draft.author, change, character, whose), LineKind.NOTE)


def _unwanted(request: Request, text: str) -> str:
    """Return what a minus asks to remove. In a form for adding, a minus is part of the note."""
    if not plain(text).strip("- "):
        raise Misuse("usage")
    return text[1:].strip() if plain(text).startswith("-") and not only_adds(request) else ""


def _fitting(notes: Notes, typed: str) -> list[tuple[str, str]]:
    """Return each note that the text fits, with the part that fits: all of it, or one item."""
    parts = {item: note for note in notes for item in items_of(note)}
    whole = [(note, note) for note in notes if fold(note) == fold(typed)]
    return whole or [(parts[item], item) for item in matches(typed, parts)]


def _without(character: AnyCharacter, notes: Notes, typed: str) -> tuple[Notes, str]:
    """Remove the one note, or item in a note, that fits. Return the rest, and what went."""
    found = _fitting(notes, typed)
    if len(found) != 1:
        problem = "Several notes fit" if found else "No note fits"
        raise Refusal(
            "unknown-note", "{} {}. !sheet {} shows them all.", problem, echo(typed), character
        )
    note, removed = found[0]
    left = "" if removed == note else ", ".join(i for i in items_of(note) if i != removed)
    kept = (left if each == note else each for each in notes)
    return tuple(dict.fromkeys(filter(None, kept))), removed
