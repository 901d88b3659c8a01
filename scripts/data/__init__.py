"""Generates data/. See docs/data.md."""
