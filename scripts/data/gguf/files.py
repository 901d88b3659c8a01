"""Writes GGUF files, sound or not."""

import math
import os
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

type Key = tuple[str, Any]

VALUE_TYPES = {"u16": (2, "H"), "u32": (4, "I"), "i32": (5, "i"), "f32": (6, "f"), "bool": (7, "?"), "u64": (10, "Q")}
STRING, ARRAY, ALIGNMENT = 8, 9, 32


@dataclass
class Model:
    """Keys as (type, value), and tensors by their dimensions in the file's order. All but the `halves` are F32."""

    keys: dict[str, Key]
    tensors: dict[str, list[int]] = field(default_factory=dict)
    halves: frozenset[str] = frozenset()


def packed(kind: str, value: Any) -> bytes:
    if kind == "string":
        return struct.pack("<Q", len(value.encode())) + bytes(value.encode())
    return struct.pack(f"<{VALUE_TYPES[kind][1]}", value)


def packed_key(name: str, kind: str, value: Any) -> bytes:
    type_id = STRING if kind == "string" else VALUE_TYPES[kind][0]
    if not isinstance(value, list):
        return packed("string", name) + packed("u32", type_id) + packed(kind, value)
    items = b"".join(packed(kind, item) for item in value)
    return packed("string", name) + struct.pack("<IIQ", ARRAY, type_id, len(value)) + items


def padded(length: int) -> int:
    return -(-length // ALIGNMENT) * ALIGNMENT


def write(path: Path, model: Model) -> None:
    """Writes a sparse file. The gguf package would refuse to write most of the faults."""
    head = b"GGUF" + struct.pack("<IQQ", 3, len(model.tensors), len(model.keys))
    head += b"".join(packed_key(name, *key) for name, key in model.keys.items())
    end = 0
    for name, sizes in model.tensors.items():
        is_half = name in model.halves
        head += packed("string", name) + struct.pack(f"<I{len(sizes)}QIQ", len(sizes), *sizes, is_half, end)
        end = padded(end + (2 if is_half else 4) * math.prod(sizes))
    path.write_bytes(head)
    os.truncate(path, padded(len(head)) + end)
