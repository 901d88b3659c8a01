"""usage: load ROOT. Reads [folder, original] pairs as JSON, and prints whether each gives its original's outputs."""

import json
import logging
import os
import sys
from functools import cache
from pathlib import Path
from typing import Any

import torch
import transformers
from sentence_transformers import SentenceTransformer

from accuracy.parts.load import run_adapter

TEXTS = ["The number after 3 is 4.", "Five"]


def run_model(folder: Path) -> list[Any]:
    config = transformers.AutoConfig.from_pretrained(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    is_classifier = config.architectures[0].endswith("Classification")
    auto = transformers.AutoModelForSequenceClassification if is_classifier else transformers.AutoModelForCausalLM
    model = auto.from_pretrained(folder)
    inputs = tokenizer(TEXTS, padding=True, truncation=True, return_tensors="pt")
    outputs = [inputs.input_ids, model(**inputs).logits]
    if is_classifier:
        return outputs
    torch.manual_seed(0)
    stops = torch.isin(torch.tensor(tokenizer.eos_token_id), torch.tensor(model.generation_config.eos_token_id))
    return [*outputs, model.generate(**inputs, max_new_tokens=4), stops]


def run_embedder(folder: Path) -> list[Any]:
    embedder = SentenceTransformer(str(folder))
    width = embedder[1].get_embedding_dimension()
    return [embedder.encode([*TEXTS, "long " * 100], convert_to_tensor=True), torch.tensor(width)]


@cache
def outputs_of(folder: Path) -> list[Any]:
    with torch.no_grad():
        if (folder / "adapter_config.json").exists():
            return [run_adapter(folder)]
        return run_embedder(folder) if (folder / "modules.json").exists() else run_model(folder)


def verdict(folder: Path, original: Path) -> str:
    expected = outputs_of(original)
    try:
        outputs = outputs_of(folder)
    except Exception as error:
        return f"fails: {type(error).__name__}: {' '.join(str(error).split())[:120]}"
    return "same" if len(outputs) == len(expected) and all(map(torch.equal, outputs, expected)) else "differs"


def main() -> None:
    logging.disable()
    os.chdir(sys.argv[1])
    out, sys.stdout = sys.stdout, sys.stderr
    for folder, original in json.load(sys.stdin):
        print(json.dumps(verdict(Path(folder), Path(original))), file=out)


main()
