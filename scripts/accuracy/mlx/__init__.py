"""Folders for mlx-lm, and its verdict on each."""
