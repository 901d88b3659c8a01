"""How each method of quantization stores a linear layer, and describes itself. The values mean nothing."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

import torch

from .case import Tensors

FP8 = torch.float8_e4m3fn


@dataclass(frozen=True)
class Layout:
    note: str
    config: dict[str, Any]
    store: Callable[[int, int], Tensors]
    """The tensors of a layer with so many outputs and inputs."""
    exclusions: str
    """The field that lists the layers that are left plain."""
    forms: list[str]
    """How people write that list."""


def ones(dtype: Any, *shape: int) -> Any:
    return torch.ones(shape, dtype=dtype)


def fp8(random: Random) -> Layout:
    kind = random.choice(["block", "block", "dynamic", "static"])
    config: dict[str, Any] = {"quant_method": "fp8", "activation_scheme": "static" if kind == "static" else "dynamic"}
    if kind == "block":
        config["weight_block_size"] = [128, 128]

    def store(rows: int, columns: int) -> Tensors:
        scales = {
            "block": {"weight_scale_inv": ones(torch.float32, -(-rows // 128), columns // 128)},
            "dynamic": {"weight_scale": ones(torch.float32)},
            "static": {"weight_scale": ones(torch.float32), "input_scale": ones(torch.float32)},
        }
        return {"weight": ones(FP8, rows, columns), **scales[kind]}

    field = "modules_to_not_convert" if kind == "block" else "ignored_layers"
    return Layout(f"fp8 {kind}", config, store, field, ["names", "names", "leaves", "parents"])


def compressed_tensors(random: Random) -> Layout:
    form = random.choice(["float-quantized", "int-quantized", "pack-quantized", "pack-quantized"])
    is_packed, is_float = form == "pack-quantized", form == "float-quantized"
    bits, group = random.choice([4, 4, 8]) if is_packed else 8, random.choice([32, 64, 128])
    is_symmetric = not is_packed or random.random() < 0.8
    numbers = {"num_bits": bits, "type": "float" if is_float else "int", "symmetric": is_symmetric, "dynamic": False}
    order = random.choice([None, None, None, "weight", "group"])
    grouping = {"strategy": "group", "group_size": group, "actorder": order} if is_packed else {"strategy": "channel"}
    inputs = None if is_packed else numbers | {"strategy": "token", "dynamic": True}
    scheme = {"targets": ["Linear"], "weights": numbers | grouping, "input_activations": inputs, "format": form}
    config = {"quant_method": "compressed-tensors", "format": form, "quantization_status": "compressed"}

    def store(rows: int, columns: int) -> Tensors:
        if not is_packed:
            weight = ones(FP8 if is_float else torch.int8, rows, columns)
            return {"weight": weight, "weight_scale": ones(torch.bfloat16, rows, 1)}
        return {
            "weight_packed": ones(torch.int32, rows, columns * bits // 32),
            "weight_scale": ones(torch.bfloat16, rows, columns // group),
            "weight_shape": torch.tensor([rows, columns]),
            **({} if is_symmetric else {"weight_zero_point": ones(torch.int32, rows * bits // 32, columns // group)}),
            **({"weight_g_idx": torch.arange(columns).int() // group} if order == "group" else {}),
        }

    note = f"compressed-tensors {form} {bits} bits" + (f" {grouping} symmetric {is_symmetric}" if is_packed else "")
    forms = ["names", "names", "patterns", "patterns", "parent patterns", "leaves"]
    return Layout(note, {**config, "config_groups": {"group_0": scheme}}, store, "ignore", forms)


def awq(random: Random) -> Layout:
    group = random.choice([32, 64, 128])
    config = {"quant_method": "awq", "bits": 4, "group_size": group, "zero_point": True, "version": "gemm"}

    def store(rows: int, columns: int) -> Tensors:
        return {
            "qweight": ones(torch.int32, columns, rows // 8),
            "qzeros": ones(torch.int32, columns // group, rows // 8),
            "scales": ones(torch.float16, columns // group, rows),
        }

    return Layout(f"awq group {group}", config, store, "modules_to_not_convert", ["names", "leaves", "parents"])


def gptq(random: Random) -> Layout:
    bits, group = random.choice([4, 4, 4, 4, 8, 8, 2, 3]), random.choice([32, 128, 128, -1])
    config = {"bits": bits, "group_size": group, "sym": random.random() < 0.85, "desc_act": random.random() < 0.15}

    def store(rows: int, columns: int) -> Tensors:
        size = columns if group < 0 else group
        return {
            "qweight": ones(torch.int32, columns * bits // 32, rows),
            "qzeros": ones(torch.int32, columns // size, rows * bits // 32),
            "scales": ones(torch.float16, columns // size, rows),
            "g_idx": torch.arange(columns).int() // size,
        }

    return Layout(f"gptq {config}", {"quant_method": "gptq", **config}, store, "dynamic", ["rules", "rules", "nothing"])


def modelopt(random: Random) -> Layout:
    algorithm = random.choice(["FP8", "NVFP4"])
    config = {"quant_method": "modelopt", "quant_algo": algorithm, "producer": {"name": "modelopt"}}

    def store(rows: int, columns: int) -> Tensors:
        scale = ones(torch.float32)
        if algorithm == "FP8":
            return {"weight": ones(FP8, rows, columns), "weight_scale": scale, "input_scale": scale}
        packed = {"weight": ones(torch.uint8, rows, columns // 2), "weight_scale": ones(FP8, rows, columns // 16)}
        return packed | {"weight_scale_2": scale, "input_scale": scale}

    grouping = {"group_size": 16} if algorithm == "NVFP4" else {}
    return Layout(f"modelopt {algorithm}", {**config, **grouping}, store, "ignore", ["names", "globs"])


LAYOUTS = [fp8, fp8, compressed_tensors, compressed_tensors, compressed_tensors, awq, gptq, modelopt]
