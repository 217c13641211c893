"""Being one player on several networks."""

from adapters.events import ProofKind
from relay.parser import Refusal
from relay.table.command import Heard, Needs, command
from relay.table.credentials import KEY, credentials_in, digest, issue_key
from relay.table.turn import Turn
from relay.table.wording import listing, safe_nick
from storage import people
from storage.mail import LetterKind

MOST_LOGINS = 20
_KNOWN_BY = {
    ProofKind.ACCOUNT: "I know you by your account",
    ProofKind.ALIAS: "I know you by how this room or network marks you, but not elsewhere",
    ProofKind.GUEST: "You are a guest: I know you only until I see you leave",
}


@command("key", needs=Needs.NOTHING, heard=Heard.PRIVATE)
def key(turn: Turn) -> None:
    """Sends you a key for being the same player on another network. It ends your last key."""
    issue_key(turn, turn.player.id, "Here is your new key; any older one has ended.")


@command("login", "KEY", f"!login {KEY}…", needs=Needs.NOTHING, heard=Heard.PRIVATE)
def login(turn: Turn) -> None:
    """Makes you, here, the player whose key it is, until you !logout."""
    keys = credentials_in(turn.typed.rest)
    if not keys or turn.place:
        raise turn.usage("Send me your whole key in private; !key makes one where I know you.")
    player = people.player(turn.db, key_hash=digest(keys[0]))
    if player is None:
        raise Refusal("That key is wrong or has ended. Type !key where I know you, or ask your GM.")
    if player.id == turn.player.id:
        raise Refusal("That is your own key, and I already know you here.")
    elsewhere = people.proofs_of(turn.db, player.id)
    for stale in [proof for proof in elsewhere if proof.owner_id != player.id][MOST_LOGINS:]:
        people.update_proof(turn.db, stale.proof, player_id=stale.owner_id)
    for proof in turn.message.sender.proofs:
        people.update_proof(turn.db, proof, player_id=player.id)
    where = turn.world.network_name(turn.message.network)
    warning = (
        f"{safe_nick(turn.message.sender.nick)} on {where} has logged in with your key. "
        "If that is not you, type !key to change it, and then !logout others."
    )
    _warn(turn, elsewhere, warning)
    turn.player = player
    turn.reply(
        f"You are now {player.nick} here, until you !logout. {_games(turn)} If someone else gave "
        "you that key, !logout now: they could read what is whispered to you."
    )


@command("logout", "[others]", "!logout", needs=Needs.NOTHING, heard=Heard.PRIVATE)
def logout(turn: Turn) -> None:
    """Ends your !login here or, with others, every !login with your key elsewhere."""
    others = turn.typed.args.lower() == "others"
    if turn.typed.args and not others:
        raise turn.usage()
    proofs = people.proofs_of(turn.db, turn.player.id)
    logins = [
        proof
        for proof in proofs
        if proof.owner_id != proof.player_id
        and (proof.proof in turn.message.sender.proofs) != others
    ]
    if not logins:
        raise Refusal(
            "There is no such login to end." if others else "You have not used !login here."
        )
    for proof in logins:
        people.update_proof(turn.db, proof.proof, player_id=proof.owner_id)
    if others:
        turn.reply("Every other login with your key has ended.")
    else:
        text = f"You are no longer {turn.player.nick} here."
        turn.replies.to_player(logins[0].owner_id, LetterKind.REPLY, text, via=turn.proof)


@command("whoami", needs=Needs.NOTHING, heard=Heard.PRIVATE)
def whoami(turn: Turn) -> None:
    """Says how the bot knows you, and which games you are in."""
    proofs = people.proofs_of(turn.db, turn.player.id)
    known = next(text for kind, text in _KNOWN_BY.items() if kind.covers(turn.proof))
    if any(proof.proof == turn.proof and proof.owner_id != proof.player_id for proof in proofs):
        known += ", and you are logged in with a key"
    networks = listing(dict.fromkeys(turn.world.network_name(proof.network) for proof in proofs))
    has_key = (
        "You have a key; !key replaces it." if turn.player.key_hash else "!key makes you a key."
    )
    nick = safe_nick(turn.message.sender.nick)
    turn.reply(
        f"You are {nick}, player {turn.player.id}, on {networks}. {known}. {_games(turn)} {has_key}"
    )


def _games(turn: Turn) -> str:
    described = []
    for row in turn.world.open_games_of(turn.player.id):
        game = turn.world.game(row)
        if member := game.member_for(turn.player.id):
            roles = ["GM"] * (member.number in game.gms)
            roles += [character.name for character in game.cast.played_by(member.number)]
            described.append(f"{row.name} ({', '.join(roles)})" if roles else row.name)
    return f"Your games: {listing(described)}." if described else "You are in no open game."


def _warn(turn: Turn, proofs: list[people.Proof], text: str) -> None:
    """Once on each network, and to no other identity, or a thief would get the warning."""
    own_first = sorted(proofs, key=lambda proof: proof.owner_id != proof.player_id)
    for proof in {proof.network: proof for proof in reversed(own_first)}.values():
        turn.replies.to_player(
            proof.player_id, LetterKind.WARNING, turn.worded(text), via=proof.proof, pinned=True
        )
