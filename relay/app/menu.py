"""The menu of commands that adapters get, made from the commands' declarations."""

from contextlib import AsyncExitStack
from functools import cached_property
from typing import TYPE_CHECKING

from adapters.events import Incoming
from adapters.menu import Field, Menu, MenuItem
from relay.api.command import Argument, Command
from relay.engine.core import Engine
from relay.game.world import World
from relay.systems.installed import VERBS
from storage.readonly import read_only

if TYPE_CHECKING:
    from relay.web.seat.reader import SeatReader


class Completer(AsyncExitStack):
    """Gives adapters the menu, and completes arguments as people type. It reads the database on
    other threads than the engine's, so that keystrokes never hold up play."""

    def __init__(self, world: World) -> None:
        super().__init__()
        self._world = world

    @property
    def menu(self) -> Menu:
        commands = dict.fromkeys(VERBS.shared.values())
        return Menu(tuple(_item(each) for each in commands if each.on_menu), self._complete)

    async def _complete(self, typed: Incoming, field: str) -> list[str]:
        from relay.web.render_pool import Busy

        try:
            return await self._reader.read(
                lambda world: Engine(world).complete(typed, field), typed.sender.proofs
            )
        except Busy:
            return []

    @cached_property
    def _reader(self) -> "SeatReader":
        """Return the reader, which is made at first use because most hosts never need it."""
        from relay.web.render_pool import RenderPool
        from relay.web.seat.reader import SeatReader

        pool = RenderPool(read_only(self._world.db.path), self._world.catalogue)
        return SeatReader(self.push_async_exit(pool), self._world)


def _item(command: Command) -> MenuItem:
    fields = (
        Field(
            each.name,
            each.type.usage,
            required=not each.optional,
            completes=type(each.type).completions is not Argument.completions,
        )
        for each in command.parameters
    )
    return MenuItem(command.name, command.summary, tuple(fields))
