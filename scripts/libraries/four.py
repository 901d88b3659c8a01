"""Prints the model types of transformers 4 or, given the output of five.py, what it makes of that."""

import contextlib
import inspect
import json
import re
import sys
from typing import Any

import torch
import transformers
from transformers.modeling_utils import no_init_weights

from libraries.classes import preprocessor_classes, template

ROPE_FIELDS = (
    "rope_theta rope_local_base_freq global_rope_theta local_rope_theta rotary_emb_base "
    "rope_scaling partial_rotary_factor rotary_pct"
)


def describe_config(model_type: str, aliases: dict[str, str]) -> dict[str, Any]:
    """The defaults that stand in for fields which 5 writes elsewhere, and the fields that it names otherwise."""
    cls = transformers.CONFIG_MAPPING[model_type]
    values = {name: parameter.default for name, parameter in inspect.signature(cls.__init__).parameters.items()}
    with contextlib.suppress(Exception):
        values |= vars(cls())
    nested = cls.sub_configs if isinstance(cls.sub_configs, dict) else {}
    renamed = {
        new: old for old, new in aliases.items() if old in values and new not in values and new not in cls.attribute_map
    }
    return {
        "defaults": {name: values[name] for name in [*ROPE_FIELDS.split(), *renamed.values()] if name in values},
        "renamed": renamed,
        "isUntied": values.get("tie_word_embeddings") is False,
        "anyTypeIn": [key for key, sub in nested.items() if sub is transformers.AutoConfig],
    }


def loaded_name(cls: Any, name: str) -> str:
    for pattern, replacement in (cls._checkpoint_conversion_mapping or {}).items():
        if re.search(pattern, name):
            return re.sub(pattern, replacement, name)
    return name


def foreign_names(model_type: str, sample: dict[str, Any]) -> dict[str, Any]:
    """Names that mark a layout in which 4 does not find its parameters: the last of each sub-tree that it lacks."""
    try:
        cls = getattr(transformers, sample["class"])
        with torch.device("meta"), no_init_weights():
            model = cls(transformers.CONFIG_MAPPING[model_type].from_dict(sample["config"]))
        model.tie_weights()
    except Exception:
        return {}
    known = {template(name) for name in model.state_dict()}
    trees = {name[: dot.start()] for name in known for dot in re.finditer(r"\.", name)}
    needed = {template(name) for name, _ in model.named_parameters()}
    marks: dict[str, str] = {}
    for layout in sample["layouts"]:
        loaded = {template(name): template(loaded_name(cls, name)) for name in layout}
        if needed <= set(loaded.values()):
            continue
        for stored, name in sorted(loaded.items()):
            if name not in known:
                parents = (name[: dot.start()] for dot in re.finditer(r"\.|$", name))
                tree = next((parent for parent in parents if parent not in trees), name)
                marks[f"{stored.split('.')[0]} {tree}"] = stored.removeprefix(f"{cls.base_model_prefix}.")
    return {"prefix": cls.base_model_prefix, "foreign": sorted(set(marks.values()))} if marks else {}


def main() -> None:
    types = sorted(transformers.CONFIG_MAPPING.keys())
    five = json.loads(input())
    if not five:
        print(json.dumps(types))
        return
    # Importing some models prints.
    with contextlib.redirect_stdout(sys.stderr):
        described = {name: describe_config(name, five["aliases"].get(name, {})) for name in types}
        for name, sample in five["samples"].items():
            described[name] |= foreign_names(name, sample)
    print(json.dumps({"version": transformers.__version__, "classes": preprocessor_classes(), "types": described}))


if __name__ == "__main__":
    main()
