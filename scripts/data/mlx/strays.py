"""The tensors that a module's `sanitize` drops. Each word in its source is tried as a part of a name."""

import ast
import functools
import inspect
import re
import sys
from typing import Any

from .loading import load, mx, parameters, try_load
from .names import NUMBER
from .subject import Subject, Way, arrays, first_layer, root_of
from .values import Json, text_of

USUAL = "rotary_emb.inv_freq mtp model.mtp visual model.visual vision_tower model.vision_tower"
PACKED = re.compile(r"weight_(scale|packed)|_blocks")


@functools.cache
def words_in(module: str) -> frozenset[str]:
    tree = ast.parse(inspect.getsource(sys.modules[module]))
    places: list[ast.AST] = [node for node in tree.body if not isinstance(node, ast.ClassDef)]
    places += [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef) and "sanitize" in node.name]
    texts = (node.value for place in places for node in ast.walk(place) if isinstance(node, ast.Constant))
    return frozenset(text for text in texts if isinstance(text, str) and re.fullmatch(r"[\w.]{3,}", text))


def words_of(model: Any) -> set[str]:
    classes = {cls for module in model.modules() for cls in type(module).__mro__ if "sanitize" in vars(cls)}
    return {word for cls in classes for word in words_in(cls.__module__)}


def in_own_layout(model: Any, stray: str) -> str | None:
    """Some modules take MLX's own names as they are, and some take a stray for a sign of transformers' values."""
    own = parameters(model)
    try:
        plain, cleaned = model.sanitize(dict(own)), model.sanitize(own | {stray: mx.zeros((1, 1))})
    except Exception:
        return None
    if cleaned.keys() != plain.keys():
        return "fails"
    return None if all(mx.array_equal(cleaned[name], plain[name]) for name in plain) else "wrong"


def strays(subject: Subject) -> Json:
    model, weights = subject.model, arrays(subject.form)
    if not hasattr(model, "sanitize"):
        return {}
    root, layer = root_of(weights), first_layer(weights)[0]

    def drops(name: str) -> bool:
        try:
            return name not in weights and model.sanitize(weights | {name: mx.zeros((1, 1))}).keys() == subject.names
        except Exception:
            return False

    words, examples = words_of(model), {}
    towers = {".".join(name.split(".")[:depth]) for name in weights if not name.startswith(root) for depth in (1, 2)}
    patterns = ["."] if drops(f"{layer}q.weight") else [f"^(?!{re.escape(root)})"] if drops("q.weight") else []
    for word in sorted(words | towers | set(USUAL.split()), key=lambda word: (len(word), word)):
        core = word.strip(".")
        tried = {
            re.escape(word): f"{layer}q{word}q.weight",
            rf"{re.escape(word)}$": f"{layer}q{word}",
            rf"^{re.escape(word)}": f"{word}q.weight",
            rf"^{re.escape(core)}\.": f"{core}.q.weight",
            rf"\.{re.escape(core)}\.": f"{root or 'q.'}{core}.q.weight",
            rf"\d\.{re.escape(core)}$": f"{layer}{core}",
        }
        for pattern, name in tried.items() if "lm_head" not in word else ():
            if not any(re.search(known, name) for known in patterns) and drops(name):
                patterns.append(pattern)
                examples[pattern] = name
    depth = 1 + max(int(name.split(".")[layer.count(".") - 1]) for name in weights if name.startswith(layer[:-2]))
    later = weights | {f"{layer[:-2]}{depth}.q.weight": mx.zeros((1, 1))}
    text = text_of(subject.config) | {"num_nextn_predict_layers": 1}
    config = subject.config | {"text_config": text} if "text_config" in subject.config else text
    return {
        "forgives": sorted(patterns),
        "inOwnLayout": {pattern: how for pattern, name in examples.items() if (how := in_own_layout(model, name))},
        "forgivesLayers": try_load(config, later) is not None,
        "unpacks": any(map(PACKED.search, words)),
    }


def refused(sample: Json) -> list[str]:
    """Of a sample that loads in no form, the templates in its layers that the model has no place for."""
    config, form = Way(is_fused=False, root=None, is_tied=False).applied(sample)
    weights = arrays(form)
    model = load(config, weights, strict=False)

    def extra(kept: Json) -> int:
        return len((model.sanitize(kept) if hasattr(model, "sanitize") else kept).keys() - parameters(model).keys())

    templates = {name: NUMBER.sub("*", name) for name in weights}
    return [
        template
        for template in sorted(set(templates.values()))
        if "*" in template
        and extra({name: weights[name] for name in weights if templates[name] != template}) < extra(dict(weights))
    ]
