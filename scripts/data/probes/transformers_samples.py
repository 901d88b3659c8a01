"""A sample of what the newest transformers writes for each model type, for older releases to read."""

import json
from typing import Any

import torch
import transformers
from transformers.core_model_loading import revert_weight_conversion
from transformers.models.auto import modeling_auto

from .common import first

EXPERT_FIELDS = ("n_routed_experts", "num_local_experts", "num_experts", "moe_num_experts")
MODEL_TABLES = (
    modeling_auto.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES,
    modeling_auto.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES,
    modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
    modeling_auto.MODEL_MAPPING_NAMES,
)


def shrink(config: dict[str, Any]) -> dict[str, Any]:
    """Fewer layers and experts have the same names, and build faster."""
    for key, value in config.items():
        if isinstance(value, dict):
            shrink(value)
        elif key in EXPERT_FIELDS and isinstance(value, int):
            config[key] = min(value, 8)
        elif key == "num_hidden_layers" and isinstance(value, int):
            has_list = any(isinstance(other, list) and len(other) == value for other in config.values())
            config[key] = value if has_list else min(value, 6)
    return config


def sample(model_type: str) -> dict[str, Any] | None:
    """A config and the tensor names, both as saved by default and with `save_original_format=False`."""
    name = next((first(table[model_type]) for table in MODEL_TABLES if model_type in table), None)
    try:
        config_class = transformers.CONFIG_MAPPING[model_type]
        config = config_class.from_dict(shrink(config_class().to_dict()))
        with torch.device("meta"):
            model = getattr(transformers, str(name))(config)
        state = {key: value for key, value in model.state_dict().items() if key not in model.all_tied_weights_keys}
        layouts = [list(revert_weight_conversion(model, state)), list(state)]
    except Exception:
        return None
    return {"class": name, "config": json.loads(model.config.to_json_string()), "layouts": layouts}


def ask(types: list[str]) -> dict[str, Any]:
    return {
        name: {"aliases": transformers.CONFIG_MAPPING[name].attribute_map, "sample": sample(name)} for name in types
    }
