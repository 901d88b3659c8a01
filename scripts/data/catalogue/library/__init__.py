"""All that the generator knows of transformers itself."""
