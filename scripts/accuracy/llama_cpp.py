"""Asks llama.cpp's own library whether a GGUF file loads, and learns from its refusals what a model must hold."""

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
STRING, ARRAY, ALIGNMENT, ERROR_LEVEL = 8, 9, 32, 4


@dataclass
class Model:
    """Keys as (type, value), and F32 tensors by their dimensions in the file's order."""

    keys: dict[str, Key]
    tensors: dict[str, list[int]] = field(default_factory=dict)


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
        head += packed("string", name) + struct.pack(f"<I{len(sizes)}QIQ", len(sizes), *sizes, 0, end)
        end = padded(end + 4 * math.prod(sizes))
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

    def loads(self, model: Model, path: Path) -> bool:
        write(path, model)
        return self.refusal(path) is None

    def complete(self, model: Model, path: Path) -> bool:
        """Adds the keys and tensors that llama.cpp asks for, and says whether it then loads the model."""
        for _ in range(2000):
            write(path, model)
            refusal = self.refusal(path)
            if refusal is None:
                return True
            # Most blocks are like the first, and trying that saves most of the rounds.
            is_second_block = "'blk.1." in refusal and not any(name.startswith("blk.1.") for name in model.tensors)
            if is_second_block and self.loads(repeated := with_first_block_repeated(model), path):
                model.tensors = repeated.tensors
            elif not mend(model, refusal):
                break
        return False


def with_first_block_repeated(model: Model) -> Model:
    count = model.keys[f"{model.keys['general.architecture'][1]}.block_count"][1]
    tensors = model.tensors.items()
    return Model(model.keys, {n.replace("blk.0.", f"blk.{i}."): sizes for i in range(count) for n, sizes in tensors})


def mend(model: Model, refusal: str) -> bool:
    if found := re.search(r"key not found in model: (\S+)", refusal):
        is_new = found[1] not in model.keys
        model.keys[found[1]] = ("i32", [4, 4, 4, 4]) if found[1].endswith("sections") else ("u32", guess(found[1]))
        return is_new
    if found := re.search(r"key (\S+) has wrong type \S+ but expected type (f32|bool)", refusal):
        model.keys[found[1]] = (found[2], 1)
    elif found := re.search(r"(?:missing tensor|tensor) '(\S+)'(?:$| not found)", refusal):
        # The first block's shape is the best guess, and a wrong one is corrected in the next round.
        model.tensors[found[1]] = model.tensors.get(re.sub(r"\d+", "0", found[1], count=1), [1])
    elif found := re.search(r"tensor '(\S+)' has wrong shape; expected ([\d, ]+), got", refusal):
        sizes = [int(size) for size in found[2].split(",")]
        if model.tensors[found[1]] == sizes or 0 in sizes:
            return False
        model.tensors[found[1]] = sizes
    return found is not None


def guess(key: str) -> int:
    """A value that suits a key which one architecture demands."""
    return 1 if re.search(r"(count|func|step|type|layers)$", key) else 4 if "conv" in key else 32
