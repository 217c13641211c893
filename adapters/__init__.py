"""Chat networks behind one small interface. Nothing here knows of games or the database."""
