"""Folders that are broken at random, for `shard-lint fix`."""
