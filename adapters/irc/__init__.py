"""IRC, on the `irc` library's asyncio client."""
