"""Draws model folders, with transformers and peft. It knows nothing of what vLLM or shard-lint will say."""
