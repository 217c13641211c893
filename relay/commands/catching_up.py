"""For players who were away."""

from itertools import islice

from relay.parser import Refusal, number_of
from relay.table.command import Heard, Needs, command
from relay.table.pending import pending
from relay.table.record import as_chat
from relay.table.turn import Turn
from relay.table.values import SCENE
from relay.table.wording import quote
from storage import games, people, record
from storage.games import Member
from storage.mail import LetterKind

PAGE_LINES = 10
PAGE_CHARACTERS = 2000
MOST_WAITS_SHOWN = 10
FURTHEST_RECAP = 1000


@command("status", heard=Heard.ASKER)
def status(turn: Turn) -> None:
    """Lists all that is pending, and on whom."""
    game = turn.game
    waits = pending(game)
    if len(waits) > MOST_WAITS_SHOWN and turn.place:
        waits.sort(key=lambda wait: turn.me.number not in wait.on)
        more = [f"{len(waits) - MOST_WAITS_SHOWN} more are pending; !status in private lists all."]
        waits = waits[:MOST_WAITS_SHOWN]
    else:
        more = []
    lines = [f"{wait.what} {wait.prompt(turn.world, game)}" for wait in waits]
    scene = game.things.get(SCENE)
    where = f"{game.name}, in the scene {quote(scene)}" if scene else game.name
    turn.reply("\n".join(lines + more) or f"Nothing is pending in {where}.")


@command("recap", "[N or all]", "!recap", "!recap 20", heard=Heard.PRIVATE)
def recap(turn: Turn) -> None:
    """Tells you what happened since you last took part, or in the last N lines, then what waits
    on you."""
    me, game, typed = _participant(turn), turn.game, turn.typed.args.lower()
    if typed == "all":
        start = 1
    elif not typed:
        last = next(record.backwards_by(turn.db, game.id, me.number), None)
        start = last.seq + 1 if last else 1
    elif (wanted := number_of(typed)) and 0 < wanted <= FURTHEST_RECAP:
        lines = islice(game.viewer(me).filter(record.backwards(turn.db, game.id)), wanted)
        start = min((line.seq for line in lines), default=1)
    else:
        raise turn.usage(f"N goes up to {FURTHEST_RECAP:,}.")
    _page(turn, me, start)


@command("more", heard=Heard.PRIVATE)
def more(turn: Turn) -> None:
    """Sends the next page of your recap."""
    me = _participant(turn)
    if me.recap_from is None:
        raise Refusal("There is no more. !recap starts again from when you last took part.")
    _page(turn, me, me.recap_from)


@command("quiet", "[on or off]", "!quiet", needs=Needs.NOTHING, heard=Heard.PRIVATE)
def quiet(turn: Turn) -> None:
    """Stops your reminders, or starts them again."""
    choice = {"": not turn.player.quiet, "on": True, "off": False}.get(turn.typed.args.lower())
    if choice is None:
        raise turn.usage()
    people.update_player(turn.db, turn.player.id, quiet=choice)
    turn.reply(f"Your reminders are {'off' if choice else 'on'}. Type !quiet again to change that.")


def _participant(turn: Turn) -> Member:
    member = turn.game.member_for(turn.player.id)
    if member is None:
        raise Refusal("A recap is only for those who have taken part in this game.")
    return member


def _page(turn: Turn, me: Member, start: int) -> None:
    game = turn.game
    page: list[str] = []
    following = None
    for line in game.viewer(me).filter(record.forwards(turn.db, game.id, start)):
        too_long = sum(map(len, [*page, line.text])) > PAGE_CHARACTERS
        if page and (too_long or len(page) >= PAGE_LINES):
            following = line.seq
            break
        page.append(as_chat(line))
    games.update_member(turn.db, me, recap_from=following)
    waits = [f"Waiting on you: {wait}" for wait in pending(game) if me.number in wait.on]
    if following:
        ending = ["Type !more for the next page."]
    elif page:
        ending = waits or ["Nothing waits on you. For the whole game, !recap all."]
    else:
        calm = f"Nothing has happened in {game.name} since you last took part"
        ending = [f"{calm}; !recap 20 looks back.", *(waits or ["Nothing waits on you."])]
    if link := turn.world.link(game):
        ending[-1] += f" Chronicle: {link}"
    # The page is people's own words, so only the ending takes this bot's prefix.
    text = "\n".join([*page, turn.worded("\n".join(ending))])
    turn.replies.to_player(turn.player.id, LetterKind.REPLY, text, via=turn.proof)
