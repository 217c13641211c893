"""From the proofs that someone shows to the player they are. A nick proves nothing."""

from collections.abc import Callable
from typing import NamedTuple

from adapters.events import Person, ProofKind, Renamed
from relay.table.wording import safe_nick
from storage import people
from storage.database import Database
from storage.people import Player, Proof

STRANGERS_KEPT = 1000
FRESH_SECONDS = 60  # A proof used in a room is noted this often, not with every message.


class Sender(NamedTuple):
    player: Player
    proof: str  # Answers in private go back by this one.


def link(db: Database, network: str, person: Person) -> list[Proof]:
    """The person's stored proofs, strongest first, once new ones are tied to the known."""
    known = [proof for text in person.proofs if (proof := people.proof(db, text))]
    if not known or len(person.proofs) == 1:
        return known
    linked = {proof.proof: proof for proof in known}
    has_account = ProofKind.ACCOUNT.covers(person.proofs[0])
    for text in person.proofs:
        if has_account and ProofKind.GUEST.covers(text):
            # Kept, the hostmask would stand in for the account after a logout.
            if text in linked and linked[text].owner_id == linked[person.proofs[0]].owner_id:
                people.drop_proof(db, linked.pop(text).proof)
        elif text not in linked:
            linked[text] = known[0]._replace(proof=text, network=network, address=person.address)
            people.add_proof(db, linked[text])
    return [linked[text] for text in person.proofs if text in linked]


def identify(
    db: Database, network: str, person: Person, now: float, matters: Callable[[int], bool]
) -> Proof:
    """The proof that says who this is, making a new player if need be.

    Proofs of different players are never merged. The one with something at stake is taken, so
    that showing a stronger proof late costs nobody a character.
    """
    proofs = link(db, network, person)
    if not proofs:
        people.forget_strangers(db, keep=STRANGERS_KEPT - 1)
        new = people.add_player(db, safe_nick(person.nick), stranger=True)
        people.add_proof(db, Proof(person.proofs[0], new, new, network, person.address, now))
        proofs = link(db, network, person)
    return choose(proofs, matters)


def choose(proofs: list[Proof], matters: Callable[[int], bool]) -> Proof:
    if any(proof.player_id != proofs[0].player_id for proof in proofs):
        return next((proof for proof in proofs if matters(proof.player_id)), proofs[0])
    return proofs[0]


def note_use(
    db: Database, proof: Proof, network: str, person: Person, now: float, private: bool
) -> Sender:
    if private:
        people.update_proof(db, proof.proof, network=network, address=person.address, used_at=now)
    elif now - proof.used_at > FRESH_SECONDS or proof.network != network:
        people.update_proof(db, proof.proof, network=network, used_at=now)
    player = people.player(db, id=proof.player_id)
    assert player is not None
    if player.nick != person.nick and player.nick != (nick := safe_nick(person.nick)):
        people.update_player(db, player.id, nick=nick)
    return Sender(player, proof.proof)


def follow(db: Database, change: Renamed) -> Proof | None:
    """Follow a guest through a change of nick."""
    if change.old != change.new and people.proof(db, change.old):
        people.drop_proof(db, change.new)
        people.update_proof(db, change.old, proof=change.new)
    return people.proof(db, change.new)
