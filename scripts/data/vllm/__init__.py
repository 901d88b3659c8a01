"""Runs the real vLLM without a GPU. Import this package before `vllm`: importing it sets the process up."""

import importlib

from .offline import go_offline

go_offline()
importlib.import_module(".gpu", __name__)
