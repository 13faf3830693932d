"""Catching up on a chat: its topics, counts, plans and links, with no model call."""
