"""What the loader does with the names of a class: its prefix, its ignore lists, and the conversions of stored names."""

import re
from collections.abc import Sequence
from typing import Any

from transformers import PreTrainedModel, conversion_mapping
from transformers.core_model_loading import GroupWeightRename, PrefixChange, WeightConverter

from ..expression import Json
from ..learning.model import is_under
from ..tracing.sample import Sample

_FORGIVEN_BUFFERS = {"rotary_emb.inv_freq": r"rotary_emb\.inv_freq", "position_ids": r"(^|\.)position_ids$"}


def _step(operation: Any) -> list[Any]:
    name = type(operation).__name__
    if name in ("MergeModulelist", "Concatenate", "Chunk"):
        return [{"MergeModulelist": "stack", "Concatenate": "concat", "Chunk": "chunk"}[name], operation.dim]
    if name == "Transpose":
        return ["orient" if operation.check_dims else "transpose", operation.dim0, operation.dim1]
    return ["permute" if name in ("Interleave", "PermuteForRope") else "other"]


def _patterns(transform: Any) -> list[str]:
    return [pattern.replace("*.", r".*\.") for pattern in transform.source_patterns]


def _rule(transform: Any) -> Json:
    rule: Json = {"from": _patterns(transform), "to": transform.target_patterns}
    if isinstance(transform, WeightConverter):
        pieces = transform.reverse_transform().target_patterns
        return rule | {"pieces": pieces, "steps": [_step(operation) for operation in transform.operations]}
    if isinstance(transform, GroupWeightRename):
        return rule | {"group": True}
    if isinstance(transform, PrefixChange):
        return rule
    back = transform.reverse_transform()
    return rule | {"back": [_patterns(back)[0], back.target_patterns[0]]}


def conversion_rules(name: str) -> list[Json]:
    return [_rule(transform) for transform in conversion_mapping.get_checkpoint_conversion_mapping(name)]


def _conversions_applied(model: Any) -> list[Json]:
    """Asks the loader, and notes from which list each of its rules came."""
    get, origins = conversion_mapping.get_checkpoint_conversion_mapping, {}

    def get_noted(name: str) -> Any:
        rules = get(name)
        if rules:
            origins[id(rules[0])] = (name, rules)
        return rules

    conversion_mapping.get_checkpoint_conversion_mapping = get_noted
    try:
        applied = conversion_mapping.get_model_conversion_mapping(model, add_legacy=False)
    finally:
        conversion_mapping.get_checkpoint_conversion_mapping = get
    paths = [path for path, module in model.named_modules() if path and isinstance(module, PreTrainedModel)]
    scopes = {path.removeprefix(model.base_model_prefix).removeprefix("."): path for path in reversed(paths)}
    firsts = [(origins[id(rule)][0], rule.scope_prefix) for rule in applied if id(rule) in origins]
    return [{"rules": name} | ({} if scope is None else {"at": scopes[scope]}) for name, scope in firsts]


def _patterns_of(samples: Sequence[Sample], attribute: str) -> set[str]:
    """A pattern that names layers by a number that the config decides is widened to any number."""
    found = [set(getattr(sample.model, attribute, None) or ()) for sample in samples]
    always = set.intersection(*found)
    return always | {re.sub(r"(?<=\.)\d+(?=\\?\.|$)", r"\\d+", pattern) for pattern in set.union(*found) - always}


def loading_facts(samples: Sequence[Sample], towers: Sequence[str]) -> Json:
    """`towers` are the modules whose conversions come from their own entries."""
    distinct = {tuple(sample.nested): sample.model for sample in reversed(samples)}
    applied = [rules for model in reversed(distinct.values()) for rules in _conversions_applied(model)]
    own = [rules for rules in applied if not any(is_under(rules.get("at", ""), tower) for tower in towers)]
    buffers = [name for model in distinct.values() for name, _ in model.named_buffers()]
    forgiven = {pattern for end, pattern in _FORGIVEN_BUFFERS.items() if any(name.endswith(end) for name in buffers)}
    unsaved = {f"^{re.escape(name)}$" for name in _patterns_of(samples, "_keys_to_ignore_on_save")}
    return {
        "prefix": samples[0].model.base_model_prefix,
        "ignoreMissing": sorted(_patterns_of(samples, "_keys_to_ignore_on_load_missing") | unsaved),
        "ignoreUnused": sorted(_patterns_of(samples, "_keys_to_ignore_on_load_unexpected") | forgiven),
        "convert": list({repr(rules): rules for rules in own}.values()),
    }
