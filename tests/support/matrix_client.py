"""A person's Matrix client, on nio's own client, which the bot does not use."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import replace
from secrets import token_hex
from unittest.mock import Mock

import aiohttp
import nio
from nio.crypto import DeviceStore, GroupSessionStore, SessionStore

from tests.support.chat import ChatClient, Heard
from tests.support.inbox import Inbox
from tests.support.processes import until
from tests.support.synapse import unique

ENCRYPTION = {"type": "m.room.encryption", "content": {"algorithm": "m.megolm.v1.aes-sha2"}}

logging.getLogger("nio").setLevel(logging.CRITICAL)


def _no_store(*_):
    """People keep their keys in memory: nio's stores would share their tables with the bot's."""
    empty = {
        "load_account": None,
        "load_sessions": SessionStore(),
        "load_inbound_group_sessions": GroupSessionStore(),
        "load_device_keys": DeviceStore(),
        "load_outgoing_key_requests": {},
        "load_encrypted_rooms": set(),
        "is_device_blacklisted": False,
    }
    return Mock(**{f"{method}.return_value": value for method, value in empty.items()})


class MatrixClient(ChatClient):
    """Rooms go by their aliases, and direct chats by the other's user id."""

    def __init__(self, server, name, nick=None):
        super().__init__()
        self.server, self.name, self.nick = server, name, nick or name
        self.ids = {}
        self.events = Inbox()  # Others' messages, decrypted.
        self.undecrypted = []  # Each with its room's id.
        self.invitations = Inbox()
        self.accepts = True  # Invitations.
        self.sync_pause = 0  # In seconds.
        self._turn = asyncio.Lock()
        self._sending = []
        self._readers = {}

    async def __aenter__(self):
        login = await self.server.register(unique(self.name), self.nick)
        self.user, self._token = login["user_id"], login["access_token"]
        config = nio.AsyncClientConfig(store=_no_store, max_timeouts=0)
        self.nio = nio.AsyncClient(self.server.url, store_path="unused", config=config)
        self.nio.restore_login(self.user, login["device_id"], self._token)
        await self.nio.keys_upload()
        self._listening = asyncio.create_task(self._listen())
        return self

    async def __aexit__(self, *_):
        await self.sync()
        self._listening.cancel()
        with suppress(asyncio.CancelledError):
            await self._listening
        await self.nio.close()

    async def call(self, method, *path, **options):
        return await self.server.call(method, *path, token=self._token, **options)

    async def in_room(self, method, room, *path, **options):
        return await self.call(method, "rooms", self.ids[room], *path, **options)

    async def create(self, alias, encrypted=True, **options):
        name = alias[1:].partition(":")[0]
        usual = {"preset": "public_chat", "room_alias_name": name}
        await self._create(alias, encrypted, **usual | options)

    async def open_chat(self, user, encrypted=True):
        await self._create(user, encrypted, preset="private_chat", is_direct=True, invite=[user])

    async def join(self, alias):
        self.ids[alias] = (await self.call("GET", "directory", "room", alias))["room_id"]
        await self.call("POST", "join", alias, body={})

    async def leave(self, room):
        await self.in_room("POST", room, "leave", body={})
        del self.ids[room]

    async def act_on(self, room, action, user):
        """Invite, kick or ban."""
        await self.in_room("POST", room, action, body={"user_id": user})

    async def set_state(self, room, kind, content, key=""):
        await self.in_room("PUT", room, "state", kind, key, body=content)

    async def rename(self, room, nick):
        joined = {"membership": "join", "displayname": nick}
        await self.set_state(room, "m.room.member", joined, self.user)

    async def set_power(self, room, user, level):
        levels = await self.in_room("GET", room, "state", "m.room.power_levels")
        levels.setdefault("users", {})[user] = level
        await self.set_state(room, "m.room.power_levels", levels)

    def say(self, to, text, **content):
        """Returns a task, whose result is the event's id."""
        return self._in_turn(self._send(to, {"msgtype": "m.text", "body": text} | content))

    def act(self, to, text):
        return self.say(to, text, msgtype="m.emote")

    def say_html(self, to, text, html, **content):
        return self.say(to, text, format="org.matrix.custom.html", formatted_body=html, **content)

    def edit(self, to, earlier, text):
        async def send():
            new = {"msgtype": "m.text", "body": text}
            relation = {"rel_type": "m.replace", "event_id": await earlier}
            changes = {"body": f"* {text}", "m.new_content": new, "m.relates_to": relation}
            return await self._send(to, new | changes)

        return self._in_turn(send())

    def retract(self, to, earlier, **content):
        async def send():
            path = "redact", await earlier, token_hex()
            await self.in_room("PUT", to, *path, body=content, may_fail=True)

        return self._in_turn(send())

    async def sync(self):
        await asyncio.gather(*self._sending)

    def _in_turn(self, work):
        async def run():
            async with self._turn:
                return await work

        self._sending.append(asyncio.create_task(run()))
        return self._sending[-1]

    async def _create(self, name, encrypted, **options):
        body = {"initial_state": [ENCRYPTION] * encrypted} | options
        self.ids[name] = (await self.call("POST", "createRoom", body=body))["room_id"]

    async def _send(self, to, content):
        if to not in self.ids:
            await self.open_chat(to)
        id, kind = self.ids[to], "m.room.message"
        room = await until(lambda: self.nio.rooms.get(id))
        await until(lambda: to[0] in "#!" or to in room.users)
        if room.encrypted:
            await self._share_key(room)
            # With its relation hidden, the server cannot stop an edit that names another's event.
            kind, content = self.nio.encrypt(id, kind, content)
            content.pop("m.relates_to", None)
        return (await self.in_room("PUT", to, "send", kind, token_hex(), body=content))["event_id"]

    async def _share_key(self, room):
        """As of now, and not as of the last sync."""
        await self.nio.joined_members(room.room_id)
        self.nio.olm.add_changed_users(set(room.users))
        await self.nio.keys_query()
        if self._readers.get(room.room_id) != set(room.users):
            self._readers[room.room_id] = set(room.users)
            self.nio.invalidate_outbound_session(room.room_id)
        if self.nio.olm.should_share_group_session(room.room_id):
            await self.nio.share_group_session(room.room_id, ignore_unverified_devices=True)

    async def _listen(self):
        plenty = {"room": {"timeline": {"limit": 100}}}
        while True:
            try:
                sync = await self.nio.sync(30_000, plenty)
            except aiohttp.ClientError:
                await asyncio.sleep(0.2)
                continue
            for id in sync.rooms.invite:
                inviter = self.nio.invited_rooms[id].inviter
                self.ids[inviter] = id
                self.invitations.add(inviter)
                if self.accepts:
                    await self.in_room("POST", inviter, "join", body={})
            came = [(id, e) for id, news in sync.rooms.join.items() for e in news.timeline.events]
            waiting, self.undecrypted = self.undecrypted, []
            for id, event in (*waiting, *came):
                self._take(id, event)
            await asyncio.sleep(self.sync_pause)

    def _take(self, id, event):
        """As in real clients, a message whose key comes late is shown then."""
        if isinstance(event, nio.MegolmEvent):
            try:
                event = self.nio.olm.decrypt_megolm_event(event, id)
            except nio.EncryptionError:
                self.undecrypted.append((id, event))
        name = next((n for n, each in self.ids.items() if each == id and n[0] == "#"), None)
        if isinstance(event, nio.RoomMessage) and event.sender != self.user:
            self.events.add(event)
            self.heard.add(Heard(name, event.sender, event.source["content"]["body"]))
            self._show(event, self.heard.all[-1])
        elif isinstance(event, nio.RedactionEvent):
            self.screen.pop(event.redacts, None)

    def _show(self, event, heard):
        """Apply a replacement of the sender's own event, or else add a message."""
        content = event.source["content"]
        relation = content.get("m.relates_to", {})
        if relation.get("rel_type") != "m.replace":
            self.screen[event.event_id] = heard
        elif (old := self.screen.get(relation["event_id"])) and old.nick == event.sender:
            self.screen[relation["event_id"]] = replace(old, raw=content["m.new_content"]["body"])
