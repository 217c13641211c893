"""Reporting the messages of one chat: a direct one, or a channel with its threads.

A chat's work is done one piece at a time, through `Tasks.in_turn`. So missed messages are reported
before live ones, and a slow chat holds up no other.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import discord

from adapters.discord.context import SessionContext
from adapters.discord.markup import MarkupReader, formatting_of, mention_of, mentioned_in
from adapters.discord.people import DiscordUser, is_automatic
from adapters.events import Incoming, Person, Retraction

MESSAGES_KEPT = 200
FRESH_EDIT = timedelta(minutes=5)


@dataclass(frozen=True, slots=True)
class Heard:
    """A recent message, kept to recognise its edits and its deletion, and to build the roster."""

    id: int
    room: str | None
    sender: Person
    content: str
    mentioned: tuple[Person, ...] = ()
    written: datetime | None = None  # When this text was. None if it was read only for the roster.


class Chat(ABC):
    def __init__(self, context: SessionContext, bookmark: str) -> None:
        self._context = context
        self._bookmark = bookmark  # The name under which the last reported message's id is saved.
        self._recent: dict[int, Heard] = {}  # By message id, the newest last.
        # The ids of missed messages that were read from history. The gateway may bring them again.
        self._fetched: set[int] = set()

    @abstractmethod
    async def person(self, user: DiscordUser) -> Person: ...

    @abstractmethod
    async def person_with(self, user_id: int, known: Iterable[DiscordUser]) -> Person | None:
        """Return the person with this user id, or None. `known` are users the event gave."""

    @abstractmethod
    def place(self, channel_id: int) -> tuple[str | None, str | None]:
        """Return the `Incoming.room` and `Incoming.thread` for a message in this channel."""

    @property
    def guild(self) -> discord.Guild | None:
        return None

    def on_change(self) -> None:  # noqa: B027
        """React to a change in the recent messages. By default, do nothing."""

    async def hear(self, message: discord.Message, late: bool = False) -> None:
        """Report a new message and move the bookmark past it, unless it is to be passed over."""
        if (late or message.id not in self._fetched) and await self._take_in(message, late):
            self._advance(message.id)

    async def hear_edit(self, message: discord.Message) -> None:
        """Report an edit if the text changed. A link's preview or a pin updates a message too.

        An edit can come after a later one has been read from history. If no earlier text is known
        to have been reported, only an edit in the last few minutes counts.
        """
        before, at = self._recent.get(message.id), message.edited_at
        if at is None or is_automatic(message):
            return
        if before and before.written:
            is_news = at >= before.written and message.content != before.content
        else:
            is_news = discord.utils.utcnow() - at < FRESH_EDIT
        if is_news:
            await self._report(message, message.author, revises=message.id)

    async def hear_deletion(self, message_id: int, channel_id: int) -> None:
        """Report a deletion as a retraction.

        Discord does not say who deleted it, but only its author or a moderator can.
        """
        link, heard = self._context.link, self._recent.pop(message_id, None)
        room, sender = self.place(channel_id)[0], heard.sender if heard else None
        link.report(Retraction(link.network, room, sender, str(message_id)))
        self.on_change()

    async def read(
        self,
        id: int,
        channel_id: int,
        user: DiscordUser,
        content: str,
        known: Iterable[DiscordUser] = (),
    ) -> tuple[Incoming, MarkupReader]:
        """Return an `Incoming` with no text yet, and a reader for the message's markup.

        The message is remembered, so its sender now counts as present.
        """
        me = self.guild.me if self.guild else self._context.me
        sender, (room, thread) = await self.person(user), self.place(channel_id)
        named = {n: await self.person_with(n, known) for n in mentioned_in(content) if n != me.id}
        mentions = {n: mention_of(each.nick) for n, each in named.items() if each}
        self.remember(Heard(id, room, sender, content, tuple(filter(None, named.values()))))
        self.on_change()
        network, nick = self._context.link.network, me.display_name
        incoming = Incoming(
            network,
            room,
            sender,
            "",
            nick,
            id=str(id),
            thread=thread,
            formatting=formatting_of(content),
        )
        return incoming, MarkupReader(self.guild, mentions | {me.id: f"@{nick}"})

    def remember(self, heard: Heard) -> None:
        self._recent[heard.id] = heard
        if len(self._recent) > MESSAGES_KEPT:
            del self._recent[next(iter(self._recent))]

    async def missed(self, channels: Iterable[discord.abc.Messageable]) -> list[discord.Message]:
        """Fetch the messages in these channels that came after the bookmark, oldest first."""
        after = discord.Object(self._context.cursor(self._bookmark))
        found = [m for each in channels async for m in each.history(limit=None, after=after)]
        return sorted(found, key=lambda each: each.id)

    async def catch_up(self, missed: list[discord.Message]) -> None:
        """Report missed messages as late, and move the bookmark past them."""
        self._fetched = {message.id for message in missed}
        for message in missed:
            await self.hear(message, late=True)
        self._advance(max(self._fetched, default=0))

    def _advance(self, message_id: int) -> None:
        self._context.advance(self._bookmark, message_id)

    async def _take_in(self, message: discord.Message, late: bool) -> bool:
        """Report a new message if it is a person's, and return whether to bookmark it."""
        if is_automatic(message):
            return False
        await self._report(message, message.author, late=late)
        return True

    async def _report(
        self,
        message: discord.Message,
        author: DiscordUser,
        *,
        late: bool = False,
        revises: int | None = None,
    ) -> None:
        """Remember a message, and report it unless it is empty, ignored or Discord's own.

        `author` is not the message's own if it is a proxy bot's copy. `revises` is the id under
        which its post was first reported, if it is an edit.
        """
        incoming, reading = await self.read(
            message.id, message.channel.id, author, message.content, message.mentions
        )
        written = message.edited_at or message.created_at
        self.remember(replace(self._recent[message.id], written=written))
        text, action = reading.speech(message)
        if message.is_system() or not text or self._context.ignores(author):
            return
        if revises:
            id = f"{message.id} {message.edited_at}"
            incoming = replace(incoming, edit=True, id=id, original=str(revises))
        at = message.created_at if late else None
        persona = message.author.name if message.webhook_id else ""
        self._context.link.report(
            replace(incoming, text=text, action=action, late=at, persona=persona)
        )
