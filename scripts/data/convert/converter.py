"""Runs convert_hf_to_gguf.py in this process. Some classes run a tokenizer's code, so give it only your own folders.

The environment needs `CONVERTER` of scripts/environments.js among its releases.
"""

import contextlib
import copy
import io
import logging
from pathlib import Path
from unittest import mock

import conversion
import convert_hf_to_gguf
import gguf
from conversion.base import ModelBase

conversion.load_all_models()
BLOCK_NAMES = dict(gguf.TensorNameMap.block_mappings_cfg)
CLASSES = {cls for classes in ModelBase._model_classes.values() for one in classes.values() for cls in one.__mro__}
GATHERED = [value for cls in CLASSES for name, value in vars(cls).items() if value == {} and not name.endswith("__")]

logging.disable(logging.CRITICAL)


def reset() -> None:
    """The map of one architecture edits a table that all share, and some classes gather tensors in their own."""
    for gathered in GATHERED:
        gathered.clear()
    gguf.TensorNameMap.block_mappings_cfg = copy.copy(BLOCK_NAMES)


def convert(folder: Path, target: Path, *flags: str) -> str | None:
    """Writes F32 unless the flags say otherwise. Returns why the converter refuses the folder, if it does."""
    reset()
    arguments = ["convert", str(folder), "--outfile", str(target), "--outtype", "f32", *flags]
    try:
        with mock.patch("sys.argv", arguments), contextlib.redirect_stderr(io.StringIO()):
            convert_hf_to_gguf.main()
    except SystemExit:
        return "the model is not supported"
    except Exception as error:
        return f"{type(error).__name__}: {error}".replace(f"{folder}/", "")
    return None
