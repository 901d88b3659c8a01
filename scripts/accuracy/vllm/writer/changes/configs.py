"""Edits of config.json that leave the tensors as they are."""

import json
import re
from typing import Any

from ..models import sections, switches, text_section
from .case import Case, Change

HEAD = r"(For[A-Z]\w+|LMHeadModel|Model)$"
SCALINGS: list[dict[str, Any]] = [
    {"rope_type": "linear"},
    {"rope_type": "dynamic"},
    {"rope_type": "yarn", "original_max_position_embeddings": 512},
    {"rope_type": "llama3", "original_max_position_embeddings": 512, "low_freq_factor": 1.0, "high_freq_factor": 4.0},
]


def set_field(section: dict[str, Any], name: str, value: Any) -> str:
    section[name] = value
    return f"{name} set to {json.dumps(value)}"


def draw_field(case: Case, config: dict[str, Any], *types: type) -> tuple[dict[str, Any], str]:
    found = [(section, name) for section in sections(config) for name in section if type(section[name]) in types]
    return case.random.choice(found)


def change_class(case: Case) -> str:
    own = type(case.model).__name__
    family = re.sub(HEAD, "", own)
    heads = ["Model", "ForCausalLM", "ForSequenceClassification", "ForConditionalGeneration"]
    options = [
        [case.pick(case.registry)],
        [case.pick(case.registry, f"^{family[:4]}")],
        [family + case.pick(heads)],
        [case.pick([f"FSDP{own}", f"My{own}", "PeftModelForCausalLM"])],
        [f"My{own}", own],
        case.random.choice([[], None]),
    ]
    with case.editing() as config:
        return set_field(config, "architectures", case.random.choice([each for each in options if each != [own]]))


def remove_field(case: Case) -> str:
    with case.editing() as config:
        section, name = draw_field(case, config, int, float, bool, str, list, dict)
        del section[name]
    return f"{name} removed"


def flip(case: Case) -> str:
    with case.editing() as config:
        section, name = case.random.choice(switches(config))
        return set_field(section, name, not section[name])


def retype(case: Case) -> str:
    with case.editing() as config:
        section, name = draw_field(case, config, int, float, bool)
        value = section[name]
        return set_field(section, name, case.random.choice([None, json.dumps(value), float(value)]))


def resize(case: Case) -> str:
    with case.editing() as config:
        text = text_section(config)
        name = case.pick((name for name in text if type(text[name]) is int), "size|dim|heads|layers|experts|position")
        return set_field(text, name, case.random.choice([text[name] * 2, text[name] // 2, text[name] - 1]))


def change_setting(case: Case) -> str:
    options: dict[str, list[Any]] = {
        "hidden_act": ["relu", "gelu", "swish", "gelu_new"],
        "hidden_activation": ["relu", "gelu", "silu"],
        "dtype": ["float16", "float32", "float64", "auto", None],
        "sliding_window": [None, 0, 128],
    }
    with case.editing() as config:
        text = text_section(config)
        name = case.pick(options.keys() & text.keys())
        return set_field(text, name, case.random.choice(options[name]))


def name_remote_code(case: Case) -> str:
    with case.editing() as config:
        if case.chance(0.4):
            config["model_type"] += "_custom"
        classes = {"AutoConfig": "custom.CustomConfig", "AutoModelForCausalLM": "custom.CustomModel"}
        return f"{set_field(config, 'auto_map', classes)}, for {config['model_type']}"


def scale_rope(case: Case) -> str:
    scaling = case.random.choice(SCALINGS) | {"factor": case.random.choice([2.0, 4.0, 4.0, 2, None])}
    if case.chance(0.2):
        del scaling[case.pick(scaling)]
    if case.chance(0.3):
        scaling["type"] = scaling.pop("rope_type") if case.chance(0.6) else case.pick(["linear", "yarn", "ntk"])
    with case.editing() as config:
        text = text_section(config)
        rope = text.pop("rope_parameters")
        theta = rope.pop("rope_theta")
        rope.pop("rope_type")
        if case.chance(0.5):
            return set_field(text, "rope_parameters", {"rope_theta": theta, **rope, **scaling})
        text["rope_theta"] = theta
        return set_field(text, "rope_scaling", rope | scaling)


CHANGES: list[Change] = [
    *(change_class, change_class, remove_field, remove_field, flip, retype, resize),
    *(change_setting, name_remote_code, scale_rope, scale_rope),
]
