"""Generates the catalogue of architectures. See docs/catalogue.md."""
