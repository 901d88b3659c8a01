"""An adapter that peft makes with random settings, in the folder `adapter` of its base."""

import copy
from typing import Any

import peft
import torch
from safetensors.torch import load_file

from .case import Case, rename

RENAMES = [
    (r"^base_model\.model\.", ""),
    (r"^base_model\.model\.", "base_model.model.model."),
    (r"^base_model\.model\.\w+\.", "base_model.model."),
    (r"(?<=lora_[AB]\.)", "default."),
    (r"language_model\.", ""),
    (r"(?<=\.)0(?=\.)", "40"),
]


def leaves(model: Any, kind: type) -> list[str]:
    names = {name.rpartition(".")[2] for name, module in model.named_modules() if isinstance(module, kind)}
    return sorted(name for name in names if not name.isdigit())


def draw_settings(case: Case) -> dict[str, Any]:
    random, linear = case.random, leaves(case.model, torch.nn.Linear)
    some = random.sample(linear, random.randint(1, min(4, len(linear))))
    embedding = case.pick(leaves(case.model, torch.nn.Embedding))
    usual = [name for name in linear if name in ("q_proj", "v_proj", "query", "value")] or some
    options: dict[str, list[Any]] = {
        "use_dora": [True],
        "use_rslora": [True],
        "lora_bias": [True],
        "bias": ["all", "lora_only"],
        "modules_to_save": [[embedding], [name for name in linear if name in ("lm_head", "score", "classifier")]],
        "init_lora_weights": ["gaussian", "pissa_niter_2", "olora", "orthogonal"],
        "rank_pattern": [{some[0]: 2}, {some[0]: 32}],
        "alpha_pattern": [{some[0]: 64}],
        "layers_to_transform": [[0]],
        "trainable_token_indices": [[5, 6]],
        "target_modules": [[*usual, embedding], f".*\\.{some[0]}"],
    }
    unusual = random.sample(sorted(options), random.choice([0, 0, 1, 1, 2]))
    settings = {"r": random.choice([4, 8, 8, 16, 16, 32]), "target_modules": random.choice(["all-linear", some, usual])}
    return settings | {name: random.choice(options[name]) for name in unusual}


def add_adapter(case: Case) -> str:
    if case.chance(0.06):
        kind = case.random.choice([peft.LoHaConfig, peft.LoKrConfig, peft.IA3Config])
        config, note = kind(target_modules="all-linear"), kind.__name__
    else:
        settings = draw_settings(case)
        config, note = peft.LoraConfig(**settings), str(settings)
    peft.get_peft_model(copy.deepcopy(case.model), config).save_pretrained(case.folder / "adapter")
    with case.editing("adapter/adapter_config.json") as saved:
        saved["base_model_name_or_path"] = ".."
    if case.chance(0.2):
        file = "adapter/adapter_model.safetensors"
        tensors = load_file(case.folder / file)
        note += f", {rename(tensors, *case.random.choice(RENAMES))}"
        case.write_file(file, tensors)
    return str(note)
