"""Given the samples and our releases of transformers: vLLM's names by kind, and what each class does."""

import importlib.metadata
import json
from typing import Any

from ..vllm.registry import REGISTERED, try_all
from .common import compact

type Json = dict[str, Any]


def transformers_minors(pinned: list[str]) -> list[str]:
    """The one that is installed, and the newest that a user's may be."""
    from packaging.requirements import Requirement

    requirements = map(Requirement, importlib.metadata.requires("vllm") or [])
    allowed = next(each.specifier for each in requirements if each.name == "transformers")
    versions = [importlib.metadata.version("transformers"), *list(allowed.filter(pinned))[-1:]]
    return sorted({".".join(version.split(".")[:2]) for version in versions})


def ask(given: Json) -> Json:
    from vllm.model_executor.layers.quantization import QUANTIZATION_METHODS
    from vllm.model_executor.models import registry
    from vllm.transformers_utils.config import _CONFIG_REGISTRY

    samples = json.loads(given["samples"])
    features = {
        "architecture": list(REGISTERED),
        "removed": [*registry._PREVIOUSLY_SUPPORTED_MODELS, *getattr(registry, "_OOT_SUPPORTED_MODELS", ())],
        "backend": [],
        "unservable": [],
        "quantization": list(QUANTIZATION_METHODS),
        "config": list(_CONFIG_REGISTRY),
        "transformers": transformers_minors(given["transformers"]),
    }
    # Drafters and the backend's own classes are not what a folder is served by.
    aside = {*registry._SPECULATIVE_DECODING_MODELS, *registry._TRANSFORMERS_BACKEND_MODELS}
    rows = {}
    for name, (kind, row) in try_all(sorted({*REGISTERED, *samples} - aside), samples).items():
        rows[name] = row
        if kind:
            features[kind].append(name)
    # That a class takes no adapter is a fact, where another `False` is only the default.
    kept = {name: compact(row) | {key: row[key] for key in row.keys() & {"lora"}} for name, row in rows.items()}
    return {"features": features, "classes": compact(kept)}
