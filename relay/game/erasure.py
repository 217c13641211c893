"""Forgetting a player, for `!forget me` and for the host alike.

In each game they stay on as a member with no name and no player, like one that was imported, so the
record, the sheets and every undo hold together. A game that was theirs alone goes with them.
"""

from collections.abc import Mapping

from adapters.messages import Phrase
from relay.game import reminders
from relay.game.anonymity import NOBODY, Anonymiser
from relay.game.game import HOST, Entry, Game
from relay.game.models import GMS
from relay.game.record import LineKind
from relay.game.replies import Replies
from relay.game.world import World
from relay.wording import joined, mentions, phrase
from storage import browsers, erasure, games, mail
from storage.games import Member


def forget(world: World, replies: Replies, player_id: int) -> None:
    db = world.db
    with db.usage.exempt():
        for game in map(world.game, games.of_player(db, player_id)):
            member = game.member_for(player_id)
            assert member is not None
            if is_solitary(game):
                games.erase(db, game.id)
            else:
                _leave(world, replies, game, member)
        erasure.drop_player(db, player_id)


def is_solitary(game: Game) -> bool:
    return game.row.table_id is None and not games.member(game.db, game.id, number=2)


def is_last_gm(game: Game, member: Member) -> bool:
    return [gm for gm in game.gms if game.member(gm).player_id] == [member.number]


def _leave(world: World, replies: Replies, game: Game, member: Member) -> None:
    anonymiser = Anonymiser(game, member)
    news = _news(game, member) if game.played else ()
    worth_telling = game.played and (anonymiser.has_lines or game.has_stake(member))
    gives_up_chair = member.number in game.gms and not is_last_gm(game, member)
    anonymiser.rewrite_game()
    _rewrite_mail(world, game, anonymiser)
    if worth_telling:
        if gives_up_chair:
            game.state.put(GMS, tuple(gm for gm in game.gms if gm != member.number))
        _, said = game.add_entry(Entry(LineKind.CHANGE, HOST, news, world.clock(), hidden=False))
        if game.row.open:
            replies.result(game, said)
        reminders.track(game, world.clock())


def _news(game: Game, member: Member) -> Phrase:
    lead = f"A player has been forgotten. Their prose is gone, and their results are {NOBODY}'s."
    played = mentions(game.cast.played_by(member.number))
    unplayed = phrase("Nobody plays {} now: a GM can !give or !retire.", played) if played else ""
    chair = "The game has no GM now: a room's operator can !gm add one, and so can the host."
    return joined(" ", [lead, unplayed, chair * is_last_gm(game, member)])


def _rewrite_mail(world: World, game: Game, anonymiser: Anonymiser) -> None:
    """What waits for the game's rooms and other players, or is kept for their browsers."""
    db = world.db
    others = [each.player_id for each in games.members_of(db, game.id) if each.player_id]
    addresses: list[Mapping[str, object]] = [
        *({"network": network, "room": room} for network, room in world.rooms(game)),
        *({"player_id": player_id} for player_id in others),
    ]
    for letter in (each for address in addresses for each in erasure.letters_for(db, **address)):
        if letter.id and (kept := anonymiser.letter(letter.message)) != letter.message:
            mail.leave(db, letter.id, kept)
    for row in (each for player_id in others for each in erasure.inbox_of(db, player_id)):
        if (kept := anonymiser.letter(row.message)) is None:
            browsers.drop(db, row)
        elif kept != row.message:
            erasure.rewrite_in_inbox(db, row, kept)
