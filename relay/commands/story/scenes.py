"""Game sessions and scenes."""

from dataclasses import replace
from typing import Annotated

from adapters.messages import THE_GAME
from relay.api.command import Pane, Who
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.arguments.text import BareComment, Caption
from relay.commands.characters.gm_characters import grant_advances
from relay.game.models import SCENE, SESSION, GameSession
from relay.game.record import LineKind
from relay.game.secrecy import Visibility
from relay.parsing.prose import LONGEST_COMMENT
from relay.procedures.waits import pending
from relay.text.refusal import Refusal
from relay.text.wording import count, joined, mentions, phrase, quote


class SceneTitle(Caption):
    usage = "TITLE"
    harmless = True


@command("session", title="Show the session", visibility=Visibility.ASKER)
def session(draft: Draft) -> None:
    """Shows whether a game session is running."""
    current = draft.game.state.get(SESSION)
    if current and current.running:
        draft.reply(f"Session {current.number} is running. A GM ends it with !session end.")
    else:
        draft.reply("No session is running. A GM starts one with !session start.")


@command("session start", title="New session", who=Who.GM, whole_game=True)
def start_session(draft: Draft, title: Annotated[str, BareComment("TITLE")] = "") -> None:
    """Starts a game session."""
    last = draft.game.state.get(SESSION) or GameSession(0, running=False)
    if last.running:
        raise Refusal(
            "session-running", f"Session {last.number} is still running. Type !session end first."
        )
    draft.game.state.put(SESSION, GameSession(last.number + 1, running=True))
    draft.facts["title"] = f"Session {last.number + 1}"
    hint = "When it is over, !session end gives each player's character an advance."
    if draft.game.system.advancement is None:
        hint = "When it is over, type !session end."
    if draft.comment:  # The title is the game's, and not the sender's own words.
        draft.comment_with(replace(draft.comment, member=THE_GAME))
    draft.record(f"Session {last.number + 1} begins.", LineKind.SESSION)
    draft.tip("end a session", hint)


@command("session end", title="End the session", who=Who.GM, whole_game=True)
def end_session(draft: Draft) -> None:
    """Ends the game session. In a game with advances, every player's character gets one."""
    game = draft.game
    current = game.state.get(SESSION)
    if current is None or not current.running:
        raise Refusal("no-session", "No session is running. Start one with !session start.")
    game.state.put(SESSION, GameSession(current.number, running=False))
    party = game.cast.of_players() if game.system.advancement else []
    prompts = [grant_advances(draft.request, party)] if party else []
    earned = phrase(", with an advance for {}", mentions(party, most=30)) if party else ""
    if open_ends := sum(wait.remind for wait in pending(game)):
        prompts.append(f"Still pending: {count(open_ends, 'thing')}; see !status.")
    draft.record(phrase("Session {} ends{}.", current.number, earned), prompt=joined(". ", prompts))


@command(
    "scene",
    "!scene The docks at night",
    title="New scene",
    pane=Pane.TABLE,
    who=Who.GM_TO_CHANGE,
    for_peers=True,
)
def scene(draft: Draft, title: Annotated[str, SceneTitle()] = "") -> None:
    """Starts a scene, or shows the current one."""
    if not title:
        now = draft.game.state.get(SCENE, draft.game.scene_key)
        draft.reply(phrase("The scene is {}.", quote(now)) if now else "No scene yet: !scene TITLE")
        return
    if len(title) > LONGEST_COMMENT:
        raise Refusal(
            "title-too-long", f"A scene's title holds at most {LONGEST_COMMENT} characters."
        )
    draft.game.state.put(SCENE, title, draft.game.scene_key)
    draft.facts["title"] = title
    draft.record(phrase("Scene: {}", quote(title)), LineKind.SCENE)
