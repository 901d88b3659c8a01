"""Loads and runs folders. Reads [folder, original] pairs as JSON, and prints whether each gives its original's output.

Only folders that save.py wrote are given to it, so the remote code that it trusts is this project's.
"""

import json
import logging
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from typing import Any

import diffusers
import peft
import torch
import transformers
from sentence_transformers import SentenceTransformer

IDS = torch.tensor([[1, 4, 5, 6, 7]])


def run_adapter(folder: Path) -> Any:
    is_classifier = peft.PeftConfig.from_pretrained(folder).task_type == "SEQ_CLS"
    auto = peft.AutoPeftModelForSequenceClassification if is_classifier else peft.AutoPeftModelForCausalLM
    return auto.from_pretrained(folder).eval()(input_ids=IDS, attention_mask=torch.ones_like(IDS)).logits


def run_model(folder: Path) -> Any:
    return transformers.AutoModelForCausalLM.from_pretrained(folder, trust_remote_code=True)(IDS).logits


def run_embedder(folder: Path) -> Any:
    return SentenceTransformer(str(folder)).encode(["a b c", "d " * 40], convert_to_tensor=True)


def run_pipeline(folder: Path) -> Any:
    pipeline = diffusers.DiffusionPipeline.from_pretrained(folder)
    pipeline.set_progress_bar_config(disable=True)
    generator = torch.Generator().manual_seed(0)
    return pipeline("ab c", height=8, width=8, num_inference_steps=1, generator=generator, output_type="pt").images


RUNNERS: dict[str, Callable[[Path], Any]] = {
    "adapter_config.json": run_adapter,
    "model_index.json": run_pipeline,
    "modules.json": run_embedder,
    "config.json": run_model,
}


@cache
def output_of(folder: Path, original: Path) -> Any:
    run = next(run for name, run in RUNNERS.items() if (original / name).exists())
    with torch.no_grad(), redirect_stdout(sys.stderr):
        return run(folder)


def verdict(folder: Path, original: Path) -> str:
    expected = output_of(original, original)
    try:
        output = output_of(folder, original)
    except Exception as error:
        return f"fails: {type(error).__name__}: {' '.join(str(error).split())[:120]}"
    return "same" if output.shape == expected.shape and torch.allclose(output, expected, atol=1e-6) else "differs"


def main() -> None:
    logging.disable()
    for folder, original in json.load(sys.stdin):
        print(json.dumps(verdict(Path(folder), Path(original))))


if __name__ == "__main__":
    main()
