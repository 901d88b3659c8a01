"""usage: python -m accuracy.mlx.real FOLDER MODEL    Converts a real model to MLX's forms, and has each answer."""

import contextlib
import json
import shutil
import sys
from pathlib import Path

from data.mlx.loading import mx, utils

FORMS: dict[str, dict[str, object]] = {
    "plain": {"quantize": False},
    "4-bit": {"q_bits": 4},
    "8-bit": {"q_bits": 8, "q_group_size": 32},
    "mxfp4": {"q_mode": "mxfp4"},
    "mxfp8": {"q_mode": "mxfp8"},
    "nvfp4": {"q_mode": "nvfp4"},
    "mixed": {"quant_predicate": "mixed_4_6"},
}


def answer(path: Path) -> str:
    model, tokenizer = utils.load(str(path))
    model.set_dtype(mx.float32)  # The CPU is slow in bfloat16.
    logits = model(mx.array([tokenizer.encode("one, two, three, four,")]))
    return str(tokenizer.decode([logits[0, -1].argmax().item()]))


def main(root: str, source: str) -> None:
    from mlx_lm.convert import convert

    shutil.copytree(source, Path(root, "real-source"))
    for form, settings in [("source", None), *FORMS.items()]:
        path = Path(root, f"real-{form}")
        with contextlib.redirect_stdout(sys.stderr):
            if settings:
                convert(str(Path(root, "real-source")), str(path), **{"quantize": True} | settings)
            said = answer(path)
        verdict = "loads" if said == " five" else "wrong"
        print(json.dumps({"folder": path.name, "isOwn": bool(settings), "verdict": verdict, "message": said}))


main(*sys.argv[1:])
