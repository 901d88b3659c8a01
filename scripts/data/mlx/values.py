"""What both libraries are given, so that a sample needs only names and shapes."""

import math
import zlib
from typing import Any

import numpy as np

type Json = dict[str, Any]

TOKENS = [3 + i * 37 % 90 for i in range(12)]
KEPT_LOGITS = 16
VOCABULARY = 288
POOL = np.random.default_rng(0).standard_normal(100_003).astype(np.float32)


def values(name: str, shape: list[int]) -> Any:
    """Large enough for a wrong rope base or activation to show in the logits."""
    # A head equals the embedding, so that tying changes nothing.
    start = 0 if shape[:1] == [VOCABULARY] else zlib.crc32(name.encode()) % len(POOL)
    noise = POOL.take(np.arange(math.prod(shape)) + start, mode="wrap").reshape(shape)
    return 0.8 + noise / 8 if len(shape) < 2 else noise / 6


def distance(logits: Any, reference: Any) -> float:
    """As a share of the reference's spread."""
    gap = float(np.abs(np.array(logits) - reference).max() / np.std(reference))
    return gap if math.isfinite(gap) else math.inf


def text_of(config: Json) -> Json:
    return config.get("text_config") or config


def full_rope(text: Json) -> Json:
    """Some types have a set of parameters for each kind of layer."""
    rope: Json = text.get("rope_parameters") or {}
    return rope.get("full_attention") or rope
