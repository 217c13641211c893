"""What can go wrong, in words that an operator can act on."""

import ssl

from adapters.events import Cause


class Failure(Exception):
    """Ends a connection, or a stay in a room. Its text never holds a password."""

    def __init__(self, detail: str, cause: Cause = Cause.OTHER) -> None:
        super().__init__(detail)
        self.cause = cause


class Declined(Failure):
    """A request was answered with an error."""

    def __init__(self, peer: str, condition: str, temporary: bool) -> None:
        super().__init__(f"{peer} answered with an error ({condition})")
        self.condition = condition
        self.temporary = temporary


def connecting_failed(error: OSError | str, host: str, port: int) -> Failure:
    match error:
        case str():  # slixmpp passes on a failed look-up as a sentence, not as the error.
            return Failure(f"no address was found for {host}", Cause.DNS)
        case ssl.SSLCertVerificationError():
            reason = error.verify_message
            return Failure(f"the certificate of {host} was refused: {reason}", Cause.CERTIFICATE)
        case ssl.SSLError() | ConnectionResetError():
            return Failure(f"{host} did not complete a TLS handshake on port {port}")
        case _:
            return Failure(f"{host} accepts no connection on port {port}", Cause.REFUSED)


def login_failed(conditions: set[str]) -> Failure:
    if "account-disabled" in conditions:
        return Failure("the server has disabled the account", Cause.BANNED)
    if conditions & {"not-authorized", "credentials-expired"}:
        return Failure("the server refused the JID or its password", Cause.PASSWORD)
    if conditions:
        return Failure(f"the server refused the login ({', '.join(sorted(conditions))})")
    return Failure("the server offers no way to log in with a password; it may require TLS")


_BANNED = ("the bot is banned from the room", Cause.BANNED)
_MEMBERS_ONLY = ("the room admits only members, and the bot is not one", Cause.LOCKED)

_REFUSALS = {
    "forbidden": _BANNED,
    "registration-required": _MEMBERS_ONLY,
    "not-authorized": ("the room's password is missing or wrong", Cause.LOCKED),
    "item-not-found": ("the room is locked until its owner configures it", Cause.LOCKED),
    "remote-server-not-found": ("the room's server cannot be found", Cause.DNS),
    "not-allowed": ("the server does not let the bot reach or create the room", Cause.OTHER),
    "service-unavailable": ("the room is full, or is not a room", Cause.OTHER),
    "conflict": ("every nick that the bot tried is taken", Cause.OTHER),
}

_REMOVALS = {
    "301": _BANNED,
    "307": ("the bot was kicked from the room", Cause.OTHER),
    "321": _MEMBERS_ONLY,
    "322": _MEMBERS_ONLY,
}


def joining_failed(condition: str) -> Failure:
    unknown = (f"the room refused the bot ({condition})", Cause.OTHER)
    return Failure(*_REFUSALS.get(condition, unknown))


def removed(statuses: set[str]) -> Failure:
    reasons = (reason for status, reason in _REMOVALS.items() if status in statuses)
    return Failure(*next(reasons, ("the room closed, or removed the bot", Cause.OTHER)))
