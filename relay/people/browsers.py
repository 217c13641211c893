"""Browsers: their sessions, and the links that start one.

A session is one of a player's proofs. The browser holds a random token, and the proof is the hash
of it. Only a link or a key starts a session: an invitation or the host's link makes a new player,
and a player's own link or key is a login as them. A session that has ended never comes back.
"""

import secrets

from adapters.events import ProofKind
from relay.people.credentials import LINK, digest, mint
from storage import browsers, games, mail, people, subscriptions
from storage.browsers import BrowserLink
from storage.database import Database
from storage.games import SeatKind
from storage.people import BROWSER, Proof

WEB_ADDRESS = "web address"  # The mark of where the bot last served its pages.
PUSH_SECRET = "push secret"  # The mark of the key that signs notifications.
OWN_LINK_MINUTES = 10
HOST_LINK_DAYS = 7


def proof_of(token: str) -> str:
    """Return the proof of the session whose cookie holds this token."""
    return ProofKind.ALIAS.of(f"{BROWSER}/{digest(token)}")


def sessions_of(db: Database, player_id: int) -> list[Proof]:
    """Return the sessions of the browsers that are this player now."""
    return [proof for proof in people.proofs_of(db, player_id) if proof.is_session]


def log_in(db: Database, proof: str, player: people.Player, now: float) -> None:
    """Start a session that is logged in as this player. A new stranger owns it."""
    owner = people.add_stranger(db, player.nick)
    people.add_proof(db, Proof(proof, player.id, owner, BROWSER, player.nick, now))


def end(db: Database, session: Proof) -> None:
    """End a session. If it was a player of its own before a login, it is that player again."""
    subscriptions.drop(db, session=session.proof)
    owner = people.player(db, id=session.owner_id)
    if owner and not owner.stranger and owner.id != session.player_id:
        people.update_proof(db, session.proof, player_id=owner.id)
    else:
        people.drop_proof(db, session.proof)
    free_idle_seats(db, session.player_id)


def end_returning(db: Database, player_id: int) -> None:
    """End the player's browsers that are logged in as someone else, and could log out again."""
    for session in people.proofs_owned_by(db, player_id):
        if session.is_session and session.player_id != player_id:
            people.drop_proof(db, session.proof)
            free_idle_seats(db, session.player_id)


def free_idle_seats(db: Database, player_id: int) -> None:
    """Free the seats of a player's browsers, if they have no browser left."""
    if not sessions_of(db, player_id):
        games.free_seats(db, player_id=player_id, seat=SeatKind.BROWSER)


def unsubscribe(db: Database, player_id: int) -> None:
    """End the notifications of all of a player's browsers."""
    for session in sessions_of(db, player_id):
        subscriptions.drop(db, session=session.proof)


def push_secret(db: Database) -> str:
    """Return the key that signs notifications, making it the first time.

    It never changes, since every subscription is bound to it. Any 31 bytes are a valid P-256 key.
    """
    if (secret := mail.mark(db, PUSH_SECRET)) is None:
        mail.set_mark(db, PUSH_SECRET, secret := secrets.token_hex(31))
    return secret


def new_link(db: Database, player_id: int | None, now: float, by_host: bool = False) -> str:
    """Return the code of a new link that works once, and end the player's last link.

    With no player it is the host's link, which makes a new player.
    """
    code = mint(LINK)
    seconds = HOST_LINK_DAYS * 24 * 3600 if by_host or not player_id else OWN_LINK_MINUTES * 60
    if player_id:
        browsers.drop_links_of(db, player_id)
    browsers.add_link(db, BrowserLink(digest(code), player_id, now + seconds))
    return code


def live_link(db: Database, code: str, now: float) -> BrowserLink | None:
    """Return the link with this code, unless it has been used or has expired."""
    link = browsers.link(db, digest(code))
    return link if link and now < link.expires else None


def address(web_url: str, code: str) -> str:
    """Return the URL that lets a browser in by a link's or an invitation's code."""
    return f"{web_url}/join/{code}"
