"""Slips, which lose nothing, and losses of tensors. Each says what it did, or returns None where it does not apply."""

import re
from collections.abc import Callable
from pathlib import Path
from random import Random

from .edits import ABSENT, put, read, rewrite, tensor_names

type Breakage = Callable[[Path, Random], str | None]

CONFIG, GENERATION, ADAPTER = "config.json", "generation_config.json", "adapter_config.json"
SIZES = ["vocab_size", "hidden_size", "intermediate_size", "moe_intermediate_size", "head_dim", "num_key_value_heads"]
STALE = [
    {"quant_method": "bitsandbytes", "load_in_4bit": True, "bnb_4bit_quant_type": "nf4"},
    {"quant_method": "fp8", "activation_scheme": "dynamic", "weight_block_size": [128, 128]},
    {"quant_method": "gptq", "bits": 4, "group_size": 16},
]


def size(folder: Path, random: Random) -> str | None:
    config = read(folder / CONFIG)
    unused = "intermediate_size" if "moe_intermediate_size" in config else None
    name = random.choice([name for name in SIZES if config.get(name) and name != unused])
    return put(folder / CONFIG, **{name: config[name] * 2 if config[name] < 4 else config[name] // 2})


def head_dim(folder: Path, _: Random) -> str | None:
    config = read(folder / CONFIG)
    is_own = config.get("head_dim") not in (None, config["hidden_size"] // config["num_attention_heads"])
    return put(folder / CONFIG, head_dim=ABSENT) if is_own else None


def depth(folder: Path, random: Random) -> str | None:
    """With no list of layers, a depth that is too great cannot be told from lost layers."""
    config = read(folder / CONFIG)
    step = random.choice([-1, 1]) if config.get("layer_types") else -1
    return put(folder / CONFIG, num_hidden_layers=config["num_hidden_layers"] + step)


def value_type(folder: Path, random: Random) -> str | None:
    config = read(folder / CONFIG)
    name = random.choice(["hidden_size", "vocab_size", "max_position_embeddings", "num_hidden_layers"])
    return put(folder / CONFIG, **{name: random.choice([str, float])(config[name])})


def spelling(folder: Path, random: Random) -> str | None:
    config = read(folder / CONFIG)
    name = random.choice([name for name in ("dtype", "model_type", "hidden_act") if name in config])
    wrong = random.choice(["fp32", "torch.float32"]) if name == "dtype" else config[name].upper()
    return put(folder / CONFIG, **{name: wrong})


def key(folder: Path, _: Random) -> str | None:
    return put(folder / CONFIG, vocab_size=ABSENT, vocab_sise=read(folder / CONFIG)["vocab_size"])


def model_type(folder: Path, random: Random) -> str | None:
    old = read(folder / CONFIG)["model_type"]
    other = {"llama": "qwen2", "qwen3": "llama", "gemma2": "llama", "phi3": "mistral"}.get(old, ABSENT)
    return put(folder / CONFIG, model_type=random.choice([other, ABSENT]))


def architectures(folder: Path, _: Random) -> str | None:
    return put(folder / CONFIG, architectures=["FSDP" + read(folder / CONFIG)["architectures"][0]])


def quantization(folder: Path, random: Random) -> str | None:
    return put(folder / CONFIG, quantization_config=random.choice(STALE))


def labels(folder: Path, _: Random) -> str | None:
    return put(folder / CONFIG, id2label=ABSENT, label2id=ABSENT)


def head_class(folder: Path, _: Random) -> str | None:
    config = read(folder / CONFIG)
    task = "CausalLM" if "num_key_value_heads" in config else "MaskedLM"
    name = config["architectures"][0].replace("SequenceClassification", task)
    return (
        None if config.get("tie_word_embeddings") and task == "CausalLM" else put(folder / CONFIG, architectures=[name])
    )


def encoding(folder: Path, random: Random) -> str | None:
    file = folder / (ADAPTER if (folder / ADAPTER).exists() else CONFIG)
    name = random.choice(["utf-8-sig", "utf-16"])
    file.write_text(file.read_text(), encoding=name)
    return f"{file.name} in {name}"


def stop_token(folder: Path, random: Random) -> str | None:
    return put(folder / GENERATION, eos_token_id=random.choice(["</s>", "2", 50256, ABSENT]))


def sampling(folder: Path, random: Random) -> str | None:
    if not read(folder / GENERATION).get("do_sample"):
        return put(folder / GENERATION, do_sample=True, temperature=0.0)
    name, value = random.choice([("top_k", -1), ("temperature", "2.0"), ("temperature", 2), ("repetition_penalty", 2)])
    return put(folder / GENERATION, **{name: value})


def tokenizer_setting(folder: Path, random: Random) -> str | None:
    name, value = random.choice([("padding_side", "Right"), ("model_max_length", "256"), ("eos_token", 2)])
    return put(folder / "tokenizer_config.json", **{name: value})


def prefix(folder: Path, random: Random) -> str | None:
    wrapper = random.choice(["_orig_mod.", "module.", "base_model.model."])
    rewrite(folder, lambda name: wrapper + name)
    return f"tensors under {wrapper}"


def file_name(folder: Path, random: Random) -> str | None:
    for index in folder.glob("*.index.json"):
        index.unlink()
        return "no index"
    [file] = folder.glob("*.safetensors")
    binary = "adapter_model.bin" if (folder / ADAPTER).exists() else "pytorch_model.bin"
    return f"weights named {file.rename(folder / random.choice(['tuned.safetensors', binary])).name}"


def rank(folder: Path, random: Random) -> str | None:
    r = read(folder / ADAPTER)["r"]
    return put(folder / ADAPTER, r=random.choice([r * 4, str(r), float(r)]))


def rank_pattern(folder: Path, _: Random) -> str | None:
    return put(folder / ADAPTER, rank_pattern={})


def dora(folder: Path, _: Random) -> str | None:
    return put(folder / ADAPTER, use_dora=False)


def targets(folder: Path, random: Random) -> str | None:
    names = sorted(read(folder / ADAPTER)["target_modules"])
    return put(folder / ADAPTER, target_modules=random.choice([random.sample(names, 2), ",".join(names)]))


def method(folder: Path, random: Random) -> str | None:
    name, value = random.choice([("peft_type", "lora"), ("peft_type", ABSENT), ("task_type", "causal_lm")])
    return put(folder / ADAPTER, **{name: value})


def adapter_name(folder: Path, _: Random) -> str | None:
    rewrite(folder, lambda name: re.sub(r"(lora_[AB])\.", r"\1.default.", name))
    return "the adapter's name left in"


def pooling(folder: Path, _: Random) -> str | None:
    return put(folder / "1_Pooling" / CONFIG, embedding_dimension=768)


def dense(folder: Path, random: Random) -> str | None:
    name, value = random.choice([("in_features", 768), ("out_features", 4), ("bias", False)])
    return put(folder / "2_Dense" / CONFIG, **{name: value})


def prompt(folder: Path, _: Random) -> str | None:
    return put(folder / "config_sentence_transformers.json", default_prompt_name="Search")


def lose(folder: Path, pattern: str) -> str | None:
    return f"{pattern} lost" if rewrite(folder, lambda name: None if re.search(pattern, name) else name) else None


def tensor(folder: Path, random: Random) -> str | None:
    return lose(folder, re.escape(random.choice([name for name in tensor_names(folder) if "layer" in name])))


def last_layer(folder: Path, _: Random) -> str | None:
    return lose(folder, rf"layers?\.{read(folder / CONFIG)['num_hidden_layers'] - 1}\.")


def last_expert(folder: Path, _: Random) -> str | None:
    numbers = [int(found[1]) for name in tensor_names(folder) if (found := re.search(r"experts\.(\d+)", name))]
    return lose(folder, rf"experts\.{max(numbers)}\.") if numbers else None


def head(folder: Path, _: Random) -> str | None:
    return lose(folder, r"^(lm_head|score|classifier)\.")


def biases(folder: Path, _: Random) -> str | None:
    return lose(folder, r"(_proj|query|key|value)\.bias")


def norms(folder: Path, _: Random) -> str | None:
    return lose(folder, r"[qk]_norm|feedforward_layernorm")


def magnitudes(folder: Path, _: Random) -> str | None:
    return lose(folder, "magnitude")


def dense_bias(folder: Path, _: Random) -> str | None:
    return lose(folder / "2_Dense", "bias")


OF_MODELS: list[Breakage] = [size, head_dim, depth, value_type, spelling, key, architectures, quantization, encoding]
OF_MODELS += [model_type, tokenizer_setting, prefix, file_name]
SLIPS: dict[str, list[Breakage]] = {
    "decoder": [*OF_MODELS, stop_token, sampling],
    "classifier": [*OF_MODELS, labels, head_class],
    "adapter": [rank, rank_pattern, dora, targets, method, adapter_name, prefix, file_name, encoding],
    "embedder": [pooling, dense, prompt, size, depth, value_type, prefix],
}
LOSSES: dict[str, list[Breakage]] = {
    "decoder": [tensor, last_layer, last_expert, head, biases, norms],
    "classifier": [tensor, last_layer, head, biases, norms],
    "adapter": [tensor, magnitudes],
    "embedder": [tensor, last_layer, biases, dense_bias],
}
