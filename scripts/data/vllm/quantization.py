"""Which layers of a class vLLM can quantize, and by what names it looks them up in a quantization config.

A layer is quantizable only if its constructor is handed the config, which an unquantized model does not show. So the
class is built again under real configs that note each layer that asks, and leave it plain.
"""

from __future__ import annotations

import copy
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from vllm.config import get_current_vllm_config
from vllm.model_executor.layers.linear import LinearBase, UnquantizedLinearMethod
from vllm.model_executor.layers.quantization import get_quantization_config

from . import engine
from .declared import renames_of

NUMBER = re.compile(r"(?:^|(?<=[._]))\d+(?=\.|$)")
# Some classes keep a tower or a router from one method only.
SETTINGS: dict[str, dict[str, Any]] = {
    "fp8": {"activation_scheme": "dynamic", "weight_block_size": [128, 128]},
    "gptq_marlin": {"bits": 4, "group_size": 128, "desc_act": False, "sym": True},
    "awq_marlin": {"bits": 4, "group_size": 128, "zero_point": True},
    "modelopt_fp4": {"quant_algo": "NVFP4"},
    "compressed-tensors": {"format": "pack-quantized", "config_groups": {}},
}


class Layer(NamedTuple):
    kind: str
    name: str
    pieces: tuple[str, ...]


class OwnWays(Exception):
    """The class edits the config's list, or how that is matched."""


def ways_of(quantization: Any) -> str:
    return repr([value for key, value in vars(quantization).items() if "ignored" in key])


def describe(layer: Any, prefix: str, packed: Mapping[str, list[str]]) -> Layer:
    bases = {base.__name__ for base in type(layer).__mro__}
    if bases & {"RoutedExperts", "FusedMoE"}:
        pieces = (getattr(layer, f"ckpt_{role}_proj_name", f"{role}_proj") for role in ("gate", "up", "down"))
        return Layer("experts", prefix, tuple(piece for piece in pieces if isinstance(piece, str)))
    if "LinearBase" in bases:
        return Layer("linear", prefix, tuple(packed.get(prefix.rpartition(".")[2], ())))
    return Layer("head" if "ParallelLMHead" in bases else "other", prefix, ())


def build(config: Any, method: str) -> tuple[dict[str, Layer | None], list[list[Any]]]:
    """By module, what it asked the config; and the renames that were applied to the config's lists."""
    quantization = get_quantization_config(method).from_config({"quant_method": method, **SETTINGS[method]})
    asked: dict[Any, Layer] = {}
    renames: list[list[Any]] = []

    def note(layer: Any, prefix: str) -> Any:
        asked[layer] = describe(layer, prefix, quantization.packed_modules_mapping)
        return UnquantizedLinearMethod() if isinstance(layer, LinearBase) else None

    quantization.get_quant_method = note
    quantization.apply_vllm_mapper = lambda mapper: renames.extend(renames_of(mapper))
    config = copy.copy(config)
    config.quant_config = quantization
    # Layers register their names here, and a name may be taken once.
    config.compilation_config = copy.copy(config.compilation_config)
    config.compilation_config.static_forward_context = {}
    config.compilation_config.static_all_moe_layers = []
    before = ways_of(quantization)
    model = engine.build(config, "meta")
    if method == "fp8" and ways_of(quantization) != before:
        raise OwnWays
    return {name: asked.get(module) for name, module in model.named_modules(remove_duplicate=False)}, renames


def generalized(layer: Layer, stored: str) -> Layer:
    """With `*` for its numbers, which must be the first ones of the stored name."""
    numbers = NUMBER.findall(layer.name)
    if numbers != NUMBER.findall(stored)[: len(numbers)]:
        return Layer("other", "", ())
    return layer._replace(name=NUMBER.sub("*", layer.name))


def facts(cls: type, model: Any, into: Mapping[str, Iterable[str]] | None) -> dict[str, Any]:
    """The keys `quantizable`, `unquantized` and `listRenames`. Call it under the config that built the model."""
    if model is None or not into:
        return {}
    config = get_current_vllm_config()
    builds = []
    for method in SETTINGS:
        try:
            builds.append(build(config, method))
        except OwnWays:
            return {}
        except Exception as error:
            print(f"{cls.__name__} does not build under {method}: {error!r:.200}", file=sys.stderr)
    if not builds:
        return {}
    ranks = {name: parameter.ndim for name, parameter in model.named_parameters(remove_duplicate=False)}
    answers: dict[str, set[Layer | None]] = defaultdict(set)
    for stored, names in into.items():
        for name in names:
            owner = name.rpartition(".")[0]
            if ranks.get(name, 0) < 2 or stored.endswith("bias"):
                continue
            for layers, _ in builds:
                layer = layers.get(owner, Layer("other", "", ()))
                answers[NUMBER.sub("*", stored).removesuffix(".weight")].add(layer and generalized(layer, stored))

    modules: dict[Layer | None, list[str]] = defaultdict(list)
    for module, (answer, *others) in sorted(answers.items()):
        if not others:
            modules[answer].append(module)
    found = {
        "quantizable": [
            [layer.kind, layer.name, stored, *layer.pieces]
            for layer, stored in modules.items()
            if layer and layer.kind != "other"
        ],
        # Only what a quantizer might take for a linear layer.
        "unquantized": [module for module in modules[None] if not re.search("embed|conv|norm|pos", module)],
        "listRenames": builds[0][1],
    }
    return {key: value for key, value in found.items() if value}
