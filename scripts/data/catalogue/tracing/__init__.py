"""Builds models from config values that carry their own formula."""
