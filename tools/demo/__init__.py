"""Amber in a real AstrBot, with a stand-in for the model."""
