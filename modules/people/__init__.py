"""Profiles, impressions and standing."""
