"""Loading slixmpp without Pygments.

slixmpp loads Pygments and several of its lexers whenever they are installed, as they are with Rich.
They take 3 MiB, and only colour the failures of slixmpp's own tests. It has no setting for that.
"""

import sys

sys.modules.setdefault("pygments", None)  # type: ignore[arg-type]
try:
    from slixmpp import JID, InvalidJID
finally:
    if sys.modules["pygments"] is None:  # So that whatever needs it can still have it.
        del sys.modules["pygments"]

__all__ = ["JID", "InvalidJID"]
