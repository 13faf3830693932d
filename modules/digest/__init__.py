"""The one learning call."""
