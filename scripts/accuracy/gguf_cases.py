"""Writes GGUF files, sound and damaged, and prints llama.cpp's verdict on each."""

import json
import random
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from copy import deepcopy
from pathlib import Path

from accuracy.llama_cpp import Key, Loader, Model, write

type Change = Callable[[Model], object]

TOKENIZER = "tokenizer.ggml."
EXPERTS = {"expert_count": 4, "expert_used_count": 2, "expert_feed_forward_length": 96}
QUANTISATIONS = ["F16", "BF16", "Q8_0", "Q4_0", "Q5_1", "Q2_K", "Q3_K_M", "Q4_K_M", "Q6_K", "IQ4_XS", "IQ3_S", "TQ1_0"]
STRANGERS = ["value_head.weight", "blk.0.attn_q_norm.weight", "blk.0.ffn_norm.weight", "blk.0.post_ffw_norm.weight"]


def outline(architecture: str, sizes: dict[str, int]) -> Model:
    width = sizes.get("embedding_length", 64)
    numbers = {
        "context_length": 128,
        "block_count": 4,
        "embedding_length": width,
        "feed_forward_length": 3 * width,
        "attention.head_count": 4,
        "attention.head_count_kv": 2,
        "rope.dimension_count": width // 4,
        "ssm.inner_size": 2 * width,
    }
    keys: dict[str, Key] = {
        "general.architecture": ("string", architecture),
        f"{TOKENIZER}model": ("string", "gpt2"),
        f"{TOKENIZER}pre": ("string", "gpt-2"),
        f"{TOKENIZER}tokens": ("string", ["\n", *(f"t{i}" for i in range(299))]),
        f"{TOKENIZER}token_type": ("i32", [1] * 300),
        f"{TOKENIZER}merges": ("string", ["t 1"]),
        f"{TOKENIZER}token_type_count": ("u32", 2),
    }
    return Model(keys | {f"{architecture}.{key}": ("u32", value) for key, value in (numbers | sizes).items()})


def changes(model: Model, chance: random.Random) -> Iterator[tuple[str, Change]]:
    """One of each kind of edit. Some do no harm, and llama.cpp says which."""
    prefix = f"{model.keys['general.architecture'][1]}."
    tokens = f"{TOKENIZER}tokens"

    def put(key: str, kind: str, value: object) -> tuple[str, Change]:
        return f"{key} set to {kind} {str(value)[:20]}", lambda m: m.keys.update({key: (kind, value)})

    def drop(name: str) -> tuple[str, Change]:
        return f"without {name}", lambda m: m.keys.pop(name, None) or m.tensors.pop(name)

    def store(name: str, sizes: list[int]) -> tuple[str, Change]:
        return f"{name} stored as {sizes}", lambda m: m.tensors.update({name: sizes})

    yield from map(drop, chance.sample(sorted(model.tensors), 3))
    yield from map(drop, chance.sample(sorted(model.keys), 3))
    name = chance.choice(sorted(model.tensors))
    yield store(name, [2 * model.tensors[name][0], *model.tensors[name][1:]])
    yield store(chance.choice(STRANGERS), [64])
    yield store("output.weight", [64, 300])
    yield put(f"{prefix}block_count", "u32", chance.choice([3, 5]))
    key = chance.choice(["embedding_length", "feed_forward_length", "attention.head_count_kv", "context_length"])
    yield put(prefix + key, "u32", 2 * model.keys[prefix + key][1])
    yield put(prefix + key, "i32", model.keys[prefix + key][1])
    yield put(tokens, "string", model.keys[tokens][1][:-1])
    yield put(tokens, "string", ["t1", *model.keys[tokens][1][1:]])
    yield put(f"{TOKENIZER}token_type", "i32", [1] * chance.choice([299, 301]))


class Cases:
    def __init__(self, environment: Path, root: Path, seed: str) -> None:
        self.environment, self.root, self.chance = environment, root, random.Random(seed)
        self.loader = Loader(environment)
        self.count = 0

    def folder(self) -> Path:
        self.count += 1
        (self.root / str(self.count)).mkdir()
        return self.root / str(self.count)

    def report(self, path: Path, architecture: str, note: str) -> None:
        case = {"folder": path.parent.name, "architecture": architecture, "note": note}
        print(json.dumps(case | {"refusal": self.loader.refusal(path)}), flush=True)

    def run(self, tool: str, *args: object) -> None:
        subprocess.run([self.environment / "bin" / tool, *map(str, args)], check=True, capture_output=True)

    def of_architecture(self, architecture: str) -> None:
        """The least that llama.cpp loads, without experts and with them, and then edits of it."""
        dense, sparse, probe = outline(architecture, {}), outline(architecture, EXPERTS), self.root / "probe"
        found = [dense] if self.loader.complete(dense, probe) else []
        ignores_experts = found and self.loader.loads(Model(dense.keys | sparse.keys, dense.tensors), probe)
        if not ignores_experts and self.loader.complete(sparse, probe):
            found.append(sparse)
        for model in found:
            for note, change in [("sound", deepcopy), *changes(model, self.chance)]:
                changed, path = deepcopy(model), self.folder() / "model.gguf"
                change(changed)
                write(path, changed)
                self.report(path, architecture, note)

    def of_tools(self) -> None:
        """What llama.cpp's quantizer and splitter write, and what transfers and renames do to it."""
        model, source = outline("llama", {"embedding_length": 256}), self.root / "source"
        self.loader.complete(model, source)
        for kind in QUANTISATIONS:
            whole = self.folder() / "model.gguf"
            self.run("llama-quantize", source, whole, kind, 1)
            self.report(whole, "", kind)
            data = whole.read_bytes()
            for length in (self.chance.randrange(4, 4000), len(data) - self.chance.randrange(32, 4000), len(data) + 7):
                path = self.folder() / "model.gguf"
                path.write_bytes(data.ljust(length)[:length])
                self.report(path, "", f"{kind} at {length} of {len(data)} bytes")
        for note, mishap in self.mishaps(whole).items():
            parts = self.split(whole, self.folder(), 13)
            mishap(parts)
            self.report(min(parts[0].parent.iterdir()), "", f"splits: {note}")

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


def main(environment: str, folder: str, seed: str, *names: str) -> None:
    cases = Cases(Path(environment), Path(folder), seed)
    for name in names:
        if name == "tools":
            cases.of_tools()
        else:
            cases.of_architecture(name)


if __name__ == "__main__":
    main(*sys.argv[1:])
