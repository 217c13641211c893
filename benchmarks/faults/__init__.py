"""Play through crashes and outages, then compare what people heard with the database.

One table has a room and a seat on each of IRC, XMPP, Matrix and Discord, and two browsers.
`kinds` has their people and their faults. `run.py` strikes the faults while `talk.py` keeps
everyone busy, `evidence.py` gathers what was sent, saved and heard, and `checks.py` compares them.
"""
