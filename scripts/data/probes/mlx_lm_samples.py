"""A tiny model of each type as transformers saves and runs it, and the same with one setting changed."""

import contextlib
import copy
import gc
import json
import re
import sys
from collections.abc import Iterator
from typing import Any

from ..mlx.reference import build, fill, logits
from ..mlx.tiny import as_saved, class_of, default_config, sizes, tiny_config
from ..mlx.values import Json, distance, full_rope, text_of
from . import common  # noqa: F401  It quiets transformers.

TEXT_TYPES = {"llava": ["llama", "mistral"], "mistral3": ["mistral", "ministral3"]}
"""Where published models have more than one."""
NOT_A_SWITCH = re.compile(r"use_cache|output_.*|is_.*|add_cross.*|_.*|use_sliding_window|.*(kernels|mambapy|scan|fp32)")
SCALINGS: dict[str, Json] = {
    "linear": {"factor": 4.0},
    "yarn": {"factor": 4.0, "original_max_position_embeddings": 64},
    "llama3": {"factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0, "original_max_position_embeddings": 64},
}


def changes(config: Json) -> Iterator[tuple[str, Any, Json]]:
    """The field, its new value, and all that must be set for that."""
    text = text_of(config)
    for name, value in text.items():
        if type(value) is bool and not NOT_A_SWITCH.fullmatch(name) and name != "tie_word_embeddings":
            yield name, not value, {name: not value}
        elif re.fullmatch(r"(mlp_)?hidden_act(ivation)?|activation_function", name) and isinstance(value, str):
            other = "silu" if "gelu" in value else "gelu"
            yield name, other, {name: other}
        elif name.endswith("softcapping") and value:
            yield name, None, {name: None}
    if text.get("q_lora_rank"):
        yield "q_lora_rank", None, {"q_lora_rank": None}
    if "num_attention_heads" in text and not {"kv_lora_rank", "per_layer_config"} & text.keys():
        yield "head_dim", 32, {"head_dim": 32}
    if "use_sliding_window" in text:
        kinds = {"layer_types": ["sliding_attention"] * text["num_hidden_layers"]} if "layer_types" in text else {}
        yield "sliding_window", 4, {"sliding_window": 4, "use_sliding_window": True, "max_window_layers": 0} | kinds
    elif "sliding_window" in text:
        yield "sliding_window", 4, {"sliding_window": 4}
    if "rope_theta" in (rope := full_rope(text)) and rope["rope_type"] == "default":
        for kind, settings in SCALINGS.items():
            scaled = copy.deepcopy(text)
            full_rope(scaled).update(settings, rope_type=kind)
            yield "rope_scaling", kind, {"rope_parameters": scaled["rope_parameters"]}


def run(cls: Any, config: Json) -> Json:
    model = build(cls, config)
    head = next(f"{name}.weight" for name, module in model.named_modules() if module is model.get_output_embeddings())
    tensors = fill(model)
    text = model.config.get_text_config()
    aliases = {alias: getattr(text, alias, None) for pair in text.attribute_map.items() for alias in pair}
    return {"config": as_saved(model.config), "aliases": aliases, "head": head, "logits": logits(model)} | tensors


def variants(cls: Any, base: Json) -> Iterator[Json]:
    """Those that transformers follows. They leave out the tensors where these stay the same."""
    for field, value, settings in changes(base["config"]):
        config = copy.deepcopy(base["config"])
        text_of(config).update(settings)
        with contextlib.suppress(Exception):
            sample = run(cls, config)
            # A tiny model's logits stay far below a cap, so they do not show that it is gone.
            if value is None or sample["saved"] != base["saved"] or distance(sample["logits"], base["logits"]) > 0.01:
                yield {"field": field, "value": value} | {key: new for key, new in sample.items() if new != base[key]}


def sample_of(cls: Any, text_type: str) -> Json:
    """It has a head of its own, if the class can."""
    config = tiny_config(cls, text_type, sizes())
    config["tie_word_embeddings"] = text_of(config)["tie_word_embeddings"] = False
    base = run(cls, config)
    usual = default_config(cls, text_type)
    return base | {"class": cls.__name__, "usual": usual, "variants": list(variants(cls, base))}


def ask(types: list[str]) -> str:
    """As text, since JavaScript would turn 1.0 into 1."""
    samples = []
    for model_type in types:
        gc.freeze()  # Collecting among all the imported models is slow.
        for text_type in TEXT_TYPES.get(model_type, [""]):
            try:
                if cls := class_of(model_type):
                    samples.append(sample_of(cls, text_type) | {"type": model_type})
            except Exception as error:
                print(f"{model_type} has no sample: {error!r:.150}", file=sys.stderr)
    return json.dumps(samples)
