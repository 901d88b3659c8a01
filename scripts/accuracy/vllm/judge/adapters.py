"""Serves a LoRA adapter as a worker does, and follows its matrices into the layers."""

from typing import Any

import torch
from torch.utils._pytree import tree_leaves

from data.vllm.trace import Trace
from vllm.lora.request import LoRARequest
from vllm.v1.worker.lora_model_runner_mixin import LoRAModelRunnerMixin

from .faults import SPARE, some

ADAPTER_ID = 1


def watch(adapter: Any, trace: Trace) -> None:
    for module, pair in adapter.loras.items():
        for half in ("lora_a", "lora_b"):
            if (matrix := getattr(pair, half)) is not None:
                [(_, watched)] = trace.watch([(f"{module}.{half}", matrix.clone())])
                setattr(pair, half, watched)


def adapter_faults(model: Any, config: Any, folder: str) -> list[str]:
    runner, trace = LoRAModelRunnerMixin(), Trace()
    runner.load_lora_model(model, config, torch.device("cpu"))
    manager = runner.lora_manager._adapter_manager
    adapter = runner.lora_manager._load_adapter(LoRARequest("adapter", ADAPTER_ID, folder))
    watch(adapter, trace)
    with trace:
        manager.add_adapter(adapter)
        manager.activate_adapter(ADAPTER_ID)
    slots = [value for layer in manager.modules.values() for name, value in vars(layer).items() if "stacked" in name]
    applied = {name for slot in tree_leaves(slots) if torch.is_tensor(slot) for name in trace.sources_of(slot)}
    idle = [name for name in trace.stored if name not in applied and not SPARE.search(name)]
    return [f"{len(idle)} of {len(trace.stored)} adapter tensors reach no layer: {some(idle)}"] if idle else []
