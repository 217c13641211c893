"""The practice table's web pages, made in this process."""

from contextlib import suppress

from relay.game import secrecy
from relay.game.models import Character
from relay.web import pages


def public_id(name):
    return Character(0, name, None, None).public_id


def sheet_of(name):
    return f"characters/{public_id(name)}"


def every_page(table):
    """Of a published game: all that its link, and the links of its cited rolls, lead to."""
    world, game = table.practice.world, table.game

    def page(make, **asked):
        asked = {"game": game.row.web_token, **{k: str(v) for k, v in asked.items()}}
        with suppress(pages.Missing):
            yield make(pages.PageRequest(table.db, world.catalogue, asked))

    for make in (pages.story, pages.contents, pages.cast, pages.dice):
        yield from page(make)
    yield from page(pages.story, **{"from": 0})
    for character in game.cast.all():
        yield from page(pages.character, character=secrecy.view(game).address_of(character))
    for (token,) in table.query("SELECT token FROM citations"):
        yield from page(pages.roll, roll=token)
