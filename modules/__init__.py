"""Amber's behaviour. docs/architecture.md gives the layers."""
