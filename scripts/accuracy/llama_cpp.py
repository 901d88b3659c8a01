"""Writes GGUF files, and asks llama.cpp's own library whether one loads."""

import ctypes
import math
import os
import re
import resource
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


class ModelParams(ctypes.Structure):
    """Only ever passed on, so any size that holds llama_model_params will do."""

    _fields_ = (("bytes", ctypes.c_char * 256),)


class Loader:
    def __init__(self, environment: Path) -> None:
        self.library = ctypes.CDLL(str(environment / "lib/libllama.so"))
        self.library.llama_model_default_params.restype = ModelParams
        self.library.llama_model_load_from_file.argtypes = (ctypes.c_char_p, ModelParams)
        self.library.llama_model_load_from_file.restype = ctypes.c_void_p
        # The first call looks for devices, which each child would otherwise do again.
        self.library.llama_backend_init()

    def refusal(self, path: Path) -> str | None:
        """What llama.cpp says against the file. It loads in a child process, since some faults abort it."""
        output, sink = os.pipe()
        child = os.fork()
        if child == 0:
            os.dup2(sink, 2)
            os.environ["GGML_NO_BACKTRACE"] = "1"
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
            model = self.library.llama_model_load_from_file(bytes(path), self.library.llama_model_default_params())
            os._exit(0 if model else 1)
        os.close(sink)
        with os.fdopen(output, errors="replace") as log:
            text = log.read()
        if os.waitpid(child, 0)[1] == 0:
            return None
        causes = re.findall(r"^(?:gguf_init|.*(?:error loading|GGML_ASSERT|fatal error)).*", text, re.MULTILINE)
        return causes[0] if causes else "crashed"
