"""What a command may touch: players, characters, the record and replies."""
