"""What `tableside doctor` tells the operator to do about each cause of trouble."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from adapters.events import Cause, Trouble


@dataclass(frozen=True, slots=True)
class Advice:
    """What to do about each cause of trouble, with the login and with a room.

    In each text, {keys} stands for the network's section of the configuration.
    """

    login: Mapping[Cause, str] = field(default_factory=dict)
    room: Mapping[Cause, str] = field(default_factory=dict)

    def __or__(self, other: "Advice") -> "Advice":
        """Merge two sets of advice. Where both cover a cause, `other` wins."""
        return Advice({**self.login, **other.login}, {**self.room, **other.room})

    def on(self, trouble: Trouble, keys: str) -> str:
        """Return this network's advice for a trouble, or else the general advice."""
        whole = _FOR_ANY_NETWORK | self
        texts = whole.room if trouble.room else whole.login
        return texts.get(trouble.cause, texts[Cause.OTHER]).format(keys=keys)


_FOR_ANY_NETWORK = Advice(
    login={
        Cause.CERTIFICATE: (
            "Use the name that the certificate was made for, and check this machine's clock. "
            "For a server with its own authority, set {keys}.ca_file."
        ),
        Cause.BANNED: "Ask the server's staff to lift the ban, and stop the bot until then.",
        Cause.OTHER: "Check the keys under {keys}, and that this machine can reach the network.",
    },
    room={
        Cause.BANNED: "Only the room's operators can lift the ban.",
        Cause.ANONYMOUS: "Play works. docs/playing.md says how guests keep their characters.",
        Cause.EMPTY: "Check the room's name under tables. If it is right, there is nothing to do.",
        Cause.OTHER: "Check the room's name under tables, then ask its operators.",
    },
)

# The advice that is shared by networks whose settings extend `ServerSettings`.
FOR_A_SERVER = Advice(
    login={
        Cause.DNS: "Check the spelling of {keys}.host, and this machine's DNS.",
        Cause.REFUSED: (
            "Check {keys}.port, that the server is running, and that no firewall is in the way."
        ),
        Cause.PASSWORD: (
            "Check the password under {keys}, and that the account has been registered."
        ),
        Cause.OTHER: (
            "Check the host, port and tls under {keys}, and try them with an ordinary chat client."
        ),
    },
    room={
        Cause.LOCKED: (
            "A room's password goes in {keys}.room_passwords. Any other lock is for its operators "
            "to open to the bot."
        ),
    },
)
