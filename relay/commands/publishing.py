"""A game's address on the web."""

import secrets

from relay.parser import Refusal
from relay.table.command import Who, command
from relay.table.turn import Turn


@command("publish", who=Who.GM)
def publish(turn: Turn) -> None:
    """Gives the chronicle and the players' sheets a web address that nobody can guess."""
    here = turn.game
    if turn.typed.args.lower() not in ("", "on"):
        raise Refusal("Type !publish, or !publish off.")
    if turn.world.web_url is None:
        raise Refusal("This bot has no web pages. Ask whoever hosts it to turn them on.")
    here.update(web_token=here.row.web_token or secrets.token_hex(16))
    turn.facts["url"] = link = turn.world.link(here)
    turn.announce(f"{turn.name} publishes {here.name}. Anyone with this link can read it: {link}")


@command("publish off", who=Who.GM)
def unpublish(turn: Turn) -> None:
    """Ends the game's web address for good. Links to cited rolls stay."""
    if turn.game.row.web_token is None:
        raise Refusal(f"{turn.game.name} is not published.")
    turn.game.update(web_token=None)
    turn.announce(f"{turn.name} withdraws {turn.game.name} from the web. Its link no longer works.")
