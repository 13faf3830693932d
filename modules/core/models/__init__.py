"""Calling models, and checking what they answer."""
