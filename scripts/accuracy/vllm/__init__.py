"""The trial against the real vLLM: `writer` draws folders, and `judge` asks vLLM about them."""
