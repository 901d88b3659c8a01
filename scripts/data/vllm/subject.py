"""One class of vLLM, built on the meta device, to which names and shapes are offered."""

import contextlib
import json
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import torch

from . import engine
from .offline import SCRATCH
from .trace import Account, Trace, Weights

type Json = dict[str, Any]
type Shapes = dict[str, list[int]]
type Fate = Literal["used", "dropped", "refused"]


def template(name: str) -> str:
    return re.sub(r"(?<![^.])\d+(?![^.])", "*", name)


def one_of_each(shapes: Shapes) -> Shapes:
    """The first tensor of each template."""
    firsts = {template(name): name for name in sorted(shapes, reverse=True)}
    return {name: shapes[name] for name in sorted(firsts.values())}


def _weights(shapes: Shapes) -> Weights:
    return [(name, torch.empty(shapes[name], dtype=torch.bfloat16, device="meta")) for name in sorted(shapes)]


@dataclass(frozen=True)
class Loaded:
    error: Exception | None = None
    account: Account | None = None

    @property
    def is_whole(self) -> bool:
        """Every parameter was filled, by tensors that fit."""
        return self.account is not None and not (self.account.empty or self.account.partial or self.account.cut)


class Subject:
    """An error that is the rig's fault is raised, and never given as an outcome."""

    def __init__(self, config: Any) -> None:
        self.config = config
        self.model = engine.build(config, "meta")

    def load(self, shapes: Shapes) -> Loaded:
        """As a whole checkpoint."""
        try:
            return Loaded(account=engine.load(self.config, self.model, _weights(shapes)).account(self.model))
        except Exception as error:
            if engine.is_fault_of_rig(error):
                raise
            return Loaded(error=error)

    def offer(self, name: str, shape: list[int], beside: Shapes) -> Fate:
        """With no check for what is missing."""
        trace = Trace()
        weights = _weights(beside | {name: shape})
        try:
            with trace:
                self.model.load_weights(trace.watch(weights))
        except Exception as error:
            if engine.is_fault_of_rig(error):
                raise
            return "refused"
        return "used" if trace.was_written(name) else "dropped"


def configure(fields: Json, **flags: Any) -> Any:
    """Each config has a folder of its own, as vLLM remembers what it has read."""
    folder = Path(tempfile.mkdtemp(dir=SCRATCH))
    (folder / "config.json").write_text(json.dumps(fields))
    return engine.engine_config(str(folder), skip_tokenizer_init=True, **flags)


@contextlib.contextmanager
def built(fields: Json, **flags: Any) -> Iterator[Subject]:
    config = configure(fields, **flags)
    with engine.worker(config):
        yield Subject(config)
