"""What a class does with tensors that transformers' model does not have."""

import re
from collections import defaultdict

from .subject import Shapes, Subject, one_of_each, template
from .trace import Account

_LAYER = re.compile(r"(.*?\.)(\d+)\.")
_TOWER = re.compile("vis|audio|image|video|speech|projector|connector")
_ATTENTION = re.compile(r"att(n|ention)")
_NEXTN = "num_nextn_predict_layers"


def _linear_layers(shapes: Shapes, account: Account) -> Shapes:
    """By module. Those of the language model, where there is one."""
    matrices = {
        name.removesuffix(".weight"): shape
        for name, shape in one_of_each(shapes).items()
        if name in account.into and name.endswith(".weight") and len(shape) == 2 and _LAYER.match(name)
    }
    return {name: shape for name, shape in matrices.items() if not _TOWER.search(name)} or matrices


def _in_layer(module: str, number: int) -> str:
    return _LAYER.sub(rf"\g<1>{number}.", module, count=1)


def _examples(shapes: Shapes, linear: Shapes) -> dict[str, Shapes]:
    """Of each kind in `Extra` of src/data/vllm.ts, for a layer of the attention and one outside it."""
    attention = [module for module in linear if _ATTENTION.search(module)]
    modules = [*attention[-1:], *[module for module in linear if module not in attention][:1]]
    unbiased = [module for module in linear if f"{module}.bias" not in shapes]
    layers = [match[0] for module in modules[:1] if (match := _LAYER.match(module))]
    parents = [module.rpartition(".")[0] for module in attention[-1:]]
    return {
        "top": {"v_head.summary.weight": [1, 8]},
        "layer": {f"{layer}stranger.weight": [8] for layer in layers},
        "leaf": {f"{module}.stranger": [8] for module in modules},
        "bias": {f"{module}.bias": linear[module][:1] for module in unbiased[:1] + unbiased[-1:]},
        "next-layer": {f"{_in_layer(module, 999)}.weight": linear[module] for module in modules},
        "mtp": {"mtp.layers.0.input_layernorm.weight": [8]},
        "inv-freq": {f"{parent}.rotary_emb.inv_freq": [8] for parent in parents},
        "cache-scale": {f"{parent}.{name}": [] for parent in parents for name in ("k_scale", "k_proj.k_scale")},
    }


def passes_over(subject: Subject, examples: Shapes, beside: Shapes) -> bool:
    """What cannot be tried counts as passed over, since a refusal must have been seen."""
    return not examples or any(subject.offer(name, shape, beside) != "refused" for name, shape in examples.items())


def _skips_declared_layer(subject: Subject, linear: Shapes, beside: Shapes) -> bool:
    text = subject.config.model_config.hf_text_config
    count, before = getattr(text, "num_hidden_layers", None), getattr(text, _NEXTN, None)
    if not isinstance(count, int):
        return True
    examples = {f"{_in_layer(module, count)}.weight": linear[module] for module in list(linear)[-1:]}
    if before:
        return passes_over(subject, examples, beside)
    setattr(text, _NEXTN, 1)
    try:
        # Building again is dear, and only classes with experts look at the field so early.
        again = Subject(subject.config) if subject.config.model_config.is_moe else subject
        return passes_over(again, examples, beside)
    finally:
        delattr(text, _NEXTN) if before is None else setattr(text, _NEXTN, before)


def forgives(subject: Subject, shapes: Shapes, account: Account, beside: Shapes) -> list[str]:
    linear = _linear_layers(shapes, account)
    kinds = [kind for kind, examples in _examples(shapes, linear).items() if passes_over(subject, examples, beside)]
    return [*kinds, "nextn"] if _skips_declared_layer(subject, linear, beside) else kinds


def takes(subject: Subject, shapes: Shapes, account: Account, beside: Shapes) -> list[str]:
    """The fused layers that it also loads in one piece, such as `qkv_proj`."""
    pieces = defaultdict(list)
    for name, (parameter, *_) in account.into.items():
        pieces[parameter].append(name)
    parameters = dict(subject.model.named_parameters())
    fused = {
        ".".join([*names[0].split(".")[:-2], *parameter.split(".")[-2:]]): list(parameters[parameter].shape)
        for parameter, names in pieces.items()
        if len(names) > 1 and parameter in parameters and parameter.endswith((".weight", ".bias"))
    }
    candidates = {name: shape for name, shape in one_of_each(fused).items() if name not in shapes}
    return [template(name) for name, shape in candidates.items() if subject.offer(name, shape, beside) == "used"]
