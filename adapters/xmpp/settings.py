"""How an XMPP network is configured."""

import re
from collections.abc import Iterable
from typing import Self

from pydantic import Field, field_validator, model_validator

from adapters.events import ProofKind
from adapters.settings import ServerSettings

# A name or an IPv4 address; or an IPv6 address, which has at least two colons.
_HOST = re.compile(r"[\w-]{1,63}(\.[\w-]{1,63})*\.?|([0-9a-fA-F]*:){2,}[0-9a-fA-F.]*")


def _normalised(jid: str) -> str:
    """Return a JID as a server would spell it, or "" if it is not valid."""
    from adapters.xmpp.library import JID, InvalidJID

    try:
        return JID(jid).full
    except (InvalidJID, UnicodeError):
        return ""


def _bare(typed: str, advice: str) -> str:
    """Return a normalised name@domain, or raise `ValueError(advice)` for anything else."""
    jid = _normalised(typed)
    if "@" not in jid or "/" in typed:
        raise ValueError(advice)
    return jid


class XmppSettings(ServerSettings):
    jid: str
    host: str | None = None  # Without host and port, DNS says where the JID's server is.
    burst: int = Field(default=20, ge=1)
    seconds_per_line: float = Field(default=0.05, ge=0, allow_inf_nan=False)

    @property
    def host_name(self) -> str:
        return self.jid.partition("@")[2]

    def room_name(self, typed: str) -> str:
        return _bare(typed, f"{typed!r} is not an XMPP room; write it like salt@rooms.example.org")

    def room_url(self, network: str, room: str) -> str:
        return f"xmpp:{room}"

    def may_visit(self, room: str, listed: Iterable[str]) -> bool:
        """Allow only a service of the bot's own server, or one that has a listed room.

        A room's service says whose JID each occupant has, so a stranger's could pass as anyone.
        """
        service = room.partition("@")[2]
        known = {each.partition("@")[2] for each in listed}
        return service in known or service.endswith(f".{self.host_name}")

    def account_proof(self, network: str, typed: str) -> str:
        jid = _bare(typed, "under invitations, write each account like ann@example.org")
        return ProofKind.ACCOUNT.of(f"xmpp:{jid}")

    @field_validator("jid")
    @classmethod
    def _is_an_account(cls, jid: str) -> str:
        return _bare(jid, "write the account like tableside@example.org, with no /resource")

    @field_validator("nick")
    @classmethod
    def _suits_a_room(cls, typed: str) -> str:
        nick = _normalised(f"room@example.org/{typed}").partition("/")[2]
        if not nick.strip():
            raise ValueError("an XMPP room would refuse this nick; use letters, digits and spaces")
        return nick

    @field_validator("host")
    @classmethod
    def _is_a_host(cls, host: str | None) -> str | None:
        if host is not None and not _HOST.fullmatch(host):
            raise ValueError("write the host alone, like xmpp.example.org; the port goes in port")
        return host

    @model_validator(mode="after")
    def _can_log_in(self) -> Self:
        if not self.secret:
            raise ValueError("an XMPP account needs its password; give password or password_env")
        return self
