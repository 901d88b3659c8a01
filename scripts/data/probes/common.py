"""What the probes of transformers share. It must run in every release since 4.40."""

import re
from typing import Any

import transformers

transformers.logging.set_verbosity(transformers.logging.CRITICAL)

PREPROCESSOR = re.compile(r"(Tokenizer|Processor|FeatureExtractor|(Tokenizers|Python|Piece|Common)Backend)(Fast)?$")


def preprocessor_classes() -> list[str]:
    """Tokenizers, processors and feature extractors, less any `Fast`."""
    names = (name for name in dir(transformers) if PREPROCESSOR.search(name) and "Logits" not in name)
    return sorted({name.removesuffix("Fast") for name in names if not name.startswith("Auto")})


def compact(facts: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in facts.items() if value}


def first(value: Any) -> Any:
    return value[0] if isinstance(value, list | tuple) else value


def template(name: str) -> str:
    return re.sub(r"(?<![^.])\d+(?![^.])", "*", name)
