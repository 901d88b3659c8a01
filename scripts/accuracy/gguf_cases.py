"""Writes GGUF files, sound and damaged, and prints llama.cpp's verdict on each."""

import itertools
import json
import random
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any

from data.gguf import graph, server, templates
from data.gguf.files import Model, write
from data.gguf.formulas import Values
from data.gguf.harness import Harness
from data.gguf.keys import Keys
from data.gguf.vocabulary import PREFIX

type Change = Callable[[Model], object]

QUANTIZATIONS = ["F16", "BF16", "Q8_0", "Q4_0", "Q5_1", "Q2_K", "Q3_K_M", "Q4_K_M", "Q6_K", "IQ4_XS", "IQ3_S", "TQ1_0"]
STRANGERS = ["cls.output.weight", "blk.0.attn_q_norm.weight", "blk.0.ffn_norm.weight", "blk.0.post_ffw_norm.weight"]
# The sizes that most graphs leave free.
FREE = re.compile("feed_forward_length|lora_rank|extra_dim|context_length|^expert_(shared_)?count|_per_layer")
TEMPLATES = 30


def with_tokenizer(model: Model, size: int) -> Model:
    model.keys |= {
        f"{PREFIX}model": ("string", "gpt2"),
        f"{PREFIX}pre": ("string", "gpt-2"),
        f"{PREFIX}tokens": ("string", ["\n", *(f"t{i}" for i in range(size - 1))]),
        f"{PREFIX}token_type": ("i32", [1] * size),
        f"{PREFIX}merges": ("string", ["t 1"]),
    }
    return model


def drawn(keys: Keys, values: Values, chance: random.Random) -> Values:
    """Other sizes and depths, and fewer optional keys."""
    blocks = values["block_count"] + chance.randrange(5)
    changed = {key: value * chance.randint(1, 3) if FREE.search(key) else value for key, value in values.items()}
    changed |= {key: (values[key] * 3)[:blocks] for key in keys.by_block if isinstance(values[key], list)}
    changed |= {
        key: chance.randint(0, 2) for key in ("leading_dense_block_count", "nextn_predict_layers") if key in values
    }
    lacking = {key: None for key, share in keys.may_lack.items() if chance.random() < share}
    return keys.tied(changed | lacking | {"block_count": blocks})


def changes(model: Model, chance: random.Random) -> Iterator[tuple[str, Change]]:
    """One of each kind of edit. Some do no harm, and llama.cpp says which."""
    prefix = f"{model.keys['general.architecture'][1]}."
    tokens = model.keys[f"{PREFIX}tokens"][1]

    def put(key: str, *value: Any) -> tuple[str, Change]:
        return f"{key} set to {str(value)[:30]}", lambda m: m.keys.update({key: value})

    def drop(name: str) -> tuple[str, Change]:
        return f"without {name}", lambda m: m.keys.pop(name, None) or m.tensors.pop(name)

    def store(name: str, sizes: list[int]) -> tuple[str, Change]:
        return f"{name} stored as {sizes}", lambda m: m.tensors.update({name: sizes})

    yield from map(drop, chance.sample(sorted(model.tensors), 2))
    yield from map(drop, chance.sample(sorted(model.keys), 2))
    name = chance.choice(sorted(model.tensors))
    yield store(name, [2 * model.tensors[name][0], *model.tensors[name][1:]])
    yield store(chance.choice(STRANGERS), [64])
    half = chance.choice(sorted(model.tensors))
    yield f"{half} in F16", lambda m: setattr(m, "halves", frozenset([half]))
    counts = {key: value for key, (kind, value) in model.keys.items() if kind == "u32" and isinstance(value, int)}
    yield put(f"{prefix}block_count", "u32", counts[f"{prefix}block_count"] + chance.choice([-1, 1]))
    key = chance.choice(sorted(counts))
    yield put(key, "u32", 2 * counts[key])
    yield put(key, "i32", counts[key])
    yield chance.choice(
        [
            put(f"{PREFIX}tokens", "string", tokens[:-1]),
            put(f"{PREFIX}tokens", "string", ["t1", *tokens[1:]]),
            put(f"{PREFIX}token_type", "i32", [1] * (len(tokens) + chance.choice([-1, 1]))),
            put(f"{PREFIX}model", "string", "llama"),
            put("", "u32", 1),
            store("n" * 64, [1]),
        ]
    )


class Cases:
    def __init__(self, root: Path, seed: str) -> None:
        self.root, self.seed, self.chance = root, seed, random.Random(seed)
        self.harness = Harness(root)
        self.count = 0

    def folder(self) -> Path:
        self.count += 1
        (self.root / str(self.count)).mkdir()
        return self.root / str(self.count)

    def report(self, path: Path, group: str, note: str, refusal: str | None = None) -> None:
        case = {"folder": path.parent.name, "group": group, "note": note}
        print(json.dumps(case | {"refusal": refusal or self.harness.refusal(path)}), flush=True)

    def run(self, tool: str, *args: object) -> None:
        subprocess.run([self.harness.prefix / "bin" / tool, *map(str, args)], check=True, capture_output=True)

    def of_architecture(self, architecture: str) -> None:
        """A model drawn at random that decodes, and then edits of it."""
        chance = random.Random(f"{self.seed} {architecture}")
        keys = Keys(self.harness, architecture, chance)
        asked = self.harness.trace(keys.model(keys.base)).tensors
        optional = list(dict.fromkeys(kind for (kind, _), request in asked.items() if not request.is_required))
        small, present = graph.running(keys, optional) or (None, [])
        for _ in range(20 if small else 0):
            values = drawn(keys, small or {}, chance)
            kinds = [*present, *(kind for kind in optional if chance.random() < 0.3)]
            model = graph.model_with(keys, values, kinds, may_fuse=chance.random() < 0.5)
            if model and self.harness.runs(with_tokenizer(model, values["vocab_size"])):
                for note, change in [("sound", deepcopy), *changes(model, chance)]:
                    changed, path = deepcopy(model), self.folder() / "model.gguf"
                    change(changed)
                    write(path, changed)
                    self.report(path, "sound" if note == "sound" else "edited", f"{architecture}: {note}")
                return

    def of_templates(self) -> None:
        """A use of some feature of Jinja, in a branch that a chat may or may not reach."""
        features = list(templates.expressions())
        self.chance.shuffle(features)
        uses = (next(templates.valid(texts), None) for _, texts in features)
        parts = [f"{{% set a = {use} %}}" for use in itertools.islice(filter(None, uses), TEMPLATES - 6)]
        for part in parts + self.chance.sample(list(templates.SYNTAX.values()), 6):
            role = self.chance.choice(["user", "user", "ipython"])
            text = f"{templates.CHAT}{{% if messages[0].role == '{role}' %}}{part}{{% endif %}}"
            path = self.folder() / "model.gguf"
            write(path, server.model_with(self.harness, text))
            self.report(path, "templates", f"{role}: {part}", "it stops" if server.stops(self.harness, text) else None)

    def of_tools(self) -> None:
        """What llama.cpp's quantizer and splitter write, and what transfers and renames do to it."""
        keys, source = Keys(self.harness, "llama", self.chance), self.root / "source"
        sizes = {"embedding_length": 256, "feed_forward_length": 768, "block_count": 4, "attention.head_count": 4}
        rest = {"vocab_size": 300, "context_length": 128, "attention.layer_norm_rms_epsilon": 1e-5}
        model = graph.model_with(keys, sizes | rest, [])
        assert model
        write(source, with_tokenizer(model, 300))
        for kind in QUANTIZATIONS:
            whole = self.folder() / "model.gguf"
            self.run("llama-quantize", source, whole, kind, 1)
            self.report(whole, "tools", kind)
            data = whole.read_bytes()
            for length in (self.chance.randrange(4, 4000), len(data) - self.chance.randrange(32, 4000), len(data) + 7):
                path = self.folder() / "model.gguf"
                path.write_bytes(data.ljust(length)[:length])
                self.report(path, "tools", f"{kind} at {length} of {len(data)} bytes")
        for note, mishap in self.mishaps(whole).items():
            parts = self.split(whole, self.folder(), 13)
            mishap(parts)
            self.report(min(parts[0].parent.iterdir()), "tools", f"splits: {note}")

    def split(self, whole: Path, folder: Path, tensors: int, *flags: str) -> list[Path]:
        self.run("llama-gguf-split", "--split-max-tensors", tensors, *flags, whole, folder / "model")
        return sorted(folder.iterdir())

    def mishaps(self, whole: Path) -> dict[str, Callable[[list[Path]], object]]:
        def swap(a: Path, b: Path) -> None:
            spare = a.rename(self.root / "spare")
            b.rename(a)
            spare.rename(b)

        def renamed(pattern: str, new: str) -> Callable[[list[Path]], object]:
            return lambda parts: [part.rename(part.with_name(re.sub(pattern, new, part.name))) for part in parts]

        def again(parts: list[Path], *flags: str) -> None:
            for part in parts:
                part.unlink()
            self.split(whole, parts[0].parent, 13, *flags)

        return {
            "sound": len,
            "keys alone in the first": lambda parts: again(parts, "--no-tensor-first-split"),
            "another prefix": renamed("model", "other"),
            "unnumbered": renamed(r"-0*(\d)-of-\d+", r".part\1"),
            "fewer digits": renamed("0000", ""),
            "another count in the names": renamed("of-00003", "of-00004"),
            "first absent": lambda parts: parts[0].unlink(),
            "last absent": lambda parts: parts[2].unlink(),
            "last cut": lambda parts: parts[2].write_bytes(parts[2].read_bytes()[:-100]),
            "first two swapped": lambda parts: swap(parts[0], parts[1]),
            "last two swapped": lambda parts: swap(parts[1], parts[2]),
            "one twice": lambda parts: shutil.copy(parts[1], parts[2]),
            "one from other boundaries": lambda parts: shutil.copy(self.split(whole, self.folder(), 14)[1], parts[1]),
            "one from another count": lambda parts: shutil.copy(self.split(whole, self.folder(), 7)[1], parts[1]),
        }


def main(folder: str, seed: str, *names: str) -> None:
    cases = Cases(Path(folder), seed)
    for name in names:
        if name == "tools":
            cases.of_tools()
        elif name == "templates":
            cases.of_templates()
        else:
            cases.of_architecture(name)


if __name__ == "__main__":
    main(*sys.argv[1:])
