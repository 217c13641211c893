"""SQLite through SQLAlchemy. Nothing here knows a protocol or a game's rules."""
