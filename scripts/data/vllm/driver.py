"""A CUDA driver with no device. The wheel's extensions link to one, and must load to register their operators."""

import ctypes
import importlib.util
import os
import re
import subprocess
import sys
from pathlib import Path

_NO_DEVICE = 100


def _functions_needed() -> list[str]:
    spec = importlib.util.find_spec("vllm")
    assert spec and spec.origin
    extensions = Path(spec.origin).parent.rglob("*.so")
    listing = subprocess.run(["nm", "-D", "-u", *extensions], capture_output=True, text=True, check=True).stdout
    return sorted(set(re.findall(r" (cu[A-Z]\w*)$", listing, re.MULTILINE)))


def load_driver() -> None:
    library = Path(sys.prefix, "no-device.so")
    if not library.exists():
        source = "\n".join(f"int {name}(void) {{ return {_NO_DEVICE}; }}" for name in _functions_needed())
        made = library.with_suffix(f".{os.getpid()}")
        command = ["cc", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", "-o", str(made), "-xc", "-"]
        subprocess.run(command, input=source, text=True, check=True)
        made.rename(library)
    ctypes.CDLL(str(library), mode=ctypes.RTLD_GLOBAL)
