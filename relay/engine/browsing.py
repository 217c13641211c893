"""What a browser asks of the engine.

Each request is checked again in its own transaction, since a session or a link may have ended while
it waited.
"""

from dataclasses import dataclass, replace

from adapters.events import Formatting, Incoming, Markup, Person
from adapters.messages import Invocation
from relay.commands.keys.logins import make_room_for_login
from relay.game.side_scenes import tab_key
from relay.game.world import World
from relay.people import browsers
from relay.people.credentials import KEY, LINK
from relay.roster import admission, attendance, seating
from storage import browsers as stored
from storage import people, subscriptions
from storage.browsers import Position
from storage.people import BROWSER
from storage.subscriptions import Subscription

_BOT_NICK = "tableside"  # So that `tableside: roll d20` is a command here too.
ACTION = "/me "


@dataclass(frozen=True, slots=True)
class Posted:
    """A browser has sent text or an invocation."""

    session: str  # The session's proof.
    game: int | None
    id: str
    text: str = ""
    invocation: Invocation | None = None
    scene: str = ""  # The name of the side scene whose tab it came from.
    within: str = ""  # `side_scenes.MAIN` or `PRIVATE`, if it is not for the tab's own story.


@dataclass(frozen=True, slots=True)
class Arrived:
    """A browser has given a link or a key. Its session is new, unless it had one to keep."""

    session: str
    code: str
    name: str


@dataclass(frozen=True, slots=True)
class HasRead:
    """A player has seen the story of a game, or of this side scene, up to this position."""

    session: str
    player_id: int
    game: int
    position: Position
    scene: str = ""


@dataclass(frozen=True, slots=True)
class Subscribed:
    session: str
    subscription: Subscription


@dataclass(frozen=True, slots=True)
class Unsubscribed:
    session: str
    endpoint: str  # The one to end. If the session has another by now, that stays.


@dataclass(frozen=True, slots=True)
class Pushed:
    """A waiting notification has been sent, or is no longer wanted."""

    session: str
    id: int


BrowserRequest = Posted | Arrived | HasRead | Subscribed | Unsubscribed | Pushed


def as_message(world: World, post: Posted) -> Incoming | None:
    """Return a post as a message, or None if its session has ended or has no seat at that game."""
    session = people.proof(world.db, post.session)
    player = session and people.player(world.db, id=session.player_id)
    if not player or admission.is_banned_by_host(world.db, proofs=[post.session]):
        return None
    seat = seating.seat_at(world, player.id, post.game)
    if post.game and not seat:
        return None
    return replace(
        blank_message(post.session, seat[1].nick if seat else player.nick, post.game),
        text=post.text.removeprefix(ACTION),
        action=post.text.startswith(ACTION),
        id=f"{post.session} {post.id}",
        invocation=post.invocation,
        scene=post.within or post.scene,
        tab=post.scene,
    )


def blank_message(session: str, nick: str, game_id: int | None = None) -> Incoming:
    """Return an empty message from a browser, in the form in which adapters report theirs."""
    sender, formatting = Person(nick, nick, (session,)), Formatting(Markup.MARKDOWN)
    return Incoming(BROWSER, None, sender, "", _BOT_NICK, game=game_id, formatting=formatting)


def admit(world: World, arrival: Arrived) -> Incoming | None:
    """Let a browser in, and return the message that it is taken to send first, or None if its link
    has ended. A link is spent here, but an invitation or a key is left for its command to check."""
    db, now, proof, code = world.db, world.clock(), arrival.session, arrival.code
    session = people.proof(db, proof)
    known = session and people.player(db, id=session.player_id)
    blank = blank_message(proof, arrival.name or (known.nick if known else ""))
    if code.startswith(KEY):
        return replace(blank, invocation=Invocation("login", {"key": code}))
    if not code.startswith(LINK):
        return replace(blank, invocation=Invocation("join", {"code": code}))
    if (link := browsers.live_link(db, code, now)) is None:
        return None
    stored.drop_link(db, link.hash)
    if player := people.player(db, id=link.player_id):
        if not session:
            make_room_for_login(db, people.proofs_of(db, player.id))
            browsers.log_in(db, proof, player, now)
        seating.seat_everywhere(world, player.id)
    else:  # The host's link makes a new player.
        attendance.identify(world, None, BROWSER, blank.sender)
    return blank


def change_subscription(world: World, change: Subscribed | Unsubscribed) -> None:
    """Start or end a browser's notifications. A session that has ended can start none."""
    if isinstance(change, Unsubscribed):
        subscriptions.drop(world.db, session=change.session, endpoint=change.endpoint)
    elif people.proof(world.db, change.session):
        subscriptions.save(world.db, change.subscription)


def mark_read(world: World, read: HasRead) -> None:
    """Store how far a player has read, and drop their notifications of that game."""
    if seating.seat_at(world, read.player_id, read.game):
        stored.mark_read(world.db, read.game, read.player_id, tab_key(read.scene), read.position)
        subscriptions.drop_pushes(world.db, player_id=read.player_id, game_id=read.game)
