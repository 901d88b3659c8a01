"""usage: python -m accuracy.vllm.writer FOLDER SEED REGEX COUNT < CLASSES. Prints a line of JSON for each folder."""

import contextlib
import json
import logging
import os
import re
import shutil
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import torch
import transformers

from .changes import draw_change
from .changes.case import Case
from .models import draw_class, draw_model
from .saving import save

TWINS = 4
TRIES_A_TWIN = 5


def copy_or_link(source: str, target: str) -> None:
    """Twins share the weights on disk, since a change replaces those files and never edits them."""
    (os.link if source.endswith(".safetensors") else shutil.copy)(source, target)


def twin(base: Path, folder: Path, model: Any, registry: list[str], random: Random) -> dict[str, str] | None:
    """Not every change can be made to every model, so another is drawn when one raises."""
    for _ in range(TRIES_A_TWIN):
        family, change = draw_change(random)
        shutil.copytree(base, folder, copy_function=copy_or_link)
        with contextlib.suppress(Exception):
            return {"family": family, "note": change(Case(folder, model, registry, random))}
        shutil.rmtree(folder)
    return None


def folders(base: Path, cls: Any, registry: list[str], random: Random) -> Iterator[dict[str, str]]:
    torch.manual_seed(random.getrandbits(32))
    try:
        model, note = draw_model(cls, random)
        save(model, base, random)
    except Exception as error:
        print(f"{cls.__name__} was not drawn: {type(error).__name__}: {' '.join(str(error).split())[:120]}")
        shutil.rmtree(base, ignore_errors=True)
        return
    yield {"name": base.name, "base": base.name, "family": "as saved", "note": note}
    for i in range(1, TWINS + 1):
        folder = base.with_name(f"{base.name}.{i}")
        if made := twin(base, folder, model, registry, random):
            yield {"name": folder.name, "base": base.name, **made}


def main(root: str, seed: str, only: str, count: str) -> None:
    warnings.simplefilter("ignore")
    logging.disable()
    transformers.logging.disable_progress_bar()
    out, sys.stdout = sys.stdout, sys.stderr
    registry = json.load(sys.stdin)
    known = set(dir(transformers))
    names = [name for name in registry if name in known and re.search(only, name)]
    for i in range(int(count) if names else 0):
        random = Random(f"{seed} {i}")
        cls = draw_class(names, random)
        for folder in folders(Path(root, f"{i}-{cls.__name__}"), cls, registry, random):
            print(json.dumps(folder), file=out, flush=True)


main(*sys.argv[1:])
