"""Tensors that are added, removed, renamed, fused or resized."""

import re

import torch

from .case import Case, Change, rename

IN_LAYER = r"\.\d+\."
AT_THE_TOP = ["v_head.summary.weight", "score.weight", "mtp.fc.weight", "lm_head.bias", "model.rotary_emb.inv_freq"]
IN_A_MODULE = ["bias", "bias", "weight_scale", "input_scale", "lora_A.weight", "g_idx", "_extra_state"]
BESIDE_A_MODULE = ["rotary_emb.inv_freq", "rotary_emb.cos_cached", "k_scale", "masked_bias", "adapter.weight"]
RENAMES = [
    ("^", "module."),
    ("^", "_orig_mod."),
    ("^", "base_model.model."),
    ("^", "model."),
    ("^", "language_model."),
    (r"^(model|transformer|bert|roberta|backbone)\.", ""),
    (r"^model\.", "transformer."),
    (r"^model\.", "model.language_model."),
    (r"^model\.language_model\.", "language_model.model."),
    (r"^model\.language_model\.", "model."),
    (r"^model\.(?=vis)", ""),
    (r"(?<=vision_tower\.)", "vision_model."),
    (r"(?<=\d\.)(?=self_attn|mlp)", "_checkpoint_wrapped_module."),
    (r"(?<=q_proj\.)", "base_layer."),
    (r"LayerNorm\.weight", "LayerNorm.gamma"),
]
FUSIONS = {"qkv_proj": ["q_proj", "k_proj", "v_proj"], "gate_up_proj": ["gate_proj", "up_proj"]}


def add(case: Case) -> str:
    with case.editing_tensors() as tensors:
        weight = case.pick((name for name in tensors if tensors[name].dim() == 2), IN_LAYER + ".*weight$")
        module = weight.removesuffix(".weight")
        names = [
            case.pick(AT_THE_TOP),
            f"{module}.{case.random.choice(IN_A_MODULE)}",
            f"{module.rpartition('.')[0]}.{case.pick(BESIDE_A_MODULE)}",
        ]
        name = case.pick(name for name in names if name not in tensors)
        rows, columns = tensors[weight].shape
        shape = () if name.endswith("scale") else (1, columns) if name.endswith("weight") else (rows,)
        tensors[name] = torch.rand(shape).bfloat16()
    return f"{name} added"


def add_layer(case: Case) -> str:
    with case.editing_tensors() as tensors:
        stack = re.split(IN_LAYER, case.pick(tensors, IN_LAYER))[0] + "."
        last = max(int(name.removeprefix(stack).partition(".")[0]) for name in tensors if name.startswith(stack))
        old, new = f"{stack}{last}.", case.random.choice([f"{stack}{last + 1}.", "mtp.layers.0."])
        tensors |= {new + name.removeprefix(old): each for name, each in tensors.items() if name.startswith(old)}
    return f"{new}* added"


def store_tied(case: Case) -> str:
    head, source = next(iter(case.model.all_tied_weights_keys.items()))
    with case.editing_tensors() as tensors:
        tensors[head] = tensors.pop(source) if case.chance(0.5) else tensors[source]
    return f"{head} stored {'beside' if source in tensors else 'in place of'} {source}"


def remove(case: Case) -> str:
    with case.editing_tensors() as tensors:
        parts = case.pick(tensors, case.random.choice(["", "", r"^\D*$"])).split(".")
        unit = ".".join(parts[: case.random.choice([len(parts), case.random.randint(2, len(parts))])])
        for name in [name for name in tensors if f"{name}.".startswith(f"{unit}.")]:
            del tensors[name]
    return f"{unit} removed"


def rename_all(case: Case) -> str:
    with case.editing_tensors() as tensors:
        fitting = [each for each in RENAMES if any(re.search(each[0], name) for name in tensors)]
        return rename(tensors, *case.random.choice(fitting))


def rename_part(case: Case) -> str:
    with case.editing_tensors() as tensors:
        part = case.pick(case.pick(tensors).split(".")[:-1], r"\D")
        return rename(tensors, rf"\b{part}\b", case.random.choice([f"{part}s", f"old_{part}"]))


def as_in_memory(case: Case) -> str:
    with case.editing_tensors() as tensors:
        held = {k: v for k, v in case.model.state_dict().items() if k not in case.model.all_tied_weights_keys}
        if held.keys() == tensors.keys():
            raise LookupError("it is saved as it is held")
        tensors.clear()
        tensors.update(held)
    return "stored under the names of the state_dict"


def fuse(case: Case) -> str:
    fused, pieces = case.random.choice(list(FUSIONS.items()))
    with case.editing_tensors() as tensors:
        case.pick(tensors, rf"\.{pieces[0]}\.")
        for name in [name for name in tensors if f".{pieces[0]}." in name]:
            parts = [tensors.pop(name.replace(pieces[0], piece)) for piece in pieces]
            tensors[name.replace(pieces[0], fused)] = torch.cat(parts)
    return f"fused into {fused}"


def resize(case: Case) -> str:
    with case.editing_tensors() as tensors:
        name = case.pick(tensors, case.random.choice(["", "", "embed|lm_head"]))
        old = tensors[name]
        shape, axis = list(old.shape), case.random.randrange(old.dim())
        shape[axis] = case.random.choice([shape[axis] * 2, shape[axis] // 2, shape[axis] + 8])
        tensors[name] = torch.rand(shape).to(old.dtype)
    return f"{name} resized from {list(old.shape)} to {shape}"


def cast(case: Case) -> str:
    dtype, pattern = case.random.choice([torch.float16, torch.float32]), case.random.choice(["", "norm"])
    with case.editing_tensors() as tensors:
        tensors |= {k: v.to(dtype) for k, v in tensors.items() if pattern in k and v.is_floating_point()}
    return f"*{pattern}* cast to {dtype}"


CHANGES: list[Change] = [
    *(add, add, add, add_layer, store_tied, remove, remove, rename_all, rename_all, rename_part),
    *(as_in_memory, as_in_memory, fuse, resize, cast),
]
