"""Play through crashes and outages, then compare what people heard with the database.

One table has a room and a seat on each of IRC, XMPP, Matrix and Discord, and two browsers. A second
has an invited room on each network. `kinds` has their people and their faults, and `games.py` opens
their games. `run.py` strikes the faults while `talk.py` and `sequences.py` keep everyone busy,
`evidence.py` gathers what was sent, saved and heard, and `checks.py` compares them.
"""
