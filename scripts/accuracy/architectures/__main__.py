"""usage: python -m accuracy.architectures SEED REGEX COUNT. Prints a line of JSON for each model drawn."""

import json
import logging
import re
import signal
import sys
import warnings
from collections.abc import Iterator
from random import Random
from typing import Any

import transformers

from . import changes
from .loaders import Config, Diffusers, Loader, Tensors, Transformers, diffusers_classes, heads_by_type

CPU_SECONDS_A_MODEL = 20
VARIATIONS = 4
TWINS = 4
DTYPES = {"torch.int64": "I64", "torch.int32": "I32", "torch.bool": "BOOL", "torch.uint8": "U8"}


class OutOfTime(BaseException):
    """Not an Exception, which would pass for the loader's refusal."""


def out_of_time(*_: object) -> None:
    raise OutOfTime


def builds(loader: Loader, config: Config) -> bool:
    try:
        loader.build(config)
    except Exception:
        return False
    return True


def can_run(config: Config) -> bool:
    """Key-value heads that do not divide the heads load, and fail in use. Loading is thus no verdict on them."""
    groups = ((path, value) for path, value in changes.fields(config) if path[-1] == "num_key_value_heads" and value)
    return all(changes.section(config, path).get("num_attention_heads", 0) % value == 0 for path, value in groups)


def draw(loader: Loader, random: Random) -> Config:
    config = smaller = loader.default_config()
    cuts = list(changes.fewer(config, random))
    for cut in cuts:
        smaller = changes.resized(smaller, *cut)
    if builds(loader, smaller):
        config, cuts = smaller, []
    for change in [*cuts, *changes.variations(config, random)[:VARIATIONS]]:
        candidate = changes.resized(config, *change)
        if can_run(candidate) and builds(loader, candidate):
            config = candidate
    return config


def twins(loader: Loader, config: Config, tensors: Tensors, random: Random) -> Iterator[dict[str, Any]]:
    for path, value in changes.variations(config, random)[:TWINS]:
        twin = changes.resized(config, path, value)
        if can_run(twin) and builds(loader, twin):
            note = f"{'.'.join(path)} set to {value}"
            yield {"kind": "config", "note": note, "config": json.dumps(twin), "verdict": loader.load(twin, tensors)}
    for unit, lost in changes.losses(tensors, random):
        verdict = loader.load(config, {name: tensor for name, tensor in tensors.items() if name not in lost})
        yield {"kind": "loss", "note": f"{unit} lost", "lost": lost, "verdict": verdict}
    for path, value in changes.slips(config, random) if isinstance(loader, Transformers) else []:
        twin = changes.changed(config, path, value)
        verdict = loader.load(twin, tensors) if builds(loader, twin) else "broken"
        note = f"{'.'.join(path)} set to {json.dumps(value)[:60]}"
        yield {"kind": "slip", "note": note, "config": json.dumps(twin), "verdict": verdict}


def describe(loader: Loader, random: Random) -> dict[str, Any] | None:
    """None if the library cannot load what it saves. The config is text, which keeps 1.0 from 1."""
    config = draw(loader, random)
    tensors = loader.saved(loader.build(config))
    if not tensors or not can_run(config) or loader.load(config, tensors) != "sound":
        return None
    return {
        "name": loader.name,
        "isCausal": loader.is_causal,
        "config": json.dumps(config),
        "tensors": {name: [DTYPES.get(str(t.dtype), "BF16"), list(t.shape)] for name, t in tensors.items()},
        "twins": list(twins(loader, config, tensors, random)),
    }


def loaders(seed: str) -> Iterator[tuple[str, Loader]]:
    """One head for each type: the causal LM if there is one, or else any."""
    for model_type, classes in heads_by_type().items():
        heads = [Transformers(model_type, name) for name in classes]
        yield model_type, next((h for h in heads if h.is_causal), None) or Random(seed + model_type).choice(heads)
    for name in diffusers_classes():
        yield name, Diffusers(name)


def main(seed: str, only: str, most: str) -> None:
    warnings.simplefilter("ignore")
    logging.disable()
    transformers.logging.disable_progress_bar()
    signal.signal(signal.SIGVTALRM, out_of_time)
    out, sys.stdout = sys.stdout, sys.stderr
    wanted = [(model_type, loader) for model_type, loader in loaders(seed) if re.search(only, model_type)]
    for model_type, loader in Random(seed).sample(wanted, min(int(most), len(wanted))):
        signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS_A_MODEL)
        try:
            model = describe(loader, Random(seed + model_type))
        except (Exception, OutOfTime) as error:
            print(f"{model_type} was not drawn: {type(error).__name__}")
            model = None
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        if model:
            print(json.dumps({"type": model_type, **model}), file=out, flush=True)


main(*sys.argv[1:])
