"""The modules that a release of sentence-transformers can import by the `type` that modules.json gives them."""

import importlib
import inspect

import torch

PACKAGE = "sentence_transformers.models"


def ask(_: None) -> dict[str, list[str]]:
    members = inspect.getmembers(importlib.import_module(PACKAGE), inspect.isclass)
    return {"module": [f"{PACKAGE}.{name}" for name, cls in members if issubclass(cls, torch.nn.Module)]}
