"""Files that are left over, lost or out of date."""

import json
from typing import Any

import torch

from .case import INDEX, Case, Change
from .configs import set_field

STRAY_WEIGHTS = ["value_head.safetensors", "adapter_model.safetensors", "optimizer.safetensors", "old/head.safetensors"]
OLD_COPIES = ["model_old.safetensors", "backup.safetensors", "consolidated.safetensors", "original/model.safetensors"]
STRAY_PICKLES = ["training_args.bin", "optimizer.bin", "scheduler.pt", "rng_state.pth", "projector.bin"]
GENERATION: dict[str, list[Any]] = {
    "temperature": [0.0, 0.7, -1.0, "0.7"],
    "top_p": [0.0, 0.9, 1.5],
    "top_k": [-1, 0, 20.0],
    "max_new_tokens": [0, 10**6],
    "eos_token_id": [[2, 3], None, "</s>"],
    "repetition_penalty": [0.0, 1.1],
}


def add_stray_weights(case: Case) -> str:
    name = case.pick(STRAY_WEIGHTS)
    case.write_file(name, {"v_head.summary.weight": torch.rand(1, 8)})
    return f"{name} added"


def add_old_copy(case: Case) -> str:
    name = case.pick(OLD_COPIES)
    case.write_file(name, {key: tensor * 2 for key, tensor in case.read_tensors().items()})
    return f"an older copy added as {name}"


def add_pickle(case: Case) -> str:
    name = case.pick(STRAY_PICKLES)
    torch.save({"step": torch.ones(1)}, case.folder / name)
    return f"{name} added"


def store_otherwise(case: Case) -> str:
    tensors = case.read_tensors()
    case.remove_weights()
    name = case.pick(["pytorch_model.bin", "model.pt", "weights.safetensors", "model.fp16.safetensors"])
    if name.endswith(".safetensors"):
        case.write_file(name, tensors)
    else:
        torch.save(tensors, case.folder / name)
    return f"stored as {name}" + (f", {add_pickle(case)}" if case.chance(0.5) else "")


def spoil_shards(case: Case) -> str:
    tensors = case.read_tensors()
    case.write_tensors(tensors, 3)
    shard = case.random.choice(case.shards())
    slip = case.pick(["no index", "a shard lost", "a shard cut short", "merged, with the index left", "in a folder"])
    if slip == "no index":
        (case.folder / INDEX).unlink()
    elif slip == "a shard lost":
        shard.unlink()
    elif slip == "a shard cut short":
        shard.write_bytes(shard.read_bytes()[:-100])
    elif slip == "in a folder":
        (case.folder / "weights").mkdir()
        shard.rename(case.folder / "weights" / shard.name)
        index = case.folder / INDEX
        index.write_text(index.read_text().replace(shard.name, f"weights/{shard.name}"))
    else:
        for file in case.shards():
            file.unlink()
        case.write_file("model.safetensors", tensors)
    return f"shards: {slip}"


def edit_index(case: Case) -> str:
    case.write_tensors(case.read_tensors(), 3)
    with case.editing(INDEX) as index:
        places = index["weight_map"]
        name = case.pick(places)
        slip = case.pick(["unlisted", "listed in another shard", "listed under a second name", "no metadata"])
        if slip == "unlisted":
            del places[name]
        elif slip == "listed in another shard":
            places[name] = case.pick(set(places.values()) - {places[name]})
        elif slip == "listed under a second name":
            places[f"{name}_old"] = places[name]
        else:
            del index["metadata"]
    return f"index: {slip} ({name})"


def lose_file(case: Case) -> str:
    name = case.pick((file.name for file in case.folder.iterdir()), "token|process|generation|template")
    (case.folder / name).unlink()
    return f"{name} removed"


def edit_generation(case: Case) -> str:
    name = case.pick(GENERATION)
    with case.editing("generation_config.json") as config:
        return f"generation: {set_field(config, name, case.random.choice(GENERATION[name]))}"


def edit_tokenizer(case: Case) -> str:
    options: dict[str, list[Any]] = {
        "tokenizer_class": ["PreTrainedTokenizerFast", "GPT2Tokenizer", "CustomTokenizer"],
        "model_max_length": [128, None],
        "pad_token": [None, "</s>"],
        "extra_special_tokens": [[], {}],
    }
    name = case.pick(options)
    with case.editing("tokenizer_config.json") as config:
        return f"tokenizer: {set_field(config, name, case.random.choice(options[name]))}"


def add_pooling(case: Case) -> str:
    """The files by which sentence-transformers makes an embedder of a model."""
    modules = [("", "Transformer"), ("1_Pooling", "Pooling")]
    listed = [
        {"idx": i, "name": str(i), "path": path, "type": f"sentence_transformers.models.{kind}"}
        for i, (path, kind) in enumerate(modules)
    ]
    (case.folder / "modules.json").write_text(json.dumps(listed))
    (case.folder / "1_Pooling").mkdir()
    mode = case.pick(["mean_tokens", "lasttoken", "cls_token"])
    pooling = {"word_embedding_dimension": case.model.config.get_text_config().hidden_size}
    pooling |= {"pooling_mode_mean_tokens": False} | {f"pooling_mode_{mode}": True}
    (case.folder / "1_Pooling/config.json").write_text(json.dumps(pooling))
    return f"pooling by {mode} added"


CHANGES: list[Change] = [
    *(add_stray_weights, add_old_copy, add_pickle, store_otherwise, spoil_shards, edit_index),
    *(lose_file, lose_file, edit_generation, edit_tokenizer, add_pooling),
]
