"""Each other program's layout, mapped to records."""
