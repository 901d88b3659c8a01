"""What mlx-lm makes of each type: its fields, its rope and the names of its tensors."""

import contextlib
import json
import sys
from dataclasses import replace

from ..mlx.fields import absences, fixed, refused_as_saved, required
from ..mlx.loading import parameters, try_load
from ..mlx.names import names_of, tying
from ..mlx.rope import rope
from ..mlx.strays import refused, strays
from ..mlx.subject import Subject, stored_as, subject_of
from ..mlx.values import Json, text_of
from . import mlx_lm_types


def best_subject(sample: Json) -> tuple[Subject | None, Json]:
    """Where mlx-lm has only the other value of a switch, that variant is the subject, and the switch is fixed."""
    plain = subject_of(sample)
    for variant in [] if plain and plain.agrees else sample["variants"]:
        if isinstance(variant["value"], bool):
            other = stored_as(sample | variant, plain.way) if plain else subject_of(sample | variant)
            if other and (other.agrees or not plain):
                return other, {variant["field"]: {"is": not variant["value"]} | ({} if plain else {"fails": True})}
    return plain, {}


def facts_of(sample: Json) -> Json:
    subject, settings = best_subject(sample)
    if not subject:
        raise LookupError("no form of it loads")
    variants = [] if settings else sample["variants"]
    tried = [(variant["field"], variant["value"], stored_as(sample | variant, subject.way)) for variant in variants]
    scaled = {value: changed for field, value, changed in tried if field == "rope_scaling"}
    for field, value, changed in tried:
        if field != "rope_scaling" and (found := fixed(subject, field, value, changed)):
            settings[field] = found
    others = [changed for *_, changed in tried if changed and changed.form.keys() != subject.form.keys()]
    dropped = strays(subject)
    # What `sanitize` drops can depend on the layout of the other names.
    fused = stored_as(subject.sample, replace(subject.way, is_fused=True))
    if dropped and fused and "text_config" in subject.config:
        dropped["forgives"] = sorted({*dropped["forgives"], *strays(fused)["forgives"]})
    return {
        "class": sample["class"],
        "agrees": subject.agrees,
        "fixed": settings,
        "mistyped": refused_as_saved(subject),
        "rope": rope(subject, scaled),
        "tying": tying(subject),
        **absences(subject),
        **names_of([subject, *others]),
        **dropped,
    }


def infers_bits(sample: Json) -> bool:
    """Whether a model loads under a config that misstates its bits."""
    from mlx import nn

    subject = subject_of(sample)
    assert subject
    nn.quantize(subject.model, group_size=32, bits=4)
    config = subject.config | {"quantization": {"group_size": 32, "bits": 8}}
    return try_load(config, parameters(subject.model)) is not None


def ignores_format(sample: Json) -> bool:
    """Whether plain weights load under a config of compressed-tensors whose format is not a packed one."""
    subject = subject_of(sample)
    assert subject
    config = subject.config | {"quantization_config": {"quant_method": "compressed-tensors", "format": "dense"}}
    return try_load(config, parameters(subject.model)) is not None


def ask(text: str) -> Json:
    samples, types, rows = json.loads(text), mlx_lm_types.ask(None), {}
    for model_type in types:
        with contextlib.suppress(Exception, SystemExit):
            rows[model_type] = {"needs": required(model_type)}
    for sample in samples:
        if sample["type"] in rows:
            inner = text_of(sample["config"])["model_type"] if "text_config" in sample["config"] else ""
            try:
                rows[f"{sample['type']} {inner}".strip()] = facts_of(sample)
            except Exception as error:
                print(f"{sample['type']} is not learnt: {error!r:.150}", file=sys.stderr)
                with contextlib.suppress(Exception):
                    rows[sample["type"]]["refuses"] = refused(sample)
    llama = next(sample for sample in samples if sample["type"] == "llama")
    habits = {"bits-from-shapes": infers_bits, "any-compressed-format": ignores_format}
    return {
        "features": {"type": types, "quantization": [name for name, has in habits.items() if has(llama)]},
        "types": {
            name: {key: value for key, value in row.items() if value or key == "root"} for name, row in rows.items()
        },
    }
