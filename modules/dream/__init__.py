"""The night's tidying of memories."""
