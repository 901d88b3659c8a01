"""What an older transformers makes of the newest one's samples. It must run in every release since 4.40."""

import contextlib
import inspect
import re
from typing import Any

import torch
import transformers

from .common import compact, template

IS_4 = transformers.__version__.startswith("4.")
if IS_4:
    from transformers.modeling_utils import no_init_weights
else:
    from transformers.core_model_loading import revert_weight_conversion
    from transformers.initialization import no_init_weights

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
    nested = cls.sub_configs if isinstance(getattr(cls, "sub_configs", None), dict) else {}
    renamed = {
        new: old for old, new in aliases.items() if old in values and new not in values and new not in cls.attribute_map
    }
    if not IS_4:
        return {"defaults": {name: values[name] for name in renamed.values()}, "renamed": renamed}
    return {
        "defaults": {name: values[name] for name in [*ROPE_FIELDS.split(), *renamed.values()] if name in values},
        "renamed": renamed,
        "isUntied": values.get("tie_word_embeddings") is False,
        "anyTypeIn": [key for key, sub in nested.items() if sub is transformers.AutoConfig],
    }


def loaded_name(cls: Any, name: str) -> str:
    for pattern, replacement in (getattr(cls, "_checkpoint_conversion_mapping", None) or {}).items():
        if re.search(pattern, name):
            return re.sub(pattern, replacement, name)
    return name


def foreign_names(model_type: str, sample: dict[str, Any]) -> dict[str, Any]:
    """Names that mark a layout in which this release misses parameters: the last of each sub-tree that it lacks."""
    try:
        cls = getattr(transformers, sample["class"])
        with torch.device("meta"), no_init_weights():
            model = cls(transformers.CONFIG_MAPPING[model_type].from_dict(sample["config"]))
        model.tie_weights()
        parameters = dict(model.named_parameters())
        # 5 also reads the names that it saves.
        saved = {} if IS_4 else revert_weight_conversion(model, parameters)
    except Exception:
        return {}
    known = {template(name) for name in [*model.state_dict(), *saved]}
    trees = {name[: dot.start()] for name in known for dot in re.finditer(r"\.", name)}
    spellings = [{template(name) for name in names} for names in (parameters, saved) if names]
    marks: dict[str, str] = {}
    for layout in sample["layouts"]:
        loaded = {template(name): template(loaded_name(cls, name)) for name in layout}
        if any(needed <= set(loaded.values()) for needed in spellings):
            continue
        for stored, name in sorted(loaded.items()):
            if name not in known:
                parents = (name[: dot.start()] for dot in re.finditer(r"\.|$", name))
                tree = next((parent for parent in parents if parent not in trees), name)
                marks[f"{stored.split('.')[0]} {tree}"] = stored.removeprefix(f"{cls.base_model_prefix}.")
    return {"prefix": cls.base_model_prefix, "foreign": sorted(set(marks.values()))} if marks else {}


def ask(newest: dict[str, Any]) -> dict[str, Any]:
    """Every type of 4 has a row, since 5 writes all configs in another way."""
    rows = {}
    for name in sorted(transformers.CONFIG_MAPPING.keys()):
        written = newest.get(name, {})
        facts = describe_config(name, written.get("aliases", {}))
        if written.get("sample"):
            facts |= foreign_names(name, written["sample"])
        if IS_4 or compact(facts):
            rows[name] = compact(facts)
    return rows
