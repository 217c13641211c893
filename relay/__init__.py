"""The application: it carries messages among a table's places, and referees the game there."""
