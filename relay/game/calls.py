"""A GM's call for a check, which is the one procedure that every game has."""

from collections.abc import Collection
from dataclasses import replace

from relay.game.procedure import Answer, Outlook, Pending, Play, ProcedureRules, Transition
from relay.parsing.attempts import Attempt
from relay.parsing.values import has_dice, number_of
from relay.text.wording import difficulty, listing, phrase


class Calls(ProcedureRules[Attempt]):
    name = "call"
    data = Attempt
    lapses = True

    def awaits(self, outlook: Outlook[Attempt]) -> Pending:
        attempt, (character,) = outlook.procedure.data, outlook.cast
        return Pending(
            f"call {', '.join(attempt.names)}",
            phrase("{} is called to check {}{}.", character, called_for(attempt), outlook.comment),
            "!roll",
            remind=outlook.can_answer(character),
            answers=(Answer(f"Roll for {character.name}", "roll", attempt=attempt),),
            more=(
                Answer(
                    f"Withdraw the call on {character.name}", "cancel", {"what": character.name}
                ),
            ),
            roll=attempt,
            acting=character.name,
        )

    def cancelled(self, play: Play[Attempt]) -> Transition[Attempt]:
        return Transition(None, phrase("{} withdraws the call on {}.", play.author, *play.cast))

    def is_possible(self, data: Attempt) -> bool:
        return bool(data.names)

    def renamed(self, data: Attempt, role: int, old: str, new: str) -> Attempt | None:
        names = tuple(new if each == old else each for each in data.names)
        return replace(data, names=names) if old in data.names else None

    def pruned(self, data: Attempt, skills: Collection[str]) -> Attempt | None:
        """Keep the call only if each name in it is a number, dice or one of these skills."""
        named = (name for name in data.names if number_of(name) is None and not has_dice(name))
        return data if all(name in skills for name in named) else None


CALLS = Calls()


def called_for(attempt: Attempt) -> str:
    """Return the check in words, with all its endings."""
    # A roll that takes no stat has its name among both the names and the options.
    own = ((word, n) for word, n in attempt.options.items() if n or (word,) != attempt.names)
    options = (f", {word}" if n is None else f", {word} {n}" for word, n in own)
    dice = "".join(f" {each}" for each in attempt.dice)
    amounts = "".join(f", {word} {amount}" for word, amount in attempt.amounts.items())
    endings = f"{dice}{''.join(options)}{amounts}{attempt.foe and f', at {attempt.foe}'}"
    return f"{listing(attempt.names)}{difficulty(attempt.shift)}{endings}"
