"""One line of a browser's story, from the record or the inbox, as it is sent."""

from dataclasses import asdict
from typing import Any

from adapters import messages
from adapters.markdown import as_markdown
from adapters.messages import PAUSE, Invocation, Message, lines_in
from relay.archive import chronicle
from relay.archive.chronicle import ChronicleProse, Heading, Passage
from relay.game import undoing
from relay.game.models import REVEALED
from relay.game.record import facts_of, message_of, reference
from relay.game.secrecy import View, is_revealable
from relay.mail.outbox import LetterKind
from relay.web.html_renderer import HtmlRenderer
from relay.web.rendering import template
from relay.web.seat.viewer import Viewer
from storage import record
from storage.browsers import InboxRow
from storage.record import Audience, Line
from storage.schema import lines

Json = dict[str, Any]
StoryItem = Line | InboxRow

_KINDS = {
    LetterKind.PROSE: ("aside", "table"),
    LetterKind.RESULT: ("notice", "table"),
    LetterKind.WHISPER: ("whisper", "you"),
    LetterKind.WARNING: ("warning", "you"),
    LetterKind.CREDENTIAL: ("credential", "you"),
}


def line_of(viewer: Viewer, item: StoryItem) -> Json:
    """Return a line of the record or a row of the inbox as the JSON that a browser gets."""
    if isinstance(item, InboxRow):
        said = messages.load(item.message)
        line = private_line(viewer.html, LetterKind(item.kind), said, item.at)
        if item.game_id is None:  # Every tab shows it, and at this table the nick may be another's.
            line["elsewhere"] = said.game or "another table"
        if said.scene:  # The main story has it only once the viewer knows of no such scene.
            line["audience"] = "scene" if viewer.scene else "you"
    else:
        line = _recorded(viewer, item)
    return line | {"mine": is_own(viewer, item)}


def is_own(viewer: Viewer, item: StoryItem) -> bool:
    """Return whether the viewer wrote the item, or it is a reply to their own command."""
    if isinstance(item, InboxRow):
        return item.author_id == viewer.player.id or item.kind == LetterKind.REPLY
    return viewer.view is not None and item.member == viewer.view.member


def private_line(html: HtmlRenderer, kind: LetterKind, said: Message, at: float) -> Json:
    """Return the JSON for a message that is not in the record, such as a whisper or a reply."""
    name, audience = _KINDS.get(kind, ("reply", "you"))
    if kind is LetterKind.RESULT and PAUSE in said.spans[:1]:
        name = "pause"
    macros: Any = template("seat_lines.html").module
    if said.speaker:
        shown = macros.spoken(ChronicleProse(said.speaker, lines_in(said.spans), None))
    else:
        shown = macros.told(html.phrase(said.spans))
    return {
        "id": said.id,
        "kind": name,
        "audience": audience,
        "at": at,
        "html": shown.strip(),
        "speaker": said.speaker and said.speaker.name.text,
        "entry": None,
        "actions": [],
        "mine": True,
    }


def button(label: str, invocation: Invocation, within: str = "") -> Json:
    """Return the JSON for a button, with all that a POST needs to press it."""
    asked = {
        "command": invocation.command,
        "arguments": dict(invocation.arguments),
        "acting": invocation.acting,
        "comment": invocation.comment,
        "wait": invocation.wait,
        "within": within,
    } | ({"scope": asdict(invocation.scope)} if invocation.scope else {})
    return {"label": label, "invocation": asked}


def _recorded(viewer: Viewer, line: Line) -> Json:
    """Return the JSON for a line of the record. Prose gets the number and buttons of its roll."""
    assert viewer.tab
    view, scene = viewer.tab.view, viewer.tab.name_for(line)
    (passage,) = chronicle.passages(view, [line])
    said, kind = message_of(line), "heading" if isinstance(passage, Heading) else "entry"
    entry: Line | None = line
    post: Json = {}
    if isinstance(passage, ChronicleProse):
        kind = "prose"
        entry = record.find(view.game.db, line.game_id, seq=line.seq + 1) if passage.roll else None
        own = line.member == view.member
        markdown = as_markdown(messages.load(line.message).spans) if own else None
        post = {"markdown": markdown, "removable": own or view.gm}
    elif (
        line.scene is None and not line.struck_by and (name := facts_of(line).get("revealed_scene"))
    ):
        post = {"reveals": name}
    may_undo = view.gm or (line.member == view.member and viewer.is_peer)
    return {
        "id": said.id,
        "kind": kind,
        "audience": _audience(line, scene),
        "scene": scene,
        "at": line.at,
        "html": _html(view, line, passage),
        "speaker": said.speaker and said.speaker.name.text,
        "entry": entry and reference(entry),
        "actions": _actions(view, entry) if entry and may_undo else [],
    } | post


def _html(view: View, line: Line, passage: Passage) -> str:
    """Return a passage's HTML. Each viewer makes their own passage of a line, and most make the
    same, so the last one is kept."""
    memory, key = view.game.db.memory, (_html, line.game_id)
    last, html = memory.results[lines.name].get(key, (None, ""))
    if passage != last:
        macros: Any = template("seat_lines.html").module
        html = macros.recorded(passage).strip()
        memory.keep_result(lines.name, key, (passage, html))
    return str(html)


def _audience(line: Line, scene: str) -> str:
    if scene and line.audience == Audience.SCENE:
        return "scene"
    return "gms" if line.hidden else "table"


def _actions(view: View, entry: Line) -> list[Json]:
    """Return an entry's buttons, for someone who may undo it."""
    if not undoing.stands(entry):
        return []
    named = {"entry": reference(entry) if entry.hidden else str(entry.number)}
    actions = [button("Undo", Invocation("undo", named))] if entry.member is not None else []
    is_secret = entry.audience == Audience.SECRET and is_revealable(view.game, entry)
    if view.gm and is_secret and not view.game.state.get(REVEALED, entry.number):
        actions.append(button("Reveal", Invocation("reveal", named)))
    return actions
