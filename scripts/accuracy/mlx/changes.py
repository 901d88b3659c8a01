"""Slips and harmless edits. Each changes a folder in place and says how, or raises if it does not apply."""

import re
from collections.abc import Callable
from random import Random

from data.mlx.loading import mx
from data.mlx.subject import first_layer
from data.mlx.values import Json, text_of

from .folder import Folder

STRAYS = ["v_head.summary.weight", "mtp.fc.weight", "vision_tower.proj.weight", "model.visual.proj.weight"]
STRAYS_IN_LAYER = ["self_attn.rotary_emb.inv_freq", "self_attn.k_scale", "adapter.weight"]


def default_left_out(folder: Folder, usual: Json, random: Random) -> str:
    """Tying is left alone: a sample's head equals its embedding, so the logits would not show a dropped one."""
    text = text_of(folder.config)
    names = [
        name
        for name, value in text_of(usual).items()
        if text.get(name) == value and not re.search("type|rope|tie_", name)
    ]
    gone = random.sample(names, random.choice([1, 3]))
    for name in gone:
        text.pop(name, None)
    return f"without {' '.join(gone)}"


def one_rope_spelling(folder: Folder, _: Json, random: Random) -> str:
    text = text_of(folder.config)
    text["rope_theta"], text["rope_parameters"]
    gone = random.choice([["rope_parameters"], ["rope_theta", "rope_scaling", "rope_local_base_freq"]])
    for name in gone:
        text.pop(name, None)
    return f"without {gone[0]}"


def tensor_lost(folder: Folder, _: Json, random: Random) -> str:
    name = random.choice(sorted(folder.weights))
    del folder.weights[name]
    return f"lost {name}"


def layer_lost(folder: Folder, _: Json, __: Random) -> str:
    layer = first_layer(folder.weights)[0].replace(".0.", ".1.")
    folder.weights = {name: array for name, array in folder.weights.items() if not name.startswith(layer)}
    return f"lost {layer}"


def tensor_cut(folder: Folder, _: Json, random: Random) -> str:
    name = random.choice([name for name in sorted(folder.weights) if name.endswith(".weight")])
    folder.weights[name] = folder.weights[name][1:]
    return f"cut {name}"


def stray_tensor(folder: Folder, _: Json, random: Random) -> str:
    name = random.choice([*STRAYS, *(first_layer(folder.weights)[0] + name for name in STRAYS_IN_LAYER)])
    folder.weights[name] = mx.ones((8,))
    return f"with {name}"


def head_copied(folder: Folder, _: Json, __: Random) -> str:
    name = next(name for name in folder.weights if name.endswith("embed_tokens.weight"))
    head = "language_model.lm_head.weight" if name.startswith("language_model.") else "lm_head.weight"
    assert head not in folder.weights and "quantization" not in folder.config
    folder.weights[head] = folder.weights[name]
    return f"with {head}"


def prefix_changed(folder: Folder, _: Json, random: Random) -> str:
    old, new = random.choice([("model.", ""), ("", "_orig_mod.")])
    folder.weights = {new + name.removeprefix(old): array for name, array in folder.weights.items()}
    return f"prefix {old!r} to {new!r}"


def size_misstated(folder: Folder, _: Json, random: Random) -> str:
    text = text_of(folder.config)
    name = random.choice([name for name in ("vocab_size", "intermediate_size", "hidden_size") if name in text])
    text[name] *= 2
    return f"doubled {name}"


def files_changed(folder: Folder, _: Json, random: Random) -> str:
    if random.random() < 0.5:
        folder.file = random.choice(["weights-00001-of-00001.safetensors", "model-00001-of-00001.safetensors"])
        return f"in {folder.file}"
    name = random.choice(["model-00003-of-00003.safetensors", "model_old.safetensors", "extra.safetensors"])
    folder.others[name] = {first_layer(folder.weights)[0].replace(".0.", ".20.") + "mlp.weight": mx.ones((8, 8))}
    return f"beside {name}"


def quantization_edited(folder: Folder, _: Json, random: Random) -> str:
    own = folder.config["quantization"] = dict(folder.config["quantization"])
    module = random.choice(
        [name.removesuffix(".scales") for name in sorted(folder.weights) if name.endswith(".scales")]
    )
    edits: dict[str, Callable[[], object]] = {
        "no quantization": lambda: folder.config.pop("quantization"),
        "no quantization_config": lambda: folder.config.pop("quantization_config"),
        "other bits": lambda: own.update(bits=8 if own["bits"] != 8 else 4),
        "other mode": lambda: own.update(mode="affine" if own["mode"] != "affine" else "mxfp4"),
        "no entries": lambda: [own.pop(name) for name in list(own) if "." in name or name == "lm_head"],
        f"an entry for {module}": lambda: own.update({module: {"bits": 4, "group_size": 32}}),
        f"{module} switched off": lambda: own.update({module: False}),
    }
    note = random.choice(sorted(edits))
    edits[note]()
    return note


CHANGES = [
    *[default_left_out, one_rope_spelling] * 2,
    *[tensor_lost, layer_lost, tensor_cut, stray_tensor, head_copied, prefix_changed, size_misstated, files_changed],
    *[quantization_edited] * 3,
]
