"""Tiny models of transformers' classes, with weights under which every setting shows in the logits."""

import copy
import json
import re
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from data.convert.engine import KEPT_LOGITS

type Config = dict[str, Any]

ROWS = 448
HEAD_DIM = 16
IDS = [5 + i * 37 % 250 for i in range(24)]
MAX_PARAMETERS = 20_000_000
DEPTH = r"num_hidden_layers|n_layers?|num_layers|num_decoder_layers|depth"
MTP_FIELDS = ["num_nextn_predict_layers", "mtp_num_hidden_layers"]
# By a pattern for the field's name. The first that matches counts.
SIZES = {
    r"(mamba_(n|num)_heads|qk_rope_head_dim|rotary_dim|(mamba_)?chunk_size)": 8,
    r"mamba_d_head": HEAD_DIM,
    r"\w*(key_value|kv|key)_heads|kv_n_heads|num_experts_per_tok(en)?|moe_k|moe_top_?k|top_k_experts": 2,
    r"\w*_heads?|(n|num|moe_num)_(routed_|local_)?experts|laurel_rank|\w+_(step|dt)_rank": 4,
    r"(mamba_)?n_groups?|topk_group|first_k_dense_replace|num_dense_layers|\w+_shared_experts": 1,
    r"global_head_dim|\w+_lora_rank": 32,
    r"\w*head_(dim|size)|mamba_d_state|\w*state_size|d_kv|\w+_size_per_layer_input(?<!vocab_size_per_layer_input)": 16,
    r"query_pre_attn_scalar": HEAD_DIM,
    r"(?!type_)\w*vocab_size\w*": ROWS,
    r"(shared_|dense_)?intermediate_size(_mlp)?|n_inner|ffn_dim|d_ff|block_ff_dim|mamba_d_ssm": 128,
    r"\w*(hidden|intermediate|embedding)_size\w*|n_embd|d_model|(embed|block|conv|output|hidden)_dim|dim": 64,
    rf"num_kv_shared_layers|num_mtp_layers|{'|'.join(MTP_FIELDS)}": 0,
}
# Their default is null, although published models have a value.
USUALLY_SET = r"head_dim|num_key_value_heads|n_group|topk_group|num_experts_per_tok|n_(routed|shared)_experts"
# Where the default config, made tiny, is no model of its kind.
CONVOLVING = {"num_hidden_layers": 2, "layer_types": ["conv", "full_attention"], "full_attn_idxs": [1]}
AS_PUBLISHED: dict[str, Config] = {
    "bamba": {"attn_layer_indices": [1]},
    "falcon": {"new_decoder_architecture": True, "ffn_hidden_size": 256},
    "granitemoehybrid": {"layer_types": ["mamba", "attention"]},
    "hunyuan_v1_moe": {"moe_topk": [2, 2]},
    "jamba": {"attn_layer_offset": 1, "attn_layer_period": 2},
    "lfm2": CONVOLVING,
    "lfm2_moe": CONVOLVING,
    "mamba2": {"num_heads": 8},
    "phi": {"intermediate_size": 256},
}

transformers.logging.set_verbosity(transformers.logging.CRITICAL)
transformers.logging.disable_progress_bar()


def cut_depth(config: Config, field: str, least: int) -> None:
    """Keeps the shortest run of layers that has every kind, since llama.cpp often assumes their order."""
    lists = [name for name, items in config.items() if isinstance(items, list) and len(items) == config[field] > 3]
    config[field] = min(8, max([least, *(1 + config[name].index(item) for name in lists for item in config[name])]))
    config.update({name: config[name][: config[field]] for name in lists})
    if by_layer := config.get("per_layer_config"):
        config["per_layer_config"] = {
            i: shrunk(layer) | {"head_dim": 32} for i, layer in by_layer.items() if int(i) < config[field]
        }


def shrunk(default: Config, depth: int = 2) -> Config:
    config = dict(default)
    for name, value in default.items():
        size = next((size for pattern, size in SIZES.items() if re.fullmatch(pattern, name)), None)
        if isinstance(value, dict) and name.endswith("_config") and name != "per_layer_config":
            config[name] = shrunk(value, 1 if re.match("vision|audio", name) else depth)
        elif size is not None and (
            (type(value) is int and value > 0) or (value is None and re.fullmatch(USUALLY_SET, name))
        ):
            config[name] = size
        elif size is not None and isinstance(value, list):
            config[name] = [size] * len(value)
        elif name == "deepstack_visual_indexes":
            config[name] = []
        elif re.search(r"token_(id|index)$", name) and value is not None:
            config[name] = {"pad": 0, "bos": 1, "eos": 2}.get(name[:3], 300 + zlib.crc32(name.encode()) % 80)
    for name, value in default.items():
        if re.fullmatch(DEPTH, name) and type(value) is int:
            cut_depth(config, name, depth)
    if "num_key_value_heads" in default and default["num_key_value_heads"] == default.get("num_attention_heads"):
        config["num_key_value_heads"] = config["num_attention_heads"]
    if config.get("qk_rope_head_dim"):
        config |= {name: size for name, size in {"head_dim": 8, "qk_head_dim": 24}.items() if name in config}
    if config.get("first_k_dense_replace") and config.get("mlp_layer_types"):
        config["mlp_layer_types"] = ["dense"] + ["sparse"] * (len(config["mlp_layer_types"]) - 1)
    return config


def text_of(config: Config) -> Config:
    """The part that describes the language model."""
    inner = config.get("text_config") or config.get("thinker_config")
    return text_of(inner) if inner else config


def tiny_config(name: str) -> Config:
    config = shrunk(copy.deepcopy(getattr(transformers, name).config_class().to_dict()))
    text = text_of(config)
    if re.match(r"qwen\w+_(vl|omni)|qwen3_5|glm4v|glm_ocr|paddleocr", text["model_type"]):
        half = int(HEAD_DIM * text["rope_parameters"].get("partial_rotary_factor", 1)) // 2
        text["rope_parameters"]["mrope_section"] = [(half + 2) // 3, (half + 1) // 3, half // 3]
    text |= AS_PUBLISHED.get(text["model_type"], {})
    return config


NOISE = torch.tensor(np.random.default_rng(0).standard_normal(2**20 + 7), dtype=torch.float32)


def build(name: str, config: Config) -> Any:
    """A tensor's values follow from its name, so that two configs give models that differ only in their settings."""
    cls = getattr(transformers, name)

    def made() -> Any:
        return cls._from_config(
            cls.config_class.from_dict(copy.deepcopy(config)), dtype=torch.float32, attn_implementation="eager"
        )

    with torch.device("meta"):
        if made().num_parameters() > MAX_PARAMETERS:
            raise MemoryError("the config did not shrink")
    torch.manual_seed(0)
    model = made().eval()
    with torch.no_grad():
        for tensor, values in model.named_parameters():
            noise = NOISE[(torch.arange(values.numel()) + zlib.crc32(tensor.encode())) % len(NOISE)].view(values.shape)
            values.copy_(values + noise / 8 if values.ndim < 2 else noise / 6)
    return model


def logits_of(model: Any, ids: list[int] = IDS) -> list[float] | None:
    """None for a model that does not continue a text."""
    if not model.can_generate() or model.config.is_encoder_decoder:
        return None
    with torch.no_grad():
        return list(model(input_ids=torch.tensor([ids]), use_cache=False).logits[0, -1, :KEPT_LOGITS].float().tolist())


def distance(logits: list[float] | None, other: list[float] | None) -> float:
    """Relative, and blind to a constant shift."""
    if not logits or not other:
        return float("inf")
    a, b = np.array(logits) - np.mean(logits), np.array(other) - np.mean(other)
    return float(np.nan_to_num(np.linalg.norm(a - b) / np.linalg.norm(b), nan=np.inf))


def edit_json(path: Path, change: Any) -> None:
    value = json.loads(path.read_text())
    change(value)
    path.write_text(json.dumps(value, indent=2))
