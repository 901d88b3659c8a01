"""Cuts a default config down to a few megabytes. Widths stay multiples of 128, as quantized layouts need."""

import re
from random import Random
from typing import Any

type Config = dict[str, Any]

WIDTH = 256
HEADS = 4
VOCABULARY = 512
DEPTH = re.compile(r"(\w*num_(hidden_|encoder_|decoder_)?layers|n_layers?|depth|(en|de)coder_layers|num_blocks)")
IS_WIDTH = re.compile(r".*(_size|_dim|dims?|channels|_width|_rank)|d_\w+|n_embd|n_inner|\w+_size_\w+")
NOT_WIDTH = re.compile(r".*(image|window|chunk|patch|block|kv_lora|vocab).*")
# Fields whose default is null, although published models have a value.
MUST_BE_SET = re.compile(r"head_dim|num_key_value_heads|n_group|topk_group|num_experts_per_tok|n_routed_experts")


def draw_sizes(random: Random) -> dict[str, int]:
    """By a pattern for the field's name. The first that matches counts."""
    return {
        r"mamba_(n|num)_heads": 2 * HEADS,
        r"mamba_d_ssm": 2 * WIDTH,
        r"mamba_(d_head|head_dim)|head_dim|kv_channels|d_kv": WIDTH // HEADS,
        r"(mamba_)?n_groups?|topk_group|first_k_dense_replace": 1,
        r"\w*(key_value|kv)_heads": random.choice([1, 2, 2, HEADS]),
        r"\w*_heads|n_head": HEADS,
        r"(n|num|moe_num)_(routed_|local_)?experts": random.choice([4, 8]),
        r"num_experts_per_tok(en)?|moe_k|moe_top_?k|top_k_experts": 2,
        r"\w*vocab_size\w*(?<!type_vocab_size)": VOCABULARY,
        r"intermediate_size": random.choice([WIDTH, 384, 512]),
        r"moe_intermediate_size": random.choice([128, WIDTH]),
        r"num_kv_shared_layers": 0,
    }


def cut_depth(config: Config, field: str, random: Random) -> None:
    """Lists with an item for each layer are cut too, and keep a layer of each kind."""
    old = config[field]
    lists = {name: items for name, items in config.items() if isinstance(items, list) and len(items) == old}
    kinds = {items.index(item) for items in lists.values() for item in items if isinstance(item, str)}
    kept = sorted({*range(min(old, random.randint(2, 3))), *kinds})
    config[field] = len(kept)
    config.update({name: [items[i] for i in kept] for name, items in lists.items()})
    if by_layer := config.get("per_layer_config"):
        config["per_layer_config"] = {str(kept.index(int(i))): v for i, v in by_layer.items() if int(i) in kept}
    for name, items in config.items():
        if re.search(r"index|indices|_layers$|layer_ids", name) and name not in lists and isinstance(items, list):
            config[name] = [i for i in items if type(i) is not int or i < len(kept)]


def tiny_value(name: str, value: Any, sizes: dict[str, int]) -> Any:
    if type(value) is not int and not (value is None and MUST_BE_SET.fullmatch(name)):
        return value
    size = next((size for pattern, size in sizes.items() if re.fullmatch(pattern, name)), None)
    if size is not None:
        return value if value == 0 else size
    return min(value, WIDTH) if value and IS_WIDTH.fullmatch(name) and not NOT_WIDTH.fullmatch(name) else value


def tiny(config: Config, sizes: dict[str, int], random: Random) -> Config:
    result = {
        name: tiny(value, sizes, random)
        if isinstance(value, dict) and name.endswith("_config")
        else tiny_value(name, value, sizes)
        for name, value in config.items()
    }
    for name, value in config.items():
        if DEPTH.fullmatch(name) and type(value) is int and value > 3:
            cut_depth(result, name, random)
        elif re.search(r"token_(id|index)$", name) and value is not None:
            result[name] = {"pad": 0, "bos": 1, "eos": 2}.get(name[:3], random.randrange(300, VOCABULARY))
    if "eos_token_id" in config:
        result["eos_token_id"] = 2
    if config.get("first_k_dense_replace") and config.get("mlp_layer_types"):
        result["mlp_layer_types"] = ["dense"] + ["sparse"] * (len(result["mlp_layer_types"]) - 1)
    if "qk_rope_head_dim" in config:
        # Latent attention has its own head sizes, and no groups of heads.
        result |= {name: config[name] for name in config if name.endswith("head_dim")} | {"num_key_value_heads": HEADS}
    return result
