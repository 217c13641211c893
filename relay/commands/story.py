"""Game sessions, scenes and game time."""

from relay.commands.casting import grant_advances
from relay.parser import LONGEST_COMMENT, Refusal, minutes_of, tidy
from relay.table.command import Heard, Who, command
from relay.table.pending import new_prompts, pending
from relay.table.record import LineKind
from relay.table.turn import Turn
from relay.table.values import MINUTE, SCENE, SESSION, Session
from relay.table.wording import count, listing, quote, span


@command("session", heard=Heard.ASKER)
def session(turn: Turn) -> None:
    """Shows whether a game session is running."""
    current = turn.game.things.get(SESSION)
    if turn.typed.args:
        raise Refusal("Type !session start or !session end.")
    if current and current.running:
        turn.reply(f"Session {current.number} is running. A GM ends it with !session end.")
    else:
        turn.reply("No session is running. A GM starts one with !session start.")


@command("session start", who=Who.GM)
def start_session(turn: Turn) -> None:
    """Starts a game session."""
    last = turn.game.things.get(SESSION) or Session(0, running=False)
    if last.running:
        raise Refusal(f"Session {last.number} is still running. Type !session end first.")
    turn.game.things.put(SESSION, Session(last.number + 1, running=True))
    turn.facts["title"] = f"Session {last.number + 1}"
    title = turn.typed.raw.lstrip("# ")
    hint = "When it is over, !session end gives each player's character an advance."
    turn.record(f"Session {last.number + 1} begins.", LineKind.SESSION, comment=title, hint=hint)


@command("session end", who=Who.GM)
def end_session(turn: Turn) -> None:
    """Ends the game session, and gives every player's character one advance."""
    current = turn.game.things.get(SESSION)
    if current is None or not current.running:
        raise Refusal("No session is running. Start one with !session start.")
    turn.game.things.put(SESSION, Session(current.number, running=False))
    party = [character for character in turn.game.cast.in_play() if not character.npc]
    prompt = grant_advances(turn, party) if party else ""
    earned = f", with an advance for {listing((c.name for c in party), most=30)}" if party else ""
    if open_ends := sum(wait.remind for wait in pending(turn.game)):
        prompt += f". Still pending: {count(open_ends, 'thing')}; see !status."
    turn.record(f"Session {current.number} ends{earned}.", prompt=prompt.lstrip(". "))


@command("scene", "[TITLE]", "!scene The docks at night", who=Who.GM_TO_CHANGE, free_text=True)
def scene(turn: Turn) -> None:
    """Starts a scene, or shows the current one."""
    title = tidy(turn.typed.raw)
    if not title:
        current = turn.game.things.get(SCENE)
        turn.reply(f"The scene is {quote(current)}." if current else "No scene yet: !scene TITLE")
        return
    if len(title) > LONGEST_COMMENT:
        raise Refusal(f"A scene's title holds at most {LONGEST_COMMENT} characters.")
    turn.game.things.put(SCENE, title)
    turn.facts["title"] = title
    turn.record(f"Scene: {quote(title)}", LineKind.SCENE)


@command("time", "[+40m]", "!time +1h30m", "!time", who=Who.GM_TO_CHANGE)
def time(turn: Turn) -> None:
    """Moves game time on, or shows it. Only a GM moves it."""
    game = turn.game
    if not turn.typed.args:
        turn.reply(f"Game time is {span(game.minute)} from the start.")
        return
    passed = minutes_of(turn.typed.args)
    if not passed:
        raise turn.usage("Say how much time passes, in minutes, hours, days, weeks or months.")
    before, waiting = _conditions(turn), pending(game)
    game.things.put(MINUTE, game.minute + passed)
    changed = [
        f" {name} is {now}." for name, now in _conditions(turn).items() if now != before[name]
    ]
    text = f"Game time moves on by {span(passed)}.{''.join(changed)}"
    turn.record(text, prompt=new_prompts(turn.world, game, waiting))


def _conditions(turn: Turn) -> dict[str, str]:
    game = turn.game
    return {
        c.name: game.system.sheets.view(game, c).condition for c in game.cast.in_play() if c.known
    }
