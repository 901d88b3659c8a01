"""The steps by which vLLM's engine comes to a loaded model, one at a time."""

import contextlib
import logging
import os
import re
import signal
from collections.abc import Iterator
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from vllm.config import VllmConfig, kernel, set_current_vllm_config
from vllm.distributed import parallel_state
from vllm.engine.arg_utils import EngineArgs
from vllm.model_executor.layers import rotary_embedding
from vllm.model_executor.model_loader import get_model_loader
from vllm.model_executor.model_loader import utils as loading
from vllm.utils.torch_utils import set_default_torch_dtype
from vllm.v1.worker.workspace import init_workspace_manager

from .offline import SCRATCH
from .trace import Trace, Weights

_NEEDS_GPU = re.compile(
    r"from the '(CPU|Meta)' backend|NVIDIA driver|No CUDA GPUs|active drivers|CUDA error|cudaError|exchangeDevice"
    r"|Cannot access accelerator|must be (a|on) (CUDA|GPU)|is not on GPU|pin_memory|is_cuda|[Mm]eta (tensor|device)"
    r"|device meta|device type|allocate memory|unallocated storage|re-initialize CUDA|is run offline"
)

logging.getLogger("vllm").addHandler(logging.NullHandler())
logging.getLogger("vllm").propagate = False
# Nothing is reloaded, and preparing for that is a fifth of a build.
loading.record_metadata_for_reloading = lambda _: None


def causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def is_fault_of_rig(error: BaseException) -> bool:
    """Whether an error says only that this machine is not a real server."""
    return any(isinstance(each, TimeoutError | MemoryError) or _NEEDS_GPU.search(str(each)) for each in causes(error))


@contextlib.contextmanager
def time_limit(seconds: int) -> Iterator[None]:
    def stop(*_: object) -> None:
        raise TimeoutError(f"over {seconds} s")

    signal.signal(signal.SIGALRM, stop)
    signal.alarm(seconds)
    try:
        yield
    finally:
        signal.alarm(0)


def engine_config(folder: str, **flags: Any) -> VllmConfig:
    """`flags` are those of `vllm serve`, as `EngineArgs` spells them."""
    # These would answer for the last model.
    rotary_embedding._ROPE_DICT.clear()
    loading._MODEL_ARCH_BY_HASH.clear()
    without_kernels: dict[str, Any] = {"enforce_eager": True, "compilation_config": {"custom_ops": ["none"]}}
    if priorities := getattr(kernel, "IrOpPriorityConfig", None):
        norms = {"rms_norm", "fused_add_rms_norm"} & priorities.__dataclass_fields__.keys()
        without_kernels["ir_op_priority"] = {name: ["native"] for name in norms}
    quiet = {"use_tqdm_on_load": False, "mm_processor_cache_gb": 0}
    return EngineArgs(model=folder, **without_kernels | quiet | flags).create_engine_config()


def start_front_end(config: VllmConfig) -> None:
    """What comes before any worker: the tokenizer, the processors and the generation config."""
    from vllm.renderers import renderer_from_config
    from vllm.v1.engine.input_processor import InputProcessor

    renderer = renderer_from_config(config)
    try:
        InputProcessor(config, renderer)
        config.model_config.get_diff_sampling_param()
    finally:
        renderer.shutdown()


@contextlib.contextmanager
def _output_on_stderr() -> Iterator[None]:
    """An older gloo announces itself on standard output, where the answers go."""
    stdout = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        os.dup2(stdout, 1)
        os.close(stdout)


def _join_process_group() -> None:
    if torch.distributed.is_initialized():
        return
    # Under the config of a dense model, the group for experts would be left out for good.
    with set_current_vllm_config(VllmConfig()), _output_on_stderr():
        parallel_state.init_distributed_environment(1, 0, f"file://{SCRATCH}/{os.getpid()}", 0, backend="gloo")
        parallel_state.initialize_model_parallel(1, 1, backend="gloo")
    init_workspace_manager(torch.device("meta"))


@contextlib.contextmanager
def worker(config: VllmConfig) -> Iterator[None]:
    """Models are built and loaded within this. With tensor parallelism, the process is rank 0."""
    _join_process_group()
    parallel_state.get_tp_group().world_size = config.parallel_config.tensor_parallel_size
    with set_current_vllm_config(config), set_default_torch_dtype(config.model_config.dtype):
        yield


class _OffTheGpu(TorchFunctionMode):  # type: ignore[misc]
    """Some constructors ask for a buffer on the GPU by name."""

    def __torch_function__(self, function: Any, _: object, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if str(kwargs.get("device")).startswith("cuda"):
            kwargs = kwargs | {"device": "meta"}
        return function(*args, **kwargs)


def build(config: VllmConfig, device: str = "cpu") -> torch.nn.Module:
    config.device_config.device = torch.device(device)
    # Layers enter their names here, and a name may be taken once.
    config.compilation_config.static_forward_context.clear()
    with torch.device(device), _OffTheGpu(), Trace() if device == "meta" else contextlib.nullcontext():
        return loading.initialize_model(config)


def load(config: VllmConfig, model: torch.nn.Module, weights: Weights | None = None) -> Trace:
    """Loads the folder's files, or `weights` in their place. vLLM's own check for empty parameters is included."""
    loader, trace = get_model_loader(config.load_config), Trace()
    if not hasattr(loader, "get_all_weights"):
        raise NotImplementedError(f"{type(loader).__name__} cannot be traced")
    read = loader.get_all_weights

    def watched(*args: object) -> Weights:
        # The tensors of one file can share a storage.
        return trace.watch(((name, each.clone()) for name, each in read(*args)) if weights is None else weights)

    loader.get_all_weights = watched
    with trace:
        loader.load_weights(model, config.model_config)
    return trace
