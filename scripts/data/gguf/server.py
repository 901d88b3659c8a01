"""Runs llama-server on loopback with a chat template."""

import contextlib
import http.client
import json
import socket
import subprocess
import time
from collections.abc import Iterator
from typing import Any

from data.gguf.files import Model, write

from .harness import Harness
from .vocabulary import KEYS, PREFIX, TOKENS

FLAGS = ["--offline", "--threads", "1", "--ctx-size", "256", "--parallel", "1", "--fit", "off", "--no-warmup"]
SIZES = {"llama.attention.head_count": 1, "llama.feed_forward_length": 8, f"{PREFIX}eos_token_id": 3}
START_SECONDS = 60


class Server:
    def __init__(self, port: int) -> None:
        self.port = port

    def ask(self, path: str, body: object = None) -> Any:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)) as connection:
            connection.request("POST" if body else "GET", path, json.dumps(body) if body else None)
            return json.load(connection.getresponse())

    def is_up(self) -> bool:
        try:
            return bool(self.ask("/health").get("status") == "ok")
        except (OSError, http.client.HTTPException):
            return False

    def error(self, **variables: object) -> str | None:
        """Why a chat of one turn gives no prompt."""
        chat = {"messages": [{"role": "user", "content": "hello"}], "chat_template_kwargs": variables}
        answer = self.ask("/apply-template", chat)
        return None if "prompt" in answer else str(answer["error"]["message"])


def model_with(harness: Harness, template: str) -> Model:
    keys = KEYS | {key: ("u32", size) for key, size in SIZES.items()}
    keys |= {f"{PREFIX}tokens": ("string", [*TOKENS, "Ċ", "Ġ"]), "tokenizer.chat_template": ("string", template)}
    asked = harness.trace(Model(keys)).tensors.items()
    return Model(keys, {kind.replace("*", "0"): list(each.sizes) for (kind, _), each in asked if each.is_required})


@contextlib.contextmanager
def serving(harness: Harness, template: str) -> Iterator[Server | None]:
    """None if it exits at its start."""
    write(harness.file, model_with(harness, template))
    with socket.create_server(("127.0.0.1", 0)) as free:
        server = Server(free.getsockname()[1])
    command = [harness.prefix / "bin/llama-server", "--model", harness.file, *FLAGS]
    address = ["--host", "127.0.0.1", "--port", str(server.port)]
    environment = {"HOME": str(harness.file.parent), "GGML_NO_BACKTRACE": "1", "OMP_NUM_THREADS": "1"}
    quiet = subprocess.DEVNULL
    with subprocess.Popen([*map(str, command), *address], stdout=quiet, stderr=quiet, env=environment) as process:
        try:
            end = time.monotonic() + START_SECONDS
            while process.poll() is None and not server.is_up():
                if time.monotonic() > end:
                    raise TimeoutError("llama-server did not start")
                time.sleep(0.05)
            yield server if process.poll() is None else None
        finally:
            process.kill()


def stops(harness: Harness, template: str) -> bool:
    with serving(harness, template) as server:
        return not server or server.error() is not None
