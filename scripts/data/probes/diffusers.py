"""The classes that a release of diffusers exports, whether or not their optional packages are installed."""

import re
from pathlib import Path

import diffusers

MODEL_CLASS = re.compile(r"^class (\w+)\([^)]*\bModelMixin", re.MULTILINE)


def ask(_: None) -> dict[str, list[str]]:
    exported = [name for name in diffusers.__all__ if name[0].isupper() and not name.startswith("Flax")]
    files = Path(diffusers.__file__).parent.rglob("*.py")
    models = {name for file in files for name in MODEL_CLASS.findall(file.read_text(encoding="utf-8"))}
    # A pipeline can take a model from a module of its own, and a later release may export it.
    return {"class": exported, "internal-model": sorted(models - set(diffusers.__all__))}
