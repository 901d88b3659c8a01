"""What the loader does with the names of a class: its prefix, its ignore lists, and the conversions of stored names."""

import re
from collections.abc import Sequence
from typing import Any

from transformers import PreTrainedModel, conversion_mapping
from transformers.core_model_loading import GroupWeightRename, PrefixChange, WeightConverter, WeightRenaming

from ..expression import Json
from ..learning.model import is_under
from ..tracing.sample import Nested, Sample
from . import hints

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
    rule |= {"back": [_patterns(back)[0], back.target_patterns[0]]}
    if offset := getattr(transform, "offset", None):
        return rule | {"renumber": [f"i + {offset}", f"i - {offset}"]}
    if type(transform) is not WeightRenaming:
        raise NotImplementedError(f"{type(transform).__name__} renames by code of its own: add it to hints.RENAMINGS")
    return rule


def conversion_rules(name: str) -> list[Json]:
    transforms = conversion_mapping.get_checkpoint_conversion_mapping(name)
    return [rule for each in transforms for rule in hints.RENAMINGS.get(type(each).__name__) or [_rule(each)]]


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


def _widened(found: list[set[str]]) -> set[str]:
    """A pattern that names layers by a number that the config decides is widened to any number."""
    always = set.intersection(*found)
    return always | {re.sub(r"(?<=\.)\d+(?=\\?\.|$)", r"\\d+", pattern) for pattern in set.union(*found) - always}


class LoadingFacts:
    """Gathers them build by build, so that the models need not be kept."""

    def __init__(self) -> None:
        self._prefix = ""
        self._conversions: dict[tuple[Nested, ...], list[Json]] = {}
        self._ignored: dict[str, list[set[str]]] = {"load_missing": [], "load_unexpected": [], "save": []}
        self._forgiven: set[str] = set()

    def add(self, sample: Sample) -> None:
        model = sample.model
        self._prefix = model.base_model_prefix
        for kind, found in self._ignored.items():
            found.append(set(getattr(model, f"_keys_to_ignore_on_{kind}", None) or ()))
        if tuple(sample.nested) not in self._conversions:
            self._conversions[tuple(sample.nested)] = _conversions_applied(model)
        buffers = [name for name, _ in model.named_buffers()]
        self._forgiven |= {text for end, text in _FORGIVEN_BUFFERS.items() if any(b.endswith(end) for b in buffers)}

    def as_json(self, towers: Sequence[str]) -> Json:
        """`towers` are the modules whose conversions come from their own entries."""
        applied = [rules for found in self._conversions.values() for rules in found]
        kept = [rules for rules in applied if not any(is_under(rules.get("at", ""), tower) for tower in towers)]
        unsaved = {f"^{re.escape(name)}$" for name in _widened(self._ignored["save"])}
        return {
            "prefix": self._prefix,
            "ignoreMissing": sorted(_widened(self._ignored["load_missing"]) | unsaved),
            "ignoreUnused": sorted(_widened(self._ignored["load_unexpected"]) | self._forgiven),
            "convert": list({repr(rules): rules for rules in kept}.values()),
        }
