"""Random changes to a config or to a checkpoint's tensors."""

import copy
import re
from collections.abc import Iterator
from random import Random
from typing import Any

from .loaders import Config, Tensors

type Path = tuple[str, ...]

DEPTH = re.compile(r"(\w+_layers|n_layer|layers|depth|num_blocks)")
EXPERTS = re.compile(r"(n|num|moe_num)_(routed_|local_)?experts")
SIZE = re.compile(r".*(size|dim|dims|heads?|layers?|rank|channels|experts|embeddings|depth)|d_\w+|n_\w+")
NOT_STRUCTURE = re.compile(r"use_cache|return_dict|output_.*|chunk_size.*|_.*")


def fields(config: Config, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    for name, value in config.items():
        if isinstance(value, dict) and name.endswith("_config"):
            yield from fields(value, (*path, name))
        elif not NOT_STRUCTURE.fullmatch(name):
            yield (*path, name), value


def section(config: Config, path: Path) -> Config:
    for name in path[:-1]:
        config = config[name]
    return config


def changed(config: Config, path: Path, value: Any) -> Config:
    result = copy.deepcopy(config)
    section(result, path)[path[-1]] = value
    return result


def resized(config: Config, path: Path, value: Any) -> Config:
    """Lists with an item for each layer follow the number of layers."""
    result, old = changed(config, path, value), section(config, path)[path[-1]]
    if DEPTH.fullmatch(path[-1]) and type(old) is int and old > 0:
        holder = section(result, path)
        for name, items in holder.items():
            if isinstance(items, list) and len(items) == old:
                holder[name] = [items[i % old] for i in range(value)]
    return result


def fewer(config: Config, random: Random) -> Iterator[tuple[Path, int]]:
    """Layers and experts cost time by their number. Widths cost nothing."""
    for path, value in fields(config):
        if type(value) is int and DEPTH.fullmatch(path[-1]) and value > 4:
            yield path, random.randint(2, 4)
        elif type(value) is int and EXPERTS.fullmatch(path[-1]) and value > 8:
            yield path, 8


def variations(config: Config, random: Random) -> list[tuple[Path, Any]]:
    """Each flag flipped and each size changed, in random order."""
    found: list[tuple[Path, Any]] = []
    for path, value in fields(config):
        if type(value) is bool:
            found.append((path, not value))
        elif type(value) is int and value > 0 and SIZE.fullmatch(path[-1]):
            is_count = DEPTH.fullmatch(path[-1]) or EXPERTS.fullmatch(path[-1])
            found.append((path, random.choice([value + 1, max(value - 1, 1)] if is_count else [value * 2, value // 2])))
    random.shuffle(found)
    return [(path, value) for path, value in found if value != 0 or value is False]


def slips(config: Config, random: Random) -> list[tuple[Path, Any]]:
    """What a hand or a careless script does to a config, one of each kind. The loader takes some of them."""
    kinds: dict[str, list[tuple[Path, Any]]] = {}
    for path, value in fields(config):
        name = path[-1]
        options: Config = {}
        if type(value) is int and SIZE.fullmatch(name):
            options |= {"text": str(value), "float": float(value)}
        if type(value) is bool:
            options["flag"] = str(value).lower()
        if type(value) is str and re.search("_act|activation", name):
            options["activation"] = f"{value}x"
        if name == "num_attention_heads" and type(value) is int:
            options["heads"] = 7 * (section(config, path).get("num_key_value_heads") or 1)
        if name == "layer_types" and value:
            options["layers"] = random.choice([[*value, value[0]], ["global", *value[1:]]])
        if name == "rope_parameters" and value and "rope_type" in value:
            options["rope"] = {**value, "rope_type": random.choice(["yarn", "llama3", "linaer"])}
        if name == "pad_token_id" and "vocab_size" in section(config, path):
            options["pad"] = section(config, path)["vocab_size"]
        for kind, slip in options.items():
            kinds.setdefault(kind, []).append((path, slip))
    return [*(random.choice(found) for found in kinds.values()), (("dtype",), random.choice(["bf16", "torch.float16"]))]


def losses(tensors: Tensors, random: Random) -> Iterator[tuple[str, list[str]]]:
    """A tensor, a module, a layer and an expert, each with the names that go with it."""
    for pattern in (r".*", r".*\.\d+\..*(?=\.)", r".*?\.\d+(?=\.)", r".*\.experts\.\d+(?=\.)"):
        units = sorted({match[0] for name in tensors if (match := re.match(pattern, name))})
        if units:
            unit = random.choice(units)
            lost = [name for name in tensors if f"{name}.".startswith(f"{unit}.")]
            if len(lost) < len(tensors):
                yield unit, lost
