"""Who a game's GMs are."""

from typing import Annotated

from relay.api.command import Who
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.arguments.people import PersonName
from relay.game.models import GMS
from relay.game.secrecy import Visibility
from relay.parsing.text import fold
from relay.referee.keys import offer_key
from relay.roster import attendance
from relay.roster.attendance import Attendee
from relay.text.refusal import NotAllowed, Refusal
from relay.text.wording import phrase


class GmName(PersonName):
    """A GM. If several people have the nick, this means the one who is a GM."""

    def parse(self, draft: Draft, text: str) -> Attendee:
        named = [gm for gm in map(draft.game.member, draft.game.gms) if fold(gm.nick) == fold(text)]
        return attendance.as_last_heard(named[0]) if len(named) == 1 else super().parse(draft, text)


class NewGmName(PersonName):
    """Someone to make a GM. If several have the nick, this means the one who is here, so long as
    the others are GMs already."""

    def parse(self, draft: Draft, text: str) -> Attendee:
        return attendance.find(draft.world, draft.game, text, unlikely=draft.game.gms)


@command("gm", title="Who runs this game", visibility=Visibility.ASKER, near_private=True)
def gm(draft: Draft) -> None:
    """Shows who runs this game."""
    draft.reply(phrase("{} is run by {}.", draft.game.name, draft.request.gm_names()))


@command("gm add", "!gm add bob", title="Add a GM", who=Who.GM_OR_OPERATOR, whole_game=True)
def add_gm(draft: Draft, person: Annotated[Attendee, NewGmName()]) -> None:
    """Makes someone a GM too. They can then see every secret of the game."""
    here = draft.game
    member = attendance.enrolled(draft.world, here, person)
    if member.number in here.gms:
        raise Refusal("already-gm", "{} is a GM already.", draft.request.name_of(member.number))
    here.state.put(GMS, (*here.gms, member.number))
    attendance.inherit_nick(draft.world, here, member)
    draft.record(phrase("{} makes {} a GM.", draft.author, draft.request.name_of(member.number)))
    offer_key(draft, member)


@command(
    "gm remove", "!gm remove bob", title="Remove a GM", who=Who.GM_OR_OPERATOR, whole_game=True
)
def remove_gm(draft: Draft, person: Annotated[Attendee, GmName()]) -> None:
    """Stops someone being a GM. Only they, or a room's operator, can do that to the founder."""
    here, member = draft.game, person.member
    if member is None or member.number not in here.gms:
        raise Refusal(
            "not-a-gm", "They are not a GM. {} is run by {}.", here.name, draft.request.gm_names()
        )
    if len(here.gms) == 1:
        raise Refusal("last-gm", "A game needs a GM. First add another with !gm add NICK.")
    founder, request = here.row.founder_id, draft.request
    if (
        founder
        and member.player_id == founder
        and not (request.player.id == founder or request.is_operator)
    ):
        raise NotAllowed(
            "remove-founder",
            "{} founded this game, so only they or a room's operator can remove them.",
            request.name_of(member.number),
        )
    here.state.put(GMS, tuple(number for number in here.gms if number != member.number))
    draft.record(
        phrase(
            "{} is no longer a GM, by {}'s word.",
            draft.request.name_of(member.number),
            draft.author,
        )
    )
    attendance.pass_nick_on(draft.world, here, member.number)
