"""The bot's configuration, from a file or from room URLs."""

from relay.config.errors import BadConfig, validate
from relay.config.files import default_file, load, load_basics
from relay.config.model import Basics, Config, Web
from relay.config.urls import from_urls

__all__ = [
    "BadConfig",
    "Basics",
    "Config",
    "Web",
    "default_file",
    "from_urls",
    "load",
    "load_basics",
    "validate",
]
