"""A sample of transformers in a form that mlx-lm loads, on which the experiments are made."""

import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .loading import mx, parameters, try_load, try_run
from .published import as_published
from .values import Json, distance, text_of, values

ROOTS = ["", "model.", "transformer.", "backbone.", "language_model.", "language_model.model.", "model.language_model."]
HEADS = ["lm_head.", "language_model.lm_head."]
SAME, DIFFERENT = 0.002, 0.01


@dataclass(frozen=True)
class Stored:
    array: Any
    owners: list[str]
    """The tensors of transformers' model that it is, or is a piece of."""


type Form = dict[str, Stored]


def first_layer(names: Iterable[str]) -> re.Match[str]:
    """Its group is the root, with which the names of the language model start."""
    found = (re.match(r"(.*?)\b(?:layers|h|blocks)\.0\.", name) for name in names)
    return next(match for match in found if match and not re.search("vis|audio|mtp", match[0]))


def root_of(names: Iterable[str]) -> str:
    return first_layer(names)[1]


def arrays(form: Form) -> Json:
    return {name: stored.array for name, stored in form.items()}


def saved_form(sample: Json) -> Form:
    return {
        name: Stored(mx.array(values(name, tensor["shape"])), tensor["of"]) for name, tensor in sample["saved"].items()
    }


def built_form(sample: Json, saved: Form) -> Form:
    """As the model holds them, with the experts fused."""
    pieces: dict[str, list[Any]] = {name: [] for name in sample["built"]}
    for stored in saved.values():
        for owner in stored.owners:
            pieces[owner].append(np.ravel(stored.array))
    return {
        name: Stored(mx.array(np.resize(np.concatenate(pieces[name]), shape)), [name])
        for name, shape in sample["built"].items()
    }


def respelt(form: Form, head: str, root: str | None = None, head_start: str | None = None) -> Form:
    old = root_of(form)

    def rename(name: str) -> str:
        if form[name].owners[0].startswith(head.removesuffix("weight")):
            return name if head_start is None else head_start + name.split(".")[-1]
        return root + name.removeprefix(old) if root is not None and name.startswith(old) else name

    return {rename(name): stored for name, stored in form.items()}


def without(form: Form, owner: str) -> Form:
    return {name: stored for name, stored in form.items() if owner not in stored.owners}


def split_experts(form: Form) -> Form:
    """gpt-oss as MLX holds it. Of transformers' forms, it takes only the packed one that was published."""
    split = {}
    for name, stored in form.items():
        found = re.fullmatch(r"(.*experts\.)(gate_up|down)_proj(_bias)?", name)
        if not found:
            split[name] = stored
            continue
        array, parts = stored.array if found[3] else stored.array.swapaxes(1, 2), found[2].split("_")
        for i, part in enumerate(parts):
            piece = Stored(array[:, i :: len(parts)], stored.owners)
            split[f"{found[1]}{part}_proj.{'bias' if found[3] else 'weight'}"] = piece
    return split


def with_tying(config: Json, tied: bool) -> Json:
    text = text_of(config) | {"tie_word_embeddings": tied}
    return config | {"text_config": text, "tie_word_embeddings": tied} if "text_config" in config else text


@dataclass(frozen=True)
class Way:
    """How to store a sample."""

    is_fused: bool
    root: str | None
    is_tied: bool

    def applied(self, sample: Json) -> tuple[Json, Form]:
        form = saved_form(sample)
        form = respelt(built_form(sample, form) if self.is_fused else form, sample["head"], self.root)
        form = split_experts(form) if sample["type"] == "gpt_oss" else form
        config = with_tying(as_published(sample["config"], sample["aliases"]), self.is_tied)
        return config, without(form, sample["head"]) if self.is_tied else form


@dataclass(frozen=True)
class Subject:
    sample: Json
    way: Way
    config: Json
    form: Form
    model: Any
    names: set[str]
    logits: list[float] | None
    """None if it runs only on a GPU."""

    def run(self, config: Json) -> list[float] | None:
        return try_run(config, arrays(self.form))

    def loads(self, config: Json) -> bool:
        return try_load(config, arrays(self.form)) is not None

    def is_like(self, logits: list[float] | None) -> bool:
        return logits is not None and self.logits is not None and distance(logits, self.logits) < SAME

    @property
    def agrees(self) -> bool:
        return self.is_like(self.sample["logits"])


def stored_as(sample: Json, way: Way) -> Subject | None:
    config, form = way.applied(sample)
    if (model := try_load(config, arrays(form))) is None:
        return None
    return Subject(sample, way, config, form, model, set(parameters(model)), try_run(config, arrays(form)))


def subject_of(sample: Json) -> Subject | None:
    ways = itertools.product([None, "", "language_model.model."], [False, True], [False, True])
    found = (stored_as(sample, Way(is_fused, root, is_tied)) for root, is_fused, is_tied in ways)
    return next(filter(None, found), None)
