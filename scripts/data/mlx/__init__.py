"""Learns what mlx-lm makes of each model type, by running it beside transformers."""
