"""Adds the fields that published configs hold, and that transformers 5 does not save."""

import copy
from collections.abc import Callable

from .values import Json, full_rope, text_of

WINDOWS = {"sliding_attention": "L", "full_attention": "G"}
MIXERS = {"linear_attention": "mamba", "full_attention": "attention"}
ONLY_PUBLISHED: dict[str, Callable[[Json], Json]] = {
    "apertus": lambda _: {"mlp_bias": False, "post_norm": False, "qk_norm": True},
    "exaone4": lambda text: {"sliding_window_pattern": "".join(WINDOWS[kind] for kind in text["layer_types"])},
    "glm_moe_dsa": lambda _: {"topk_method": "noaux_tc", "scoring_func": "sigmoid", "moe_layer_freq": 1},
    "gpt_bigcode": lambda text: {"n_inner": text["n_inner"] or 4 * text["n_embd"]},
    "granitemoehybrid": lambda text: {"layer_types": [MIXERS.get(kind, kind) for kind in text["layer_types"]]},
    "lfm2": lambda text: {"block_dim": text["hidden_size"], "block_ff_dim": text["intermediate_size"]},
    "mamba2": lambda text: {"intermediate_size": text["expand"] * text["hidden_size"]},
    "minimax_m2": lambda text: {"shared_intermediate_size": 0, "rotary_dim": text["head_dim"]},
    "qwen3_vl_moe_text": lambda _: {"norm_topk_prob": True},
    "solar_open": lambda text: {"intermediate_size": text["hidden_size"], "first_k_dense_replace": 0},
}
"""By type. transformers does without these fields or spells them otherwise, and does what their values say."""


def as_published(config: Json, aliases: Json) -> Json:
    config = copy.deepcopy(config)
    text = text_of(config)
    rope = full_rope(text)
    added = {name: value for name, value in aliases.items() if value is not None}
    if "rope_theta" in rope:
        added |= dict.fromkeys(["rope_theta", "rotary_emb_base"], rope["rope_theta"])
        share = rope.get("partial_rotary_factor", 1.0)
        added |= dict.fromkeys(["partial_rotary_factor", "rotary_pct"], share)
        if local := text["rope_parameters"].get("sliding_attention"):
            added["rope_local_base_freq"] = local["rope_theta"]
        added["rope_scaling"] = None
        if rope["rope_type"] != "default":
            added["rope_scaling"] = {name: rope[name] for name in rope if name != "rope_theta"}
            added["rope_scaling"]["type"] = rope["rope_type"]
    if {"hidden_size", "num_attention_heads"} <= text.keys() and "kv_lora_rank" not in text:
        added["head_dim"] = text["hidden_size"] // text["num_attention_heads"]
    if "n_positions" in text:
        added["n_ctx"] = text["n_positions"]
    for layer in (text.get("per_layer_config") or {}).values():
        added |= {"global_head_dim": layer["head_dim"]} if "head_dim" in layer else {}
    text.update({name: value for name, value in added.items() if text.get(name) is None})
    if fields_for := ONLY_PUBLISHED.get(text["model_type"]):
        text.update(fields_for(text))
    config.setdefault("vocab_size", text["vocab_size"])
    return config
