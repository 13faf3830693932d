"""Facts, the graph and images: how they are stored and changed."""
