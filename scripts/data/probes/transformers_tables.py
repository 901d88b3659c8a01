"""What the newest transformers knows of configs, tokenizers and the inputs of each model type."""

import contextlib
import copy
import inspect
import json
import re
from typing import Any

import transformers
from transformers.models.auto import feature_extraction_auto, modeling_auto, tokenization_auto
from transformers.models.auto.image_processing_auto import IMAGE_PROCESSOR_MAPPING_NAMES

from ..catalogue.config_facts import describe_library
from .common import compact, preprocessor_classes


def rebuilt_kind(cls: Any) -> str | None:
    """A class with a constructor keeps only the vocabulary of tokenizer.json, and cuts text in its own way."""
    if "__init__" not in vars(cls):
        return None
    try:
        built = json.loads(cls().backend_tokenizer.to_str())
    except Exception:
        return None
    steps = json.dumps([built["normalizer"], built["pre_tokenizer"]], ensure_ascii=False)
    if built["model"]["type"] == "WordPiece":
        return "WordPiece"
    return "byte-level" if "ByteLevel" in steps else "SentencePiece" if "▁" in steps else None


def describe_tokenizer(name: str) -> dict[str, Any] | None:
    try:
        cls = getattr(transformers, name)
        files = [file for file in cls.vocab_files_names.values() if not re.match(r"tokenizer(_config)?\.json", file)]
    except (AttributeError, ImportError):
        return None
    is_fast = issubclass(cls, transformers.TokenizersBackend)
    parameters = inspect.signature(cls.__init__).parameters
    defaults = {key: value.default for key, value in parameters.items() if key.endswith("_token")}
    return {
        # The others are optional, or small tables that hold no tokens.
        "files": files[:1] + [file for file in files[1:] if file in ("merges.txt", "bpe.codes")],
        "isFast": is_fast,
        "kind": rebuilt_kind(cls) if is_fast else None,
        "defaults": {key: text for key, text in defaults.items() if is_fast and isinstance(text, str)},
    }


def inputs() -> dict[str, Any]:
    tokenizers = tokenization_auto.TOKENIZER_MAPPING_NAMES
    text = {*tokenizers, *modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES}
    # timm's settings are in config.json.
    image = set(IMAGE_PROCESSOR_MAPPING_NAMES) - {"timm_wrapper"}
    audio = set(feature_extraction_auto.FEATURE_EXTRACTOR_MAPPING_NAMES)
    return {
        name: compact(
            {
                "tokenizer": (tokenizers.get(name) or "").removesuffix("Fast"),
                "isForced": name in tokenization_auto.MODELS_WITH_INCORRECT_HUB_TOKENIZER_CLASS,
                "text": name in text,
                "image": name in image,
                "audio": name in audio,
            }
        )
        for name in sorted(text | image | audio)
    }


def rope_bases() -> dict[str, float]:
    """For the types in which `rope_scaling` replaces the whole of `rope_parameters`, the base that is left."""
    stated = 123.0
    fields = {"rope_parameters": {"rope_theta": stated}, "rope_scaling": {"rope_type": "default"}}
    bases = {}
    for name in sorted(transformers.CONFIG_MAPPING.keys()):
        with contextlib.suppress(Exception):
            cls = transformers.CONFIG_MAPPING[name]
            if "rope_parameters" in cls.__dataclass_fields__:
                bases[name] = cls.from_dict(copy.deepcopy(fields)).rope_parameters["rope_theta"]
    return {name: base for name, base in bases.items() if base != stated}


def ask(_: None) -> dict[str, Any]:
    tokenizers = {name: describe_tokenizer(name) for name in preprocessor_classes() if name.endswith("Tokenizer")}
    return {
        "tokenizers": {name: compact(facts) for name, facts in tokenizers.items() if facts},
        "inputs": inputs(),
        "rope-bases": rope_bases(),
        "config": describe_library(),
    }
