"""What is asked of diffusers."""

import inspect
import json
from functools import cache
from typing import Any

import diffusers
import torch

from ..expression import Json

LIBRARY = f"diffusers {diffusers.__version__}"


def model_classes() -> list[str]:
    """Those that are saved with a config."""
    found = {name: getattr(diffusers, name, None) for name in dir(diffusers.models)}
    bases = (diffusers.ModelMixin, diffusers.ConfigMixin)
    return [name for name, cls in found.items() if isinstance(cls, type) and all(issubclass(cls, b) for b in bases)]


def parameters_of(name: str) -> list[inspect.Parameter]:
    return list(inspect.signature(getattr(diffusers, name).__init__).parameters.values())


@cache
def defaults_of(name: str) -> Json:
    defaults = {each.name: each.default for each in parameters_of(name) if each.default is not each.empty}
    plain: Json = json.loads(json.dumps(defaults, default=str))
    return plain


def build(name: str, config: Json) -> Any:
    with torch.device("meta"):
        return getattr(diffusers, name)(**config)


def shapes_of(model: Any) -> dict[str, tuple[int, ...]]:
    return {name: tuple(tensor.shape) for name, tensor in model.state_dict().items()}
