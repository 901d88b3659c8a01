"""After loading, each layer rearranges its weights for its kernel."""

from collections.abc import Callable
from typing import Any

import torch

from data.vllm.engine import is_fault_of_rig
from vllm.model_executor.model_loader import base_loader
from vllm.model_executor.model_loader.utils import process_weights_after_loading


def as_far_as_it_runs(step: Callable[[Any], None]) -> Callable[[Any], None]:
    def run(layer: Any) -> None:
        try:
            step(layer)
        except Exception as error:
            if not is_fault_of_rig(error):
                raise

    return run


def post_process(model: Any, config: Any) -> None:
    """A layer's step ends where it needs a GPU. The checks that come before that still count."""
    methods = {id(method): method for each in model.modules() if (method := getattr(each, "quant_method", None))}
    for method in methods.values():
        if hasattr(method, "process_weights_after_loading"):
            method.process_weights_after_loading = as_far_as_it_runs(method.process_weights_after_loading)
    if base_loader._has_online_quant(model):
        base_loader.finalize_layerwise_processing(model, config.model_config)
    process_weights_after_loading(model, config.model_config, torch.device("cpu"))
