"""Makes each entry in a child of its own, after those of its towers, and copies them to the catalogue."""

import gc
import shutil
import sys
import time
import warnings
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers import CONFIG_MAPPING, conversion_mapping

from . import config_facts, diffusers_entries
from .children import in_children
from .expression import Json
from .library import hints
from .library.classes import auto_classes, model_classes, model_types
from .library.config_rules import registered_type
from .library.configs import sections_of
from .library.entry import EntryMaker
from .store import Store

_DIFFUSERS = "diffusers/"


def warm_up() -> None:
    """Does once, before forking, what every child would otherwise do first."""
    warnings.simplefilter("ignore")
    transformers.logging.set_verbosity(transformers.logging.CRITICAL)
    conversion_mapping.get_checkpoint_conversion_mapping(transformers.LlamaModel.__name__)
    with torch.device("meta"):
        torch.arange(4).float().pow(2).sin()
    gc.freeze()


def _section_types(config: Any) -> Iterator[str]:
    for section in sections_of(config).values():
        yield from filter(None, [registered_type(type(section))])
        yield from _section_types(section)


def make_towers(store: Store, config_class: Any, first: Json, waiting: tuple[str, ...] = ()) -> None:
    """`waiting` are the types that are being made further up."""
    try:
        towers = list(dict.fromkeys(_section_types(config_class(**deepcopy(first)))))
    except Exception:  # The entry's maker reports a config that is refused.
        return
    lacking = [name for name in towers if name not in waiting and not store.path(name).exists()]
    if failed := list(in_children(lambda name: make_type(store, name, waiting), lacking)):
        raise RuntimeError(f"the entries of its towers could not be made: {', '.join(failed)}")


def report(name: str, maker: EntryMaker) -> None:
    builds = sum(len(learner.explorer.samples) for learner in maker.learners.values())
    lines = [f"{name}: {len(maker.entry.get('classes', {}))} classes, {builds} builds, {time.process_time():.1f} s"]
    print("\n  ".join(lines + [" ".join(note.split())[:600] for note in maker.notes]), file=sys.stderr, flush=True)


def make_type(store: Store, model_type: str, waiting: tuple[str, ...] = ()) -> None:
    if store.path(model_type).exists():
        return
    config_class, first = CONFIG_MAPPING[model_type], hints.FIRST_CONFIGS.get(model_type, {})
    make_towers(store, config_class, first, (*waiting, model_type))
    accepted = config_facts.describe(config_class)
    maker = EntryMaker(model_type, config_class, model_classes(model_type), store.load)
    store.save(model_type, maker.make(first, auto_classes(model_type)) | {"config": accepted})
    report(model_type, maker)


def _make(store: Store, name: str) -> None:
    if name.startswith(_DIFFUSERS):
        store.save(name, diffusers_entries.entry(name.removeprefix(_DIFFUSERS)))
    else:
        make_type(store, name)


def regenerate(store: Store, wanted: list[str], out: Path, jobs: int) -> int:
    """Writes the entries that are wanted, or else all. Returns the exit code."""
    known = {name: name for name in model_types()}
    if not wanted or not known.keys() >= set(wanted):  # Listing them imports all of diffusers.
        known |= {name: _DIFFUSERS + name for name in diffusers_entries.names()}
    if unknown := [name for name in wanted if name not in known]:
        print(f"not a model type of transformers or a class of diffusers: {', '.join(unknown)}", file=sys.stderr)
        return 2
    names = [known[name] for name in wanted or known]
    lacking = [name for name in names if not store.path(name).exists()]
    failed = list(in_children(lambda name: _make(store, name), lacking, jobs))
    for name in names:
        if name not in failed:
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(store.path(name), out / f"{name}.json")
    retired = {path.relative_to(out).with_suffix("").as_posix() for path in out.rglob("*.json")} - set(names)
    if retired and not wanted:
        print(f"the libraries no longer have these, so delete them: {', '.join(sorted(retired))}", file=sys.stderr)
    if failed:
        print(f"these entries could not be made, and were left as they were: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0
