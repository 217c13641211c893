"""Being one player on several networks."""

from dataclasses import replace
from typing import Annotated

from adapters.events import ProofKind
from relay.api import actors
from relay.api.command import Needs
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.text import OneOf
from relay.game.secrecy import Visibility
from relay.mail.addresses import address_of_proof
from relay.mail.outbox import LetterKind
from relay.mail.replies import message
from relay.people import browsers, identity
from relay.people.credentials import KEY, digest
from relay.people.nicks import safe_nick
from relay.referee.keys import Credential, issue_key
from relay.roster import admission, seating
from relay.text.refusal import Misuse, Refusal
from relay.text.wording import listing, phrase
from storage import people
from storage.browsers import drop_links_of
from storage.database import Database

MOST_LOGINS = 20
_ENDED = "Your !login here was ended from elsewhere. To come back, you need the new key."
_KNOWN_BY = {
    ProofKind.ACCOUNT: "I know you by your account",
    ProofKind.ALIAS: "I know you by how this room or network marks you, but not elsewhere",
    ProofKind.GUEST: "You are a guest: I know you only until I see you leave",
}


@command("key", title="New key", needs=Needs.NOTHING, visibility=Visibility.PRIVATE)
def key(draft: Draft) -> None:
    """Sends you a key, so that you can be the same player on another network. Your old key ends."""
    _new_key(draft, "Here is your new key; any older one has ended.")


@command(
    "login",
    f"!login {KEY}…",
    title="Log in with a key",
    usage="KEY",
    needs=Needs.NOTHING,
    visibility=Visibility.PRIVATE,
)
def login(draft: Draft, key: Annotated[str, Credential()]) -> None:
    """Lets you play from here as the player whose key you give, until you log out."""
    if not key or draft.request.place:
        raise Misuse(
            "missing-key", "Send me your whole key in private; !key makes one where I know you."
        )
    player = people.player(draft.db, key_hash=digest(key))
    if player is None:
        raise Refusal(
            "wrong-key",
            "That key is wrong or has ended. Type !key where I know you, or ask your GM.",
        )
    if admission.is_banned_by_host(draft.db, player.id):
        raise Refusal("banned", "My host has banned the player whose key that is.")
    mine = identity.linked(draft.db, draft.request.incoming.sender)
    if all(proof.player_id == player.id for proof in mine):
        raise Refusal("own-key", "That is your own key, and I already know you here.")
    elsewhere = [proof for proof in people.proofs_of(draft.db, player.id) if proof not in mine]
    make_room_for_login(draft.db, elsewhere)
    for proof in mine:
        people.update_proof(draft.db, proof.proof, player_id=player.id)
    where = draft.world.network_name(draft.request.incoming.network)
    warning = (
        f"{safe_nick(draft.request.incoming.sender.nick)} on {where} has logged in with your "
        "key. If that is not you, type !logout others."
    )
    _warn(draft, elsewhere, warning)
    was = draft.request.player
    draft.log_in_as(player)
    if draft.request.in_browser:
        browsers.free_idle_seats(draft.db, was.id)
        seating.seat_everywhere(draft.world, player.id)
    draft.reply(
        f"You are now {player.nick} here, until you !logout. {_games(draft.request)} If "
        "someone else gave you that key, !logout now: they could read what is whispered to you."
    )


@command("logout", title="Log out", needs=Needs.NOTHING, visibility=Visibility.PRIVATE)
def logout(
    draft: Draft,
    others: Annotated[bool, OneOf({"others": True}, "Log out my other devices instead")] = False,
) -> None:
    """Ends your login here. Add others to end all your other logins and browsers instead, and your
    key with them."""
    mine = identity.linked(draft.db, draft.request.incoming.sender)
    if others:
        ended = [
            p
            for p in _endable(people.proofs_of(draft.db, draft.request.player.id))
            if p not in mine
        ]
        _end(draft.db, ended)
        browsers.end_returning(draft.db, draft.request.player.id)
        drop_links_of(draft.db, draft.request.player.id)
        in_chat = (p for p in ended if not p.is_session)
        _warn(draft, [p._replace(player_id=p.owner_id) for p in in_chat], _ENDED)
        # The key is replaced in the same step, or a thief could come straight back.
        _new_key(draft, "Every other login has ended, and so has your key. Here is a new one.")
    elif logins := _endable(mine):
        if draft.request.in_browser and not (
            draft.request.player.key_hash or people.proofs_of(draft.db, draft.request.player.id)[1:]
        ):
            raise Refusal(
                "only-way-in", "This browser is your only way in. First get a !key, and keep it."
            )
        _end(draft.db, logins)
        if draft.request.in_browser:
            seating.seat_everywhere(draft.world, logins[0].owner_id)
        text = f"You are logged out here, and no longer {draft.request.player.nick}."
        to = replace(draft.request.return_address, player_id=logins[0].owner_id)
        draft.replies.add(to, LetterKind.REPLY, message(text))
    else:
        raise Refusal("not-logged-in", "You have not used !login here.")


@command("whoami", title="Who am I", needs=Needs.NOTHING, visibility=Visibility.PRIVATE)
def whoami(draft: Draft) -> None:
    """Says how the bot knows you, and which games you are in."""
    proofs = people.proofs_of(draft.db, draft.request.player.id)
    known = next(text for kind, text in _KNOWN_BY.items() if kind.covers(draft.request.proof))
    if draft.request.in_browser:
        known = "I know you by a cookie in this browser"
    elif any(proof.proof == draft.request.proof for proof in _logins(proofs)):
        known += ", and you are logged in with a key"
    networks = listing(dict.fromkeys(draft.world.network_name(proof.network) for proof in proofs))
    lost_key = actors.lost_key(draft.request) if draft.request.in_game else ()
    keys = (
        "You have a key; !key replaces it."
        if draft.request.player.key_hash
        else "!key makes you a key."
    )
    nick = safe_nick(draft.request.incoming.sender.nick)
    who = f"You are {nick}, player {draft.request.player.id}, on {networks}. {known}."
    draft.reply(phrase("{} {} {}", who, _games(draft.request), lost_key or keys))


def make_room_for_login(db: Database, proofs: list[people.Proof]) -> None:
    """End the least recently used of these logins, past the most that a player may have."""
    _end(db, _logins(proofs)[MOST_LOGINS:])


def _new_key(draft: Draft, why: str) -> None:
    """Send a new key to the chat or browser that asked, and to no other.

    Another login may be the very thief whom the new key is meant to shut out.
    """
    issue_key(draft, draft.request.own_address, why)


def _logins(proofs: list[people.Proof]) -> list[people.Proof]:
    """Return the proofs that are logged in as someone other than their owner."""
    return [proof for proof in proofs if proof.owner_id != proof.player_id]


def _endable(proofs: list[people.Proof]) -> list[people.Proof]:
    """Return the proofs that `!logout` can end, which are logins and browsers.

    A browser counts even if it is where the player began, since a phone can be lost.
    """
    return [p for p in proofs if p.owner_id != p.player_id or p.is_session]


def _end(db: Database, logins: list[people.Proof]) -> None:
    """End each browser's session, and give each other proof back to the player who owns it."""
    for proof in logins:
        if proof.is_session:
            browsers.end(db, proof)
        else:
            people.update_proof(db, proof.proof, player_id=proof.owner_id)


def _games(request: Request) -> str:
    """Return a sentence that lists the sender's open games, and their roles in each."""
    described = []
    for row in request.world.open_games_of(request.player.id):
        game = request.world.game(row)
        if member := game.member_for(request.player.id):
            roles = game.roles_of(member)
            described.append(f"{row.name} ({', '.join(roles)})" if roles else row.name)
    return f"Your games: {listing(described)}." if described else "You are in no open game."


def _warn(draft: Draft, proofs: list[people.Proof], text: str) -> None:
    """Warn each player once on each network, by one of these proofs.

    The warning goes by no other proof, or a thief might be the one to get it.
    """
    own_first = sorted(proofs, key=lambda proof: proof.owner_id != proof.player_id)
    for proof in {(p.player_id, p.network): p for p in reversed(own_first)}.values():
        draft.replies.add(address_of_proof(proof), LetterKind.WARNING, message(text))
