"""Turns traced builds into the rows and conditions of an entry."""
