"""Converts tiny models of classes drawn by seed, and prints llama.cpp's verdict on each GGUF file.

The tables were not learnt from the converter, so these are new to them.
"""

import contextlib
import json
import re
import sys
import warnings
from pathlib import Path
from random import Random

import conversion
import transformers

from data.convert.learn import prepared
from data.gguf.harness import Harness


def main(root: Path, seed: str, pattern: str, count: int) -> None:
    harness, chance = Harness(root), Random(seed)
    names = [name for name in sorted(conversion.TEXT_MODEL_MAP) if re.search(pattern, name)]
    built = [name for name in names if hasattr(transformers, name)]
    for name in chance.sample(built, min(count, len(built))):
        with contextlib.redirect_stdout(sys.stderr):
            try:
                subject, _ = prepared(name, root / "saved")
                subject.save({})
            except Exception as error:
                print(f"transformers cannot make this tiny {name}: {error!r:.100}")
                continue
            if subject.convert("--outtype", chance.choice(["f16", "bf16", "q8_0"])):
                continue
        (root / name).mkdir()
        path = (root / "saved.gguf").rename(root / name / "model.gguf")
        print(
            json.dumps({"folder": name, "group": "converted", "note": "", "refusal": harness.refusal(path)}), flush=True
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3], int(sys.argv[4]))
