"""The read-only pages of published games and cited rolls."""

from relay.web.server import serving

__all__ = ["serving"]
