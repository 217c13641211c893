"""Commands for catching up and for being away: status, search and reminders."""

import re
from datetime import UTC, datetime
from typing import Annotated

from adapters.messages import NEWLINE
from relay.api.command import Argument, Needs
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.arguments.text import FreeText, OneOf
from relay.commands.story import recaps
from relay.game import bookmarks, search, side_scenes
from relay.game.models import SCENE
from relay.game.secrecy import Visibility
from relay.mail.replies import message
from relay.parsing.values import day_of, minutes_of
from relay.procedures import reminders
from relay.procedures.waits import pending, waits_open_to
from relay.roster.attendance import name_of
from relay.text.refusal import Misuse, Refusal
from relay.text.wording import ago, duration, echo, joined, phrase, quote
from storage import people

MOST_FOUND = 8
MOST_DAYS_AWAY = 365
_HOUR_OF_RETURN = 12  # At noon in UTC, nearly every time zone has the same date.
_UNTIL = re.compile(r"(?:until|'?till?|to|back on) ")


class Absence(Argument[tuple[int, str]]):
    """A time away, parsed as the moment when it ends and the words that tell the table of it."""

    label = "How long"
    usage = "3d or until DAY"
    harmless = True
    if_missing = "Say for how long."

    def parse(self, draft: Draft, text: str) -> tuple[int, str]:
        text, today = text.lower(), datetime.fromtimestamp(draft.request.now, UTC).date()
        if minutes := minutes_of(re.sub("^(?:an?|one) ", "1 ", text.removeprefix("for "))):
            until, told = int(draft.request.now) + minutes * 60, f"for {duration(minutes)}"
        elif (day := day_of(_UNTIL.sub("", text, count=1), today)) and day > today:
            until = int(
                datetime(day.year, day.month, day.day, _HOUR_OF_RETURN, tzinfo=UTC).timestamp()
            )
            told = f"until {day:%A} {day.day} {day:%B}"
        else:
            raise Misuse(
                "bad-duration",
                "Say for how long, in hours, days or weeks, or name a day that is to come.",
            )
        if until - draft.request.now > MOST_DAYS_AWAY * 24 * 3600:
            raise Refusal(
                "away-too-long", f"That goes up to {MOST_DAYS_AWAY} days. For longer, type !quiet."
            )
        return until, told


@command("status", title="What is pending", visibility=Visibility.ASKER)
def status(draft: Draft) -> None:
    """Lists all that is pending, on whom, and since when. In private, that includes your side
    scenes."""
    request, game = draft.request, draft.game
    waits = pending(game, secrets=True) if request.in_public else waits_open_to(game, request.me)
    lines = [
        phrase(
            "{}{}{} {}",
            wait.where(game),
            recaps.since(request, wait),
            wait.what,
            wait.for_chat(game).prompt(draft.world, game),
        )
        for wait in waits
        if draft.reply_view.gm or not wait.secret
    ]
    scene = game.state.get(SCENE, game.scene_key)
    where = phrase("{}, in the scene {}", game.name, quote(scene)) if scene else game.name
    draft.reply(joined(NEWLINE, lines) or phrase("Nothing is pending in {}.", where))


@command(
    "find",
    "!find ferryman",
    "!find Osric lying",
    title="Find in the story",
    visibility=Visibility.PRIVATE,
    for_audience=True,
)
def find(draft: Draft, words: Annotated[str, FreeText("WORDS")]) -> None:
    """Sends you the latest lines of the story and the record that hold all these words."""
    if draft.request.member is None and not draft.request.is_audience:
        raise Refusal(
            "not-a-participant", "Search is only for those who have taken part. Start with !recap."
        )
    found = search.find(draft.request.view, words, MOST_FOUND + 1)
    places = bookmarks.bookmarks_of(draft.request.view, found[:MOST_FOUND])
    lines = [
        phrase(
            "({}) {}{} (!recap at {})",
            ago(draft.request.now - line.at) or "just now",
            side_scenes.tag(draft.game, line.scene),
            search.excerpt(line, words),
            places[line.seq],
        )
        for line in reversed(found[:MOST_FOUND])
    ]
    older = "Older lines have that too; add a word or a name." if found[MOST_FOUND:] else ""
    nothing = phrase(
        "No line that you can see in {} has {}. Give whole words, and few.",
        draft.game.name,
        echo(words),
    )
    draft.reply(joined(NEWLINE, [*lines, older]) or nothing)


@command(
    "away",
    "!away 3d",
    "!away 2 weeks",
    "!away until Monday",
    title="Be away",
    needs=Needs.NOTHING,
    whole_game=True,
)
def away(draft: Draft, time: Annotated[tuple[int, str], Absence()]) -> None:
    """Stops your reminders for that long, in all your games, and tells whoever waits on you."""
    until, told = time
    reminders.set_away(draft.world, draft.request.player, until)
    _tell_waiting_tables(draft, f"is away {told}")
    draft.reply(f"You get no reminders {told}, unless you type !back.")


@command("back", title="Come back", needs=Needs.NOTHING, whole_game=True)
def back(draft: Draft) -> None:
    """Says that you are back, so that your reminders start again."""
    if not draft.request.player.is_away(draft.request.now):
        raise Refusal("not-away", "You are not away. !recap tells you what you missed.")
    reminders.set_away(draft.world, draft.request.player, until=None)
    _tell_waiting_tables(draft, "is back")
    draft.reply("Welcome back. !recap tells you what you missed.")


@command(
    "quiet", title="Stop or start reminders", needs=Needs.NOTHING, visibility=Visibility.PRIVATE
)
def quiet(
    draft: Draft, setting: Annotated[bool | None, OneOf({"on": True, "off": False}, "Quiet")] = None
) -> None:
    """Stops your reminders, or starts them again."""
    silent = not draft.request.player.quiet if setting is None else setting
    people.update_player(draft.db, draft.request.player.id, quiet=silent)
    draft.reply(
        f"Your reminders are {'off' if silent else 'on'}. Type !quiet again to change that."
    )


def _tell_waiting_tables(draft: Draft, news: str) -> None:
    """Tell this news of the sender to each table that waits on them, and to the one they are at."""
    for game in map(draft.world.game, draft.world.open_games_of(draft.request.player.id)):
        member = game.member_for(draft.request.player.id)
        assert member is not None
        name = name_of(draft.world, game, member)
        if draft.request.at_table and not draft.request.is_audience and game.id == draft.game.id:
            draft.announce(phrase("{} {}.", name, news))
        elif any(member.number in wait.on for wait in pending(game)):
            text = phrase("{}, on whom {} waits, {}.", name, game.name, news)
            draft.replies.result(game, message(text))
    draft.guard.note_speech()
