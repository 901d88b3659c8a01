"""The architectures that a build of llama.cpp has a model for."""

import ctypes
import itertools
import os
import re
import tempfile
from pathlib import Path

from accuracy.llama_cpp import Loader, Model, write

NO_MODEL = re.compile(r"(unknown|unsupported) model architecture|cannot be used as main model")


def ask(_: None) -> dict[str, list[str]]:
    loader = Loader(Path(os.environ["LLAMA_CPP_PREFIX"]))
    # llm_arch_name(llm_arch). The C interface has no list of them.
    name_of = loader.library["_Z13llm_arch_name8llm_arch"]
    name_of.restype = ctypes.c_char_p
    names = itertools.takewhile(lambda name: "unknown" not in name, (name_of(i).decode() for i in itertools.count()))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "empty.gguf"

        def has_model(name: str) -> bool:
            write(path, Model({"general.architecture": ("string", name)}))
            return not NO_MODEL.search(loader.refusal(path) or "")

        return {"architecture": list(filter(has_model, names))}
