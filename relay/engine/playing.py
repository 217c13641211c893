"""Playing one message, part by part, within its budget."""

from dataclasses import replace
from functools import partial

from adapters.events import Incoming
from adapters.messages import Message
from relay.api.draft import Draft
from relay.api.request import Request
from relay.commands.story import editing, held, side_scenes
from relay.engine.browsing import ACTION
from relay.engine.budget import Budget
from relay.engine.continuations import Continuations
from relay.engine.dispatch import Dispatcher
from relay.engine.identifying import request_of
from relay.engine.outcome import Outcome
from relay.engine.parts import Part, PartReader, Rest, Talk, TypedCommand
from relay.engine.sending import send_replies
from relay.game import library
from relay.mail.outbox import Letter, LetterKind
from relay.parsing.text import LONGEST_MESSAGE, MOST_LINES, lines_and_gaps
from relay.referee import keys
from relay.text.refusal import Refusal
from relay.text.wording import phrase
from storage import holds, people
from storage.holds import Hold
from storage.usage import OverBudget

_TOO_LONG = (
    f"That message was not passed on: the limit is {LONGEST_MESSAGE:,} characters and "
    f"{MOST_LINES} lines. Send prose in parts. Start a long list with !draw set, and go on with "
    "!draw add."
)
_UNSAVED = (
    "{}, I could not save your message, so none of it was rolled or passed on. "
    "Try it in smaller parts, and tell my host."
)


class Playing:
    """Plays one message.

    Each part gets a fresh request, since the part before may have changed the game, its commands,
    or who the sender is.
    """

    def __init__(
        self, request: Request, lines: list[str], dispatcher: Dispatcher, outcome: Outcome
    ) -> None:
        self._request = request
        self._lines = lines
        self._dispatcher = dispatcher
        self._outcome = outcome
        self._continuations = Continuations(request)
        self._directed = False  # Whether an `!in` has been followed.

    def play(self, length: int) -> None:
        """Play the message, unless its sender or its length in characters is past a limit."""
        request = self._request
        if not self._dispatcher.has_time_for(request):
            self._dispatcher.tell_of_overload(draft := Draft(request))
            self._pass_over(draft, self._lines, "too-much-in-a-minute")
            return
        budget, invocation = Budget(request.db.usage, len(self._lines)), request.incoming.invocation
        invoked = request.commands.get(invocation.command) if invocation else None
        is_file = invoked and invoked.takes_document and length < 2 * library.LONGEST_FILE
        if not is_file and (length > LONGEST_MESSAGE or len(self._lines) > MOST_LINES):
            self._refuse(self._lines, Refusal("message-too-long", _TOO_LONG))
        else:
            self._dispatcher.count_once(request, partial(self._play_parts, budget))
        self._dispatcher.count(request, budget)

    def decline(self) -> None:
        """Tell the sender that the message could not be saved."""
        draft = Draft(self._request)
        draft.answer_here(phrase(_UNSAVED, draft.author))
        self._pass_over(draft, self._lines, "cannot-save")

    def _play_parts(self, budget: Budget) -> None:
        """Play the parts in turn, until they end, the budget runs out or the sender is gone."""
        parts: list[Part] = []
        try:
            with budget:
                parts = self._read()
            while parts:
                part = parts[0]
                if isinstance(part, TypedCommand) and (
                    directed := side_scenes.directed(part.command, part.rest)
                ):
                    parts = self._direct(part, *directed, budget)
                    continue
                budget.note_reading(part.text)
                if not (self._play_part(part, budget) and (parts := parts[1:])):
                    return
                self._request = self._renewed(self._request.incoming)
                if not isinstance(parts[0], Rest):  # Read it again, by the commands that now apply.
                    with budget:
                        parts[:1] = PartReader(self._request).parts(_lines_in(parts[:1]))
        except OverBudget:
            self._stop(_lines_in(parts) or self._lines)

    def _read(self) -> list[Part]:
        """Return the message's parts. An invocation is always one."""
        reader, message = PartReader(self._request), self._request.incoming
        if message.invocation:
            return [reader.invoked("\n".join(self._lines), message.invocation)]
        first, *others = lines_and_gaps(message.text) if self._lines[1:] else self._lines
        first = self._continuations.with_marks(self._request, first)
        return reader.parts([first, *others], action=message.action)

    def _direct(self, part: TypedCommand, scene: str, text: str, budget: Budget) -> list[Part]:
        """Go on in the part of the story that `!in` names, and return the parts of its text. Those
        are the rest of the message."""
        request = self._request
        if request.place or self._directed or part.acting or part.shared:
            self._refuse(_lines_in([part]), side_scenes.NOT_DIRECTED)
            return []
        self._directed = True
        editing.note_private_text(request)
        action = text.startswith(ACTION)
        self._request = self._renewed(replace(request.incoming, scene=scene, action=action))
        if not self._request.doubt:
            Draft(self._request).settle_scene()
            self._request = self._renewed(self._request.incoming)
        self._continuations.note_directed(elsewhere=not _is_same_place(request, self._request))
        lines = lines_and_gaps(text.removeprefix(ACTION))
        with budget:
            return PartReader(self._request).parts(lines, action=action)

    def _play_part(self, part: Part, budget: Budget) -> bool:
        """Play or hold one part, and return whether the sender is still there for the next."""
        outcome, hold = self._outcome, self._continuations.hold_for(part)
        draft, played = self._dispatcher.play(self._request, part, outcome, budget, hold)
        request = draft.request
        outcome.played |= played
        if not played:
            outcome.rest += _lines_in([part])
        outcome.appeared.add(request.player.id)
        if draft.farewell:
            self._take_leave(draft.farewell)
            return False
        if request.in_browser and not people.proof(request.db, request.proof):  # It logged out.
            return False
        if not hold:
            self._continuations.note(draft, part, played)
        if draft.released:
            self._post(draft.released, budget)
        return True

    def _renewed(self, heard: Incoming) -> Request:
        """Return a fresh request for the same sender."""
        return request_of(self._request.world, self._request.verbs, heard)

    def _post(self, hold: Hold, budget: Budget) -> None:
        """Play held text as the prose that it was."""
        heard = replace(self._request.incoming, action=hold.action, formatting=held.FORMATTING)
        request = self._renewed(heard)
        posted = self._dispatcher.play(request, Talk(hold.text), self._outcome, budget)
        if posted.took_effect:
            holds.drop(request.db, id=hold.id)
            draft = Draft(posted.draft.request)
            scene = draft.game.side_scene
            whom = scene.name if scene else "the whole table"
            draft.answer_here(phrase("{}, {} now has what I held.", draft.author, whom))
            send_replies(draft, self._outcome)

    def _take_leave(self, farewell: Message) -> None:
        """Say goodbye to a player who has just been erased, without storing anything."""
        request = self._request
        if request.in_browser:
            letter = Letter(None, LetterKind.REPLY, farewell, request.now, request.origin)
            self._outcome.answers.append(letter)
        else:
            self._outcome.farewells.append((request.incoming, farewell))

    def _stop(self, unplayed: list[str]) -> None:
        """Tell the sender where the message went past its budget."""
        lead = "That is more work, text or dice than one message may ask for"
        text = f"{lead}, so I stopped, and changed nothing. Ask for less at a time."
        if (played := len(self._lines) - sum(map(bool, unplayed))) > 0:
            text = f"{lead}, so I stopped before its line {played + 1}. Send the rest again."
        self._refuse(unplayed, Refusal("over-budget", text))

    def _refuse(self, lines: list[str], refusal: Refusal) -> None:
        draft = Draft(self._request)
        self._dispatcher.refuse(draft, self._outcome, refusal)
        self._pass_over(draft, lines, refusal.code)

    def _pass_over(self, draft: Draft, lines: list[str], code: str) -> None:
        """Leave these lines unplayed. A room has still seen any key in them, so that ends."""
        request, outcome = self._request, self._outcome
        self._continuations.note_unread(request)
        if request.place:
            keys.revoke_all(draft, "\n".join(lines))
        send_replies(draft, outcome)
        outcome.appeared.add(request.player.id)
        outcome.rest += lines
        outcome.refuse(code)


def _is_same_place(one: Request, other: Request) -> bool:
    """Return whether prose would reach the same people from either request."""
    if one.doubt or other.doubt or not (one.at_table and other.at_table):
        return False
    return (one.game.id, one.game.scene) == (other.game.id, other.game.scene)


def _lines_in(parts: list[Part]) -> list[str]:
    return [line for part in parts for line in part.text.split("\n")]
