"""The bridge to AstrBot: with main.py, the only code that imports it."""
