"""The modules that a release of sentence-transformers can import by a `type` in modules.json, and their arguments."""

import importlib
import inspect
import pkgutil
import re
import sys
from contextlib import suppress
from typing import Any

import sentence_transformers
import torch
from sentence_transformers.util import import_from_string

HOLDS_MODULES = re.compile(r"\.(models|modules)(\.\w+)?$")


def python_modules() -> list[str]:
    names = [each.name for each in pkgutil.walk_packages(sentence_transformers.__path__, "sentence_transformers.")]
    # Aliases have no file. Those of 5.0 are made on import, and from 5.4 they are in a table.
    names += [name for name in sys.modules if name.startswith("sentence_transformers.")]
    with suppress(ImportError):
        names += importlib.import_module("sentence_transformers.util.deprecated_import").DEPRECATED_MODULE_PATHS
    return [name for name in names if HOLDS_MODULES.search(name)]


def is_module(cls: Any) -> bool:
    is_own = inspect.isclass(cls) and cls.__module__.startswith("sentence_transformers.")
    return is_own and issubclass(cls, torch.nn.Module) and hasattr(cls, "load") and not inspect.isabstract(cls)


def arguments_of(cls: Any) -> list[str]:
    """`**` stands for any. A constructor that takes any is taken to pass them to its parent's."""
    parameters = list(inspect.signature(cls.__init__).parameters.values())[1:]
    names = [each.name for each in parameters if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
    if any(each.kind is each.VAR_KEYWORD for each in parameters):
        names += arguments_of(cls.__base__) if is_module(cls.__base__) else ["**"]
    return names


def ask(_: None) -> dict[str, list[str]]:
    paths = {
        f"{module}.{name}"
        for module in python_modules()
        for name, _ in inspect.getmembers(importlib.import_module(module), is_module)
    }
    classes = {path: import_from_string(path) for path in paths}
    arguments = {f"{path.rpartition('.')[2]}.{name}" for path, cls in classes.items() for name in arguments_of(cls)}
    return {"module": sorted(paths), "argument": sorted(arguments)}
