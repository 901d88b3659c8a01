"""What transformers refuses in a config alone, learnt by changing one thing in the default config and asking."""

from functools import cache
from typing import Any

import torch
import transformers

from . import kinds, names, sizes
from .probe import Fields, Probe


def by_kinds(fields: dict[str, str]) -> dict[str, str]:
    """Turned round, which is shorter: the kinds, then the fields that take them."""
    return {
        taken: " ".join(sorted(name for name in fields if fields[name] == taken))
        for taken in sorted(set(fields.values()))
    }


@cache
def usual() -> Fields:
    """What a plain decoder says of rope and of the fields that all configs have. Entries state only what differs."""
    probe = Probe(transformers.LlamaConfig)
    common = transformers.PreTrainedConfig.__dataclass_fields__
    return {
        "kinds": {name: taken for name, taken in kinds.accepted_kinds(probe).items() if name in common},
        "choices": {name: texts for name, texts in kinds.fixed_choices(probe).items() if name in common},
        "rope": names.rope(probe),
    }


def unusual(topic: str, facts: Fields) -> Fields:
    return {key: value for key, value in facts.items() if usual()[topic].get(key) != value}


def describe(config_class: Any) -> Fields:
    """The `config` of a type's entry. Empty where the type has no default config to start from."""
    try:
        probe = Probe(config_class)
    except Exception:
        return {}
    rope = names.rope(probe)
    facts = {
        "kinds": by_kinds(unusual("kinds", kinds.accepted_kinds(probe))),
        "choices": unusual("choices", kinds.fixed_choices(probe)),
        "activations": (activations := names.activations(probe)),
        "layerTypes": names.layer_types(probe),
        "rope": rope and {"also": rope["also"]} | unusual("rope", rope),
        "multiples": sizes.multiples(probe),
        "padRows": sizes.pad_rows(probe),
        "ignoredBy": probe.ignored_by,
        "ignoredWith": names.switched_off(probe, activations),
    }
    return {key: value for key, value in facts.items() if value}


def describe_library() -> Fields:
    """What holds for every type."""
    return usual() | {
        "kinds": by_kinds(usual()["kinds"]),
        "dtypes": sorted(name for name, value in vars(torch).items() if isinstance(value, torch.dtype)),
        "activations": sorted(names.ACTIVATIONS),
        "layerTypes": sorted(names.LAYER_TYPES),
        "ropeTypes": sorted(names.ROPE_TYPES),
    }
