"""Lets the real converter and llama.cpp judge folders, and prints one JSON value a line.

usage: draw FOLDER SMOLLM2 SEED PATTERN COUNT | judge FOLDER... | forms FOLDER SMOLLM2
"""

import contextlib
import json
import os
import re
import subprocess
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import conversion
import transformers

from accuracy.convert.changes import ADDED, CHANGES, give_published_tokenizer
from data.convert.converter import convert
from data.convert.learn import prepared, settle
from data.convert.models import IDS, distance, logits_of, text_of
from data.convert.settings import changed, changes_of
from data.convert.subject import ENGINE, TOLERANCE, Subject

TWINS = 3
# SmolLM2's tokens, and a few rows to spare.
PUBLISHED_ROWS = 49152 + 64


def refusal_of(folder: Path, expected: list[float] | None = None) -> str | None:
    target = folder.with_suffix(".gguf")
    refusal = convert(folder, target)
    output = None if refusal else ENGINE.run(target, IDS if expected else [], ADDED)
    target.unlink(missing_ok=True)
    if output is None or output.refusal:
        return refusal or f"converts, then {output and output.refusal}"
    if expected and (off := distance(output.logits, expected)) > TOLERANCE:
        return f"the logits are off by {off:.3f}"
    json_file = folder / "tokenizer.json"
    is_split = json_file.exists() and ADDED in json_file.read_text() and len(output.tokens or []) > 2
    return "an added token is split" if is_split else None


def twins(subject: Subject, root: Path, published: Path, random: Random) -> Iterator[dict[str, Any]]:
    """As transformers saves it by default, with what the converter needs, and with one change each."""
    saved = Subject(subject.name, subject.config, subject.folder, subject.kind, subject.tokens)
    matches = settle(subject).matches
    is_published = subject.kind in ("bytes", "gpt2")
    for model in (saved, subject) if is_published else ():
        model.config = changed(model.config, {"vocab_size": PUBLISHED_ROWS})
    for i, model in enumerate([saved, *[subject] * TWINS]):
        model.folder = root / f"{subject.name}-{i}"
        settings = list(changes_of(text_of(model.config)))
        setting = random.choice(settings) if i and settings and random.random() < 0.25 else None
        model.is_fused ^= (is_flipped := bool(i) and not setting and random.random() < 0.15)
        expected = model.save(setting.fields if setting else {})
        model.is_fused ^= is_flipped
        if is_published:
            give_published_tokenizer(model.folder, published, model.tokens)
        note = setting.name if setting else "in the other format" if is_flipped else "as saved"
        if i and not setting and not is_flipped:
            note = random.choice(CHANGES)(model.folder, random)
        is_compared = matches and "FP8" not in note
        yield {
            "folder": model.folder.name,
            "note": note,
            "refusal": refusal_of(model.folder, expected if is_compared else None),
        }


def draw(root: str, published: str, seed: str, pattern: str, count: str) -> Iterator[dict[str, Any]]:
    names = [
        name for name in sorted(conversion.TEXT_MODEL_MAP) if re.search(pattern, name) and hasattr(transformers, name)
    ]
    for name in Random(seed).sample(names, min(int(count), len(names))):
        try:
            subject, _ = prepared(name, Path(root) / "scratch")
            yield from twins(subject, Path(root), Path(published), Random(f"{seed} {name}"))
        except Exception as error:
            print(f"transformers cannot make this tiny {name}: {error!r:.100}", file=sys.stderr)


def judge(*folders: str) -> Iterator[str | None]:
    return (refusal_of(Path(folder)) for folder in folders)


def forms(root: str, published: str) -> Iterator[dict[str, Any]]:
    """Each must continue a text as transformers does."""
    ids = transformers.AutoTokenizer.from_pretrained(published).encode(text := "The capital of France is")
    expected = logits_of(transformers.AutoModelForCausalLM.from_pretrained(published, dtype="float32"), ids)
    f16, programs = Path(root) / "f16/model.gguf", Path(os.environ["LLAMA_CPP_PREFIX"]) / "bin"
    for form in ("f16", "bf16", "q8_0", "Q4_K_M", "split"):
        target = Path(root) / form / "model.gguf"
        target.parent.mkdir(exist_ok=True)
        if form == "Q4_K_M":
            subprocess.run([programs / "llama-quantize", f16, target, form, "1"], check=True, capture_output=True)
        else:
            flags = ["--outtype", "f16", "--split-max-size", "100M"] if form == "split" else ["--outtype", form]
            convert(Path(published), target, *flags)
        output = ENGINE.run(min(target.parent.iterdir()), ids, text)
        off = distance(output.logits, expected)
        is_right = output.tokens == ids and off < 0.4
        yield {
            "folder": form,
            "note": f"logits off by {off:.3f}",
            "refusal": None if is_right else output.refusal or "wrong",
        }


COMMANDS: dict[str, Any] = {"draw": draw, "judge": judge, "forms": forms}

warnings.simplefilter("ignore")
stdout = sys.stdout
with contextlib.redirect_stdout(sys.stderr):
    for answer in COMMANDS[sys.argv[1]](*sys.argv[2:]):
        print(json.dumps(answer), file=stdout, flush=True)
