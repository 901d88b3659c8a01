"""mlx-lm's own way of loading, on a config and weights that are in memory."""

# ruff: noqa: E402
import copy
import ctypes
import sys
import tempfile
from importlib.metadata import distribution
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest.mock import patch

from .values import KEPT_LOGITS, TOKENS, Json

# mlx looks for this library in its own folder, and each package has a folder of its own here.
ctypes.CDLL(str(distribution("mlx-cpu").locate_file("mlx/lib/libmlx.so")))

import mlx.core as mx
from mlx.utils import tree_flatten
from mlx_lm import utils
from mlx_lm.models.cache import make_prompt_cache

__all__ = ["mx", "utils"]

mx.disable_compile()  # On the CPU it would call a C++ compiler for each kernel.
sys.modules["hf_olmo"] = ModuleType("hf_olmo")  # The module olmo exits without it, and uses nothing of it.
FOLDER = tempfile.TemporaryDirectory()
Path(FOLDER.name, "model.safetensors").touch()


def load(config: Json, weights: Json, strict: bool = True) -> Any:
    stored = utils._decode_tagged_floats(config) if hasattr(utils, "_decode_tagged_floats") else copy.deepcopy(config)
    with patch.object(mx, "load", lambda _: dict(weights)), patch.object(utils, "load_config", lambda _: stored):
        return utils.load_model(Path(FOLDER.name), lazy=True, strict=strict)[0]


def parameters(model: Any) -> Json:
    return dict(tree_flatten(model.parameters()))


def logits(model: Any) -> list[float]:
    output = model(mx.array([TOKENS]), cache=make_prompt_cache(model))
    return list(output[0, -4:, :KEPT_LOGITS].astype(mx.float32).flatten().tolist())


def try_load(config: Json, weights: Json) -> Any:
    """None if it fails. Some modules exit where they lack a package."""
    try:
        return load(config, weights)
    except (Exception, SystemExit):
        return None


def try_run(config: Json, weights: Json) -> list[float] | None:
    try:
        return logits(load(config, weights))
    except (Exception, SystemExit):
        return None
