"""Generates data/. See docs/development.md."""
