"""Tiny configs of transformers."""

import copy
import json
import re
from typing import Any

import transformers
from transformers.models.auto import modeling_auto

from ..catalogue.library.hints import FIRST_CONFIGS
from .values import VOCABULARY, Json, full_rope, text_of

ROPE_BASE = 700.0
DEPTH = re.compile(r"num_hidden_layers|n_layers?|num_layers|depth")
WIDTHS = (
    "hidden_size|n_embd|d_model|embed_dim|embedding_size|lru_width|block_dim|conv_dim|(out|attention)_hidden_size"
    "|(vision_)?output_dim|projector_(in|out)put_dim|output_proj_dims|projection_dim"
)
YARN = {
    "rope_type": "yarn",
    "factor": 4.0,
    "original_max_position_embeddings": 512,
    "mscale": 1.0,
    "mscale_all_dim": 1.0,
}
LIKE_PUBLISHED: dict[str, Json] = {
    "deepseek_v2": {"first_k_dense_replace": 1, "norm_topk_prob": False, "rope_parameters": YARN},
    "dots1": {"n_shared_experts": 1, "first_k_dense_replace": 1},
    "granitemoehybrid": {"num_hidden_layers": 2, "layer_types": ["mamba", "attention"]},
    "hunyuan_v1_dense": {"head_dim": 128},
    "jamba": {"attn_layer_period": 2, "attn_layer_offset": 1},
    "lfm2": {"num_hidden_layers": 2, "layer_types": ["conv", "full_attention"]},
    "lfm2_moe": {"num_hidden_layers": 2, "layer_types": ["conv", "full_attention"]},
    "phimoe": {"attention_bias": True, "lm_head_bias": True},
}
"""Where a default is one that no published model has."""


def sizes(heads: int = 4, groups: int = 2, head: int = 16, inner: int = 160, experts: int = 4) -> dict[str, int]:
    """By a pattern for the field's name. The first that matches counts, and no two axes of an expert are equal."""
    width = heads * head
    return {
        WIDTHS: width,
        r"mamba_(n|num)_heads|num_heads": 2 * heads,
        r"mamba_d_ssm": 2 * width,
        r"qk_rope_head_dim|rotary_dim|(mamba_)?chunk_size": head // 2,
        r"global_head_dim|hidden_size_per_layer_input": 32,
        r"\w*head_dim|mamba_d_(head|state)|(ssm_)?state_size|kv_channels": head,
        r"(mamba_)?n_groups?|topk_group|num_expert_group|first_k_dense_replace|num_dense_layers": 1,
        r"\w*(key_value|kv|kv_n|key)_heads": groups,
        r"\w*_heads|n_head": heads,
        r"(n|num|moe_num)_(routed_|local_)?experts|laurel_rank|time_step_rank|mamba_dt_rank": experts,
        r"num_experts_per_tok(en)?|moe_k|moe_top_?k|top_k_experts|zero_expert_num": 2,
        r"vocab_size(_per_layer_input)?": VOCABULARY,
        r"moe_intermediate_size|expert_ffn_hidden_size|(kv|q)_lora_rank": 96,
        r"\w*intermediate_size\w*|n_inner|ffn_dim|ffn_hidden_size|block_ff_dim|share_expert_dim": inner,
        r"num_kv_shared_layers": 0,
    }


def class_of(model_type: str) -> Any:
    """The class that generates text, with the towers if the type has any."""
    tables = modeling_auto.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES, modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
    return next((getattr(transformers, table[model_type]) for table in tables if model_type in table), None)


def cut_depth(config: Json, field: str, least: int) -> None:
    """Lists with an item for each layer keep a layer of each kind."""
    lists = {name: items for name, items in config.items() if isinstance(items, list) and len(items) == config[field]}
    kinds = [items.index(item) + 1 for items in lists.values() for item in items] if least > 1 else []
    config[field] = depth = min(max([least, *kinds]), 8, config[field])
    config.update({name: items[:depth] for name, items in lists.items()})
    if by_layer := config.get("per_layer_config"):
        config["per_layer_config"] = {str(int(i)): fields for i, fields in by_layer.items() if int(i) < depth}


def shrunk(config: Json, by_pattern: dict[str, int], depth: int) -> Json:
    small = dict(config)
    for name, value in config.items():
        size = next((size for pattern, size in by_pattern.items() if re.fullmatch(pattern, name)), None)
        if isinstance(value, dict) and name.endswith("_config") and name != "per_layer_config":
            small[name] = shrunk(value, by_pattern, depth if name == "text_config" else 1)
        elif size is not None and isinstance(value, list):
            small[name] = [size] * len(value)
        elif size is not None and (type(value) is int or (value is None and re.search("_heads|expert|group", name))):
            small[name] = value if value == 0 else size
        elif re.search(r"token_(id|index)$", name) and value is not None:
            small[name] = {"pad": 0, "bos": 1, "eos": 2}.get(name[:3], 200 + len(name))
    for field in filter(DEPTH.fullmatch, config):
        if type(config[field]) is int:
            cut_depth(small, field, depth)
    for fields in (small.get("per_layer_config") or {}).values():
        fields.update(shrunk(fields, {"head_dim": 32} | by_pattern, 1))
    if "qk_rope_head_dim" in small:
        # Latent attention has no groups of heads, and works out its own head sizes.
        small = {name: value for name, value in small.items() if name not in ("head_dim", "qk_head_dim")}
        small["num_key_value_heads"] = small["num_attention_heads"]
    if small.get("first_k_dense_replace") and small.get("mlp_layer_types"):
        small["mlp_layer_types"] = ["dense"] + ["sparse"] * (len(small["mlp_layer_types"]) - 1)
    return small


def as_saved(config: Any) -> Json:
    """With plain infinities, which every release reads."""
    text = config.to_json_string(use_diff=True)
    saved: Json = json.loads(
        text, object_hook=lambda value: float(value["__float__"]) if "__float__" in value else value
    )
    return saved


def default_config(cls: Any, text_type: str = "") -> Json:
    model_type = cls.config_class.model_type
    hints = copy.deepcopy(FIRST_CONFIGS.get(model_type, {}) | LIKE_PUBLISHED.get(model_type, {}))
    inner = getattr(cls.config_class.sub_configs.get("text_config"), "model_type", "")
    if text_type or inner in LIKE_PUBLISHED:
        hints["text_config"] = {"model_type": text_type or inner, **LIKE_PUBLISHED.get(text_type or inner, {})}
    return as_saved(cls.config_class(**hints))


def tiny_config(cls: Any, text_type: str, by_pattern: dict[str, int], depth: int = 2) -> Json:
    """Its rope bases are nobody's default, so that one which is not read shows."""
    config = shrunk(default_config(cls, text_type), by_pattern, depth)
    text = text_of(config)
    rope = full_rope(text)
    if "rope_theta" in rope:
        local = text["rope_parameters"].get("sliding_attention") or {}
        local["rope_theta"] = ROPE_BASE if local.get("rope_theta") == rope["rope_theta"] else ROPE_BASE / 7
        rope["rope_theta"] = ROPE_BASE
    if config["model_type"].startswith("llama4"):
        text["num_experts_per_tok"] = 1
    if config["model_type"] == "gpt_neox":
        config["intermediate_size"] = 4 * config["hidden_size"]
    if re.match(r"qwen(2_5_vl|2_vl|3_vl|3_5)", config["model_type"]):
        head = text.get("head_dim") or text["hidden_size"] // text["num_attention_heads"]
        pairs = int(head * rope.get("partial_rotary_factor", 1)) // 2
        rope["mrope_section"] = [pairs - 2 * (pairs // 3), pairs // 3, pairs // 3]
    return config
