"""The hint of a spoiler message. The body marks its spoilers too, since few clients cover one."""

from adapters.base import Outgoing
from adapters.messages import Spoiler
from adapters.rendering import Renderer

LONGEST_HINT = 150


class _HintRenderer(Renderer):
    def covered(self, text: str) -> str:
        return "[spoiler]"


def spoiler_hint(outgoing: Outgoing) -> str | None:
    """For speech with a spoiler in it, the rest: XEP-0382 can cover only a whole message."""
    speech = [message for message in outgoing.messages if message.speaker]
    if not any(isinstance(span, Spoiler) for message in speech for span in message.spans):
        return None
    renderer = _HintRenderer()
    hint = " ".join(renderer.message(each, in_room=not outgoing.private) for each in speech)
    return hint if len(hint) <= LONGEST_HINT else f"{hint[:LONGEST_HINT]}…"
