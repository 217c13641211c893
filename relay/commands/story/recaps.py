"""Retelling the story, a page at a time. A side scene that is running has a recap of its own, and
one that has ended is part of the main story's for those who may see it."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Annotated

from adapters.messages import NEWLINE, Phrase
from adapters.rendering import PLAIN
from relay.api.command import Argument
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.game import bookmarks, side_scenes
from relay.game.models import SideScene
from relay.game.record import LineKind, retold
from relay.game.secrecy import Visibility
from relay.parsing.values import number_of
from relay.procedures import reminders
from relay.procedures.waits import Wait, waits_open_to
from relay.text.refusal import Misuse, Refusal
from relay.text.wording import Wording, ago, joined, phrase
from storage import games, record
from storage.games import Member
from storage.record import Line

PAGE_LINES = 10
PAGE_CHARACTERS = 2000
FURTHEST_RECAP = 1000
LINES_OF_LEAD = 3  # How many lines a recap shows before the one that it was asked for.
NEWCOMER_SECONDS = 24 * 3600  # How long after their first line someone's first recap is of it all.
_FINISHED = 0  # The `recap_from` of someone who has read a recap to its end.


class RecapStart(Argument[int]):
    """A number of lines to look back, a bookmark to read around or a side scene's name, parsed as
    the first seq."""

    label = "Lines to look back"
    usage = "N, all, SCENE or at LINE"

    def parse(self, draft: Draft, text: str) -> int:
        if text.lower() == "all":
            return 1
        if scene := side_scenes.named(_scenes_seen(draft.request), text):
            return _begin_at(draft, scene.stays[0].first)
        if text.lower().startswith("at "):
            return _lead_up_to(draft, text[3:].strip().lower())
        if (wanted := number_of(text)) is None and text[:1].isalpha():
            raise Misuse("unknown-scene", "You can read no side scene of that whole name.")
        if wanted is None or not 0 < wanted <= FURTHEST_RECAP:
            raise Misuse("recap-too-far", f"N goes up to {FURTHEST_RECAP:,}.")
        lines = islice(_story(draft.request, record.backwards(draft.db, draft.game.id)), wanted)
        return min((line.seq for line in lines), default=1)


@command(
    "recap", "!recap", "!recap 20", visibility=Visibility.PRIVATE, on_menu=True, for_audience=True
)
def recap(draft: Draft, start: Annotated[int | None, RecapStart()] = None) -> None:
    """Tells you what happened since you last took part, in the last N lines, from the start of a
    side scene, or around a line that a search found, then what waits on you. A newcomer gets the
    story so far."""
    if draft.request.is_audience:
        draft.enter_scene(None)  # Watching a side scene gives no right to its past.
    me = draft.take_part()
    if start is None:
        own = _story(draft.request, record.backwards_by(draft.db, draft.game.id, me.number))
        last = None if _is_newcomer(draft.request) else next(own, None)
        start = last.seq + 1 if last else 1
    _page(draft, me, start)


@command(
    "more",
    title="More of the recap",
    visibility=Visibility.PRIVATE,
    on_menu=True,
    for_audience=True,
)
def more(draft: Draft) -> None:
    """Sends the next page of your recap."""
    if (me := draft.request.member) is None or not me.recap_from:
        raise Refusal(
            "no-more", "There is no more. !recap starts again from when you last took part."
        )
    _page(draft, me, _begin_at(draft, me.recap_from))


def since(request: Request, wait: Wait) -> str:
    """Return how long ago a wait began, in brackets, or "" if that was in the last minute."""
    when = ago(request.now - (reminders.beginning(request.game, wait) or request.now))
    return when and f"({when}) "


def _scenes_seen(request: Request) -> list[SideScene]:
    """Return the side scenes of which the sender may see any line."""
    seen = request.view.scenes_seen()
    return [
        each for each in side_scenes.every(request.game) if request.is_gm or each.number in seen
    ]


def _apart(request: Request) -> set[int]:
    """Return the numbers of the side scenes that have recaps of their own for the sender."""
    mine = side_scenes.open_to(request.game, request.me.number) if request.member else []
    return {each.number for each in mine}


def _story(request: Request, lines: Iterable[Line]) -> Iterator[Line]:
    """Yield the lines that the sender sees, of those that belong to their scene's recap."""
    apart, scene = _apart(request), request.game.scene
    belonging = (line for line in lines if (line.scene if line.scene in apart else None) == scene)
    return request.view.lines(belonging)


def _begin_at(draft: Draft, seq: int) -> int:
    """Go on in the scene whose recap has the line at this seq, and return the seq."""
    line = record.find(draft.db, draft.game.id, seq)
    draft.enter_scene(line.scene if line and line.scene in _apart(draft.request) else None)
    return seq


def _is_newcomer(request: Request) -> bool:
    """Return whether this is the first recap of someone who has lately joined a story under way."""
    db, game, me = request.db, request.game, request.me
    if me.recap_from is not None or game.scene:
        return False
    first = record.first_by(db, game.id, me.number)
    if first is None or request.now - first.at > NEWCOMER_SECONDS:
        return False
    return any(request.view.lines(record.backwards_of(db, game.id, LineKind.PROSE, first.seq)))


def _lead_up_to(draft: Draft, bookmark: str) -> int:
    """Return the seq from which a recap's first page leads up to a bookmarked line, and has it."""
    if (line := bookmarks.line_at(draft.request.view, bookmark)) is None:
        raise Refusal(
            "no-such-line", "You can see no such line. !find WORDS tells you what to type for one."
        )
    start, length = (
        _begin_at(draft, line.seq),
        0 if line.retracted else len(PLAIN.phrase(retold(line))),
    )
    before = _story(draft.request, record.backwards(draft.db, draft.game.id, line.seq))
    for earlier in islice(before, LINES_OF_LEAD):
        length += len(PLAIN.phrase(retold(earlier)))
        if length > PAGE_CHARACTERS * 0.9:  # The rest is room for the lines' times.
            break
        start = earlier.seq
    return start


def _page(draft: Draft, me: Member, start: int) -> None:
    """Send one page of a recap from this seq, and note where `!more` is to go on."""
    request, game = draft.request, draft.game
    page: list[Phrase] = []
    length, following, last_told = 0, _FINISHED, ""
    for line in _story(request, record.forwards(draft.db, game.id, start)):
        told, when = (*side_scenes.tag(game, line.scene), *retold(line)), ago(request.now - line.at)
        if when != last_told:
            told, last_told = phrase("({}) {}", when or "just now", told), when
        length += len(PLAIN.phrase(told))
        if page and (length > PAGE_CHARACTERS or len(page) >= PAGE_LINES):
            following = line.seq
            break
        page.append(told)
    games.update_member(draft.db, me, recap_from=following)
    waits: list[Wording] = [
        phrase("{}Waiting on you: {}", since(request, wait), wait.told(game))
        for wait in waits_open_to(game, me)
        if me.number in wait.on
    ]
    if following:
        waits = ["Type !more for the next page."]
    elif page:
        waits = waits or ["Nothing waits on you. For the whole game, !recap all."]
    else:
        where = scene.name if (scene := game.side_scene) else game.name
        calm = f"Nothing has happened in {where} since you last took part"
        waits = [f"{calm}; !recap 20 looks back.", *(waits or ["Nothing waits on you."])]
    link = draft.world.link(game)
    draft.reply(joined(" Chronicle: ", [joined(NEWLINE, [*page, *waits]), link or ""]))
