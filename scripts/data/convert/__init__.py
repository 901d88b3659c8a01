"""Learns what convert_hf_to_gguf.py takes, and what llama.cpp makes of its output."""
