"""What the loader lets pass and the graph does not: learnt by decoding with the least model of an architecture."""

import itertools
import re
from collections.abc import Iterable
from typing import Any

from data.gguf.files import Model

from .formulas import Values, stored_name, value_of
from .keys import BY_BLOCK, OF_BLOCKS, PATTERN, Keys

# The first that matches a key gives its value. The sizes suit each other, as the graphs demand.
SMALL = {
    r"^block_count": 4,
    r"posnet.block_count": 6,
    r"nextn_predict|shared_kv|embedding_length_out|decoder_start": 0,
    r"^vocab_size|^context_length": 300,
    r"embedding_length$|feat_|features_length": 64,
    r"ssm.inner_size": 128,
    r"ssm.time_step_rank": 8,
    r"head_count$|expert_count|conv_kernel": 4,
    r"head_count_kv|used_count|experts_per_group|token_shift|token_type_count|interval|every_n|layer_step": 2,
    r"ssm.group_count|norm_groups": 2,
    r"shared_count|gating_func|leading_dense": 1,
    r"feed_forward_length": 96,
    r"l_cache": 3,
}
MLA = {"attention.key_length_mla": 24, "attention.value_length_mla": 16, "rope.dimension_count": 8}
# Ways in which the architectures differ from that. The first that decodes is taken.
VARIANTS: list[Values] = [
    {"attention.head_count_kv": [0, 2, 0, 2], "feed_forward_length": [0, 0, 96, 0]},
    {"attention.head_count_kv": [0, 2, 0, 2]},
    {},
    {"attention.head_count_kv": 4},
    MLA | {"attention.head_count_kv": 1, "attention.key_length": 24},
    MLA | {"attention.head_count_kv": [0, 1, 0, 1], "attention.key_length": 24},
    {"attention.head_count_kv": 4, "attention.key_length": 24, "rope.dimension_count": 8},
    {"token_shift_count": 1, "attention.head_count_kv": 4},
    {"block_count": 22},
    {"vocab_size": 8200},
    {"attention.head_count": 8},
    {"attention.head_count_kv": [0, 2, 0, 2], "ssm.group_count": 0},
    {"block_count": 6},
]
FUSED, QUERY = "blk.*.attn_qkv.weight", "blk.*.attn_q.weight"
# Converters keep these in F32.
PLAIN = re.compile(r"norm|conv|\.bias$|ssm_[ad]$|sinks|lerp")
# The sizes that many graphs assert to be that of a key, with the assertion.
ASSERTED = {"rope.dimension_count": "n_embd_head == n_rot", "attention.value_length": "== hparams.n_embd_head_k()"}


def small_values(keys: Keys) -> Iterable[Values]:
    def small(key: str) -> Any:
        if keys.kinds[key] != "u32":
            return "linear" if key == "rope.scaling.type" else keys.base[key]
        usual = 2 if OF_BLOCKS.search(key) else 16
        return next((value for pattern, value in SMALL.items() if re.search(pattern, key)), usual)

    values = {key: small(key) for key in keys.base}
    if PATTERN in keys.by_block:
        values[PATTERN] = [1, 0, 1, 0]
    return (values | variant for variant in VARIANTS if variant.keys() <= values.keys())


def model_with(keys: Keys, values: Values, present: Iterable[str], may_fuse: bool = False) -> Model | None:
    """With the tensors that the loader requires, and those of the optional kinds that it asks for.

    Some graphs cannot take the fused attention that their loader does, so it is kept for blocks with no other.
    """
    model, kinds = keys.model(values), set(present)
    trace = keys.harness.trace(model, sorted(kinds if may_fuse else kinds - {FUSED}))
    for (kind, block), request in trace.tensors.items():
        if request.is_required or (kind in kinds and not (kind == FUSED and (QUERY, block) in trace.tensors)):
            model.tensors[kind.replace("*", str(block))] = list(request.sizes)
    return None if trace.refusal or any(min(sizes) <= 0 for sizes in model.tensors.values()) else model


def runs(keys: Keys, values: Values, present: Iterable[str]) -> bool:
    model = model_with(keys, values, present)
    return model is not None and keys.harness.runs(model)


def running(keys: Keys, optional: list[str]) -> tuple[Values, list[str]] | None:
    """Values and optional tensors with which the model decodes."""
    weights = [kind for kind in optional if not kind.endswith(".bias") and not re.match("cls|dense", kind)]
    tries = itertools.product(small_values(keys), ([], optional, weights))
    return next(((values, kinds) for values, kinds in tries if runs(keys, values, kinds)), None)


def _needed(keys: Keys, values: Values, present: list[str]) -> dict[str, str]:
    """The optional kinds without which the model loads and then crashes, each with the condition for that."""
    least = present
    for kind in reversed(present):
        if runs(keys, values, fewer := [other for other in least if other != kind]):
            least = fewer
    model = model_with(keys, values, least)
    assert model
    # One that another can replace decides which way the graph takes.
    deciding = [kind for kind in least if runs(keys, values, (other for other in present if other != kind))]

    def test(kind: str) -> str:
        unless = [f"not {stored_name(QUERY)}"] if kind == FUSED else []
        return " and ".join([*map(stored_name, deciding), *unless]) or "True"

    def crashes_without_any(kind: str) -> bool:
        names = [name for i in range(values["block_count"]) if (name := kind.replace("*", str(i))) in model.tensors]
        without = ({other: sizes for other, sizes in model.tensors.items() if other != name} for name in set(names))
        return not any(keys.harness.runs(Model(model.keys, tensors)) for tensors in without)

    return {kind: test(kind) for kind in least if kind not in deciding and crashes_without_any(kind)}


def graph_facts(keys: Keys, optional: list[str]) -> dict[str, dict[str, Any]]:
    found = running(keys, optional)
    if not found:
        return {}
    values, present = found
    facts: dict[str, dict[str, Any]] = {}
    for kind, test in _needed(keys, values, present).items():
        # It must also be needed with other sizes, and with each optional key left out.
        fewer = [other for other in present if other != kind]
        lacking = (keys.tied(values | {key: None}) for key in keys.may_lack if key not in BY_BLOCK)
        others = itertools.chain(small_values(keys), lacking)
        if not any(runs(keys, other, fewer) and _asks_for(keys, other, kind) for other in others):
            facts[kind] = {"needed": test}
    for key, assertion in ASSERTED.items():
        size = value_of("key_size", values)
        models = (model_with(keys, values | {key: other}, present) for other in (size // 2, size * 2))
        if values.get(key) == size and all(one and assertion in (keys.harness.fault(one) or "") for one in models):
            facts[f"key {key}"] = {"equals": "key_size"}
    model = model_with(keys, values, optional if runs(keys, values, optional) else present)
    assert model
    kinds: dict[str, list[str]] = {}
    for name in filter(PLAIN.search, model.tensors):
        kinds.setdefault(re.sub(r"\.\d+\.", ".*.", name), []).append(name)
    for kind, names in kinds.items():
        if not keys.harness.runs(Model(model.keys, model.tensors, frozenset(names))):
            facts.setdefault(kind, {})["f32"] = True
    return facts


def _asks_for(keys: Keys, values: Values, kind: str) -> bool:
    return any(kind == other for other, _ in keys.harness.trace(keys.model(values)).tensors)
