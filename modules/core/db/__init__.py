"""The one SQLite file: its connection, its schema and its named queries."""
