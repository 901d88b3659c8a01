"""What people do to a folder before they convert it. Each takes the folder, and edits it in place."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

import torch
from safetensors.torch import load_file, save_file

from data.convert import vocabularies
from data.convert.models import MTP_FIELDS, edit_json, text_of

WEIGHTS = "model.safetensors"
ADDED = "<|added|>"
STRAYS = [
    "v_head.summary.weight",
    "score.weight",
    "model.layers.0.self_attn.rotary_emb.inv_freq",
    "vision_tower.x.weight",
]
PREFIXES = ["_orig_mod.", "module.", "base_model.model.", "language_model."]


def edit_tensors(folder: Path, change: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
    tensors = {name: tensor.clone() for name, tensor in load_file(folder / WEIGHTS).items()}
    save_file(change(tensors), folder / WEIGHTS, {"format": "pt"})


def edit_config(folder: Path, **fields: Any) -> None:
    edit_json(folder / "config.json", lambda config: config.update(fields))


def lose_tensor(folder: Path, random: Random) -> str:
    lost = random.choice(sorted(load_file(folder / WEIGHTS)))
    edit_tensors(folder, lambda tensors: {name: tensor for name, tensor in tensors.items() if name != lost})
    return f"without {lost}"


def add_stray(folder: Path, random: Random) -> str:
    name = random.choice(STRAYS)
    edit_tensors(folder, lambda tensors: tensors | {name: torch.ones(2, 64)})
    return f"with {name}"


def add_prefix(folder: Path, random: Random) -> str:
    prefix = random.choice(PREFIXES)
    edit_tensors(folder, lambda tensors: {prefix + name: tensor for name, tensor in tensors.items()})
    return f"under {prefix}"


def shard(folder: Path, random: Random) -> str:
    tensors = load_file(folder / WEIGHTS)
    stem, index = random.choice(["model", "model", "weights"]), random.choice(["whole", "short", "no"])
    files = {name: f"{stem}-0000{1 + i % 2}-of-00002.safetensors" for i, name in enumerate(sorted(tensors))}
    for file in set(files.values()):
        save_file({name: tensors[name] for name in files if files[name] == file}, folder / file, {"format": "pt"})
    (folder / WEIGHTS).unlink()
    if index != "no":
        listed = dict(list(files.items())[index == "short" :])
        (folder / f"{WEIGHTS}.index.json").write_text(json.dumps({"metadata": {}, "weight_map": listed}))
    return f"shards named {stem} with {index} index"


def as_torch(folder: Path, _: Random) -> str:
    torch.save(load_file(folder / WEIGHTS), folder / "pytorch_model.bin")
    (folder / WEIGHTS).unlink()
    return "as pytorch_model.bin"


def scale(folder: Path, random: Random) -> str:
    """Attention's outputs in FP8."""
    strategy = random.choice(["channel", "tensor"])
    static = random.random() < 0.3

    def quantized(tensors: dict[str, Any]) -> dict[str, Any]:
        for name in [name for name in tensors if name.endswith("o_proj.weight")]:
            tensors[f"{name}_scale"] = torch.ones((len(tensors[name]), 1) if strategy == "channel" else 1)
            tensors[name] = tensors[name].to(torch.float8_e4m3fn)
            if static:
                tensors[name.replace("weight", "input_scale")] = torch.ones(1)
        return tensors

    edit_tensors(folder, quantized)
    weights = {"num_bits": 8, "type": "float", "strategy": strategy, "symmetric": True}
    inputs = {"input_activations": weights | {"strategy": "tensor", "dynamic": False}} if static else {}
    groups = {"group_0": {"targets": ["re:.*o_proj"], "weights": weights, **inputs}}
    settings = {"format": "float-quantized", "config_groups": groups, "quantization_status": "compressed"}
    edit_config(folder, quantization_config={"quant_method": "compressed-tensors", **settings})
    return f"FP8 by {strategy}{' with input scales' if static else ''}"


def stale_quantization(folder: Path, random: Random) -> str:
    method = random.choice(["bitsandbytes", "awq", "gptq", "fp8", "hqq"])
    edit_config(folder, quantization_config={"quant_method": method, "bits": 4})
    return f"plain weights that declare {method}"


def rename_class(folder: Path, random: Random) -> str:
    names = random.choice([None, ["MyModelForCausalLM"]])
    edit_config(folder, architectures=names)
    return f"architectures {names}"


def declare_mtp(folder: Path, random: Random) -> str:
    field = random.choice(MTP_FIELDS)
    edit_json(folder / "config.json", lambda config: text_of(config).update({field: 1}))
    return f"{field} 1"


def replace_tokenizer(folder: Path, random: Random) -> str:
    kind = random.choice(vocabularies.KINDS)
    vocabularies.place(kind, folder, [])
    return f"a tokenizer of the kind {kind}"


def edit_tokenizer(folder: Path, random: Random) -> str:
    classes = ["TokenizersBackend", "GPT2Tokenizer", "Qwen2Tokenizer", "GPTNeoXTokenizer", "CohereTokenizer"]
    fields = random.choice(
        [{"add_prefix_space": True}, {"add_bos_token": True}, {"tokenizer_class": random.choice(classes)}]
    )
    edit_json(folder / "tokenizer_config.json", lambda settings: settings.update(fields))
    return f"tokenizer with {fields}"


def add_tokens(folder: Path, random: Random) -> str:
    number = random.choice([1, 100])
    vocabularies.add_tokens(folder, [ADDED, *(f"<|added{i}|>" for i in range(1, number))])
    return f"{number} added tokens"


def give_published_tokenizer(folder: Path, published: Path, tokens: list[str]) -> None:
    vocabularies.place("none", folder, [])
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copyfile(published / name, folder / name)
    # As transformers 5 saves it.
    edit_json(folder / "tokenizer_config.json", lambda settings: settings.pop("added_tokens_decoder"))
    vocabularies.add_tokens(folder, tokens)


CHANGES = [lose_tensor, add_stray, add_prefix, shard, as_torch, scale, stale_quantization, rename_class, declare_mtp]
CHANGES += [replace_tokenizer, replace_tokenizer, edit_tokenizer, add_tokens]
