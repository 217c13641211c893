"""The shape of the JSON file that holds a whole game. A change here needs a new VERSION."""

import hashlib
import json
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from relay.table.record import Facts, LineKind
from rules.dice import limits

FORMAT = "tableside game"
VERSION = 1
# In the order in which they are written, and summed.
SECTIONS = ("name", "system", "members", "counters", "things", "lines", "changes")

Number = Annotated[int, Field(strict=True, ge=1, le=10**9)]
Face = Annotated[int, Field(strict=True, ge=-1, le=limits.MAX_SIDES)]
Name = Annotated[str, Field(pattern=r'^[^<>"]*$', max_length=200)]  # It cannot close its label.
Time = Annotated[
    AwareDatetime, Field(ge=datetime(1970, 1, 1, tzinfo=UTC), lt=datetime(9999, 1, 1, tzinfo=UTC))
]


class BadFile(Exception):
    """Why a file cannot be imported."""


class Damaged(BadFile):
    def __init__(self, cause: str) -> None:
        super().__init__(f"it is damaged: {cause}. Export the game again")


class Checksum:
    """Of the values, so that it survives a change of indentation, key order or encoding."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256()

    def add(self, section: str, value: object) -> None:
        self._hash.update(json.dumps([section, value], sort_keys=True).encode())

    def __str__(self) -> str:
        return f"sha256:{self._hash.hexdigest()}"


def checksum_of(document: dict[str, Any]) -> str:
    checksum = Checksum()
    for section in SECTIONS:
        content = document[section]
        for value in content if isinstance(content, list) else [content]:
            checksum.add(section, value)
    return str(checksum)


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class FiledMember(_Strict):
    number: Number
    nick: Name


class FiledThing(_Strict):
    kind: str
    key: str
    value: Any


class FiledLine(_Strict):
    seq: Number
    kind: LineKind
    hidden: bool = False
    number: Number | None = None
    member: Number | None = None
    speaker: Name
    text: Annotated[str, Field(min_length=1, max_length=100_000)]
    at: Time
    facts: Facts | None = None
    dice: list[tuple[Face, Face, Face]] | None = None
    struck_by: Number | None = None


class FiledChange(_Strict):
    seq: Number
    kind: str
    key: str
    before: Any
    after: Any


class GameFile(_Strict):
    format: str
    version: int
    name: str
    system: str
    members: list[FiledMember]
    counters: dict[str, Number]
    things: list[FiledThing]
    lines: list[FiledLine]
    changes: list[FiledChange]
    checksum: str
