"""How a group talks, and the shape of replies."""
