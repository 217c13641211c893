"""Choosing whose words one's prose is. That is a setting, so it makes no entry."""

from typing import Annotated

from relay.api import actors
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.text import Offered
from relay.game.secrecy import Visibility
from relay.text.refusal import Refusal
from relay.text.wording import phrase


def _voices(request: Request, _: object) -> list[str]:
    game = request.game
    return [
        *(c.name for c in game.cast.in_play() if actors.may_voice(game, request.member, c)),
        "off",
    ]


@command(
    "voice",
    "!voice Vex",
    "!voice off",
    title="Set your voice",
    aliases=("speakas",),
    visibility=Visibility.ASKER,
    timeless=True,
    reserved=False,
)
def voice(
    draft: Draft, name: Annotated[str, Offered("NAME, or off", "Character", _voices)] = ""
) -> None:
    """Makes all your prose a character's. Type !voice off to end that."""
    if name.lower() in ("off", "none"):
        draft.take_voice(None)
    elif name:
        character = actors.actor(draft, name)
        if not actors.may_voice(draft.game, draft.request.me, character):
            raise Refusal(
                "not-your-voice",
                "{} is a player's character. To speak for them once, type !say {}: TEXT",
                character,
                character,
            )
        draft.take_voice(character)
    if speaker := actors.voice(draft.request):
        actors.use(draft, speaker)  # An NPC is named only in private: the table may not know it.
        text = phrase("{}, you speak as {} until you type !voice off.", draft.author, speaker)
    else:
        text = phrase("{}, you speak as yourself. !voice NAME changes that.", draft.author)
    draft.reply(text)
