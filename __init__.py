"""Amber: memory, people, style and timing for an AstrBot chat bot."""
