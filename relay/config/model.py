"""What a configuration may hold. A `ValueError` here is shown to the operator."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Self, get_args

from platformdirs import user_data_path
from pydantic import BaseModel, Field, ValidationError, field_validator, model_validator
from pydantic_core import ErrorDetails

from adapters.irc.settings import IrcSettings
from adapters.settings import RelativePath, Strict
from adapters.xmpp.settings import XmppSettings
from storage.places import RoomName

NetworkSettings = IrcSettings | XmppSettings  # A new network is one more here.
_PROTOCOLS: dict[str, type[BaseModel]] = {
    get_args(settings.model_fields["protocol"].annotation)[0]: settings
    for settings in get_args(NetworkSettings)
}


class BadConfig(Exception):
    """Names the file, the key and the fix, and never holds a password."""


def default_database() -> Path:
    return user_data_path("tableside") / "tableside.db"


class Web(Strict):
    listen: str = "127.0.0.1:8420"
    url: str | None = None

    @property
    def host(self) -> str:
        return self.listen.rpartition(":")[0].strip("[]")

    @property
    def port(self) -> int:
        return int(self.listen.rpartition(":")[2])

    @property
    def address(self) -> str:
        """What links start with."""
        return (self.url or f"http://{self.listen}").rstrip("/")

    @field_validator("listen")
    @classmethod
    def _is_host_and_port(cls, listen: str) -> str:
        match = re.fullmatch(r"(?:[\w.-]+|\[[0-9a-fA-F:]+\]):([0-9]{1,5})", listen)
        if not match or not 0 < int(match[1]) < 65536:
            raise ValueError("write an address and a port, like 127.0.0.1:8420")
        return listen

    @field_validator("url")
    @classmethod
    def _is_web_address(cls, url: str | None) -> str | None:
        if url and not re.fullmatch(r"https?://[^\s/?#\"<>|]+(/[^\s?#\"<>|\[\]]*)?", url):
            raise ValueError("write the address that readers use, like https://dice.example.org")
        return url


class Config(Strict):
    database: RelativePath = Field(default_factory=default_database)
    prefix: str = "!"
    commands_per_minute: int = Field(default=120, ge=1)
    private_games: int = Field(default=200, ge=0)
    networks: dict[str, Annotated[NetworkSettings, Field(discriminator="protocol")]]
    tables: dict[str, list[str]] = Field(default_factory=dict)
    web: Web | None = None

    def key_of(self, name: str) -> str:
        """What the database knows a network by: its host, with the port if that is shared."""
        network = self.networks[name]
        host = (network.protocol, network.host_name)
        sharing = [
            other for other in self.networks.values() if (other.protocol, other.host_name) == host
        ]
        return f"{network.protocol}:{network.host_name}" + (
            f":{network.port}" if sharing[1:] else ""
        )

    def room_names(self) -> list[list[RoomName]]:
        """The rooms of each table."""
        return [[self._room(table, room) for room in rooms] for table, rooms in self.tables.items()]

    def _room(self, table: str, typed: str) -> RoomName:
        name, slash, room = (part.strip() for part in typed.partition("/"))
        if not slash or name not in self.networks:
            raise ValueError(
                f"tables.{table}: write {typed!r} as NETWORK/ROOM, with no space before a #, "
                f"where NETWORK is {' or '.join(self.networks)}"
            )
        settings, key = self.networks[name], self.key_of(name)
        try:
            room = settings.room_name(room)
        except ValueError as error:
            raise ValueError(f"tables.{table}: {error}") from None
        return RoomName(settings.room_url(key, room), key, room)

    @field_validator("prefix")
    @classmethod
    def _is_prefix(cls, prefix: str) -> str:
        if (
            not re.fullmatch(r"[!-~]{1,4}", prefix)
            or prefix[0] in '#<*"[(/'
            or prefix[-1].isalnum()
        ):
            raise ValueError(
                'use a symbol such as "!" or ".", or up to four characters ending in one; '
                'it cannot start with # < * " [ ( or /'
            )
        return prefix

    @field_validator("networks")
    @classmethod
    def _are_named(cls, networks: dict[str, NetworkSettings]) -> dict[str, NetworkSettings]:
        if not networks:
            raise ValueError("add at least one network")
        for name in networks:
            if not re.fullmatch(r"[\w.-]{1,64}", name):
                raise ValueError(f"name {name!r} with only letters, digits, dots and hyphens")
        return networks

    @model_validator(mode="after")
    def _nothing_is_listed_twice(self) -> Self:
        keys = [self.key_of(name) for name in self.networks]
        for name, key in zip(self.networks, keys, strict=True):
            if keys.count(key) > 1:
                raise ValueError(f"networks.{name}: another network is the same server; keep one")
        seen: set[str] = set()
        for table, rooms in zip(self.tables, self.room_names(), strict=True):
            for room in rooms:
                if room.url in seen:
                    raise ValueError(f"tables.{table}: {room.name} is listed twice; keep one")
                seen.add(room.url)
        return self


def validate(values: Mapping[str, Any], source: str, folder: Path) -> Config:
    try:
        return Config.model_validate(values, context={"folder": folder})
    except ValidationError as error:
        raise BadConfig(
            "\n".join(f"{source}: {_advice(each)}" for each in error.errors())
        ) from None


def _advice(error: ErrorDetails) -> str:
    path = [str(part) for part in error["loc"]]
    model: type[BaseModel] = Web if path[:1] == ["web"] and path[1:] else Config
    if path[:1] == ["networks"] and path[2:] and path[2] in _PROTOCOLS:
        model = _PROTOCOLS[path.pop(2)]
    match error["type"]:
        case "extra_forbidden":
            near = get_close_matches(path[-1].lower(), model.model_fields, n=1)
            fix = (
                f"did you mean {near[0]}?"
                if near
                else f"the keys here are {', '.join(model.model_fields)}"
            )
            problem = f"unknown key; {fix}"
        case "missing":
            problem = "this key is needed; add it"
        case "union_tag_invalid" | "union_tag_not_found":
            path.append("protocol")
            problem = f"set it to {' or '.join(_PROTOCOLS)}"
        case "list_type" | "tuple_type":
            problem = 'write a list, with each item on a line that starts with "- "'
        case "dict_type" | "model_type" | "model_attributes_type":
            problem = "write indented lines of key: value under it"
        case "bool_parsing":
            problem = "write true or false"
        case _:
            problem = (
                error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
            )
    return f"{'.'.join(path)}: {problem}" if path else problem
