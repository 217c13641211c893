"""A game's address on the web."""

import secrets
from typing import Annotated

from relay.api import reach
from relay.api.command import Needs, Who
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.games import OwnGame
from relay.arguments.text import OneOf
from relay.game.game import Game
from relay.text.refusal import Refusal
from relay.text.wording import listing, phrase


@command("publish", title="Publish the chronicle", who=Who.GM, irreversible=True, whole_game=True)
def publish(draft: Draft, on: Annotated[bool, OneOf({"on": True})] = True) -> None:
    """Gives the chronicle and the players' sheets a web address that nobody can guess."""
    here = draft.game
    require_web(draft.request)
    here.update(web_token=here.row.web_token or secrets.token_hex(16))
    draft.facts["url"] = link = draft.world.link(here) or ""
    text = phrase(
        "{} publishes {}. Anyone with this link can read it: {}", draft.author, here.name, link
    )
    draft.announce(text)


@command(
    "publish off",
    "!publish off",
    "!publish off Salt Market",
    title="Withdraw the chronicle",
    needs=Needs.NOTHING,
)
def unpublish(draft: Draft, game: Annotated[Game | None, OwnGame("GAME")] = None) -> None:
    """Takes a game that you run off the web, whether it is open or shelved. Its link never works
    again, though links to cited rolls still do."""
    game = game or _game_meant(draft.request)
    if game.row.web_token is None:
        raise Refusal("not-published", f"{game.name} is not published.")
    game.update(web_token=None)
    text = phrase(
        "{} withdraws {} from the web. Its link no longer works.", draft.author, game.name
    )
    if draft.request.here and draft.request.here.id == game.id:
        draft.announce(text)
    else:
        draft.reply(text)


def require_web(request: Request) -> str:
    """Return the address of the bot's web pages, or refuse if it has none."""
    if request.world.web_url is None:
        raise Refusal("no-web", "This bot has no web pages. Ask whoever hosts it to turn them on.")
    return request.world.web_url


def _game_meant(request: Request) -> Game:
    """Return the game that a bare `!publish off` is about. It cannot be undone, so this asks
    wherever there is a second reading."""
    if not request.in_chat and request.in_game:
        if not request.is_gm:
            raise Refusal("not-gm", "Only a GM can use !publish off. Ask {}.", request.gm_names())
        return request.game
    rows = (row for row in reach.listed(request) if row.web_token and reach.runs(request, row))
    named = reach.by_name(rows)
    if not named:
        raise Refusal("not-published", "You run no game here that is published.")
    # A page is one game's even once that is shelved, and a private chat may be set to one.
    at_hand = request.game.id if request.in_game else request.incoming.game
    first, *others = named.values()
    if others or at_hand not in (None, first.id):
        choices = listing((f"!publish off {name}" for name in named), "or")
        raise Refusal("which-game", f"That cannot be undone, so say which game: {choices}")
    return request.world.game(first)
