"""The GM's powers over characters."""

from typing import Annotated

from relay.api import actors
from relay.api.command import Parameter, Who
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.characters import Controlled, Living, Party
from relay.arguments.people import PersonName
from relay.arguments.skills import Ratings
from relay.arguments.text import Items
from relay.commands.actions import initiative
from relay.game import secrecy
from relay.game.models import AnyCharacter, Fate
from relay.game.system import Feature
from relay.parsing.names import parted_by_and
from relay.procedures import lifecycle
from relay.procedures.waits import awaited
from relay.referee.keys import offer_key
from relay.referee.rating import consequences, rate, revise
from relay.roster import attendance
from relay.roster.attendance import Attendee
from relay.text.form import Form
from relay.text.refusal import Refusal
from relay.text.wording import Wording, echo, joined, listing, mentions, phrase


class RatingNames(Items):
    """What is to be taken off a sheet."""

    usage = "SKILL"

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        held = draft.game.system.sheets.names(draft.subject.sheet) if draft.subject else ()
        return form.choice("Remove", held)


class NextPlayer(PersonName):
    """The person who is to get a character. The refusal allows for `!give Vex: a rope`."""

    def parse(self, draft: Draft, text: str) -> Attendee:
        nick = text.removeprefix("to ")
        if draft.subject and not attendance.knows(draft.world, draft.game, nick):
            raise Refusal(
                "unknown-person",
                "Nobody here is called {}; see !who. This hands {} to another player. "
                "For gear, type !note {}: TEXT",
                echo(nick),
                draft.subject,
                draft.subject,
            )
        return super().parse(draft, nick)


@command("set", title="Set ratings", who=Who.GM, for_peers=True)
def set_ratings(draft: Draft, character: Controlled, ratings: Ratings) -> None:
    """Sets ratings on any sheet."""
    actors.require_chair_over(draft, character)
    draft.record(
        phrase("{} sets {}: {}.", draft.author, character, rate(draft, character, ratings))
    )


@command("unset", title="Remove a rating", who=Who.GM, for_peers=True)
def unset(draft: Draft, character: Controlled, skills: Annotated[list[str], RatingNames()]) -> None:
    """Removes a skill or the like from any sheet."""
    actors.require_chair_over(draft, character)
    removed, followed = [], dict[str, bool]()
    for skill in parted_by_and(skills, draft.game.system.sheets.names(character.sheet)):
        revised = draft.game.system.sheets.unset(character, skill)
        character, moved = revise(draft.request, character, revised.sheet)
        removed.append(revised.text)
        followed |= moved
    also = consequences(character, followed)
    text = phrase("{} unsets {}'s {}{}.", draft.author, character, listing(removed), also)
    draft.record(text, prompt=lifecycle.drop_lost_skills(draft.game))


@command(
    "give",
    "!give Vex: bob",
    title="Hand over a character",
    who=Who.GM,
    in_the_open=True,
    whole_game=True,
)
def give(draft: Draft, character: Living, player: Annotated[Attendee, NextPlayer()]) -> None:
    """Hands a character to someone at this table. An NPC's ratings then become public, but not the
    GMs' notes on it."""
    member = attendance.enrolled(draft.world, draft.game, player)
    if character.player == member.number:
        raise Refusal(
            "already-plays", "{} already plays {}.", draft.request.name_of(member.number), character
        )
    given = draft.game.cast.handed_to(character, member.number)
    if character.player is not None:
        attendance.pass_nick_on(draft.world, draft.game, character.player)
    opened = ""
    if character.npc:
        draft.game.cast.note_action(given)  # This keeps its new player from remaking it by `!new`.
        opened = " All its ratings are now public, and the GMs' notes on it stay hidden."
    draft.record(
        phrase(
            "{} gives {} to {}.{}",
            draft.author,
            given,
            draft.request.name_of(member.number),
            opened,
        )
    )
    offer_key(draft, member)


@command("retire", "!retire Vex", who=Who.GM, for_peers=True)
def retire(draft: Draft, character: Living) -> None:
    """Takes a character out of play. Its sheet is kept, and its player may make another."""
    _end(draft, character, Fate.RETIRED)


@command("kill", "!kill Vex", who=Who.GM, for_peers=True)
def kill(draft: Draft, character: Living) -> None:
    """Declares a character dead. Its sheet is kept, and its player may make another."""
    _end(draft, character, Fate.DEAD)


@command(
    "award",
    "!award Vex",
    "!award all",
    title="Award an advance",
    feature=Feature.ADVANCEMENT,
    who=Who.GM,
)
def award(draft: Draft, characters: Party) -> None:
    """Gives one advance to each character that you name."""
    # NPCs that the table has not met get their own entry, since they would hide a shared one.
    known = list(filter(secrecy.view(draft.game).knows, characters))
    for group in filter(None, (known, [each for each in characters if each not in known])):
        prompt = grant_advances(draft.request, group)
        draft.record(
            phrase("{} awards an advance to {}.", draft.author, mentions(group)), prompt=prompt
        )


def grant_advances(request: Request, characters: list[AnyCharacter]) -> str:
    """Give each character an advance, and return the prompt for spending it."""
    for character in characters:
        request.game.cast.save(character, advances=character.advances + 1)
    return f"Save it, or spend it: {request.commands['advance'].synopsis}"


def _end(draft: Draft, character: AnyCharacter, fate: Fate) -> None:
    """Take a character out of play and the turn order, and record that with what to do next."""
    game = draft.game
    actors.require_chair_over(draft, character)
    leaving, next_turn = _leave_turn_order(draft, character)
    character = game.cast.save(character, fate=fate)
    lifecycle.lapse(game, character)
    prompts: list[Wording] = [lifecycle.stranded(game, character)]
    if character.player is not None and not game.cast.played_by(character.player):
        player = awaited(draft.world, game, [character.player])
        prompts.append(phrase("{}: !new makes your next character.", player))
    draft.facts |= draft.request.view.condition_facts(character)
    text = phrase("{} declares {} {}.", draft.author, character, fate)
    draft.record(joined(" ", [text, leaving]), prompt=joined(" ", [*prompts, next_turn]))


def _leave_turn_order(draft: Draft, character: AnyCharacter) -> tuple[Wording, Wording]:
    """Take a character out of the turn order, and return the text and the prompt that are still to
    be sent. The fate of an NPC that the table has not met is hidden, so its leaving is an entry of
    its own, which says no more than that."""
    if not (places := initiative.places_of(draft.request, character)):
        return "", ""
    text, prompt = initiative.remove(draft, places)
    if secrecy.view(draft.game).knows(character):
        return text, prompt
    draft.record(text, prompt=prompt, commented=False)
    return "", ""
