"""The games and their dice, as pure functions: no I/O, no clock, no chat wording."""
