"""A tiny model of a class, with random sizes, switches and weights."""

import contextlib
import copy
import inspect
import json
import re
from collections.abc import Iterator
from random import Random
from typing import Any

import torch
import transformers
from transformers.models.auto import modeling_auto

from data.catalogue.library.hints import FIRST_CONFIGS

from .tiny import HEADS, WIDTH, Config, draw_sizes, tiny

MOST_PARAMETERS = 25_000_000
OTHER_HEADS = (modeling_auto.MODEL_MAPPING_NAMES, modeling_auto.MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING_NAMES)
NOT_A_SWITCH = re.compile(r"use_cache|return_dict|output_.*|is_.*decoder|add_cross_attention|_.*")


def draw_class(names: list[str], random: Random) -> Any:
    """Mostly a class of the registry, and sometimes another head of its model type."""
    cls = getattr(transformers, random.choice(names))
    other = random.choice(OTHER_HEADS).get(cls.config_class.model_type)
    return getattr(transformers, other) if isinstance(other, str) and random.random() < 0.12 else cls


def sections(config: Config) -> Iterator[Config]:
    yield config
    for name, value in config.items():
        if name.endswith("_config") and name != "quantization_config" and isinstance(value, dict):
            yield from sections(value)


def text_section(config: Config) -> Config:
    return config.get("text_config") or config


def default_config(cls: Any) -> Config:
    hints = copy.deepcopy(FIRST_CONFIGS.get(cls.config_class.model_type, {}))
    config: Config = json.loads(json.dumps(cls.config_class(**hints).to_dict()))
    for name in ("vision_config", "audio_config"):
        section = cls.config_class.sub_configs.get(name, transformers.AutoConfig)
        if config.get(name) is None and section is not transformers.AutoConfig:
            config[name] = section().to_dict()
    return config


def add_published_fields(cls: Any, text: Config, random: Random) -> None:
    """Fields that published configs hold and that a default config does not write."""
    if "mrope_section" in inspect.getsource(inspect.getmodule(cls) or cls) and text.get("rope_parameters"):
        rope = text["rope_parameters"]
        pairs = int(WIDTH // HEADS * rope.get("partial_rotary_factor", 1)) // 2
        rope["mrope_section"] = [pairs - 2 * (pairs // 3), pairs // 3, pairs // 3]
    if random.random() < 0.2:
        return
    if "num_key_value_heads" in text and "qk_rope_head_dim" not in text and not hasattr(cls.config_class, "head_dim"):
        text.setdefault("head_dim", WIDTH // HEADS)
    if "n_routed_experts" in text and cls.config_class.model_type != "deepseek_v2":
        text.setdefault("topk_method", "noaux_tc")
    if "n_routed_experts" in text and "mlp_layer_types" in text:
        text.setdefault("first_k_dense_replace", text["mlp_layer_types"].count("dense"))
    if "type_vocab_size" in text:
        text.setdefault("position_embedding_type", "absolute")


def build(cls: Any, config: Config) -> Any:
    return cls._from_config(cls.config_class.from_dict(copy.deepcopy(config)), dtype=torch.bfloat16)


def check_tiny(cls: Any, config: Config) -> None:
    with torch.device("meta"):
        count = build(cls, config).num_parameters()
    if count > MOST_PARAMETERS:
        raise ValueError(f"{count} parameters are left")


def switches(config: Config) -> list[tuple[Config, str]]:
    found = [(section, name) for section in sections(config) for name in section]
    return [(section, name) for section, name in found if type(section[name]) is bool and not NOT_A_SWITCH.match(name)]


def vary(config: Config, random: Random) -> str:
    text = text_section(config)
    if "head_dim" in text and "mrope_section" not in str(text) and random.random() < 0.2:
        text["head_dim"] = random.choice([32, 128])
        return f"head_dim {text['head_dim']}"
    section, name = random.choice(switches(config))
    section[name] = not section[name]
    return f"{name} {json.dumps(section[name])}"


def draw_model(cls: Any, random: Random) -> tuple[Any, str]:
    """The model, and what was varied in it."""
    config = tiny(default_config(cls), draw_sizes(random), random)
    add_published_fields(cls, text_section(config), random)
    check_tiny(cls, config)
    notes: list[str] = []
    for _ in range(random.choice([0, 0, 1, 2])):
        with contextlib.suppress(Exception):
            varied = copy.deepcopy(config)
            note = vary(varied, random)
            check_tiny(cls, varied)
            config, notes = varied, [*notes, note]
    model = build(cls, config)
    with torch.no_grad():
        # As after training: nobody would miss a bias of zeros.
        for parameter in model.parameters():
            if parameter.is_floating_point() and not parameter.any():
                parameter.normal_(std=0.02)
    return model, ", ".join(notes) or "default switches"
