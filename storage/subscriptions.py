"""Where to send each browser's notifications. A subscription is deleted with its session."""

from typing import NamedTuple

from sqlalchemy import select

from storage.database import Database, arg
from storage.schema import proofs, subscriptions


class Subscription(NamedTuple):
    session: str
    endpoint: str
    p256dh: str  # With `auth`, the browser's keys, in base64url.
    auth: str
    posts: bool  # Whether it wants to hear of every post.


def of_session(db: Database, session: str) -> Subscription | None:
    return db.find(Subscription, subscriptions, session=session)


def of_player(db: Database, player_id: int) -> list[Subscription]:
    return db.rows(
        Subscription,
        lambda: select(subscriptions).join(proofs).where(proofs.c.player_id == arg("player")),
        player=player_id,
    )


def save(db: Database, subscription: Subscription) -> None:
    """A browser that has begun a new session keeps its endpoint, which leaves the old one."""
    drop(db, endpoint=subscription.endpoint)
    db.upsert(subscriptions, **subscription._asdict())


def drop(db: Database, **equal: str) -> None:
    db.delete(subscriptions, **equal)
