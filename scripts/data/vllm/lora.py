"""Where a class of vLLM takes a LoRA adapter. The model is only read, so the learner can go on using it."""

import contextlib
from typing import Any

from .subject import template


def is_wrapped(layer: Any, pieces: list[str], model: Any) -> bool:
    """Whether one of vLLM's LoRA layers can stand in for this one. Many a subclass of a linear layer has none."""
    from vllm.config.lora import LoRAConfig
    from vllm.lora import utils

    config = LoRAConfig()
    return any(
        wrapper.can_replace_layer(
            source_layer=layer,
            lora_config=config,
            packed_modules_list=pieces,
            model_config=getattr(model, "config", None),
        )
        for wrapper in utils._all_lora_classes
    )


def stored_matrices(model: Any, into: dict[str, list[str]]) -> set[str]:
    """The modules of a checkpoint that peft could adapt, under the names that the LoRA loader would give them."""
    from vllm.lora.utils import parse_fine_tuned_lora_name

    mapper = getattr(model, "hf_to_vllm_mapper", None)
    for method in ("get_rename_mapper", "get_unstacked_mapper"):
        if hasattr(mapper, method):
            mapper = getattr(mapper, method)()
            break
    matrices = {name for name, parameter in model.named_parameters() if parameter.dim() == 2}
    found = set()
    for stored, parameters in into.items():
        if stored.endswith(".weight") and matrices.intersection(parameters):
            with contextlib.suppress(ValueError, TypeError, AttributeError):  # The mapper drops that name.
                factor = stored.removesuffix("weight") + "lora_A.weight"
                found.add(template(parse_fine_tuned_lora_name(factor, mapper)[0]))
    return found


def module_facts(model: Any, into: dict[str, list[str]]) -> dict[str, Any]:
    from vllm.lora import utils

    supported = utils.get_supported_lora_modules(model)
    packed = utils.process_packed_modules_mapping(model)
    names = {template(piece) for name in supported for piece in packed.get(name, [name])}
    found: dict[str, Any] = {"loraNames": sorted(names)}
    # A class that names no towers is a language model as a whole.
    language = ""
    if hasattr(model, "get_mm_mapping") and getattr(model, "supports_multimodal", False):
        parts = model.get_mm_mapping()
        language = found["loraLanguage"] = parts.language_model[0]
        found["loraTowers"] = sorted({*parts.tower_model, *parts.connector})
        if getattr(model, "supports_tower_connector_lora", hasattr(model, "get_num_mm_encoder_tokens")):
            found["loraInTowers"] = True
    layers: dict[str, set[str]] = {}
    for path, layer in model.named_modules(remove_duplicate=False):
        parent, _, name = template(path).rpartition(".")
        if name not in supported:
            continue
        pieces = packed.get(name, [])
        if name in ("experts", "lm_head") or is_wrapped(layer, pieces, model):
            layers.setdefault(parent, set()).update(map(template, pieces if len(pieces) > 1 else [name]))
    found["loraLayers"] = {parent: sorted(members) for parent, members in sorted(layers.items())}
    adapted = {f"{parent}.{name}".lstrip(".") for parent, members in layers.items() for name in members}
    if plain := sorted(name for name in stored_matrices(model, into) - adapted if name.startswith(language)):
        found["loraLacks"] = plain
    return found


def facts(cls: Any, model: Any, into: Any) -> dict[str, Any]:
    from vllm.model_executor.models.interfaces import supports_lora

    if not supports_lora(cls):
        return {"lora": False}
    found: dict[str, Any] = {"lora": True}
    if skipped := getattr(cls, "lora_skip_prefixes", None):
        found["loraSkips"] = list(skipped)
    if model is None:
        return found
    try:
        return found | module_facts(model, into or {})
    except (AttributeError, ValueError, NotImplementedError):
        # Some classes declare LoRA and cannot list their experts or towers. Their modules stay unknown.
        return found
