"""The game systems. This is the one place where they are registered."""

from relay.systems.percentile import PERCENTILE
from relay.systems.skein import SKEIN

SYSTEMS = (PERCENTILE, SKEIN)
