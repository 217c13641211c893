"""XMPP rooms and direct chats, on slixmpp."""
