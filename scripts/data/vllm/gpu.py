"""Importing this makes vLLM see an H100, while tensors stay on the CPU or on meta.

Its CPU platform would not do: the platform picks the quantization kernels, and with them what is refused.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, Self

import torch

from .driver import load_driver

_CAPABILITY = (9, 0)
_CARD = SimpleNamespace(
    name="NVIDIA H100 80GB HBM3",
    major=_CAPABILITY[0],
    minor=_CAPABILITY[1],
    total_memory=80 * 2**30,
    multi_processor_count=132,
    shared_memory_per_block_optin=232_448,
    is_integrated=False,
)


def _always(value: object) -> Callable[..., Any]:
    return lambda *_, **__: value


class _Idle:
    """A stream or an event, which constructors make and only a forward pass uses."""

    def __init__(self, *_: object, **__: object) -> None:
        pass

    def __getattr__(self, name: str) -> Callable[..., Any]:
        return _always(None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass


def _install_platform() -> None:
    import vllm.platforms
    from vllm.platforms.cuda import CudaPlatformBase
    from vllm.platforms.interface import DeviceCapability

    communicator = "vllm.distributed.device_communicators.base_device_communicator.DeviceCommunicatorBase"
    answers = {
        "device_count": 8,
        "get_device_capability": DeviceCapability(*_CAPABILITY),
        "get_device_communicator_cls": communicator,
        "get_device_name": _CARD.name,
        "get_device_total_memory": _CARD.total_memory,
        "is_fully_connected": True,
        "is_integrated_gpu": False,
        "is_pin_memory_available": False,
        "manual_seed_all": None,
        "num_compute_units": _CARD.multi_processor_count,
        "set_device": None,
    }
    members = {
        "device_type": "cpu",
        "dist_backend": "gloo",
        "simple_compile_backend": "eager",
        "current_device": staticmethod(torch.get_default_device),
        **{name: staticmethod(_always(answer)) for name, answer in answers.items()},
    }
    vllm.platforms._current_platform = type("PretendedGpu", (CudaPlatformBase,), members)()


def _answer_for_torch() -> None:
    torch.cuda.get_device_capability = _always(_CAPABILITY)
    torch.cuda.get_device_name = _always(_CARD.name)
    torch.cuda.get_device_properties = _always(_CARD)
    torch.accelerator.empty_cache = torch.accelerator.synchronize = _always(None)
    torch.accelerator.max_memory_allocated = _always(0)


def _inspect_classes_here() -> None:
    """The registry asks a new process about each class, and that one would not have the platform."""
    from vllm.model_executor.models import registry

    registry._run_in_subprocess = lambda work: work()


torch.set_num_threads(1)
torch.cuda.is_available()  # torch keeps its first answer, which must be the true one.
load_driver()
_install_platform()
_answer_for_torch()
_inspect_classes_here()
# Last, since what was imported above has these in its annotations.
torch.cuda.Stream = torch.cuda.Event = _Idle
torch.cuda.current_stream = _always(_Idle())
