"""Being one player on several networks."""

from adapters.events import ProofKind
from relay.parser import Refusal
from relay.table import identity
from relay.table.command import Heard, Needs, command
from relay.table.credentials import KEY, credentials_in, digest, issue_key
from relay.table.turn import Turn
from relay.table.wording import listing, safe_nick
from storage import people
from storage.mail import LetterKind

MOST_LOGINS = 20
_ENDED = "Your !login here was ended from elsewhere. To come back, you need the new key."
_KNOWN_BY = {
    ProofKind.ACCOUNT: "I know you by your account",
    ProofKind.ALIAS: "I know you by how this room or network marks you, but not elsewhere",
    ProofKind.GUEST: "You are a guest: I know you only until I see you leave",
}


@command("key", needs=Needs.NOTHING, heard=Heard.PRIVATE)
def key(turn: Turn) -> None:
    """Sends you a key for being the same player on another network. It ends your last key."""
    _new_key(turn, "Here is your new key; any older one has ended.")


@command(
    "login", "KEY", f"!login {KEY}…", needs=Needs.NOTHING, heard=Heard.PRIVATE, line_joiner=" "
)
def login(turn: Turn) -> None:
    """Makes you, here, the player whose key it is, until you !logout."""
    keys = credentials_in(turn.typed.rest)
    if not keys or turn.place:
        raise turn.usage("Send me your whole key in private; !key makes one where I know you.")
    player = people.player(turn.db, key_hash=digest(keys[0]))
    if player is None:
        raise Refusal("That key is wrong or has ended. Type !key where I know you, or ask your GM.")
    mine = identity.linked(turn.db, turn.message.sender)
    if all(proof.player_id == player.id for proof in mine):
        raise Refusal("That is your own key, and I already know you here.")
    elsewhere = [proof for proof in people.proofs_of(turn.db, player.id) if proof not in mine]
    _end(turn, _logins(elsewhere)[MOST_LOGINS:])
    for proof in mine:
        people.update_proof(turn.db, proof.proof, player_id=player.id)
    where = turn.world.network_name(turn.message.network)
    warning = (
        f"{safe_nick(turn.message.sender.nick)} on {where} has logged in with your key. "
        "If that is not you, type !logout others."
    )
    _warn(turn, elsewhere, warning)
    turn.player = player
    turn.reply(
        f"You are now {player.nick} here, until you !logout. {_games(turn)} If someone else gave "
        "you that key, !logout now: they could read what is whispered to you."
    )


@command("logout", "[others]", "!logout", needs=Needs.NOTHING, heard=Heard.PRIVATE)
def logout(turn: Turn) -> None:
    """Ends your !login here or, with others, every !login elsewhere and the key that they used."""
    mine = identity.linked(turn.db, turn.message.sender)
    if turn.typed.args.lower() == "others":
        others = [p for p in _logins(people.proofs_of(turn.db, turn.player.id)) if p not in mine]
        _end(turn, others)
        _warn(turn, [p._replace(player_id=p.owner_id) for p in others], _ENDED)
        # In the same step, or a thief could come straight back.
        _new_key(turn, "Every other login has ended, and so has your key. Here is a new one.")
    elif turn.typed.args:
        raise turn.usage()
    elif logins := _logins(mine):
        _end(turn, logins)
        text = f"You are logged out here, and no longer {turn.player.nick}."
        turn.replies.to_player(logins[0].owner_id, LetterKind.REPLY, text, via=turn.proof)
    else:
        raise Refusal("You have not used !login here.")


@command("whoami", needs=Needs.NOTHING, heard=Heard.PRIVATE)
def whoami(turn: Turn) -> None:
    """Says how the bot knows you, and which games you are in."""
    proofs = people.proofs_of(turn.db, turn.player.id)
    known = next(text for kind, text in _KNOWN_BY.items() if kind.covers(turn.proof))
    if any(proof.proof == turn.proof for proof in _logins(proofs)):
        known += ", and you are logged in with a key"
    networks = listing(dict.fromkeys(turn.world.network_name(proof.network) for proof in proofs))
    has_key = "!key makes you a key."
    if turn.player.key_hash:
        has_key = "You have a key; !key replaces it."
    nick = safe_nick(turn.message.sender.nick)
    turn.reply(
        f"You are {nick}, player {turn.player.id}, on {networks}. {known}. {_games(turn)} {has_key}"
    )


def _new_key(turn: Turn, why: str) -> None:
    """Never by another login, which may be the very thief whom it is meant to shut out."""
    issue_key(turn, turn.player.id, why, only_here=True)


def _logins(proofs: list[people.Proof]) -> list[people.Proof]:
    return [proof for proof in proofs if proof.owner_id != proof.player_id]


def _end(turn: Turn, logins: list[people.Proof]) -> None:
    for proof in logins:
        people.update_proof(turn.db, proof.proof, player_id=proof.owner_id)


def _games(turn: Turn) -> str:
    described = []
    for row in turn.world.open_games_of(turn.player.id):
        game = turn.world.game(row)
        if member := game.member_for(turn.player.id):
            roles = game.roles_of(member)
            described.append(f"{row.name} ({', '.join(roles)})" if roles else row.name)
    return f"Your games: {listing(described)}." if described else "You are in no open game."


def _warn(turn: Turn, proofs: list[people.Proof], text: str) -> None:
    """To each player once on each network, and by no other proof, or a thief would get it."""
    own_first = sorted(proofs, key=lambda proof: proof.owner_id != proof.player_id)
    for proof in {(p.player_id, p.network): p for p in reversed(own_first)}.values():
        turn.replies.to_player(
            proof.player_id, LetterKind.WARNING, turn.worded(text), via=proof.proof, pinned=True
        )
