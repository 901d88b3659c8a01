"""Edits of a saved folder. Each says what it did, or returns None where it changed nothing."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from safetensors.torch import load_file, save_file

ABSENT = object()


def read(file: Path) -> Any:
    return json.loads(file.read_text())


def put(file: Path, **fields: Any) -> str | None:
    old = read(file)
    new = {name: value for name, value in (old | fields).items() if value is not ABSENT}
    if json.dumps(new) == json.dumps(old):
        return None
    file.write_text(json.dumps(new, indent=2))
    return ", ".join(f"{name} {'removed' if value is ABSENT else json.dumps(value)}" for name, value in fields.items())


def tensor_names(folder: Path) -> list[str]:
    return sorted(name for file in folder.glob("*.safetensors") for name in load_file(file))


def rewrite(folder: Path, name_of: Callable[[str], str | None]) -> bool:
    """Renames tensors and drops those with no new name. The index follows, as if the model had been saved so."""
    if all(name_of(name) == name for name in tensor_names(folder)):
        return False
    weight_map: dict[str, str] = {}
    size = 0
    for file in sorted(folder.glob("*.safetensors")):
        tensors = {new: tensor.clone() for name, tensor in load_file(file).items() if (new := name_of(name))}
        save_file(tensors, file, {"format": "pt"})
        weight_map |= dict.fromkeys(tensors, file.name)
        size += sum(tensor.nbytes for tensor in tensors.values())
    for index in folder.glob("*.index.json"):
        put(index, metadata={"total_size": size}, weight_map=weight_map)
    return True
