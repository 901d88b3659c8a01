"""usage: draw ROOT SEED. Saves tiny models and broken copies, and prints a line of JSON for each folder."""

import json
import logging
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import peft
import transformers
from sentence_transformers import SentenceTransformer, models

from accuracy.parts.save import trained
from accuracy.tools.tiny import tokenizer

from . import breakages

DECODERS = ["llama", "mistral", "qwen2", "qwen3", "gemma2", "gemma3_text", "olmo2", "phi3", "mixtral", "qwen3_moe"]
ENCODERS = ["bert", "xlm-roberta", "electra"]
MODULES = ["q_proj", "k_proj", "v_proj", "o_proj", "up_proj", "down_proj"]
SLIPS_A_FOLDER = 12
LOSSES_A_FOLDER = 4


def save_model(name: str, model_type: str, auto: Any, random: Random, **fields: Any) -> str:
    """The path reads like an id on the Hub, since adapters name their base by it."""
    sizes = {
        "hidden_size": random.choice([32, 64]),
        "intermediate_size": random.choice([48, 80]),
        "num_hidden_layers": random.randint(2, 4),
        "num_attention_heads": 4,
        "vocab_size": random.choice([272, 320]),
        "max_position_embeddings": 260,
    }
    if model_type in DECODERS:
        sizes |= {"num_key_value_heads": random.choice([1, 2, 4]), "tie_word_embeddings": random.random() < 0.5}
    if model_type in ("llama", "mistral", "qwen3", "gemma2", "gemma3_text"):
        sizes["head_dim"] = random.choice([8, 12, 16])
    if model_type == "qwen3_moe":
        sizes |= {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 24}
    ids = {"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
    model = trained(auto.from_config(transformers.AutoConfig.for_model(model_type, **sizes | ids | fields)))
    if model.can_generate() and random.random() < 0.5:
        model.generation_config.update(do_sample=True, temperature=2.0, top_k=0, repetition_penalty=2.0)
    path = f"tiny/{name}"
    model.save_pretrained(path, max_shard_size=random.choice(["60KB", "1GB"]))
    tokenizer(padding_side="right").save_pretrained(path)
    return path


def save_adapter(name: str, random: Random) -> str:
    base = save_model(f"{name}-base", random.choice(DECODERS[:4]), transformers.AutoModelForCausalLM, random)
    targets = random.sample(MODULES, 3)
    config = peft.LoraConfig(
        r=random.choice([2, 4]),
        lora_alpha=random.choice([4, 16]),
        target_modules=targets,
        task_type="CAUSAL_LM",
        use_dora=random.random() < 0.5,
        use_rslora=random.random() < 0.3,
        rank_pattern=random.choice([{}, {targets[0]: 6}]),
    )
    trained(peft.get_peft_model(transformers.AutoModelForCausalLM.from_pretrained(base), config)).save_pretrained(name)
    Path(name, "README.md").unlink()
    return name


def save_embedder(name: str, random: Random) -> str:
    encoder = models.Transformer(save_model(f"{name}-base", random.choice(ENCODERS), transformers.AutoModel, random))
    width = encoder.auto_model.config.hidden_size
    modules = [encoder, models.Pooling(width, random.choice(["cls", "mean", "max"])), models.Dense(width, 8)]
    embedder = SentenceTransformer(modules=modules, prompts={"search": "a "}, default_prompt_name="search")
    embedder.save(name, create_model_card=False)
    return name


def sources(random: Random) -> Iterator[tuple[str, str]]:
    for model_type in random.sample(DECODERS, 6):
        yield "decoder", save_model(model_type, model_type, transformers.AutoModelForCausalLM, random)
    for model_type in [random.choice(ENCODERS), random.choice(DECODERS[:4])]:
        auto, labels = transformers.AutoModelForSequenceClassification, random.choice([1, 3])
        yield "classifier", save_model(f"{model_type}-classifier", model_type, auto, random, num_labels=labels)
    for number in range(3):
        yield "adapter", save_adapter(f"adapter-{number}", random)
    for number in range(2):
        yield "embedder", save_embedder(f"embedder-{number}", random)


def copies(family: str, source: str, random: Random) -> Iterator[dict[str, str]]:
    tables = {"slip": (breakages.SLIPS, SLIPS_A_FOLDER), "loss": (breakages.LOSSES, LOSSES_A_FOLDER)}
    yield {"kind": "sound", "folder": shutil.copytree(source, f"{Path(source).name}-sound"), "note": "sound"}
    for kind, (table, wanted) in tables.items():
        for breakage in random.sample(table[family], len(table[family])):
            folder = shutil.copytree(source, f"{Path(source).name}-{breakage.__name__}")
            if note := wanted and breakage(Path(folder), random):
                wanted -= 1
                yield {"kind": kind, "folder": folder, "note": note}
            else:
                shutil.rmtree(folder)


def main() -> None:
    logging.disable()
    os.chdir(sys.argv[1])
    out, sys.stdout = sys.stdout, sys.stderr
    random = Random(sys.argv[2])
    transformers.set_seed(random.getrandbits(31))
    for family, source in sources(random):
        for case in copies(family, source, random):
            print(json.dumps({**case, "source": source}), file=out)


main()
