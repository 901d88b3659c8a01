"""Finds the keys that an architecture reads, and draws values for them that its loader takes."""

import random
import re
from typing import Any

from data.gguf.files import Key, Model

from .formulas import Values, value_of
from .harness import Harness, Trace

BLOCKS = 6
TYPES = ["u32", "i32", "u64", "f32", "bool", "string"]
# These count blocks, or choose among them.
OF_BLOCKS = re.compile(r"\w_block_count|\.block_count|_layers$|interval|layer_step|window_pattern")
BY_BLOCK = ["attention.head_count", "attention.head_count_kv", "feed_forward_length"]
SIZES_OF_ALL = ("block_count", "embedding_length", "vocab_size")
SWA_SIZES = ("attention.key_length_swa", "attention.value_length_swa", "rope.dimension_count_swa")
# The loader does not name the type of these.
KINDS = {"classifier.output_labels": "string", "hidden_activation": "string", "rope.dimension_sections": "i32"}
PATTERN = "attention.sliding_window_pattern"
UNPREFIXED = ("xielu.", "tokenizer.ggml.token_type_count")
# These take only certain values, and decide no tensor.
LEFT_OUT = ("expert_group_count", "expert_group_used_count", "pooling_type", "hidden_activation", "rope.scale_linear")
# What some architectures insist on.
TIES = {
    "attention.value_length": "key_size",
    "attention.value_length_swa": "attention.key_length_swa",
    "rope.dimension_count": "key_size",
    "ssm.inner_size": "2 * embedding_length",
    "dense_2_feat_in": "embedding_length",
    "dense_3_feat_out": "embedding_length",
    "convnext.embedding_length": "posnet.embedding_length",
}
RANGES = {
    "embedding_length": (1100, 4000),
    "attention.head_count": (7, 30),
    "attention.head_count_kv": (2, 6),
    "rope.dimension_count": (8, 30),
    "expert_count": (20, 200),
    "expert_used_count": (2, 9),
    "experts_per_group": (2, 9),
    "ssm.group_count": (2, 9),
    "ssm.inner_size": (1100, 4000),
    "feed_forward_length": (1100, 4000),
    "nextn_predict_layers": (1, 2),
    "attention.shared_kv_layers": (1, 2),
}
# DeepSeek-V2 tells one of its models by its depth and vocabulary together.
VOCABULARY_AT = {48: 128256}


class Keys:
    """Keys are named without the architecture. `has.` and a tensor's name says that an optional tensor is stored."""

    def __init__(self, harness: Harness, architecture: str, chance: random.Random) -> None:
        self.harness, self.architecture, self.chance = harness, architecture, chance
        self.kinds = {"vocab_size": "u32"}
        self.ties = dict(TIES)
        self.base = self._complete()
        for key in list(self.ties):
            self.ties.pop(key)
            if key in self.base and self._refusal({key: self.base[key] + 2}):
                self.ties[key] = TIES[key]
        # Only the architectures that require these have heads of two sizes. In the others they are not tried.
        has_two = any("key not found" in (self._refusal({key: None}) or "") for key in SWA_SIZES)
        self.untried = () if has_two else SWA_SIZES
        self.base = {key: value for key, value in self.base.items() if key not in self.untried}
        self.counts = [key for key in self.base if self.kinds[key] == "u32"]
        refusals = {key: self._refusal({key: None}) for key in self.base if key != "vocab_size"}
        # How often to leave a key out. Where that fails here, it may still suit other values.
        self.may_lack = {
            key: 0.06 if refusal or key in BY_BLOCK else 0.3
            for key, refusal in refusals.items()
            if "key not found" not in (refusal or "")
        }
        # An optional key that is 0 is as good as absent, but for the heads of a recurrent block.
        needed = [key for key in self.counts if key in BY_BLOCK or key not in (*self.may_lack, *SIZES_OF_ALL)]
        self.may_be_zero = [key for key in needed if not self._refusal({key: 0})]
        self.by_block = [key for key in (*BY_BLOCK, PATTERN) if key in self.base and self._length(key, "u32") == BLOCKS]

    def full_name(self, key: str) -> str:
        return key if key.startswith(UNPREFIXED) else f"{self.architecture}.{key}"

    def read_in(self, trace: Trace) -> list[str]:
        own = (key for key in trace.keys if key.startswith((f"{self.architecture}.", *UNPREFIXED)))
        return list(dict.fromkeys(key.removeprefix(f"{self.architecture}.") for key in own))

    def model(self, values: Values) -> Model:
        keys: dict[str, Key] = {
            "general.architecture": ("string", self.architecture),
            "tokenizer.ggml.model": ("string", "no_vocab"),
        }
        return Model(
            keys | {self.full_name(key): (self.kinds[key], values[key]) for key in values if key in self.kinds}
        )

    def _value(self, key: str) -> Any:
        if key == "classifier.output_labels":
            return ["label"] * self.chance.randint(2, 9)
        if key.endswith("sections"):
            return [2, 2, 2, 2]
        if self.kinds[key] == "string":
            return self.chance.choice(["linear", "longrope"])
        if self.kinds[key] != "u32":
            return 10000 if "freq_base" in key else 1
        return self.chance.randint(*RANGES.get(key, (1, 5) if OF_BLOCKS.search(key) else (31, 400)))

    def tied(self, changed: Values) -> Values:
        values = {key: value for key, value in changed.items() if value is not None}
        if not values.get("expert_count"):
            values.pop("expert_used_count", None)
        # The loader writes past its list of blocks if another stack is longer.
        values |= {
            key: min(values[key], values.get("block_count", 1)) for key in values if key.endswith(".block_count")
        }
        for key, formula in self.ties.items():
            if key in values:
                values[key] = value_of(formula, values)
        return values

    def _complete(self) -> Values:
        """Gives a value to each key that is read, until the loader gets through."""
        values: Values = {"vocab_size": 300, "block_count": BLOCKS}
        for _ in range(200):
            # The MLA architectures need a rotary part that is less than the key.
            if "attention.kv_lora_rank" in values:
                self.ties.pop("rope.dimension_count", None)
                values["rope.dimension_count"] = 8
            trace = self.harness.trace(self.model(self.tied(values)), blocks=1)
            wrong = re.search(r"key (\S+) has wrong type \S+ but expected type (\w+)", trace.refusal or "")
            new = [key for key in self.read_in(trace) if key not in self.kinds]
            if wrong:
                key = wrong[1].removeprefix(f"{self.architecture}.")
                self.kinds[key] = wrong[2].replace("str", "string")
                values[key] = self._value(key)
            elif new:
                for key in new:
                    self.kinds[key] = KINDS.get(key, "u32")
                    if key not in LEFT_OUT and key not in values:
                        values[key] = self._value(key)
            elif trace.refusal:
                raise RuntimeError(f"{self.architecture}: {trace.refusal}")
            else:
                return self.tied(values)
        raise RuntimeError(f"{self.architecture}: no end of keys")

    def _refusal(self, change: Values) -> str | None:
        return self.harness.trace(self.model(self.tied(self.base | change))).refusal

    def _takes_as(self, key: str, kind: str, length: int | None = None) -> bool:
        model, value = self.model(self.base), self.base.get(key, 0)
        item = value[0] if isinstance(value, list) else value
        if (kind == "string") != isinstance(item, str):
            item = "gelu" if kind == "string" else 1
        model.keys[self.full_name(key)] = (kind, [item] * length if length else item)
        refusal = self.harness.trace(model, blocks=0).refusal
        return not refusal or not re.search(r"array|wrong type|is_same", refusal)

    def _length(self, key: str, kind: str) -> int | None:
        """Of a list that the loader takes: 0 if any length will do."""
        taken = [length for length in (BLOCKS, 4) if self._takes_as(key, kind, length)]
        return None if not taken else taken[0] if len(taken) == 1 else 0

    def forms(self, key: str) -> dict[str, str]:
        """The types that a key may have, and the length of a list."""
        lengths = {kind: length for kind in TYPES if (length := self._length(key, kind)) is not None}
        types = [kind for kind in TYPES if self._takes_as(key, kind)] + [f"{kind}[]" for kind in lengths]
        length = min(lengths.values(), default=0)
        return {"types": " ".join(types)} | ({"length": "block_count" if length == BLOCKS else "4"} if length else {})

    def draw(self, blocks: int) -> Values:
        chance = self.chance
        values: Values = {key: self._value(key) for key in self.base} | {"block_count": blocks}
        values["vocab_size"] = VOCABULARY_AT.get(blocks, values["vocab_size"])
        for key in self.by_block:
            if key == PATTERN:
                # The last block always sees the whole context.
                values[key] = [*(chance.randint(0, 1) for _ in range(blocks - 1)), 0]
            elif chance.random() < 0.7:
                zeros = chance.choice([0, 0.5]) if key in self.may_be_zero or key != BY_BLOCK[0] else 0
                values[key] = [0 if chance.random() < zeros else self._value(key) for _ in range(blocks)]
                if key == BY_BLOCK[0]:
                    values[key][0] = self._value(key)
        values |= {key: 0 for key in self.may_be_zero if chance.random() < (0.05 if key in BY_BLOCK else 0.15)}
        values |= {key: None for key, share in self.may_lack.items() if chance.random() < share}
        return self.tied(values)
