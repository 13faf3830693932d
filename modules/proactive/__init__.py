"""When to speak unprompted."""
