"""The query of a browser's requests, and the bodies of its POSTs."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, field_validator, model_validator

from adapters.messages import Invocation, Scope
from relay.game.side_scenes import MAIN, PRIVATE

Short = Annotated[str, Field(max_length=1000)]


class _Body(BaseModel, strict=True, extra="forbid"):
    pass


class Scoped(_Body):
    kind: Literal[
        "character", "clock", "meter", "rating", "note", "GM note", "list", "handout", "side scene"
    ]
    name: Short = ""


class Invoked(_Body):
    command: Short
    arguments: Annotated[dict[Short, str], Field(max_length=10)] = {}
    acting: Short = ""
    comment: str = ""
    wait: Short | None = None
    scope: Scoped | None = None
    within: Literal["", "main", "private"] = ""

    def at(self, game_id: int | None) -> Invocation:
        """Return this as an invocation for the game with this id, or for the lobby if None."""
        scope = Scope(self.scope.kind, self.scope.name) if self.scope else None
        return Invocation(
            self.command, self.arguments, game_id, self.acting, self.comment, self.wait, scope
        )


class Post(_Body):
    id: Annotated[str, Field(min_length=8, max_length=64)]
    text: str | None = None
    invocation: Invoked | None = None

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if (self.text is None) == (self.invocation is None):
            raise ValueError("give text or an invocation")
        return self


class Filling(_Body):
    command: Short
    values: Annotated[dict[Short, str], Field(max_length=2000)] = {}
    picked: Annotated[list[Short], Field(max_length=10)] = []


class Query(BaseModel):
    """What the address of any request may give."""

    scene: Short = ""

    @field_validator("scene")
    @classmethod
    def _is_side_scene(cls, name: str) -> str:
        if name in (MAIN, PRIVATE):  # A post from such a tab would not be refused.
            raise ValueError("no side scene has that name")
        return name


class Read(_Body):
    cursor: Short


class UnfinishedLine(_Body):
    text: Short


class Invitation(_Body):
    code: Short


class Search(_Body):
    text: Short
    before: Short | None = None


class PushDevice(_Body):
    endpoint: Annotated[str, Field(max_length=2048)]
    p256dh: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{87}=?$")]
    auth: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{22}(==)?$")]
    posts: bool


class PushSettings(_Body):
    subscription: PushDevice | None
