"""Offers a class each kind of tokenizer, and sees what it makes of it."""

import io
import json
import re
import shutil
import tempfile
from functools import cache
from pathlib import Path
from random import Random
from typing import Any
from unittest import mock

import gguf
import sentencepiece
import transformers
from conversion.base import TextModel
from tokenizers import ByteLevelBPETokenizer

from data.convert.converter import convert
from data.convert.models import ROWS, edit_json

# `pieces` has tokenizer.model and tokenizer.json, and `fallback` that JSON alone. `gpt2` is `bytes` in another class.
KINDS = ["pieces", "bytes", "gpt2", "fallback", "none"]
ONLY_IN_JSON = "<|only_in_json|>"
SCRATCH = tempfile.TemporaryDirectory()


def sentences() -> list[str]:
    random = Random(0)
    words = ["".join(random.choices("etaoinshrdlu", k=random.randint(2, 7))) for _ in range(200)]
    return [" ".join(random.choices(words, k=12)) for _ in range(200)]


@cache
def made(kind: str) -> Path:
    folder = Path(SCRATCH.name) / kind
    folder.mkdir()
    if kind in ("pieces", "fallback"):
        pieces = io.BytesIO()
        options = {
            "vocab_size": ROWS - 64,
            "model_type": "bpe",
            "byte_fallback": True,
            "num_threads": 1,
            "minloglevel": 2,
        }
        sentencepiece.SentencePieceTrainer.train(sentence_iterator=iter(sentences()), model_writer=pieces, **options)
        (folder / "tokenizer.model").write_bytes(pieces.getvalue())
        transformers.LlamaTokenizer.from_pretrained(folder).save_pretrained(folder)
        if kind == "fallback":
            (folder / "tokenizer.model").unlink()
    elif kind != "none":
        trained = ByteLevelBPETokenizer()
        trained.train_from_iterator(
            sentences(), ROWS - 64, special_tokens=["<pad>", "<s>", "</s>"], show_progress=False
        )
        roles = {"pad_token": "<pad>", "bos_token": "<s>", "eos_token": "</s>", "unk_token": "<pad>"}
        transformers.TokenizersBackend(tokenizer_object=trained._tokenizer, **roles).save_pretrained(folder)
        if kind == "gpt2":
            edit_json(folder / "tokenizer_config.json", lambda value: value.update(tokenizer_class="GPT2Tokenizer"))
    return folder


def add_tokens(folder: Path, texts: list[str]) -> None:
    """To tokenizer.json alone, as transformers 5 does."""

    def append(value: dict[str, Any]) -> None:
        flags = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": False, "special": True}
        for text in texts:
            end = max(len(value["model"]["vocab"]), *(token["id"] + 1 for token in value["added_tokens"]))
            if text not in (token["content"] for token in value["added_tokens"]):
                value["added_tokens"].append({"id": end, "content": text, **flags})

    edit_json(folder / "tokenizer.json", append)


def place(kind: str, folder: Path, tokens: list[str]) -> None:
    for file in folder.glob("tokenizer*"):
        file.unlink()
    shutil.copytree(made(kind), folder, dirs_exist_ok=True)
    if tokens and kind != "none":
        add_tokens(folder, tokens)


def any_hash() -> Any:
    """Passes over the pre-tokenizer's hash, which no tiny tokenizer has."""
    return mock.patch.object(TextModel, "get_vocab_base_pre", return_value="gpt-2")


def route_of(kind: str, folder: Path, tokens: list[str]) -> str | None:
    """The routes are those of `Route` in src/data/converter.ts. Adds to `tokens` those that are looked up by name."""
    place(kind, folder, [ONLY_IN_JSON, *tokens])
    add_list = gguf.GGUFWriter.add_token_list
    with (
        any_hash() as hashing,
        mock.patch.object(gguf.GGUFWriter, "add_token_list", autospec=True, side_effect=add_list) as listing,
    ):
        refusal = convert(folder, folder.with_suffix(".gguf"), "--vocab-only")
    if kind == "none":
        # Some classes take a vocabulary that comes with llama.cpp.
        return "fails" if (hashing.called or refusal) and "ggml-vocab" not in str(refusal) else None
    wanted = re.fullmatch(r"KeyError: '([<\[].*)'", refusal or "")
    if wanted and wanted[1] not in tokens:
        tokens.append(wanted[1])
        return route_of(kind, folder, tokens)
    if refusal:
        return "fails" if kind != "pieces" and re.search(r"(not found|Missing):? tokenizer\.model", refusal) else None
    if hashing.called:
        return "hash"
    if not listing.called or kind in ("bytes", "gpt2"):
        return None
    listed = listing.call_args.args[1]
    if ONLY_IN_JSON not in listed and ONLY_IN_JSON.encode() not in listed:
        return "pieces" if kind == "pieces" else None
    return "padded" if len(listed) >= ROWS else "unpadded"


def steps_by_class() -> dict[str, Any]:
    """How the classes that keep only the vocabulary of tokenizer.json cut a text, by `add_prefix_space`."""

    def steps(name: str, **settings: Any) -> dict[str, Any]:
        kind = "fallback" if name in ("LlamaTokenizer", "GemmaTokenizer") else "bytes"
        built = json.loads(
            getattr(transformers, name).from_pretrained(made(kind), **settings).backend_tokenizer.to_str()
        )
        return {step: built[step] for step in ("normalizer", "pre_tokenizer")}

    names = [
        f"{name}Tokenizer" for name in ("CodeGen", "Cohere", "GPT2", "GPTNeoX", "Gemma", "Llama", "Qwen2", "Qwen3_5")
    ]
    return {
        name: {
            "null": steps(name),
            "true": steps(name, add_prefix_space=True),
            "false": steps(name, add_prefix_space=False),
        }
        for name in names
    }
