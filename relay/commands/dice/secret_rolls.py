"""Rolls that the table does not see.

A secret roll goes to its roller and the GMs. Other programs also have rolls that are kept from one
or the other, so their words work here only where they would have the same readers.
"""

from typing import Annotated

from relay.api.command import Needs
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.commands.dice.rolls import roll
from relay.game.secrecy import Visibility
from relay.referee.dice import Rollable, SecretRoll
from relay.text.refusal import NotAllowed

SecretDice = Annotated[Rollable, SecretRoll()]


@command(
    "secret",
    "!secret 2d6",
    title="Roll in secret",
    aliases=("rh",),
    borrowed=("gmroll", "gmr", "gr"),
    needs=Needs.TABLE,
    visibility=Visibility.PRIVATE,
    on_menu=True,
)
def secret(draft: Draft, dice: SecretDice) -> None:
    """Rolls so that only you and the GMs see it. Secret rolls are numbered s1, s2 and so on."""
    draft.take_part()
    draft.facts["revealable"] = True  # Dice that read an NPC's meter will take this back.
    roll.run(draft, dice)


@command(
    "blindroll",
    "!blindroll d20",
    title="Blind roll",
    borrowed=("broll", "br", "supersecretroll", "ssr"),
    needs=Needs.TABLE,
    visibility=Visibility.PRIVATE,
)
def blind_roll(draft: Draft, dice: SecretDice) -> None:
    """Makes a secret roll if you are a GM. A player cannot use it, since I cannot hide your own
    roll from you."""
    if not draft.request.is_gm:
        raise NotAllowed(
            "blind-roll",
            "I cannot hide your own roll from you, so I rolled nothing. Ask a GM to roll it for "
            "you with !secret. If you type !secret yourself, you and the GMs see the result.",
        )
    secret.run(draft, dice)


@command(
    "selfroll",
    "!selfroll d20",
    title="Roll for yourself alone",
    # Foundry's `sr` hides a roll from the GM, and Roll20's `sr` and `secretroll` from its roller.
    borrowed=("sr", "sroll", "secretroll"),
    needs=Needs.TABLE,
    visibility=Visibility.PRIVATE,
)
def self_roll(draft: Draft, dice: SecretDice) -> None:
    """Makes a secret roll that only you see. It works only if the game has no GM but you."""
    if set(draft.game.gms) - {draft.take_part().number}:
        raise NotAllowed(
            "self-roll",
            "A secret roll here goes to both you and the GMs, which may not be what you meant, "
            "so I rolled nothing. If it is, type !secret.",
        )
    secret.run(draft, dice)
