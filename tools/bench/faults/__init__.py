"""Kills, damage and bad disks, with a count of what each costs."""
