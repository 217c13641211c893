"""What was sent, saved and heard in one run."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import chain

from adapters.messages import load
from adapters.rendering import PLAIN
from benchmarks.faults.places import SCENE
from storage.files import open_database
from tests.support.venue import pieces

WORD = re.compile(r"\b(?:roll|prose|secret|whisper|move|edit|removal)\d+\b")
RESULT = re.compile(r"[#s]\d+ ")
LATE = re.compile(rf'({WORD.pattern})" came while I was away')
_MARKS = re.compile(rf" \[(?:{SCENE}|late)\]")  # Delivery adds them to what is recorded.
# Neither a whisper, a refusal nor a post's old wording leaves a trace, so the run keeps its own.
_KEEP_LETTERS = "CREATE TABLE kept (kind, message);" + "".join(
    f"""CREATE TRIGGER keep_{table} AFTER INSERT ON {table} WHEN new.kind IN ('whisper', 'reply')
        BEGIN INSERT INTO kept VALUES (new.kind, new.message); END;"""
    for table in ("outbox", "inbox")
)
_KEEP_HELD = """CREATE TRIGGER keep_held AFTER UPDATE ON holds
    BEGIN INSERT INTO kept VALUES ('held', new.text); END;"""
_KEEP_WORDINGS = """CREATE TABLE replaced (game_id, seq, message);
    CREATE INDEX replaced_line ON replaced (game_id, seq);
    CREATE TRIGGER keep_replaced AFTER UPDATE OF message ON lines
    BEGIN INSERT INTO replaced VALUES (old.game_id, old.seq, old.message); END;"""
_FIRST_WORDINGS = """SELECT name, audience != 'table', number, coalesce((SELECT message
    FROM replaced WHERE (game_id, seq) = (lines.game_id, lines.seq) ORDER BY rowid), message) first
    FROM lines JOIN games ON id = game_id WHERE system NOTNULL AND first LIKE ? ORDER BY seq"""
_ALL_WORDINGS = """SELECT game_id, seq, message FROM (SELECT *, rowid AS n FROM replaced
    UNION ALL SELECT game_id, seq, message, 1e9 FROM lines WHERE number IS NULL) ORDER BY n"""


@dataclass
class Evidence:
    sent: dict  # By word, in order.
    records: dict  # Each table's lines in order, as first worded, and each entry after its number.
    wordings: dict  # What each post has said, in order, by its word. A removal leaves "".
    whispers: list  # The word of each that the bot accepted.
    refusals: list  # The word of each command that it refused as late.
    held: set  # The words that it held until their sender typed `!send`.
    heard: dict  # The lines of each place, in order.
    shown: dict  # Those that each place shows at the end, as edited.
    gone: dict  # Those that were removed from each place.
    shown_own_posts: set  # The people to whom the bot gives back their prose.
    absences: dict  # The bot's, from each place that does not keep everything for it.
    said_without_bot: set  # The words said in a room of which it was no member.
    seen_by_servers: list  # What they handled for encrypted chats.
    letters_left: int
    log: str


def words_in(lines):
    """Return the words that these lines play. A relayed command, such as `<ann> !roll d6 # roll12`,
    is not the roll itself, and nor is what a refusal or the news of an edit quotes."""
    played = (line for line in lines if not re.search("![a-z]|came while I was|→", line))
    return [word for line in played for word in WORD.findall(line) if not word.startswith("edit")]


def results_in(lines):
    return list(filter(RESULT.match, lines))


def lines_of(by_table_or_place):
    return list(chain.from_iterable(by_table_or_place.values()))


def keep_letters(bot):
    with open_database(bot.database) as db:
        db.driver.executescript(_KEEP_LETTERS + _KEEP_HELD + _KEEP_WORDINGS)


@cache
def _text(stored):
    return stored and PLAIN.phrase(load(stored).spans)


def records_of(bot, having=""):
    records = defaultdict(list)
    for table, hidden, number, stored in bot.query(_FIRST_WORDINGS, f"%{having}%"):
        lead = f"{'s' if hidden else '#'}{number} " * bool(number)
        records[table] += (lead + _text(stored)).split("\n")
    return records


def _wordings_of(bot):
    posts = defaultdict(list)
    for *line, stored in bot.query(_ALL_WORDINGS):
        posts[tuple(line)].append(_text(stored))
    return {word: texts for texts in posts.values() for word in words_in(texts[:1])}


def is_past(bot, sent, word):
    """Whether the bot has answered a message, or a later one from the same place."""
    place, at = sent[word][:2]
    since = [w for w, each in sent.items() if each.place == place and each.at >= at]
    newest = (
        "SELECT message FROM lines WHERE author = ? AND number NOTNULL ORDER BY at DESC LIMIT 9"
    )
    answers = bot.query(newest, place.person)
    answers += bot.query("SELECT message FROM kept WHERE message LIKE '%came while I was%'")
    return not set(since).isdisjoint(WORD.findall(str(answers)))


def _by_place(kinds, texts):
    return {
        place: [_MARKS.sub("", line) for line in pieces(getattr(kind, texts)(place))]
        for kind in kinds
        for place in kind.places
    }


def heard_by(kinds):
    return _by_place(kinds, "heard")


async def gather(bot, kinds, sent, faults):
    def kept(kind):
        messages = (load(m) for (m,) in bot.query("SELECT message FROM kept WHERE kind = ?", kind))
        return " ".join({each.id: PLAIN.phrase(each.spans) for each in messages}.values())

    held = bot.query("SELECT message FROM kept WHERE kind = 'held'")
    unread = [text for kind in kinds for text in await kind.said_without_bot()]
    return Evidence(
        sent=sent,
        records=dict(records_of(bot)),
        wordings=_wordings_of(bot),
        whispers=WORD.findall(kept("whisper")),
        refusals=LATE.findall(kept("reply")),
        held={word for (text,) in held for word in WORD.findall(text)},
        heard=heard_by(kinds),
        shown=_by_place(kinds, "shown"),
        gone=_by_place(kinds, "gone"),
        shown_own_posts={person for k in kinds if k.shows_own_posts for person in k.people},
        absences={
            place: kind.absences(place, [f for f in faults if f.kind in (kind.name, "bot")])
            for kind in kinds
            for place in kind.places
        },
        # An edit has its post's word too, which may have reached the bot.
        said_without_bot={word for text in unread for word in WORD.findall(text)[-1:]},
        seen_by_servers=[text for kind in kinds for text in kind.seen_by_server()],
        letters_left=len(bot.query("SELECT 1 FROM outbox")),
        log=bot.output,
    )
