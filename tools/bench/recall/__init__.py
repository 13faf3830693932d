"""The recall benchmark."""
