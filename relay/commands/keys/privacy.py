"""What the bot keeps of people, and erasing it."""

import re
from typing import Annotated

from relay.api import reach
from relay.api.command import Argument, Needs, Parameter
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.erasure import forgetting
from relay.game.secrecy import Visibility
from relay.mail import inbox, relaying
from relay.parsing.text import fold
from relay.roster import admission
from relay.text.form import Form
from relay.text.refusal import Misuse, Refusal
from relay.text.wording import count, listing
from storage import games, mail, people

_STORED = (
    "I store your nick, the account or address that I know you by, your macros and a hash of any "
    "key. I keep rolls, and in an open game its sheets and all prose but ((asides)), until that "
    "game is erased. A whisper is kept until it is delivered, or in a browser for "
    f"{inbox.DAYS_KEPT} days. My host can read all of this, and may have backups."
)
_WHAT_GOES = (
    "That would erase for good, in all your games, how I know you, your key, macros and mail, and "
    "your prose and comments. Your results stay on the record under no name. Your characters, "
    "notes and titles stay too, and so does what others have written of you."
)
_UNKNOWN_HERE = (
    " In this chat I know you from no table. If you play in a room, it may hide from me that this "
    "is you, so type it there too."
)


class ForgetMe(Argument[bool]):
    """The word `me`, parsed as whether `confirm` follows it."""

    usage = "me"

    def parse(self, draft: Draft, text: str) -> bool:
        if not (typed := re.fullmatch(r"me([ :,]+confirm)?", fold(text))):
            raise Misuse("usage", "This erases you as a player, and nothing else.")
        return bool(typed[1])

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        return "me confirm" if form.confirm() else ""


@command("privacy", needs=Needs.NOTHING, visibility=Visibility.ASKER)
def privacy(draft: Draft) -> None:
    """Says what the bot stores, and where this table is relayed and published."""
    request = draft.request
    table = f"{_relayed(request)} {_published(request)}" if request.here else ""
    if request.in_game and request.game.table_rules.record == "sessions":
        table += " Here, prose is recorded only during a session."
    table += "\n" if table else ""
    draft.reply(f"{_STORED}\n{table}To have me erase what I hold of you, type !forget me.")


@command(
    "forget", "!forget me", title="Erase yourself", needs=Needs.NOTHING, visibility=Visibility.ASKER
)
def forget(draft: Draft, me: Annotated[bool, ForgetMe()]) -> None:
    """Erases you as a player, with your prose, for good. It asks you to confirm."""
    unknown = "" if games.of_player(draft.db, draft.request.player.id) else _UNKNOWN_HERE
    if not me:
        warning = unknown or _cost_to_games(draft.request)
        draft.reply(f"{_WHAT_GOES}{warning} To go ahead, type !forget me: confirm")
        return
    # Being forgotten resets every rate limit, so it is allowed only once a minute.
    if not mail.first_hearing(
        draft.db, "forget", f"{draft.request.proof} {draft.request.now // 60}"
    ):
        raise Refusal(
            "forgotten-just-now", "I forgot you only a moment ago. Try again in a minute."
        )
    draft.move_to(None)
    forgetting.forget(draft.world, draft.replies, draft.request.player.id)
    text = "I have forgotten you. If you speak where I can hear, I will know you as someone new."
    if admission.is_banned_by_host(draft.db, proofs=[draft.request.proof]):
        text = "I have forgotten you, but for a digest of each account. My host's ban stands."
    elif people.proof(draft.db, draft.request.proof):
        text = (
            "I have forgotten the player that you were logged in as. I still know you as you were "
            "before that !login; to erase that too, type !forget me again."
        )
    draft.say_farewell(text + unknown)


def _relayed(request: Request) -> str:
    """Return a sentence on which rooms and seats hear this table."""
    if request.place and request.in_ooc_room:
        beside = relaying.described(request.world, request.world.rooms_beside(request.place))
        return f"Talk here stays in {beside}, and is not recorded. Results go to the game."
    if scene := request.game.side_scene:
        return (
            f"What is said in {scene.name} goes to its players, the GMs and any room that it has."
        )
    rooms, seats = request.world.rooms(request.game), len(request.game.seated())
    ends = [relaying.described(request.world, rooms)] if rooms else []
    ends += [f"{count(seats, 'seat')} by direct chat or browser (see !who)"] if seats else []
    return f"What is said at this table goes to {', and to '.join(ends) or 'nobody'}."


def _published(request: Request) -> str:
    """Return a sentence on whether the game is recorded, and who can read it on the web."""
    if not request.game.played:
        return "No game is open, so no prose is recorded."
    if request.world.link(request.game):
        return (
            f"{request.game.name} is published: anyone with its link can read all but its secrets."
        )
    if request.world.web_url:
        return f"{request.game.name} is not published, but a GM can do that; a !cite has a link."
    return f"{request.game.name} is not on the web, but my host can export it."


def _cost_to_games(request: Request) -> str:
    """Return sentences on the games that would be erased, or be left with no GM.

    In a room they are only counted, since it is not told the names of the sender's other games.
    """
    mine = list(map(request.world.game, reach.mine(request)))
    alone = [game.name for game in mine if forgetting.is_solitary(game)]
    run = [
        game.name
        for game in mine
        if (member := game.member_for(request.player.id)) and forgetting.is_last_gm(game, member)
        if not forgetting.is_solitary(game)
    ]
    erased, left = (count(len(x), "game") if request.place else listing(x) for x in (alone, run))
    erases = f" It erases {erased}, where you are alone." if alone else ""
    leaves = f" It leaves {left} with no GM, so first !gm add NICK there." if run else ""
    return erases + leaves
