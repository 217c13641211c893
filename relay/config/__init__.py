"""The bot's configuration, from a file or from room URLs."""

from relay.config.files import database_in, default_file, load
from relay.config.model import BadConfig, Config, Web, default_database
from relay.config.urls import from_urls

__all__ = [
    "BadConfig",
    "Config",
    "Web",
    "database_in",
    "default_database",
    "default_file",
    "from_urls",
    "load",
]
