"""A memory's life: saving, correcting, forgetting and restoring it, with all that follows it.

These run on the database thread, in one transaction, and begin as the asker's viewer.
"""
