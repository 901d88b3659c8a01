"""A sentence-transformers model: an encoder, and the modules after it."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sentence_transformers import SentenceTransformer, models

from .models import TEXTS
from .models import write as write_model
from .outputs import Outputs, Recipe, numbers


def observe(embedder: Any) -> Outputs:
    return {"embeddings": numbers(embedder.encode([*TEXTS, "the sea " * 40], convert_to_tensor=True))}


def write(recipe: Recipe, folder: Path) -> Outputs:
    with TemporaryDirectory() as scratch:
        write_model(recipe["encoder"], Path(scratch))
        rest = [getattr(models, name)(*arguments) for name, *arguments in recipe["modules"]]
        modules = [models.Transformer(scratch, max_seq_length=24), *rest]
        embedder = SentenceTransformer(modules=modules, **recipe["config"])
        outputs = observe(embedder)
        embedder.save(str(folder), create_model_card=False)
    return outputs


def read(_recipe: Recipe, folder: Path) -> Outputs:
    return observe(SentenceTransformer(str(folder)))
