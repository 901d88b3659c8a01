"""The fields of a config that a class needs though transformers does not, and those that it does not follow."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Callable

from ..catalogue.fields import with_field
from . import engine
from .subject import Json, Loaded, Shapes, built, template

_USUAL: Json = {
    "block_dim": lambda text: text["hidden_size"],
    "block_ff_dim": lambda text: text["intermediate_size"],
    "conv_dim": lambda text: text["hidden_size"],
    "expert_hidden_dim": lambda text: text["moe_intermediate_size"],
    "first_k_dense_replace": lambda text: text.get("mlp_layer_types", []).count("dense"),
    "head_dim": lambda text: text["hidden_size"] // text["num_attention_heads"],
    "mla_scale_kv_lora": True,
    "mla_scale_q_lora": True,
    "mla_use_nope": True,
    "moe_layer_freq": 1,
    "n_group": 1,
    "norm_topk_prob": True,
    "position_embedding_type": "absolute",
    "rotary_dim": 64,
    "route_norm": True,
    "score_func": "sigmoid",
    "scoring_func": "sigmoid",
    "topk_group": 1,
    "topk_method": "noaux_tc",
    "use_qk_norm": False,
    "use_routing_bias": True,
    "zero_expert_type": "identity",
}
"""A value, as published configs have it, for each field that some class was seen to miss."""
_SYMPTOMS = {
    "e_score_correction_bias": ["topk_method", "use_routing_bias"],
    "NoneType": ["head_dim"],
    "NoPE-only": ["mla_use_nope"],
    "first_k_dense_replace not exist": ["first_k_dense_replace"],
}
"""For other errors than a missing attribute, the fields to try."""


def symptom(error: BaseException) -> str:
    """Without the lists of parameters that follow."""
    return " ".join(str(each)[:200].split("available")[0] for each in engine.causes(error))


def cures(fields: Json, error: BaseException) -> Json:
    """By dotted path, the fields that the config lacks and that the error points to."""
    said = symptom(error)
    named = re.findall(r"has no attribute '(\w+)'", said)
    named += [name for sign, names in _SYMPTOMS.items() if sign in said for name in names]
    section, text = ("text_config.", fields["text_config"]) if fields.get("text_config") else ("", fields)
    found = {}
    for name in named:
        if name in _USUAL and text.get(name) is None:
            with contextlib.suppress(KeyError):
                found[section + name] = _USUAL[name](text) if callable(_USUAL[name]) else _USUAL[name]
    return found


def with_fields(fields: Json, values: Json) -> Json:
    for path, value in values.items():
        fields = with_field(fields, path, value)
    return fields


def _outcome(fields: Json, shapes: Shapes, plain: Loaded) -> str | None:
    try:
        with built(fields) as subject:
            loaded = subject.load(shapes)
    except Exception as error:
        return None if engine.is_fault_of_rig(error) else "fails"
    if not loaded.account:
        return "fails"
    assert plain.account
    lost = set(map(template, loaded.account.dropped)) - set(map(template, plain.account.dropped))
    return "wrong" if lost or not loaded.is_whole else None


def fixed(variants: list[Json], needs: Json, spell: Callable[[Json], Shapes], plain: Loaded) -> Json:
    found = defaultdict(list)
    for variant in variants:
        field, sample = variant["field"], variant["sample"]
        # A class that takes one activation other than its own looks them up by name.
        if variant["value"] == "gelu" and field not in found:
            continue
        fields = with_fields(sample["config"], {path: value for path, value in needs.items() if path != field})
        if outcome := _outcome(fields, spell(sample), plain):
            found[field].append([variant["value"], outcome])
    return dict(found)
