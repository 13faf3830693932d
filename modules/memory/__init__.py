"""The log, and what is recalled from it."""
