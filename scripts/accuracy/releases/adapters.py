"""A peft adapter, on a base model in a folder beside it."""

import json
from pathlib import Path
from typing import Any

import peft

from .models import load, logits
from .outputs import Outputs, Recipe, trained


def base_of(recipe: Recipe, folder: Path) -> Any:
    return load(recipe["base"]["recipe"], folder.parent / recipe["base"]["name"])[0]


def write(recipe: Recipe, folder: Path) -> Outputs:
    config = getattr(peft, recipe["class"])(**recipe["config"])
    model = trained(peft.get_peft_model(base_of(recipe, folder), config))
    outputs = {"logits": logits(recipe["base"]["recipe"], model)}
    model.save_pretrained(folder)
    # Most adapters are linted without their base at hand.
    file = folder / "adapter_config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"base_model_name_or_path": "example/base"}, indent=2))
    return outputs


def read(recipe: Recipe, folder: Path) -> Outputs:
    model = peft.PeftModel.from_pretrained(base_of(recipe, folder), str(folder))
    return {"logits": logits(recipe["base"]["recipe"], model.eval())}
