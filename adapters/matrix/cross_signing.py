"""Cross-signing the bot's device.

Strict clients share no keys with a device that its own account has not signed. The master key signs
the self-signing key, and that signs the device.

Replacing an account's keys takes its password or, under the Matrix Authentication Service, an
approval in a browser.
"""

import asyncio
import json
import logging
from base64 import b64encode
from contextlib import suppress
from http import HTTPStatus

from Crypto.Signature import eddsa

from adapters.events import Cause
from adapters.matrix.account import DEVICE_NAME, Account, by_password
from adapters.matrix.homeserver import Declined, Homeserver, Json
from adapters.troubles import Failure, Troubles

RETRY_SECONDS = 30.0  # Well within the ten minutes for which Synapse keeps an approval.
_UNSIGNED = "the bot cannot cross-sign its device, so strict clients will not talk to it"
_APPROVAL_STAGES = ("m.oauth", "org.matrix.cross_signing_reset")  # Its name, and its older one.
_UPLOAD = ("keys", "device_signing", "upload")

log = logging.getLogger(__name__)


class _Key:
    def __init__(self, user: str, seed: str, usage: str) -> None:
        self._user = user
        self._key = eddsa.import_private_key(bytes.fromhex(seed))
        public = _unpadded(self._key.public_key().export_key(format="raw"))
        self.id = f"ed25519:{public}"
        self.public: Json = {"user_id": user, "usage": [usage], "keys": {self.id: public}}

    def signed(self, value: Json) -> Json:
        bare = {key: each for key, each in value.items() if key not in ("signatures", "unsigned")}
        canonical = json.dumps(bare, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
        signature = _unpadded(eddsa.new(self._key, "rfc8032").sign(canonical.encode()))
        return bare | {"signatures": {self._user: {self.id: signature}}}


class CrossSigner:
    def __init__(self, server: Homeserver, account: Account, password: str | None) -> None:
        self._server = server
        self._saved = account.saved
        self._password = password
        self._awaited: Json | None = None  # The `auth` of an upload that awaits approval.

    async def sign(self, troubles: Troubles) -> None:
        """Cross-sign the device, or report why the server will not have that."""
        try:
            await self._sign()
        except Declined as declined:
            refusal = Failure(f"{_UNSIGNED}; see docs/reference/networks.md ({declined})")
            troubles.report(None, _approval_asked(declined) or refusal)

    async def sign_once_approved(self) -> None:
        """Keep trying for as long as the new keys await approval."""
        while self._awaited:
            await asyncio.sleep(RETRY_SECONDS)
            with suppress(Failure):
                await self._sign()
                log.info("The new keys of %s are approved, and its device is signed", self._user)

    @property
    def _user(self) -> str:
        return self._server.user

    async def _sign(self) -> None:
        """Upload the cross-signing keys and sign the device, unless the server has that already.

        The keys replace any that another client made for the account.
        """
        user, saved = self._user, self._saved
        master = _Key(user, saved.master_seed, "master")
        signer = _Key(user, saved.self_signing_seed, "self_signing")
        known = await _own_keys(self._server)
        if signer.id not in _signers(known, user):
            await self._upload(
                {"master_key": master.public, "self_signing_key": master.signed(signer.public)}
            )
        device = known["device_keys"][user][saved.device_id]
        if signer.id not in device["signatures"][user]:
            signed = {user: {saved.device_id: signer.signed(device)}}
            await self._server.post("keys", "signatures", "upload", body=signed)
        self._awaited = None

    async def _upload(self, keys: Json) -> None:
        try:
            await self._server.post(*_UPLOAD, body=keys | (self._awaited or {}))
        except Declined as declined:
            session = {"session": declined.answer.get("session")}
            self._awaited = {"auth": session} if _approval_asked(declined) else None
            if self._awaited or declined.status != HTTPStatus.UNAUTHORIZED:
                raise
            auth = by_password(self._user, self._password) | session
            await self._server.post(*_UPLOAD, body=keys | {"auth": auth})


async def approval_needed(server: Homeserver) -> Failure | None:
    """Return the approval that the bot's keys will need, if any, with no keys at hand."""
    user, known = server.user, await _own_keys(server)
    signers = _signers(known, user)
    is_signed = any(
        device.get("unsigned", {}).get("device_display_name") == DEVICE_NAME
        and not signers.isdisjoint(device.get("signatures", {}).get(user, ()))
        for device in known["device_keys"].get(user, {}).values()
    )
    if is_signed or user not in known.get("master_keys", {}):  # The first keys need no approval.
        return None
    # This upload holds no key, so it replaces nothing even if an approval has just been given.
    keyless = {"master_key": {"user_id": user, "usage": ["master"], "keys": {}}}
    try:
        await server.post(*_UPLOAD, body=keyless)
    except Declined as declined:
        return _approval_asked(declined)
    return None


def _approval_asked(declined: Declined) -> Failure | None:
    """Return a failure that gives the approval address, if the server's refusal has one."""
    for stage in _APPROVAL_STAGES:
        if url := declined.answer.get("params", {}).get(stage, {}).get("url"):
            return Failure(f"{_UNSIGNED} until you approve its new keys at {url}", Cause.LOCKED)
    return None


async def _own_keys(server: Homeserver) -> Json:
    known: Json = await server.post("keys", "query", body={"device_keys": {server.user: []}})
    return known


def _signers(known: Json, user: str) -> set[str]:
    """Return the ids of a user's self-signing keys, from the answer to a key query."""
    return set(known.get("self_signing_keys", {}).get(user, {}).get("keys", ()))


def _unpadded(raw: bytes) -> str:
    return b64encode(raw).decode().rstrip("=")
