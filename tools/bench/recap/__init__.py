"""The benchmark of catching up."""
