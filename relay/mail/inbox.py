"""Which private letters are for a browser, and keeping those.

A browser reads the record for itself. The inbox holds the rest of what a player is told, from the
commit that says it until 30 days later. An answer goes back the way its question came. Whatever
else is for a player goes to both their browser and their chat, so that they miss it in neither. A
key, a code or a link is never kept: it is shown once, in the answer to the request for it.
"""

from dataclasses import replace
from typing import NamedTuple

from adapters import messages
from adapters.events import Incoming
from adapters.messages import Message, Speaker
from relay.game.game import Game
from relay.game.record import message_of
from relay.game.secrecy import view
from relay.game.side_scenes import tab_key
from relay.game.world import World
from relay.mail.addresses import BrowserAddress, ChatAddress, PlayerAddress, RoomAddress
from relay.mail.outbox import ANSWERS, Letter, LetterKind
from relay.parsing.prose import asides_in
from relay.people import browsers
from relay.roster import admission, seating
from storage import browsers as stored
from storage import erasure, games, mail, people
from storage.browsers import InboxRow
from storage.record import Line

DAYS_KEPT = 30
MOST_OF_A_KIND = 2000  # Rows for one player. Each kind has its own, so talk evicts no whisper.
RETRACTED = "retracted"  # The kind of a row that only says which message has gone or changed.
_FOR_THE_ASKER = (*ANSWERS, LetterKind.CREDENTIAL)
_KEPT = (
    LetterKind.RESULT,
    LetterKind.REPLY,
    LetterKind.PROSE,
    LetterKind.WHISPER,
    LetterKind.WARNING,
    LetterKind.OVERDUE,
)
_TRIM_SECONDS = 2  # How far back a tick looks for inboxes that grew. Ticks are closer than this.


class Occasion(NamedTuple):
    """What led to some letters."""

    game: Game | None = None
    author_id: int | None = None
    heard: Incoming | None = None

    @property
    def source(self) -> str | None:
        return source_of(self.heard) if self.heard else None


def source_of(heard: Incoming) -> str | None:
    """Return the digest by which edits and retractions find a message, if its network gave it an
    id. An edit has that of the message which it changes."""
    message_id = heard.original or heard.id
    return mail.digest_of(heard.network, message_id) if message_id else None


def divide(world: World, letters: list[Letter]) -> tuple[list[Letter], list[tuple[int, Letter]]]:
    """Return the letters for chat, and those for browsers with their players. Some are in both.
    A player whom the host has banned gets only the answers to what they may still ask."""
    for_chat, for_browsers = [], []
    for letter in letters:
        reader = None if isinstance(letter.to, RoomAddress) else letter.to.player_id
        if reader and reader != letter.sender and admission.is_banned_by_host(world.db, reader):
            continue
        match letter.to:
            case RoomAddress() | ChatAddress():
                for_chat.append(letter)
            case PlayerAddress(proof=str()) if letter.kind in _FOR_THE_ASKER:
                for_chat.append(letter)
            case BrowserAddress(player_id):
                if browsers.sessions_of(world.db, player_id):
                    for_browsers.append((player_id, letter))
            case PlayerAddress(player_id):
                sessions = [proof.is_session for proof in people.proofs_of(world.db, player_id)]
                if any(sessions):
                    for_browsers.append((player_id, letter))
                if not (sessions and all(sessions)):  # A guest with no proof may come back by key.
                    for_chat.append(letter)
    return for_chat, for_browsers


def keep(world: World, letters: list[tuple[int, Letter]], occasion: Occasion) -> None:
    """Add to each player's inbox whatever of their letters the record does not have."""
    game = occasion.game
    distinct = {(player_id, letter.message.id): letter for player_id, letter in letters}
    for (player_id, _), letter in distinct.items():
        if letter.kind in _KEPT and (said := _unrecorded(letter)):
            seated = game and seating.seat_at(world, player_id, game.id)
            game_id = game.id if game and seated else None
            said = replace(said, game=None) if seated else said
            row = InboxRow(player_id, 0, game_id, letter.kind, messages.dump(said), letter.at)
            row = row._replace(tab=_tab_of(letter, occasion) if seated else None)
            if said.speaker:
                row = row._replace(author_id=occasion.author_id, source=occasion.source)
            _add(world, row)


def retract_row(world: World, row: InboxRow) -> None:
    """Delete a row from an inbox, and tell that player's browsers to stop showing it."""
    # The notice comes first, or it could take the row's number, which a stream has passed.
    _note_retraction(world, row.player_id, row.game_id, messages.load(row.message).id)
    stored.drop(world.db, row)


def change_post(
    world: World, game: Game, post: Line, *, with_asides: bool, edit: Message | None = None
) -> None:
    """Tell the browsers that show this post to read it again, since it is edited or removed, and
    give them any asides in the `edit`. With `with_asides`, its other asides go."""
    scene = game.in_scene(post.scene).side_scene
    asides = edit and _asides_of(replace(edit, scene=scene.name if scene else None))
    author = game.member(post.member or 0).player_id
    have_them = set()
    for row in stored.from_source(world.db, post.source) if post.source else ():
        if (row.kind, row.author_id) != (LetterKind.PROSE, author):
            continue
        if asides and messages.load(row.message).spans == asides.spans:
            have_them.add(row.player_id)
        elif with_asides:
            retract_row(world, row)
    for member in game.seated():
        player_id = member.player_id
        has_browser = player_id and browsers.sessions_of(world.db, player_id)
        if player_id and has_browser and view(game, member).is_in_audience(post):
            _note_retraction(world, player_id, game.id, message_of(post).id, post.seq)
            if asides and player_id not in have_them:
                text = messages.dump(asides)
                row = InboxRow(player_id, 0, game.id, LetterKind.PROSE, text, world.clock())
                tab = tab_key(asides.scene)
                _add(world, row._replace(author_id=author, source=post.source, tab=tab))


def drop_retellings(world: World, game: Game, post: Line) -> None:
    """Take away the kept answers that may repeat a post, such as a recap's or a search's. They do
    not say which posts they hold, so every one goes that has retold its author since."""
    for member in games.members_of(world.db, game.id):
        rows = erasure.inbox_retelling(world.db, member.player_id, post) if member.player_id else ()
        for row in rows:
            spans = messages.load(row.message).spans
            if any(isinstance(s, Speaker) and s.name.member == post.member for s in spans):
                retract_row(world, row)


def expire(world: World, now: float) -> None:
    """Delete expired links, and the rows that are too old or too many."""
    stored.expire(world.db, now, kept_since=now - DAYS_KEPT * 24 * 3600)
    stored.trim(world.db, MOST_OF_A_KIND, grown_since=now - _TRIM_SECONDS)


def _note_retraction(
    world: World, player_id: int, game_id: int | None, message_id: str, seq: int | None = None
) -> None:
    gone = messages.dump(Message((), id=message_id))
    _add(world, InboxRow(player_id, 0, game_id, RETRACTED, gone, world.clock(), about=seq))


def _add(world: World, row: InboxRow) -> None:
    """Add a row to an inbox, under the player's next number."""
    # The number comes from the clock, so that numbers go on rising after every row has expired.
    number = max(stored.last_number(world.db, row.player_id) + 1, int(row.at * 1000))
    stored.add(world.db, row._replace(number=number))


def _tab_of(letter: Letter, occasion: Occasion) -> str | None:
    """Return the key of the tab that is to show a letter. Talk and news stay in their scene, and an
    answer goes where it was asked. None is for every tab, as a whisper or a pause must be."""
    if letter.message.scene or letter.kind is LetterKind.PROSE:
        return tab_key(letter.message.scene)
    if letter.kind is LetterKind.REPLY:
        is_asker = isinstance(letter.to, BrowserAddress) and letter.to.session
        return tab_key(occasion.heard.tab if occasion.heard and is_asker else None)
    return None


def _unrecorded(letter: Letter) -> Message | None:
    """Return what a browser cannot read in the record. Of a recorded post, that is its asides."""
    said = letter.message
    if letter.kind is LetterKind.WHISPER and not said.speaker:  # Advice on answering in a chat.
        return None
    return said if letter.seq is None else _asides_of(said)


def _asides_of(said: Message) -> Message | None:
    asides = asides_in(said.spans)
    return Message(asides, said.speaker, scene=said.scene) if asides and said.speaker else None
