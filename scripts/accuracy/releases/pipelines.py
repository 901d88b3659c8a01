"""A diffusers pipeline with CLIP text encoders."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import diffusers
import torch
import transformers

from .models import build
from .outputs import Outputs, Recipe, numbers
from .vocabularies import publish


def observe(pipeline: Any) -> Outputs:
    pipeline.set_progress_bar_config(disable=True)
    options = {"height": 8, "width": 8, "num_inference_steps": 4, "generator": torch.Generator().manual_seed(0)}
    return {"image": numbers(pipeline("the river", output_type="pt", **options).images)}


def write(recipe: Recipe, folder: Path) -> Outputs:
    parts = {name: getattr(diffusers, part["class"])(**part["config"]) for name, part in recipe["parts"].items()}
    with TemporaryDirectory() as scratch:
        publish(recipe["tokenizer"], Path(scratch))
        for name, encoder in recipe["encoders"].items():
            parts[name] = build(encoder)
            parts[name.replace("text_encoder", "tokenizer")] = transformers.CLIPTokenizer.from_pretrained(scratch)
        pipeline = getattr(diffusers, recipe["class"])(**parts, **recipe["config"])
        pipeline.save_pretrained(folder)
    return observe(pipeline)


def read(_recipe: Recipe, folder: Path) -> Outputs:
    return observe(diffusers.DiffusionPipeline.from_pretrained(str(folder)))
