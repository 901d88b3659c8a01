"""The kinds of tokenizer and the pre-tokenizers that llama.cpp takes, and its names for the types of file."""

import re
from typing import Any

from data.gguf.files import Key, Model

from .harness import Harness
from .keys import TYPES

PREFIX = "tokenizer.ggml."
TOKENS = ["\n", "a", "b", "ab", *(f"<0x{byte:02X}>" for byte in range(256))]
KEYS: dict[str, Key] = {
    "general.architecture": ("string", "llama"),
    "llama.block_count": ("u32", 1),
    "llama.context_length": ("u32", 8),
    "llama.embedding_length": ("u32", 8),
    "llama.attention.layer_norm_rms_epsilon": ("f32", 1),
    f"{PREFIX}model": ("string", "gpt2"),
    f"{PREFIX}tokens": ("string", TOKENS),
    f"{PREFIX}merges": ("string", ["a b"]),
}


def _words(harness: Harness) -> list[str]:
    """Each short word in the library. The linker keeps a text that ends another only once, so the ends count too."""
    found = re.findall(rb"[a-z][a-z0-9_.-]{1,24}(?=\0)", (harness.prefix / "lib/libllama.so").read_bytes())
    words = {word.decode() for word in found}
    return sorted(words | {word[start:] for word in words for start in range(len(word) - 1) if word[start].isalpha()})


def vocabulary_facts(harness: Harness) -> dict[str, Any]:
    def refusal(**changes: Key | None) -> str:
        keys = KEYS | {PREFIX + name: key for name, key in changes.items()}
        return harness.trace(Model({name: key for name, key in keys.items() if key}), blocks=0).refusal or ""

    def text(word: str) -> Key:
        return "string", word

    def scalar_type(key: str) -> str | None:
        samples: dict[str, Key] = {kind: (kind, "gpt2" if kind == "string" else 1) for kind in TYPES}
        refusals = {
            kind: harness.trace(Model(KEYS | {key: sample}), blocks=0).refusal for kind, sample in samples.items()
        }
        wanted = (re.search(r"but expected type (\w+)", text or "") for text in refusals.values())
        return next((found[1].replace("str", "string") for found in wanted if found), None)

    words = _words(harness)
    few: Key = ("string", TOKENS[:4])
    kinds = [word for word in words if "unknown tokenizer" not in refusal(model=text(word), tokens=few)]
    pres = [word for word in words if "unknown pre-tokenizer" not in refusal(pre=text(word), tokens=few)]
    tokenizers = {
        kind: {
            "tokens": "cannot find tokenizer vocab" in refusal(model=text(kind), tokens=None),
            "merges": "cannot find tokenizer merges" in refusal(model=text(kind), merges=None),
            "pre": "unknown pre-tokenizer" in refusal(model=text(kind), pre=text("?")),
        }
        for kind in kinds
    }
    read = sorted({key for key in harness.trace(Model(KEYS), blocks=0).keys if not key.startswith("llama.")})
    return {
        "tokenizers": {
            kind: [part for part, is_read in parts.items() if is_read] for kind, parts in tokenizers.items()
        },
        "preTokenizers": pres,
        "withoutMerges": [pre for pre in pres if not refusal(pre=text(pre), merges=None)],
        "keys": {key: kind for key in read if (kind := scalar_type(key))},
    }


def file_types(harness: Harness) -> dict[str, str]:
    """By the value of `general.file_type`."""
    header = (harness.prefix / "include/llama.h").read_text()
    return {number: name for name, number in re.findall(r"(?m)^ +LLAMA_FTYPE_(?:MOSTLY|ALL)_(\w+) += (\d+)", header)}
