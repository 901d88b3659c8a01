"""usage: python -m data.convert lists | shared | classes NAME...    Prints one JSON value a line."""

import contextlib
import json
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import conversion
import transformers

from data.convert import source, vocabularies
from data.convert.learn import learn


def shared() -> dict[str, Any]:
    by_architecture = {source.architecture_of(name): source.spellings(name) for name in conversion.TEXT_MODEL_MAP}
    spellings: dict[str, set[str]] = {}
    for tensors in by_architecture.values():
        for tensor, names in tensors.items():
            spellings.setdefault(tensor, set()).update(names)
    return {
        "dropped": "|".join(source.dropped()),
        "spellings": {tensor: " ".join(sorted(names)) for tensor, names in sorted(spellings.items())},
        "tensors": {name: " ".join(sorted(tensors)) for name, tensors in sorted(by_architecture.items())},
        "steps": vocabularies.steps_by_class(),
    }


def answers(part: str, *names: str) -> Iterator[Any]:
    if part != "classes":
        yield source.lists() if part == "lists" else shared()
    with tempfile.TemporaryDirectory() as scratch:
        for name in names:
            facts = learn(name, Path(scratch) / "model") if hasattr(transformers, name) else {}
            yield {"architecture": source.architecture_of(name), **facts}


warnings.simplefilter("ignore")
output = sys.stdout
with contextlib.redirect_stdout(sys.stderr):
    for answer in answers(*sys.argv[1:]):
        print(json.dumps(answer), file=output, flush=True)
