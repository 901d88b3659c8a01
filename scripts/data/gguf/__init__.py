"""Learns from llama.cpp what it asks of a GGUF file."""
