"""usage: python -m accuracy.mlx FOLDER SEED ONLY COUNT    Prints a line of JSON for each folder that it draws."""

import contextlib
import copy
import json
import re
import sys
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

from data.mlx.loading import parameters, utils
from data.mlx.published import as_published
from data.mlx.subject import arrays, built_form, saved_form
from data.mlx.tiny import class_of, default_config, sizes, tiny_config
from data.mlx.values import Json, text_of
from data.probes import mlx_lm_types
from data.probes.mlx_lm_samples import TEXT_TYPES, changes, run

from .changes import CHANGES
from .folder import Folder, judge

MODES = [None, (32, 4, "affine"), (32, 8, "affine"), (32, 3, "affine"), (32, 4, "mxfp4"), (16, 4, "nvfp4")]


def draw_sample(model_type: str, random: Random) -> tuple[Json, Json, str]:
    """What transformers saves, its default config, and what was varied."""
    cls, text_type = class_of(model_type), random.choice(TEXT_TYPES.get(model_type, [""]))
    drawn = sizes(random.choice([4, 8]), random.choice([1, 2, 4]), 16, random.choice([128, 224]), random.choice([4, 6]))
    config = tiny_config(cls, text_type, drawn, random.randint(2, 4))
    tied = config["tie_word_embeddings"] = text_of(config)["tie_word_embeddings"] = random.random() < 0.5
    notes = [f"tied {tied}"]
    for _ in range(random.choice([0, 0, 1, 2])):
        field, value, settings = random.choice(list(changes(config)))
        text_of(config).update(settings)
        notes.append(f"{field} {value}")
    return run(cls, config), default_config(cls, text_type), ", ".join(notes)


def converted(path: Path, random: Random) -> tuple[Folder, str]:
    """The steps of `mlx_lm.convert`, which itself wants a tokenizer."""
    model, config = utils.load_model(path)
    if mode := random.choice(MODES):
        mixed = (lambda name, *_: {"bits": 6, "group_size": 32} if "down" in name else True) if mode[1] == 3 else None
        model, config = utils.quantize_model(model, config, *mode, quant_predicate=mixed)
    utils.save_config(config, path.parent / "saved.json")
    return Folder(json.loads((path.parent / "saved.json").read_text()), parameters(model), "mlx"), f"MLX {mode}"


def cases_of(model_type: str, root: Path, name: str, random: Random) -> Iterator[Json]:
    sample, usual, varied = draw_sample(model_type, random)
    saved = saved_form(sample)
    numbers = iter(range(100))

    def case(folder: Folder, note: str, logits: list[float] | None, is_changed: bool = False) -> Json:
        path = root / f"{name}-{next(numbers)}"
        folder.write(path)
        about = {"folder": path.name, "note": f"{varied}; {note}", "isOwn": folder.format == "mlx"}
        return about | {"isChanged": is_changed, "reference": logits} | judge(path, logits)

    def twins(folder: Folder, note: str, logits: list[float]) -> Iterator[Json]:
        for change in dict.fromkeys(random.sample(CHANGES, 5)):
            twin = replace(folder, config=copy.deepcopy(folder.config), weights=dict(folder.weights), others={})
            with contextlib.suppress(LookupError, StopIteration, AssertionError, ValueError):
                yield case(twin, f"{note}; {change(twin, usual, random)}", logits, True)

    yield case(Folder(sample["config"], arrays(saved)), "as saved", sample["logits"])
    form = built_form(sample, saved) if "qwen3_5" in model_type or random.random() < 0.1 else saved
    published = Folder(as_published(sample["config"], sample["aliases"]), arrays(form))
    yield (first := case(published, "as published", sample["logits"]))
    if first["verdict"] != "loads":
        return
    yield from twins(published, "as published", sample["logits"])
    own, note = converted(root / first["folder"], random)
    yield (second := case(own, note, None))
    if second["verdict"] == "loads":
        yield from twins(own, note, second["logits"])


def main(root: str, seed: str, only: str, count: str) -> None:
    with contextlib.redirect_stdout(sys.stderr):
        types = [name for name in mlx_lm_types.ask(None) if re.search(only, name) and class_of(name)]
    Random(seed).shuffle(types)
    for i in range(int(count)):
        model_type = types[i % len(types)]
        try:
            with contextlib.redirect_stdout(sys.stderr):
                cases = list(cases_of(model_type, Path(root), f"{model_type}-{i}", Random(f"{seed} {i}")))
        except Exception as error:
            print(f"{model_type} was not drawn: {error!r:.100}", file=sys.stderr)
            continue
        for case in cases:
            print(json.dumps(case | {"logits": None}))


warnings.simplefilter("ignore")
main(*sys.argv[1:])
