"""Keys and invitation codes. Only their hashes are ever stored."""

import re
import secrets
from hashlib import sha256

from adapters.events import ProofKind
from relay.parser import plain
from relay.table.turn import Turn
from storage import games, people
from storage.mail import LetterKind

KEY = "tskey-"
INVITATION = "tsjoin-"
_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"  # Nothing that looks like something else.
_LENGTH = 24  # About 119 bits.
_CREDENTIAL = re.compile(f"(?:{KEY}|{INVITATION})[a-z0-9]{{8,{_LENGTH}}}")


def mint(prefix: str) -> str:
    return prefix + "".join(secrets.choice(_ALPHABET) for _ in range(_LENGTH))


def digest(credential: str) -> str:
    return sha256(credential.encode()).hexdigest()


def credentials_in(text: str) -> list[str]:
    return _CREDENTIAL.findall(plain(text).lower())


def issue_key(turn: Turn, player_id: int, why: str, only_here: bool = False) -> None:
    key = mint(KEY)
    people.update_player(turn.db, player_id, key_hash=digest(key))
    text = f"{why} Keep it to yourself: whoever has it can play as you.\n"
    text += f"Send me this line in private when you need it: !login {key}"
    via = turn.proof if player_id == turn.player.id else None
    turn.replies.to_player(
        player_id, LetterKind.CREDENTIAL, turn.worded(text), via=via, pinned=only_here
    )


def offer_key(turn: Turn, member: games.Member) -> None:
    """A key for someone with something to lose and no account to keep it by."""
    player = people.player(turn.db, id=member.player_id)
    if player is None or player.key_hash or not member.took_part:
        return
    if any(ProofKind.ACCOUNT.covers(p.proof) for p in people.proofs_of(turn.db, player.id)):
        return
    if turn.game.has_stake(member):
        why = (
            "I see no account for you, so I may not know you after you reconnect or in another "
            "chat. This key then gets your characters and games back."
        )
        issue_key(turn, player.id, why)


def revoke_all(turn: Turn, shown: str) -> None:
    """End the keys and codes in a text that others have seen."""
    for credential in credentials_in(shown):
        _revoke(turn, credential)


def _revoke(turn: Turn, credential: str) -> None:
    if player := people.player(turn.db, key_hash=digest(credential)):
        people.update_player(turn.db, player.id, key_hash=None)
        text = (
            "Your key was typed where others could see it, so it has ended. !key makes a new one."
        )
        turn.replies.to_player(player.id, LetterKind.WARNING, turn.worded(text))
    elif game := games.find(turn.db, invitation_hash=digest(credential)):
        games.update(turn.db, game.id, invitation_hash=None)
