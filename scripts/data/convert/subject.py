"""A tiny model of one class, on its way from transformers through the converter into llama.cpp."""

import contextlib
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest import mock

from conversion.base import ModelBase
from safetensors import safe_open

from data.convert import vocabularies
from data.convert.converter import convert
from data.convert.engine import Engine
from data.convert.models import HEAD_DIM, IDS, Config, build, distance, edit_json, logits_of, text_of
from data.convert.settings import changed
from data.probes.common import template

# A sound model in F32 is within a tenth of this.
TOLERANCE = 0.005
ENGINE = Engine()


@dataclass
class Result:
    refusal: str | None
    expected: list[float] | None
    logits: list[float] | None
    names: set[str]

    @property
    def matches(self) -> bool:
        return distance(self.logits, self.expected) < TOLERANCE


def value_for(key: str, text: Config) -> Any:
    """For a key that the converter demands and transformers does not write."""
    if key in ("rotary_pct", "partial_rotary_factor"):
        return (text.get("rope_parameters") or {}).get("partial_rotary_factor", 1.0)
    if key == "rope_theta":
        return (text.get("rope_parameters") or {}).get("rope_theta", 10000.0)
    return {"n_ctx": text.get("n_positions"), "global_head_dim": 2 * HEAD_DIM}.get(key, HEAD_DIM if "dim" in key else 1)


@dataclass
class Subject:
    name: str
    config: Config
    folder: Path
    # The kind of tokenizer that it is given, and the tokens that are added to that.
    kind: str = "bytes"
    tokens: list[str] = field(default_factory=list)
    # Each is a key with its other names.
    keys: list[list[str]] = field(default_factory=list)
    # Those of them that transformers takes out of the config, with their values.
    lost: Config = field(default_factory=dict)
    is_fused: bool = False

    def save(self, fields: Config) -> list[float] | None:
        """Returns transformers' logits."""
        config = changed(self.config, fields)
        model = build(self.name, config)
        shutil.rmtree(self.folder, ignore_errors=True)
        model.save_pretrained(self.folder, save_original_format=not self.is_fused)
        demanded = {key: value_for(key, text_of(config)) for key, *_ in self.keys}
        stated = {name: value for name, value in fields.items() if value is not None}
        self.edit(demanded | stated)
        vocabularies.place(self.kind, self.folder, self.tokens)
        return logits_of(model)

    def edit(self, fields: Config) -> None:
        edit_json(self.folder / "config.json", lambda config: text_of(config).update(fields))

    def names(self) -> set[str]:
        with safe_open(self.folder / "model.safetensors", "pt") as stored:
            return {template(name).replace("language_model.", "") for name in stored.keys()}  # noqa: SIM118

    @contextlib.contextmanager
    def keeping_keys(self) -> Iterator[None]:
        """As an older transformers would."""
        load = ModelBase.load_hparams
        keeping = staticmethod(lambda *given, **named: load(*given, **named) | self.lost)
        with mock.patch.object(ModelBase, "load_hparams", keeping):
            yield

    def convert(self, *flags: str) -> str | None:
        with vocabularies.any_hash(), self.keeping_keys():
            return convert(self.folder, self.folder.with_suffix(".gguf"), *flags)

    def run(self, expected: list[float] | None) -> Result:
        """Converts the folder as it is, and runs the GGUF."""
        if refusal := self.convert():
            return Result(refusal, expected, None, self.names())
        output = ENGINE.run(self.folder.with_suffix(".gguf"), IDS if expected else [])
        return Result(output.refusal, expected, output.logits, self.names())

    def attempt(self, fields: Config) -> Result:
        return self.run(self.save(fields))

    def find_keys(self) -> None:
        """Adds to the saved config each key that the converter raises a KeyError for."""
        while True:
            refusal = self.convert("--vocab-only") or ""
            keys = re.findall(r"'([a-z]\w+)'", refusal) if refusal.startswith("KeyError") else []
            if not keys or keys[0] in self.lost:
                return
            value = {keys[0]: value_for(keys[0], text_of(self.config))}
            if keys in self.keys:
                self.lost |= value
            else:
                self.keys.append(keys)
                self.edit(value)
