"""The configuration that every network has."""

import os
import ssl
from abc import abstractmethod
from pathlib import Path
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    SecretStr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from adapters.base import Adapter, Link


def _beside_configuration(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    try:
        return folder / path.expanduser()
    except RuntimeError:
        raise ValueError("there is no such user; write ~/ or the whole path") from None


RelativePath = Annotated[Path, AfterValidator(_beside_configuration)]
Port = Annotated[int, Field(ge=1, le=65535)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


class Settings(Strict):
    """A `ValueError` raised here is shown to the operator, so it says how to mend the value."""

    nick: str = "tableside"
    password: SecretStr | None = None
    password_env: str | None = None
    ca_file: RelativePath | None = None
    burst: int = Field(default=4, ge=1)
    seconds_per_line: float = Field(default=2, ge=0, allow_inf_nan=False)
    ignore: tuple[str, ...] = ()  # Nicks or addresses of other bots; * and ? are wildcards.
    room_passwords: dict[str, SecretStr] = Field(default_factory=dict)

    @property
    @abstractmethod
    def host_name(self) -> str:
        """What the network is known by, whatever the configuration calls it."""

    @abstractmethod
    def room_name(self, typed: str) -> str:
        """The one spelling of a room's name, or a `ValueError` if it cannot be one."""

    @abstractmethod
    def room_url(self, network: str, room: str) -> str:
        """What the database knows a room by."""

    @abstractmethod
    def adapter(self, link: Link) -> Adapter:
        """Import the protocol's library, and make the adapter."""

    @property
    def secret(self) -> str | None:
        if self.password_env:
            return os.environ[self.password_env]
        return self.password.get_secret_value() if self.password else None

    def room_password(self, room: str) -> str | None:
        passwords = self.room_passwords.items()
        return next((p.get_secret_value() for r, p in passwords if self.room_name(r) == room), None)

    def tls_context(self) -> ssl.SSLContext:
        return ssl.create_default_context(cafile=self.ca_file)

    @field_validator("password_env")
    @classmethod
    def _variable_is_set(cls, name: str | None) -> str | None:
        if name is not None and not os.environ.get(name):
            # The name is not repeated: people put the password itself here by mistake.
            raise ValueError("the environment variable named here is not set; export it first")
        return name

    @field_validator("ca_file")
    @classmethod
    def _holds_certificates(cls, path: Path | None) -> Path | None:
        try:
            ssl.create_default_context(cafile=path)
        except OSError as error:
            raise ValueError(f"{path} is not a readable file of PEM certificates") from error
        return path

    @model_validator(mode="after")
    def _passwords_agree(self) -> Self:
        if self.password and self.password_env:
            raise ValueError("give password or password_env, not both")
        for room in self.room_passwords:
            self.room_name(room)
        return self
