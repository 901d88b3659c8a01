"""A transformers model with its tokenizer, template and processor. Each part is loaded on its own."""

import copy
import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
import transformers
from packaging.version import Version
from PIL import Image

from .outputs import Outputs, Recipe, attempt, numbers, trained
from .vocabularies import publish

TEXTS = ["the river runs down", " to the sea", "a user</s>asks</s> and answers"]
CHAT = [{"role": "user", "content": "where does the river go"}]
# One colour, since releases resize with different filters.
IMAGE = Image.new("RGB", (60, 40), (200, 120, 40))
DTYPE = "dtype" if Version(transformers.__version__) >= Version("4.56") else "torch_dtype"


def build(recipe: Recipe) -> Any:
    cls = getattr(transformers, recipe["class"])
    return trained(cls._from_config(cls.config_class(**copy.deepcopy(recipe["config"])), attn_implementation="eager"))


def load(recipe: Recipe, folder: Path) -> tuple[Any, list[str]]:
    transformers.AutoConfig.from_pretrained(folder)
    options = {DTYPE: torch.float32, "attn_implementation": "eager", "output_loading_info": True}
    model, report = getattr(transformers, recipe["class"]).from_pretrained(folder, **options)
    return model, sorted(report["missing_keys"])


def process(recipe: Recipe, processor: Any) -> Any:
    return processor(text=[recipe["prompt"]], images=[IMAGE], return_tensors="pt")


def logits(recipe: Recipe, model: Any, processor: Any = None) -> Outputs:
    if processor and model.can_generate():
        # Some releases of Qwen2-VL place the image only in `generate`.
        options = {"max_new_tokens": 1, "output_logits": True, "return_dict_in_generate": True}
        return numbers(model.generate(**process(recipe, processor), **options).logits[0])
    if processor:
        return numbers(model(**process(recipe, processor))[0])
    ids = torch.arange(10, 50)[None]
    inputs = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
    if model.config.is_encoder_decoder:
        inputs["decoder_input_ids"] = ids
    if "imageSize" in recipe:
        ids[0, 1] = recipe["config"]["image_token_index"]
        inputs["pixel_values"] = torch.linspace(-1, 1, recipe["imageSize"]).repeat(1, 3, recipe["imageSize"], 1)
    outputs = model(**inputs)
    return numbers(outputs.get("logits", outputs[0])[:, -8:])


def pixels(recipe: Recipe, processor: Any) -> Outputs:
    values = process(recipe, processor)["pixel_values"]
    return {**numbers(values), "shape": list(values.shape)}


def observe(recipe: Recipe, model: Any, tokenizer: Any, processor: Any) -> Outputs:
    """A part that did not load is its error, and that is then the answer of all that needs it."""
    outputs: Outputs = {}

    def record(name: str, compute: Any, *needs: Any) -> None:
        outputs[name] = next((part for part in needs if isinstance(part, dict)), None) or attempt(compute)

    if tokenizer is not None:
        record("ids", lambda: [tokenizer(text)["input_ids"] for text in TEXTS], tokenizer)
        if "chat_template" in recipe["tokenizer"]["config"]:
            record("chat", lambda: tokenizer.apply_chat_template(CHAT, tokenize=False), tokenizer)
    if processor is not None:
        record("pixels", lambda: pixels(recipe, processor), processor)
    record("logits", lambda: logits(recipe, model, processor), model, processor)
    return outputs


def save_again(recipe: Recipe, folder: Path) -> Outputs:
    """A published model, as a fine-tune would leave it. Its weights are bfloat16, so the cast back loses nothing."""
    model, missing = load(recipe, recipe["published"])
    tokenizer = transformers.AutoTokenizer.from_pretrained(recipe["published"])
    outputs = {"missing keys": missing, **observe(recipe, model, tokenizer, None)}
    model.to(torch.bfloat16).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return outputs


def write(recipe: Recipe, folder: Path) -> Outputs:
    if "published" in recipe:
        return save_again(recipe, folder)
    model = build(recipe)
    with TemporaryDirectory() as scratch:
        model.config.save_pretrained(scratch)
        for name, value in recipe.get("files", {}).items():
            Path(scratch, name).write_text(json.dumps(value))
        tokenizer = processor = None
        if "tokenizer" in recipe:
            publish(recipe["tokenizer"], Path(scratch))
            if "prompt" in recipe:
                processor = transformers.AutoProcessor.from_pretrained(scratch)
            # AutoTokenizer may choose another class than the one that the files name.
            name = (
                recipe["tokenizer"]["config"]["tokenizer_class"]
                if "byClass" in recipe["tokenizer"]
                else "AutoTokenizer"
            )
            tokenizer = processor.tokenizer if processor else getattr(transformers, name).from_pretrained(scratch)
        outputs = {"missing keys": [], **observe(recipe, model, tokenizer, processor)}
        model.save_pretrained(folder, **recipe.get("save", {}))
        if tokenizer is not None:
            (processor or tokenizer).save_pretrained(folder)
    return outputs


def read(recipe: Recipe, folder: Path) -> Outputs:
    loaded = attempt(lambda: load(recipe, folder))
    model, missing = (loaded, loaded) if isinstance(loaded, dict) else loaded
    tokenizer = attempt(lambda: transformers.AutoTokenizer.from_pretrained(folder)) if "tokenizer" in recipe else None
    processor = attempt(lambda: transformers.AutoProcessor.from_pretrained(folder)) if "prompt" in recipe else None
    return {"missing keys": missing, **observe(recipe, model, tokenizer, processor)}
