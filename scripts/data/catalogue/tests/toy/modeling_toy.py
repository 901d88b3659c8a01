"""A model with a flag, two choices by name, a threshold far from its default, and dense and expert layers."""

from torch import nn
from transformers import PreTrainedModel

from .configuration_toy import ToyConfig


class Layer(nn.Module):  # type: ignore[misc]
    def __init__(self, config: ToyConfig, number: int) -> None:
        super().__init__()
        if config.norm == "layer":
            self.norm = nn.LayerNorm(config.width)
        if config.scale.startswith("learn"):
            self.scale = nn.LayerNorm(config.width)
        if number < config.dense_layers:
            self.up = nn.Linear(config.width, config.inner * (2 if config.gated else 1), bias=False)
        else:
            self.experts = nn.ModuleList(nn.Linear(config.width, config.inner, False) for _ in range(config.experts))


class ToyModel(PreTrainedModel):  # type: ignore[misc]
    config_class = ToyConfig

    def __init__(self, config: ToyConfig) -> None:
        super().__init__(config)
        self.layers = nn.ModuleList(Layer(config, number) for number in range(config.depth))
        if config.width > 7000:
            self.wide = nn.Linear(config.width, 1, bias=False)
        self.post_init()
