"""usage: python -m accuracy.tokenizer_cases FOLDER SEED

Writes tokenizer.json files that hold every type of step and model, each with one change, and prints what the
`tokenizers` library makes of each.
"""

import copy
import json
import os
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

CHANGES_A_PLACE = 4
ABSENT = object()
VALUES: list[Any] = [ABSENT, None, True, False, -1, 2, 1.5, float("nan"), 2**32, "", "x", "Sequence", [], {}]
TOKENS = ["<unk>", "<s>", "</s>", "a", "b", "ab"]
VOCAB = {token: i for i, token in enumerate(TOKENS)}
# The least table that SentencePiece can hold: a trie of empty nodes.
CHARSMAP = (1024).to_bytes(4, "little") + bytes(1025)

Key = tuple[str | int, ...]


def steps() -> dict[str, list[Any]]:
    template = processors.TemplateProcessing(
        single="<s> $A", pair="<s> $A </s> $B:1", special_tokens=[("<s>", 1), ("</s>", 2)]
    )
    plain = "NFC NFD NFKC NFKD Nmt Lowercase StripAccents ByteLevel BertNormalizer Strip"
    splitters = "BertPreTokenizer Whitespace WhitespaceSplit UnicodeScripts ByteLevel Metaspace Punctuation Digits"
    joiners = "Fuse ByteLevel Metaspace BPEDecoder WordPiece CTC"
    return {
        "normalizer": [
            *(getattr(normalizers, name)() for name in plain.split()),
            normalizers.Precompiled(CHARSMAP),
            normalizers.Sequence([normalizers.Prepend("a"), normalizers.Replace(" ", "b")]),
        ],
        "pre_tokenizer": [
            *(getattr(pre_tokenizers, name)() for name in splitters.split()),
            pre_tokenizers.FixedLength(),
            pre_tokenizers.CharDelimiterSplit("-"),
            pre_tokenizers.Sequence([pre_tokenizers.Split(Regex(r"\s+"), "isolated")]),
        ],
        "decoder": [
            *(getattr(decoders, name)() for name in joiners.split()),
            decoders.Sequence([decoders.Replace("a", "b"), decoders.ByteFallback(), decoders.Strip(" ", 1, 0)]),
        ],
        "post_processor": [
            template,
            processors.BertProcessing(("</s>", 2), ("<s>", 1)),
            processors.RobertaProcessing(("</s>", 2), ("<s>", 1)),
            processors.Sequence([processors.ByteLevel(), template]),
        ],
        "model": [
            models.BPE(VOCAB, [("a", "b")], unk_token="<unk>", dropout=0.5),
            models.WordPiece(VOCAB, unk_token="<unk>"),
            models.WordLevel(VOCAB, unk_token="<unk>"),
            models.Unigram([(token, float(-i)) for i, token in enumerate(TOKENS)], 0),
        ],
    }


def sound_files() -> Iterator[tuple[str, dict[str, Any]]]:
    """Each with the part that is to be changed."""
    for part, choices in steps().items():
        for choice in choices:
            tokenizer = Tokenizer(models.BPE(VOCAB, [("a", "b")], unk_token="<unk>"))
            setattr(tokenizer, part, choice)
            yield part, json.loads(tokenizer.to_str())
    tokenizer = Tokenizer(models.BPE(VOCAB, [("a", "b")], unk_token="<unk>"))
    tokenizer.add_special_tokens(["<s>"])
    tokenizer.enable_truncation(8)
    tokenizer.enable_padding(length=8, pad_token="<unk>")
    for part in ("version", "truncation", "padding", "added_tokens"):
        yield part, json.loads(tokenizer.to_str())


def places(value: Any, key: Key) -> Iterator[tuple[Key, Any]]:
    yield key, value
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else []
    for name, child in children:
        yield from places(child, (*key, name))


def changed(file: dict[str, Any], key: Key, value: Any) -> dict[str, Any]:
    result = copy.deepcopy(file)
    parent: Any = result
    for name in key[:-1]:
        parent = parent[name]
    if value is ABSENT:
        del parent[key[-1]]
    else:
        parent[key[-1]] = value
    return result


def cases(draw: random.Random) -> Iterator[tuple[str, dict[str, Any]]]:
    for part, file in sound_files():
        label = file[part].get("type", part) if isinstance(file[part], dict) else part
        yield f"{label}: as saved", file
        yield f"{label}: a key at the top", {**file, "comment": "x"}
        for key, old in places(file[part], (part,)):
            near = [float(old)] if type(old) is int else [old.lower()] if isinstance(old, str) else []
            for value in [*near, *draw.sample(VALUES, CHANGES_A_PLACE)]:
                written = "removed" if value is ABSENT else json.dumps(value)
                yield f"{label}: {'.'.join(map(str, key))} {written}", changed(file, key, value)


def verdict(path: Path) -> dict[str, str]:
    stage = "load"
    try:
        tokenizer = Tokenizer.from_file(str(path))
        stage = "use"
        # transformers sets both anew for each call, and a drawn length may be vast.
        tokenizer.no_padding()
        tokenizer.no_truncation()
        ids = tokenizer.encode("ab a?").ids
        tokenizer.decode(ids)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # A panic is no Exception.
        return {"stage": stage, "refusal": str(error)[:120]}
    return {"stage": "works"}


def main() -> None:
    root, seed = Path(sys.argv[1]), sys.argv[2]
    for i, (note, file) in enumerate(cases(random.Random(seed))):
        folder = root / str(i)
        folder.mkdir()
        (folder / "tokenizer.json").write_text(json.dumps(file, indent=1))
        (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "PreTrainedTokenizerFast"}')
        (folder / "config.json").write_text('{"model_type": "llama", "architectures": ["LlamaModel"]}')
        # Each panic prints its own lines.
        with open(os.devnull, "w") as quiet:
            kept = os.dup(2)
            os.dup2(quiet.fileno(), 2)
            result = verdict(folder / "tokenizer.json")
            os.dup2(kept, 2)
            os.close(kept)
        print(json.dumps({"folder": folder.name, "note": note, **result}))


if __name__ == "__main__":
    main()
