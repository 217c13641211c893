"""A game outside the chat: its public chronicle, and the file that holds all of it."""
