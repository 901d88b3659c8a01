"""Asks transformers whether it takes a config: reading it, building the model, running it."""

import copy
import importlib
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, ClassVar
from unittest.mock import patch

import torch
from transformers import PreTrainedModel
from transformers.initialization import no_init_weights
from transformers.models.auto.modeling_auto import MODEL_MAPPING

type Fields = dict[str, Any]

DEPTH = re.compile(r"(num_hidden_|num_|n_|encoder_|decoder_|num_decoder_|num_encoder_)layers?|depth")


class Stranger(str):
    """A name that nothing knows. It notes what it is compared with, since those names have a meaning."""

    met: ClassVar[set[str]] = set()

    def __new__(cls, _: str = "") -> "Stranger":
        return super().__new__(cls, "stranger")

    def __eq__(self, other: object) -> bool:
        if type(other) is str:
            self.met.add(other)
        return super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


@contextmanager
def valueless_tensors() -> Iterator[None]:
    """Meta tensors have no values, so questions about them are answered with zero."""
    with torch.device("meta"), patch.multiple(torch.Tensor, __bool__=lambda _: False, item=lambda _: 0):
        yield


class Probe:
    """Each question is the default config with some fields changed, and the answer is the error or None."""

    def __init__(self, config_class: Any) -> None:
        self.config_class = config_class
        self.default = self.config_class()
        self.values: Fields = self.default.to_dict()
        self.ignored_by: dict[str, list[str]] = {}

    def config(self, fields: Fields) -> Any:
        return self.config_class.from_dict(copy.deepcopy(fields))

    def read(self, fields: Fields) -> Exception | None:
        try:
            self.config(fields)
        except Exception as error:
            return error
        return None

    def build(self, fields: Fields, model_class: Any = None) -> Exception | None:
        try:
            self.model(fields, model_class)
        except Exception as error:
            return error
        return None

    def run(self, fields: Fields) -> Exception | None:
        try:
            model = self.model({**fields, "attn_implementation": "eager"})
            with valueless_tensors(), torch.no_grad():
                model.eval()(input_ids=torch.zeros(1, 4, dtype=torch.long), use_cache=False)
        except Exception as error:
            return error
        return None

    def model(self, fields: Fields, model_class: Any = None) -> Any:
        config = self.config({**self.shallow, **fields})
        model_class = model_class or self.model_class
        with torch.device("meta"), no_init_weights():
            return model_class and model_class(config)

    def note_indifference(self, name: str, refused: Fields) -> None:
        """Some classes are half of the base model, such as an encoder alone, and ignore the other half's fields."""
        module = vars(sys.modules[self.model_class.__module__]) if self.model_class else {}
        for class_name in sorted(module.get("__all__", [])):
            is_model = getattr(module.get(class_name), "config_class", None) is self.config_class
            if is_model and "pretrained" not in class_name.lower() and not self.build(refused, module[class_name]):
                self.ignored_by.setdefault(class_name, []).append(name)

    @cached_property
    def shallow(self) -> Fields:
        """As few layers as show each kind of layer, since a build takes time by the layer."""
        kinds = self.values.get("layer_types") or []
        depth = max([2, *(kinds.index(kind) + 1 for kind in kinds)])
        cut = {name: depth for name, value in self.integers.items() if DEPTH.fullmatch(name) and value > depth}
        return {} if self.read(cut) else cut

    @cached_property
    def integers(self) -> dict[str, int]:
        return {name: value for name, value in self.values.items() if type(value) is int and value > 0}

    @cached_property
    def model_class(self) -> Any:
        """The model with no head. None where only the config can be asked."""
        try:
            if self.config_class in MODEL_MAPPING:
                mapped = MODEL_MAPPING[self.config_class]
                return mapped[0] if isinstance(mapped, tuple | list) else mapped
            module = importlib.import_module(self.config_class.__module__.replace(".configuration_", ".modeling_"))
        except (ImportError, ValueError):
            return None
        found = getattr(module, self.config_class.__name__.removesuffix("Config") + "Model", None)
        return found if isinstance(found, type) and issubclass(found, PreTrainedModel) else None
