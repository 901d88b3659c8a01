"""A config as a repository's own code would declare it."""

from typing import Any

from transformers import PreTrainedConfig


class ToyConfig(PreTrainedConfig):  # type: ignore[misc]
    model_type = "toy"

    def __init__(
        self,
        width: int = 48,
        depth: int = 12,
        inner: int | None = None,
        dense_layers: int = 2,
        experts: int = 4,
        gated: bool = False,
        norm: str = "rms",
        scale: str = "unit",
        **others: Any,
    ) -> None:
        self.width, self.depth, self.dense_layers, self.experts = width, depth, dense_layers, experts
        self.inner = 3 * width if inner is None else inner
        self.gated, self.norm, self.scale = gated, norm, scale
        super().__init__(**others)
