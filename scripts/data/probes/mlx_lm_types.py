"""The values of `model_type` that mlx-lm has a module for."""

import importlib
import pkgutil

from ..mlx.loading import utils


def has_model(module: str) -> bool:
    try:
        return hasattr(importlib.import_module(f"mlx_lm.models.{module}"), "Model")
    except (ImportError, RuntimeError, SystemExit):
        return True  # It needs a further package, or Metal.


def ask(_: None) -> list[str]:
    modules = {module.name for module in pkgutil.iter_modules(importlib.import_module("mlx_lm.models").__path__)}
    return sorted({*filter(has_model, modules), *(a for a, b in utils.MODEL_REMAPPING.items() if b in modules)})
