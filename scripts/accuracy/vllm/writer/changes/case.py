"""A copy of a saved folder, for a change to work on."""

import contextlib
import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from safetensors.torch import load_file, save_file

type Tensors = dict[str, Any]

INDEX = "model.safetensors.index.json"


@dataclass(frozen=True)
class Case:
    folder: Path
    model: Any
    """The model that was saved. Other cases share it."""
    registry: list[str]
    random: Random

    def pick(self, names: Iterable[str], pattern: str = "") -> str:
        """Raises if there is none, which gives the change up."""
        return self.random.choice(sorted({name for name in names if re.search(pattern, name)}))

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    @contextlib.contextmanager
    def editing(self, name: str = "config.json") -> Iterator[dict[str, Any]]:
        file = self.folder / name
        content = json.loads(file.read_text())
        yield content
        file.write_text(json.dumps(content, indent=2))

    def shards(self) -> list[Path]:
        return sorted(self.folder.glob("model*.safetensors"))

    def read_tensors(self) -> Tensors:
        return {name: tensor.clone() for file in self.shards() for name, tensor in sorted(load_file(file).items())}

    def remove_weights(self) -> None:
        for file in self.shards():
            file.unlink()
        (self.folder / INDEX).unlink(missing_ok=True)

    def write_file(self, name: str, tensors: Tensors) -> None:
        (self.folder / name).parent.mkdir(exist_ok=True)
        own = {key: tensor.contiguous().clone() for key, tensor in tensors.items()}
        save_file(own, self.folder / name, {"format": "pt"})

    def write_tensors(self, tensors: Tensors, count: int) -> None:
        self.remove_weights()
        if count == 1:
            self.write_file("model.safetensors", tensors)
            return
        files = [f"model-{i + 1:05}-of-{count:05}.safetensors" for i in range(count)]
        places = {name: files[i * count // len(tensors)] for i, name in enumerate(tensors)}
        for file in files:
            self.write_file(file, {name: tensors[name] for name in tensors if places[name] == file})
        size = sum(tensor.nbytes for tensor in tensors.values())
        (self.folder / INDEX).write_text(json.dumps({"metadata": {"total_size": size}, "weight_map": places}, indent=2))

    @contextlib.contextmanager
    def editing_tensors(self) -> Iterator[Tensors]:
        tensors = self.read_tensors()
        yield tensors
        self.write_tensors(tensors, min(len(self.shards()), 3))


type Change = Callable[[Case], str]
"""Changes the folder, and says how."""


def rename(tensors: Tensors, pattern: str, replacement: str) -> str:
    renamed = {re.sub(pattern, replacement, name, count=1): tensor for name, tensor in tensors.items()}
    if renamed.keys() == tensors.keys():
        raise LookupError(f"no name has {pattern}")
    tensors.clear()
    tensors.update(renamed)
    return f"{pattern} renamed to '{replacement}'"
