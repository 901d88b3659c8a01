"""Runs a GGUF file in llama.cpp's library. That is a process of its own, since some files abort it."""

import ctypes
import json
import os
import re
import resource
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ANSWER = "@answer "
KEPT_LOGITS = 256
F32, OFF = 0, 0


class ModelParams(ctypes.Structure):
    _fields_ = (("unchanged", ctypes.c_char * 256),)


class ContextParams(ctypes.Structure):
    """The start of llama_context_params."""

    _fields_ = (
        *((name, ctypes.c_int32) for name in ("n_ctx", "n_batch", "n_ubatch", "n_seq_max", "n_rs_seq", "n_threads")),
        *((name, ctypes.c_int32) for name in ("n_threads_batch", "type", "rope", "pooling", "attention", "flash_attn")),
        ("yarn", ctypes.c_float * 8),
        ("callback", ctypes.c_void_p * 2),
        ("type_k", ctypes.c_int32),
        ("type_v", ctypes.c_int32),
        ("unchanged", ctypes.c_char * 256),
    )


class Batch(ctypes.Structure):
    _fields_ = (("n_tokens", ctypes.c_int32), ("arrays", ctypes.c_void_p * 6))


class Library:
    def __init__(self) -> None:
        self.library = ctypes.CDLL(f"{os.environ['LLAMA_CPP_PREFIX']}/lib/libllama.so")
        self.call("backend_init", None)

    def call(self, name: str, result: Any, *arguments: Any) -> Any:
        function = getattr(self.library, f"llama_{name}")
        function.restype = result
        value = function(*arguments)
        return ctypes.c_void_p(value) if result is ctypes.c_void_p else value

    def logits(self, model: ctypes.c_void_p, ids: list[int]) -> list[float]:
        params = self.call("context_default_params", ContextParams)
        params.n_ctx, params.n_batch, params.n_ubatch, params.n_threads, params.n_threads_batch = 256, 64, 64, 1, 1
        params.flash_attn, params.type_k, params.type_v = OFF, F32, F32
        context = self.call("init_from_model", ctypes.c_void_p, model, params)
        tokens = (ctypes.c_int32 * len(ids))(*ids)
        if not context or self.call(
            "decode", ctypes.c_int, context, self.call("batch_get_one", Batch, tokens, len(ids))
        ):
            sys.exit("fatal error: it does not decode")
        logits = list(self.call("get_logits_ith", ctypes.POINTER(ctypes.c_float), context, -1)[:KEPT_LOGITS])
        self.call("free", None, context)
        return logits

    def tokens(self, model: ctypes.c_void_p, text: bytes) -> list[int]:
        vocabulary, ids = self.call("model_get_vocab", ctypes.c_void_p, model), (ctypes.c_int32 * 256)()
        return list(ids[: self.call("tokenize", ctypes.c_int, vocabulary, text, len(text), ids, len(ids), False, True)])

    def answer(self, path: str, ids: list[int], text: str) -> dict[str, Any] | None:
        params = self.call("model_default_params", ModelParams)
        model = self.call("model_load_from_file", ctypes.c_void_p, path.encode(), params)
        if not model:
            return None
        answer = {"logits": ids and self.logits(model, ids), "tokens": text and self.tokens(model, text.encode())}
        self.call("model_free", None, model)
        return answer


@dataclass
class Output:
    refusal: str | None = None
    logits: list[float] | None = None
    tokens: list[int] | None = None


class Engine:
    process: subprocess.Popen[str] | None = None

    def run(self, path: Path, ids: list[int], text: str = "") -> Output:
        """The logits after `ids`, and the tokens of `text`. With neither, it only loads the file."""
        if self.process is None:
            pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "stdout": subprocess.DEVNULL}
            self.process = subprocess.Popen([sys.executable, "-m", __name__], text=True, errors="replace", **pipes)
        assert self.process.stdin and self.process.stderr
        print(json.dumps([str(path), ids, text]), file=self.process.stdin, flush=True)
        causes = []
        for line in self.process.stderr:
            causes += re.findall(r"(?:error loading model: |GGML_ASSERT|fatal error|what\(\)).*", line)
            if line.startswith(ANSWER):
                answer = json.loads(line.removeprefix(ANSWER))
                return Output(**answer) if answer else Output([*causes, "it does not load"][0])
        self.process.wait()
        self.process = None
        return Output([*causes, "it crashes"][0])


if __name__ == "__main__":
    os.environ["GGML_NO_BACKTRACE"] = "1"
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    library = Library()
    for request in sys.stdin:
        print(f"\n{ANSWER}{json.dumps(library.answer(*json.loads(request)))}", file=sys.stderr, flush=True)
