"""Makes an entry for model classes that the library lacks, such as a repository's own code."""

import importlib
import json
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from transformers import PreTrainedModel

from .children import in_children
from .generate import make_towers, report
from .layout import entry_text
from .library.builds import trace_module
from .library.entry import EntryMaker
from .store import Store

_PACKAGE = "user_model"


def _import_class(reference: str) -> Any:
    """The file's folder is imported as a package, since a repository's files import each other relatively."""
    file, _, name = reference.rpartition(":")
    path = Path(file).resolve()
    if path.suffix != ".py" or not path.is_file():
        raise SystemExit(
            f"--class {reference}: expected an existing Python file and a class, as in modeling.py:MyModel"
        )
    package = sys.modules.setdefault(_PACKAGE, ModuleType(_PACKAGE))
    package.__path__ = [str(path.parent)]
    found = getattr(importlib.import_module(f"{_PACKAGE}.{path.stem}"), name, None)
    if not (isinstance(found, type) and issubclass(found, PreTrainedModel)):
        raise SystemExit(f"--class {reference}: {path.name} has no PreTrainedModel named {name}")
    return found


def _read_config(file: Path) -> Any:
    try:
        config = json.loads(file.read_bytes())
    except (OSError, ValueError) as error:
        raise SystemExit(f"--config {file}: {error}") from None
    if not isinstance(config, dict):
        raise SystemExit(f"--config {file}: expected a JSON object")
    return config


def _write(store: Store, references: list[str], config_file: Path | None, out: Path) -> None:
    first = _read_config(config_file) if config_file else {}
    classes = {found.__name__: found for found in map(_import_class, references)}
    config_class, *others = {found.config_class for found in classes.values()}
    model_type = getattr(config_class, "model_type", "")
    if others or not model_type:
        raise SystemExit("the classes must share one config_class, which must have a model_type")
    for name in [name for name in sys.modules if name.startswith(f"{_PACKAGE}.")]:
        trace_module(name)
    make_towers(store, config_class, first)
    maker = EntryMaker(model_type, config_class, classes, store.load)
    entry = maker.make(first, auto={})
    report(model_type, maker)
    if classes.keys() - entry.get("classes", {}).keys():
        raise SystemExit("no entry was written: give a config that builds with --config")
    out.mkdir(parents=True, exist_ok=True)
    (out / f"{model_type}.json").write_text(entry_text(entry))
    print(out / f"{model_type}.json")


def write_user_entry(store: Store, references: list[str], config_file: Path | None, out: Path) -> int:
    """Returns the exit code."""
    return len(list(in_children(lambda _: _write(store, references, config_file, out), ["the classes"])))
