"""What is said when a player's settings or server turn private mail away. It quotes none of it."""

from adapters.messages import Name
from relay.game import attendance
from relay.game.outbox import LetterKind, LockedOut
from relay.game.replies import Replies, message
from relay.game.world import World
from relay.people.presence import Place
from relay.wording import phrase
from storage import games, people

_WAITING = "Your whisper to {} is waiting: their chat turns my private messages away."
_GIVEN_UP = (
    "A server refused a line of your whisper to {}, perhaps for a word in it. "
    "Reword it, and send it again."
)


def tell(world: World, replies: Replies, locked: LockedOut) -> None:
    if (player := people.player(world.db, id=locked.player_id)) is None:
        return
    text = _GIVEN_UP if locked.given_up else _WAITING
    for sender in locked.whisperers:
        if people.player(world.db, id=sender):
            replies.to_player(sender, LetterKind.REPLY, message(phrase(text, Name(player.nick))))
    if locked.advice:
        _advise(world, replies, locked, locked.advice)


def _advise(world: World, replies: Replies, locked: LockedOut, advice: str) -> None:
    """In each of their tables' rooms where they are now, or else in all on that network."""
    rooms: dict[Place, Name] = {}
    for row in games.of_player(world.db, locked.player_id):
        game = world.game(row)
        if member := game.member_for(locked.player_id):
            name = attendance.name_of(world, game, member)
            rooms |= {place: name for place in world.rooms(game) if place[0] == locked.network}
    present = [
        place
        for place in rooms
        if any(locked.proof in person.proofs for person in world.presence.people(place) or ())
    ]
    for place in present or rooms:
        text = phrase(
            "{}: I have a private message for you, but your chat turns it away. {} "
            "It will wait until then.",
            rooms[place],
            advice,
        )
        replies.to_room(place, LetterKind.REPLY, message(text))
