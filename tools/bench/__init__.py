"""Benchmarks; run one with `python3 tools/dev.py bench NAME`."""
