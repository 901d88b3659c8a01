"""Left alone, vLLM reports its usage and finds its own address by way of a public server."""

import atexit
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

SCRATCH = Path(tempfile.mkdtemp(prefix="shard-lint-vllm-"))
atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)

_ENVIRONMENT = {
    "DO_NOT_TRACK": "1",
    "FLASHINFER_NO_DOWNLOAD": "1",
    "GLOO_SOCKET_IFNAME": "lo",
    "HF_ENDPOINT": "http://127.0.0.1:9",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "TOKENIZERS_PARALLELISM": "false",
    "TORCHDYNAMO_DISABLE": "1",
    "VLLM_CACHE_ROOT": str(SCRATCH),
    "VLLM_CONFIG_ROOT": str(SCRATCH),
    "VLLM_CONFIGURE_LOGGING": "0",
    "VLLM_DO_NOT_TRACK": "1",
    "VLLM_HOST_IP": "127.0.0.1",
    "VLLM_NO_USAGE_STATS": "1",
    # When this is empty, vLLM keeps Triton although no driver is active.
    "CUDA_VISIBLE_DEVICES": "",
}
_LOOPBACK = (None, "127.0.0.1", "::1", "localhost")


def _keep_to_loopback(event: str, args: tuple[Any, ...]) -> None:
    if event in ("socket.connect", "socket.sendto"):
        host = args[1][0] if isinstance(args[1], tuple) else None
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = args[0]
    else:
        return
    if host not in _LOOPBACK:
        raise OSError(f"vLLM is run offline, and asked for {host}")


def go_offline() -> None:
    if "vllm" in sys.modules:
        raise ImportError("data.vllm must be imported before vllm")
    os.environ.update(_ENVIRONMENT)
    sys.addaudithook(_keep_to_loopback)
