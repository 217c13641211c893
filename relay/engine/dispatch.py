"""Sending each part of a message to what plays it, within the rates that its sender is allowed."""

from collections.abc import Callable
from functools import partial
from math import inf

from relay.api.draft import Draft
from relay.api.request import Doubt, Request
from relay.commands.dice import macros
from relay.commands.story import editing, held, speech
from relay.engine import permission
from relay.engine.budget import Budget
from relay.engine.drafting import Tried, try_draft
from relay.engine.outcome import Outcome
from relay.engine.parts import (
    InvokedCommand,
    Part,
    Talk,
    TypedCommand,
    Typo,
    is_for_table,
    takes_lines,
)
from relay.engine.running import run_command
from relay.engine.sending import send_replies
from relay.engine.throttle import Throttle
from relay.packs.files import StillReading
from relay.parsing.corrections import Correction, correction_in
from relay.parsing.prose import Prose, prose_of
from relay.people import credentials
from relay.referee import keys, lateness, posts, voices
from relay.referee.inline import InlineRolls
from relay.text.refusal import Refusal
from relay.text.wording import listing
from storage.holds import Hold
from storage.record import Line

_KEY_SHOWN = Refusal(
    "key-shown",
    "That held a key or an invitation code, so I did not pass it on, and it has ended. "
    "Get a new one with !key, !invite or !web, and send it to me only in private.",
)
_LINK_CODE_SHOWN = Refusal(
    "key-shown",
    "That held a code for linking rooms, so I did not pass it on, and it has ended. "
    "Get a new one with !table link, and type just !table link CODE in the other room.",
)
_KEY_ASTRAY = Refusal(
    "key-astray", "That held a key or a code, so I did nothing. Send just !login KEY or !join CODE."
)
_NO_SUCH_SCENE = Refusal(
    "unknown-scene",
    "You are in no side scene of that name, so nobody got that. !split lists yours, and each needs "
    "its whole name.",
)
_TAB_CLOSED = Refusal(
    "unknown-scene", "This side scene is closed to you, so nobody got that. Choose another tab."
)
_NOT_A_SEAT = (
    "Only I can read this chat, so nobody got that. To reach one person, type !whisper NICK: TEXT; "
    "to speak as your character, !say TEXT; for more, !help."
)
_EDIT_ASTRAY = "Nobody got that edit. Send it as a new message."
_IN_SPEECH = (
    "That looks like a !{} inside an aside or a character's words, so nobody got it. "
    "Send the command by itself."
)

# Whatever someone sends, prose too, uses up a share of the budgets that they have for a minute.
BUDGETS_A_MINUTE = 4
LEAST_SHARE = 0.01
USUAL_COMMANDS_A_MINUTE = 120  # A host who allows more commands allows more budgets too.


class Dispatcher:
    """Plays the parts of messages, and keeps each player's rates between them."""

    def __init__(self) -> None:
        self._commands = Throttle()
        self._hints = Throttle()
        self._load = Throttle()
        self._told_of_clash: set[tuple[int, str]] = set()  # Players, and their words.

    def expire(self, now: float) -> None:
        """Forget the counts of the minutes that have ended."""
        self._commands.expire(now)
        self._hints.expire(now)
        self._load.expire(now)

    def has_time_for(self, request: Request) -> bool:
        """Return whether the sender's message is to be read at all."""
        allowed = request.world.commands_per_minute
        budgets = BUDGETS_A_MINUTE * max(1, allowed / USUAL_COMMANDS_A_MINUTE)
        return self._load.count(request.player.id, request.at, 0) < budgets  # Adding 0 only reads.

    def tell_of_overload(self, draft: Draft) -> None:
        """Tell the sender that there is no time for them, once in their minute."""
        request = draft.request
        if self._load.count(request.player.id, request.at, 0) < inf:
            # An infinite load marks the sender as told, for the rest of their minute.
            self._load.count(request.player.id, request.at, inf)
            draft.answer_here(
                f"{request.player.nick}, that is more than I take from one person in a minute. "
                "Until the minute is up I will not run, pass on or record anything of yours."
            )

    def count(self, request: Request, budget: Budget) -> None:
        """Count what a message has used against its sender's minute."""
        self._load.count(request.player.id, request.at, max(budget.share_used, LEAST_SHARE))

    def count_once(self, request: Request, play: Callable[[], None]) -> None:
        """Play a message, and take back the count of its commands if it is set aside for later."""
        count = partial(self._commands.count, request.player.id, request.at)
        before = count(0)
        try:
            play()
        except StillReading:
            count(before - count(0))
            raise

    def play(
        self,
        request: Request,
        part: Part,
        outcome: Outcome,
        budget: Budget,
        hold: Hold | None = None,
    ) -> Tried:
        """Play the part, or add it to the hold, and send what that has to say.

        Raises `OverBudget` once what went past the budget has been undone.
        """
        draft = Draft(request, None if isinstance(part, Talk | Typo) else part.command)
        draft.edited = outcome.edited
        tried = Tried(draft, took_effect=False)
        if credentials.credentials_in(part.text) and not _expects_key(request, part):
            # A slip in private shows the key to nobody, and a guest may have no other proof.
            is_talk = isinstance(part, Talk) and request.at_table and not part.unknown_command
            if shown := request.place is not None or is_talk:
                keys.revoke_all(draft, part.text)
            ended = _LINK_CODE_SHOWN if credentials.TABLE_LINK in part.text else _KEY_SHOWN
            self.refuse(draft, outcome, ended if shown else _KEY_ASTRAY)
        elif request.doubt is Doubt.UNKNOWN:
            from_tab = request.incoming.scene == request.incoming.tab
            self.refuse(draft, outcome, _TAB_CLOSED if from_tab else _NO_SUCH_SCENE)
        elif hold:
            tried = try_draft(draft, lambda d: held.keep(d, hold, part.text), outcome, budget)
        elif isinstance(part, Typo):
            self.refuse(draft, outcome, _refusal_of(part))
        elif isinstance(part, Talk) and part.unknown_command and not request.place:
            self.refuse(draft, outcome, _refusal_of(Typo(part.text, ())))
        elif isinstance(part, Talk) and request.doubt:
            keep = partial(held.keep_for_a_scene, text=part.text)
            tried = try_draft(draft, keep, outcome, budget)
        elif isinstance(part, Talk) and (correction := _correction_in(request, part)):
            if self._within_rate(draft, outcome):
                tried = try_draft(draft, partial(_correct, correction=correction), outcome, budget)
        elif isinstance(part, Talk) and _has_no_game_chosen(request):
            keep = partial(held.keep_for_a_game, text=part.text)
            tried = try_draft(draft, keep, outcome, budget)
        elif isinstance(part, Talk):
            return self._talk(draft, part, outcome, budget)
        elif self._within_rate(draft, outcome):
            tried = self._command(draft, part, outcome, budget)
        # A correction that comes next may be meant for this text, even if it was refused.
        may_be_private = tried.draft.guard.private or not tried.took_effect
        if hold or (may_be_private and takes_lines(part) and not is_for_table(part)):
            editing.note_private_text(request)
        send_replies(tried.draft, outcome)
        return tried

    def refuse(self, draft: Draft, outcome: Outcome, refusal: Refusal) -> None:
        """Turn a message down without trying it. That counts as a command of the sender's."""
        if self._within_rate(draft, outcome):
            draft.answer_here(refusal.spans)
        outcome.refuse(refusal.code)

    def _command(
        self, draft: Draft, part: TypedCommand | InvokedCommand, outcome: Outcome, budget: Budget
    ) -> Tried:
        """Try a command, and tell its sender if its word also names a macro or a meter."""
        tried = draft, ran = try_draft(draft, lambda d: run_command(d, part), outcome, budget)
        request = draft.request
        if not ran and request.place and request.here and not draft.guard.private:
            draft.take_part()  # They have spoken at the table, even if to no effect.
        clash = part.clash if isinstance(part, TypedCommand) else ""
        # Only once while the bot runs, since they may keep the macro for another game.
        if clash and (request.player.id, clash) not in self._told_of_clash:
            self._told_of_clash.add((request.player.id, clash))
            draft.tell(macros.clash_notice(request.commands[clash], clash))
        return tried

    def _talk(self, draft: Draft, talk: Talk, outcome: Outcome, budget: Budget) -> Tried:
        """Post the prose, and then roll its dice on a second draft, which may fail alone."""
        request, edit = draft.request, draft.request.incoming.edit
        voiced = voices.voiced(request, talk.text, was_voiced=posts.edits_speech(request))
        inline = InlineRolls(request, voiced.character)
        if edit:
            prose = Prose(posts.spans_of_edit(request, voiced.text), [])
        else:
            prose = prose_of(voiced.text, inline.is_roll, request.incoming.formatting)
        kept: Line | None = None

        def narrate(draft: Draft) -> None:
            nonlocal kept
            if request.in_ooc_room or (request.is_audience and not edit):
                speech.chat(draft, prose.spans)
                return
            draft.take_part()
            kept = speech.narrate(draft, prose.spans, talk.unknown_command, voiced)
            inline.hint(draft)

        def roll(draft: Draft) -> None:
            lateness.require_timely(draft.request, f"[[{prose.rolls[0]}]]")
            inline.roll(draft, prose.rolls, kept)

        posted = Tried(draft, took_effect=False)
        if request.at_table:
            posted = try_draft(draft, narrate, outcome, budget)
        elif not (prose.rolls or request.place) and self._may_hint(request):
            draft.tell(_EDIT_ASTRAY if edit else _NOT_A_SEAT)
        send_replies(posted.draft, outcome)
        if prose.rolls:
            rolls = Draft(posted.draft.request)
            if self._within_rate(rolls, outcome):
                rolls = try_draft(rolls, roll, outcome, budget).draft
            send_replies(rolls, outcome)
        return posted

    def _may_hint(self, request: Request) -> bool:
        """Allow one hint a minute, or two bots could keep each other talking."""
        return self._hints.count(request.player.id, request.now) == 1

    def _within_rate(self, draft: Draft, outcome: Outcome) -> bool:
        """Count one command, and return whether it is allowed. The first time not, say so."""
        request, limit = draft.request, draft.world.commands_per_minute
        count = self._commands.count(request.player.id, request.at)
        if count == limit + 1:
            draft.answer_here(
                f"{request.player.nick}, that is over {limit:,} commands in a minute. "
                "I will ignore yours until the minute is up."
            )
        if count > limit:
            outcome.refuse("too-many-commands")
        return count <= limit


def _correction_in(request: Request, talk: Talk) -> Correction | None:
    """Return the `s/old/new/` that the talk is, if it is one and is any business of the bot's."""
    if request.incoming.action or (correction := correction_in(talk.text)) is None:
        return None
    is_unrecorded = request.in_side_chat or request.in_ooc_room or request.is_audience
    return None if is_unrecorded else correction


def _correct(draft: Draft, correction: Correction) -> None:
    permission.require_no_edit(draft.request)
    editing.correct(draft, correction)


def _refusal_of(typo: Typo) -> Refusal:
    if typo.in_speech:
        return Refusal("command-in-speech", _IN_SPEECH.format(typo.meant[0].name))
    meant = listing((f"!{each.name}" for each in typo.meant), "or")
    advice = f"Did you mean {meant}?" if meant else "Type !help."
    return Refusal("unknown-command", f"I have no such command. {advice}")


def _has_no_game_chosen(request: Request) -> bool:
    """Return whether someone who plays by private chat wrote in one that leads to no game."""
    in_chat = request.in_chat and not request.incoming.edit
    return in_chat and request.here is None and request.world.plays_by_chat(request.player.id)


def _expects_key(request: Request, part: Part) -> bool:
    """Return whether the part is a command, such as a private `!login`, that takes its key here."""
    if isinstance(part, Talk | Typo) or not isinstance(last := part.command.last, keys.Credential):
        return False
    if not request.place:
        return True
    first, *others = credentials.credentials_in(part.text)
    is_heeded = not (others or request.in_side_chat or request.incoming.edit)
    return is_heeded and bool(last.prefix_in_rooms) and first.startswith(last.prefix_in_rooms)
