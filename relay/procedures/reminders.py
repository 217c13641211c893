"""Private reminders for whoever is awaited. They never forfeit anything.

Each wait has a row for each player that it is on. A reminder falls due one `remind` after the wait
began or was last reminded of, and after the last of them the GMs are told, once. What falls due for
someone who is away is put off until they are back. A post ends a wait without touching its row, so
rows are brought into line before any is acted on.
"""

from collections import defaultdict
from math import inf

from adapters.messages import Message, Phrase
from relay.game.game import Game
from relay.game.models import REMIND
from relay.game.world import World
from relay.mail.outbox import LetterKind
from relay.mail.replies import Replies, message
from relay.procedures.waits import Wait, all_pending
from relay.roster.attendance import name_of
from relay.text.wording import joined, phrase, roughly
from storage import games, people, waits
from storage.games import Member
from storage.people import Player
from storage.waits import WaitRow

MOST_REMINDERS = 3
MOST_WAITS_NAMED = 10

LinesByPlayer = dict[int, list[Phrase]]  # By the id of the player who is to get them.


def remind_minutes(game: Game) -> int:
    """Return the minutes between reminders, which is a day unless set. 0 means never."""
    minutes = game.state.get(REMIND)
    return 24 * 60 if minutes is None else minutes


def track(game: Game, now: float, replies: Replies | None = None) -> dict[str, Wait]:
    """Bring the game's stored waits into line with its state, and return the waits by key. If
    `replies` is given, each new wait alerts its player's browsers."""
    old = {(row.key, row.player_id): row for row in waits.in_game(game.db, game.id)}
    current = all_pending(game)
    for wait in current:
        for member in map(game.member, wait.on if wait.remind else ()):
            if member.player_id:
                known = old.pop((wait.key, member.player_id), None)
                fresh = WaitRow(game.id, wait.key, member.player_id, now, 0, None, began=now)
                row = _scheduled(game, known or fresh)
                if row != known:
                    waits.save(game.db, row)
                if replies and not known:
                    replies.to_browsers(member.player_id, LetterKind.AWAITED, message(()))
    for ended in old.values():
        waits.drop(game.db, ended)
    return {wait.key: wait for wait in current}


def beginning(game: Game, wait: Wait) -> float | None:
    """Return when a wait began. One that reminds nobody is not timed, whatever rows it has left:
    they go at the next change, which may be a secret one."""
    rows = waits.in_game(game.db, game.id) if wait.remind else ()
    return max((row.began for row in rows if row.key == wait.key), default=None)


def set_away(world: World, player: Player, until: int | None) -> None:
    """Store when the player will be back. Reminders that were put off for an earlier absence are
    counted from now."""
    now, was_due_back = world.clock(), player.away_until
    people.update_player(world.db, player.id, away_until=until)
    for game in map(world.game, world.open_games_of(player.id)):
        for row in waits.in_game(world.db, game.id):
            if was_due_back and row.due == was_due_back:
                waits.save(world.db, _scheduled(game, row._replace(since=now)))


def remind(world: World, replies: Replies, now: float) -> None:
    """Send one message to each player with a reminder due, naming all that waits on them."""
    reminders: LinesByPlayer = defaultdict(list)
    notices: LinesByPlayer = defaultdict(list)
    theirs = (waits.on_player(world.db, each) for each in waits.players_due(world.db, now))
    ids = sorted({row.game_id for rows in theirs for row in rows})
    tracked = [
        (game := world.game(games.matching(world.db, id=id)[0]), track(game, now)) for id in ids
    ]
    rows = [row for id in ids for row in waits.in_game(world.db, id)]
    due = {
        row.player_id for row in rows if row.reminders < MOST_REMINDERS and (row.due or inf) <= now
    }
    for game, current in tracked:
        _collect_due(world, game, current, due, reminders, notices)
    for player_id, lines in reminders.items():
        ending = "Nothing is forfeited. !recap catches you up, and !quiet stops reminders."
        replies.to_player(player_id, LetterKind.REMINDER, _listed(world, player_id, lines, ending))
    for player_id, lines in notices.items():
        ending = "I will not remind them again. !status shows what is pending."
        replies.to_player(player_id, LetterKind.OVERDUE, _listed(world, player_id, lines, ending))


def _collect_due(
    world: World,
    game: Game,
    current: dict[str, Wait],
    due: set[int],
    reminders: LinesByPlayer,
    notices: LinesByPlayer,
) -> None:
    """Add one game's reminders, and its notices for the GMs, and schedule the next of each. `due`
    has the players who are to be reminded, of all their waits at once."""
    now = world.clock()
    order = {key: index for index, key in enumerate(current)}
    for row in sorted(waits.in_game(world.db, game.id), key=lambda row: order[row.key]):
        is_notice = row.reminders == MOST_REMINDERS
        if row.due is None or not (row.due <= now if is_notice else row.player_id in due):
            continue
        wait, member = current[row.key], game.member_for(row.player_id)
        assert member is not None
        if is_notice:
            told = [] if member.number in game.gms else list(map(game.member, game.gms))
            who, long = name_of(world, game, member), roughly(now - row.began)
            line = phrase(
                "{} has waited {} on {}. {}{}", game.name, long, who, wait.where(game), wait.what
            )
        else:
            told, line = [member], phrase("{} waits on you. {}", game.name, wait.told(game))
        readers = _readers(game, told)
        present = [each for each in readers if not each.is_away(now)]
        if readers and not present:
            back = min(each.away_until or now for each in readers)
            # One interval before their return, so that it falls due just as they are back.
            row = row._replace(since=back - remind_minutes(game) * 60)
        else:
            row = row._replace(since=now, reminders=row.reminders + 1)
        waits.save(world.db, _scheduled(game, row))
        for each in present:
            (notices if is_notice else reminders)[each.id].append(line)


def _readers(game: Game, members: list[Member]) -> list[Player]:
    """Return the players behind these members who take reminders."""
    players = (people.player(game.db, id=each.player_id) for each in members if each.took_part)
    return [each for each in players if each and not each.quiet]


def _listed(world: World, player_id: int, lines: list[Phrase], ending: str) -> Message:
    """Return one player's reminders or notices as a message, leaving out any past the limit."""
    several = len(world.open_games_of(player_id)) > 1
    ending = f"First choose the game with !game use NAME. {ending}" if several else ending
    return message(joined("\n", [*lines[:MOST_WAITS_NAMED], ending]))


def _scheduled(game: Game, row: WaitRow) -> WaitRow:
    """Return the row with the time of its next reminder, or with None if there will be none. A
    shelved game reminds nobody, but keeps its rows, which say since when it has waited."""
    minutes = remind_minutes(game)
    again = game.row.open and minutes and row.reminders <= MOST_REMINDERS
    return row._replace(due=row.since + minutes * 60 if again else None)
