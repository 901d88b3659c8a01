"""What the real vLLM makes of a folder, on one pretended GPU."""

import importlib

importlib.import_module("data.vllm")  # It must come before vllm.
