"""What a writer or a reader computed, by part, as JSON."""

from collections.abc import Callable
from typing import Any

import torch

Recipe = dict[str, Any]
Outputs = dict[str, Any]

MAX_NUMBERS = 200


def attempt(compute: Callable[[], Any]) -> Any:
    try:
        return compute()
    except Exception as error:
        return {"error": f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"}


def numbers(tensor: Any) -> Outputs:
    """An even sample. JSON has no NaN."""
    flat = tensor.flatten().double().nan_to_num(1e30, 1e30, -1e30)
    return {"numbers": flat[torch.linspace(0, len(flat) - 1, MAX_NUMBERS).long()].tolist()}


def trained(model: Any) -> Any:
    """Noise does for training. It is large, so that a wrong position encoding or a dropped adapter shows."""
    for parameter in model.parameters():
        if parameter.requires_grad:
            parameter.add_(0.2 * torch.randn_like(parameter))
    return model.eval()
