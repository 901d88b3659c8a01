"""The architectures that a build of llama.cpp has a model for."""

import ctypes
import itertools
import os
import re
import resource
import tempfile
from pathlib import Path

from data.gguf.files import Model, write

NO_MODEL = re.compile(r"(unknown|unsupported) model architecture|cannot be used as main model")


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
