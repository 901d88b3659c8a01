"""Stores the linear layers in a quantized layout, but for some, which the config lists in one of its method's forms."""

import re
from typing import Any

from .case import Case, Tensors
from .layouts import LAYOUTS

NOT_LINEAR = re.compile(r"(embed\w*|_embeddings?|wte|wpe|shared|embed_positions)$")
OUTSIDE_THE_LAYERS = re.compile(r"^\D*$|vis(ual|ion)|audio|projector|connector")


def linear_layers(tensors: Tensors) -> dict[str, tuple[int, int]]:
    weights = {name.removesuffix(".weight"): each for name, each in tensors.items() if name.endswith(".weight")}
    return {name: each.shape for name, each in weights.items() if each.dim() == 2 and not NOT_LINEAR.search(name)}


def draw_plain(case: Case, layers: dict[str, tuple[int, int]]) -> tuple[set[str], str]:
    """Tools leave out the head, the towers and layers too narrow for a group. People leave out more."""
    plain = {name for name, (rows, columns) in layers.items() if rows % 64 or columns % 128}
    plain |= {name for name in layers if OUTSIDE_THE_LAYERS.search(name)}
    victim = case.pick(layers.keys() - plain)
    parent, _, leaf = victim.rpartition(".")
    more = case.random.choice(["", "", "", f"{victim}$", rf"\.{leaf}$", rf"^{parent}\.", r"\.0\."])
    return plain | {name for name in layers if more and re.search(more, name)}, more or "the usual"


def parents_of(plain: set[str], quantized: set[str]) -> set[str]:
    """For each plain layer, the highest module that holds nothing quantized."""
    paths = {name: [name.rsplit(".", up)[0] for up in range(name.count("."), -1, -1)] for name in plain | quantized}
    taken = {path for name in quantized for path in paths[name]}
    return {next(path for path in paths[name] if path not in taken) for name in plain}


def listed(form: str, plain: set[str], quantized: set[str]) -> Any:
    taken = {name.rpartition(".")[2] for name in quantized}
    leaves = {name if (leaf := name.rpartition(".")[2]) in taken else leaf for name in plain}
    parents = parents_of(plain, quantized)
    if form == "rules":
        return {f"-:.*{re.escape(name)}$": {} for name in sorted(leaves)}
    forms = {
        "names": plain,
        "leaves": leaves,
        "parents": parents,
        "globs": {name if name in plain else f"{name}.*" for name in parents},
        "patterns": {f"re:.*{name}$" for name in leaves},
        "parent patterns": {f"re:{re.escape(name)}.*" for name in parents},
    }
    return sorted(forms[form])


def quantize(case: Case) -> str:
    layout = case.random.choice(LAYOUTS)(case.random)
    form = case.random.choice(layout.forms)
    slip = case.random.choice([*["no slip"] * 12, "no config", "plain tensors", "one lost", "one unlisted", "one more"])
    with case.editing_tensors() as tensors:
        layers = linear_layers(tensors)
        plain, which = draw_plain(case, layers)
        quantized = layers.keys() - plain
        victim = case.pick(quantized)
        for name in [] if slip == "plain tensors" else sorted(quantized):
            del tensors[f"{name}.weight"]
            tensors |= {f"{name}.{leaf}": each for leaf, each in layout.store(*layers[name]).items()}
        if slip == "one lost":
            del tensors[f"{victim}.{case.pick(layout.store(*layers[victim]))}"]
    if slip == "one unlisted":
        plain.remove(case.pick(plain))
    elif slip == "one more":
        plain, quantized = plain | {victim}, quantized - {victim}
    if case.model.get_output_embeddings() is not None and not any("lm_head" in name for name in layers):
        plain.add("lm_head")  # A tied head is not stored, and tools list it all the same.
    exclusions = {} if form == "nothing" else {layout.exclusions: listed(form, plain, quantized)}
    if slip != "no config":
        with case.editing() as config:
            config["quantization_config"] = layout.config | exclusions
    return f"{layout.note}; plain: {which}, listed by {form}; {slip}"
