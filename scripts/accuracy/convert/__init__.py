"""The trial of `--target llama.cpp` on folders of transformers."""
