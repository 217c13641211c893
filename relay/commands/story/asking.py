"""Requests for a post: the GM's of players, and a player's of the GM."""

import re
from dataclasses import replace
from typing import Annotated

from relay.api.command import Pane, Who
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.characters import LivingNames, before_colon, leading_name
from relay.arguments.text import Spoken
from relay.commands.story import speech
from relay.game.models import ASKED, AnyCharacter, Ask
from relay.game.record import LineKind
from relay.parsing.text import fold
from relay.parsing.values import items_of
from relay.procedures.waits import ask_waits, open_asks, prompts
from relay.roster import attendance
from relay.text.refusal import Refusal
from relay.text.wording import mentions, phrase
from storage import record

MOST_ASKED = 50
_MORE_NAMES = re.compile(r"\s*(?:[,;&]|and\b)", re.IGNORECASE)


class AskedNames(LivingNames):
    """An argument that names players' characters, or is the word `none`. A player's nick stands for
    all the characters that they play."""

    offers_npcs = False

    def take(self, draft: Draft, text: str) -> tuple[str, str]:
        names, rest = before_colon(text)
        if not names:
            names, rest = leading_name(draft.request, text)
            if not names or _MORE_NAMES.match(text, len(names)):
                return text, ""
        return names, rest

    def parse(self, draft: Draft, text: str) -> list[AnyCharacter]:
        if fold(text) == "none":
            return []
        names = [
            name
            for item in items_of(text)
            for name in self._played_by(draft.request, item) or [item]
        ]
        found = super().parse(draft, ", ".join(names))
        if any(each.npc for each in found):
            raise Refusal(
                "ask-npc", "Only a player's character can be asked. Speak for an NPC with !say."
            )
        return found

    def _played_by(self, request: Request, nick: str) -> list[str]:
        """Return the names of the characters that a nick's owner plays. The list is empty if the
        word is `all`, a character's name or nobody's nick."""
        game = request.game
        if fold(nick) == "all" or game.cast.named(nick):
            return []
        member = attendance.by_lasting_name(game, nick)
        return [each.name for each in game.cast.played_by(member)] if member else []


@command(
    "ask",
    "!ask Vex: The lights go out. What do you do?",
    "!ask all",
    title="Ask for a post",
    pane=Pane.DESK,
    who=Who.GM,
    in_the_open=True,
    for_peers=True,
)
def ask(
    draft: Draft, characters: Annotated[list[AnyCharacter], AskedNames()], text: Spoken = ""
) -> None:
    """Asks players for a post, and waits until each has spoken or acted. Type !ask none to stop
    waiting."""
    game, earlier = draft.game, open_asks(draft.game)
    if not characters and not earlier:
        raise Refusal("nobody-asked", "Nobody has been asked for a post.")
    prose = speech.speak(draft, text) if text else None
    if characters:
        ids = tuple(each.id for each in characters)
        new = Ask(ids, record.last_seq(draft.db, game.id) + 1, prose.seq if prose else None)
        rest = (
            replace(each, characters=tuple(n for n in each.characters if n not in ids))
            for each in earlier
        )
        asks = (*(each for each in rest if each.characters or each.by), new)
        if sum(len(each.characters) for each in asks) > MOST_ASKED:
            raise Refusal(
                "too-many-asked",
                f"At most {MOST_ASKED} characters can be awaited for a post. Name fewer.",
            )
        game.state.put(ASKED, asks, game.scene_key)
        draft.record(
            phrase("{} asks {} for a post.", draft.author, mentions(characters)),
            LineKind.NOTE,
            prompt=prompts(draft.world, game, ask_waits(game, [new])),
        )
    else:
        game.state.put(ASKED, None, game.scene_key)
        draft.record(phrase("{} no longer waits for a post.", draft.author), LineKind.NOTE)


@command("ask gm", "!ask gm: Is the window open?", title="Ask the GM", in_the_open=True)
def ask_gm(draft: Draft, text: Spoken) -> None:
    """Puts a question to the GMs at the table, and waits until one of them has posted."""
    request, game, me = draft.request, draft.game, draft.request.me.number
    if not request.at_table:
        raise Refusal(
            "ask-in-private",
            "Everyone sees that question, so ask it at the table. To ask in private, type "
            "!whisper gm: TEXT",
        )
    if set(game.gms) <= {me}:
        raise Refusal("only-gm", "You are the only GM here. To wait on a player, !ask NAME: TEXT")
    others = [each for each in open_asks(game) if each.by != me]
    if len(others) >= MOST_ASKED:
        raise Refusal("too-many-asked", f"{MOST_ASKED} asks are waiting, which is the limit.")
    prose = speech.speak(draft, text)
    new = Ask((), record.last_seq(draft.db, game.id) + 1, prose.seq if prose else None, by=me)
    game.state.put(ASKED, (*others, new), game.scene_key)
    draft.record(
        phrase("{} asks the GM.", draft.author),
        LineKind.NOTE,
        prompt=prompts(draft.world, game, ask_waits(game, [new])),
    )
