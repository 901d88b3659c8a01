"""What transformers stores and computes for a config."""

import copy
from typing import Any

import numpy as np
import torch
from transformers import initialization
from transformers.core_model_loading import revert_weight_conversion

from .values import KEPT_LOGITS, TOKENS, Json, values

MOST_PARAMETERS = 20_000_000


def build(cls: Any, fields: Json) -> Any:
    config = cls.config_class.from_dict(copy.deepcopy(fields))
    config.architectures = [cls.__name__]
    with initialization.no_init_weights():
        model = cls._from_config(config, dtype=torch.float32, attn_implementation="eager")
    if model.num_parameters() > MOST_PARAMETERS:
        raise ValueError(f"{model.num_parameters()} parameters are left")
    model.tie_weights()
    return model.eval()


def fill(model: Any) -> Json:
    """Gives each stored tensor the values of its name. Returns its shape, and the model's tensors that it lies in."""
    state = {name: tensor for name, tensor in model.state_dict().items() if name not in model.all_tied_weights_keys}
    ends = np.cumsum([tensor.numel() for tensor in state.values()])
    places = {
        name: torch.arange(end - tensor.numel(), end).reshape(tensor.shape)
        for (name, tensor), end in zip(state.items(), ends, strict=True)
    }
    flat, names, stored = torch.zeros(ends[-1]), list(state), {}
    for name, place in sorted(revert_weight_conversion(model, dict(places)).items()):
        flat[place] = torch.as_tensor(values(name, list(place.shape)))
        owners = np.searchsorted(ends, [int(place.min()), int(place.max())], side="right")
        stored[name] = {"shape": list(place.shape), "of": sorted({names[owner] for owner in owners})}
    for name, tensor in state.items():
        tensor.copy_(flat[places[name]])
    return {"saved": stored, "built": {name: list(tensor.shape) for name, tensor in state.items()}}


def logits(model: Any) -> list[float]:
    with torch.no_grad():
        output = model(input_ids=torch.tensor([TOKENS]), use_cache=False).logits
    return [round(value, 5) for value in output[0, -4:, :KEPT_LOGITS].flatten().tolist()]
