"""How a release of transformers reads configs and tensor names. It must run in every release since 4.40."""

import contextlib
import copy
import functools
import gc
import inspect
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers import activations, configuration_utils
from transformers.quantizers.auto import AUTO_QUANTIZER_MAPPING

from .common import compact, template

IS_4 = transformers.__version__.startswith("4.")
if IS_4:
    from transformers.modeling_utils import no_init_weights
else:
    from huggingface_hub import dataclasses
    from transformers import core_model_loading as loading
    from transformers.conversion_mapping import get_model_conversion_mapping
    from transformers.initialization import no_init_weights

    # The samples come through JavaScript, which writes 1.0 as 1.
    vars(dataclasses)["type_validator"] = lambda *_: None
    # Writing docstrings takes much of the time that importing a model does.
    vars(transformers.utils)["auto_docstring"] = lambda target=None, **_: target or (lambda decorated: decorated)

TIE = "tie_word_embeddings"
FIELD_READ = re.compile(r"config(?:\.|,\s*\")(\w+)")
LAYER_NAME = re.compile(r"\"(\w*attention|mamba|\w+_sparse)\"")
# Otherwise the head is inside the language model, which ties it by its own config.
OWN_HEAD = re.compile(r"\"lm_head\.weight\": \"model\.\w+\.embed_tokens")


def describe_library() -> dict[str, list[str]]:
    rope: set[str] = set()
    with contextlib.suppress(ImportError):
        from transformers.modeling_rope_utils import ROPE_INIT_FUNCTIONS

        rope = {"default", *ROPE_INIT_FUNCTIONS}
    # Legacy names still load, and are in a table of their own.
    layers = {name for key, names in vars(configuration_utils).items() if "LAYER_TYPE" in key for name in names}
    return {
        "activation": sorted(activations.ACT2CLS),
        "layer": sorted(layers),
        "quantization": sorted(AUTO_QUANTIZER_MAPPING),
        "rope": sorted(rope),
    }


@functools.cache
def describe_source(folder: Path) -> dict[str, Any]:
    """A config keeps any field that it is given, so only the source tells which ones count."""
    files = [file for file in folder.glob("modeling_*.py") if not re.match("modeling_(tf|flax)_", file.name)]
    model = "".join(file.read_text() for file in files)
    config = "".join(file.read_text() for file in folder.glob("configuration_*.py"))
    return {
        "reads": sorted(set(FIELD_READ.findall(model))),
        "layerNames": sorted(set(LAYER_NAME.findall(model + config))),
        "hasRopeTable": "ROPE_INIT_FUNCTIONS" in model,
        "hasOwnHead": bool(OWN_HEAD.search(model)),
    }


def describe_tying(cls: Any) -> dict[str, list[Any]]:
    """From the flags that a file has at the top and in text_config to those that the config then has."""
    flags = {}
    for top in (None, True, False):
        for text in (None, True, False):
            stated = [{} if flag is None else {TIE: flag} for flag in (top, text)]
            with contextlib.suppress(Exception):
                config = cls(**stated[0], text_config=stated[1])
                flags[json.dumps([top, text])] = [getattr(each, TIE, None) for each in (config, config.text_config)]
    return flags


def describe_config(cls: Any) -> dict[str, Any]:
    parameters = inspect.signature(cls.__init__).parameters
    values = {name: parameter.default for name, parameter in parameters.items()}
    with contextlib.suppress(Exception):
        values |= vars(cls())
    defaults = {}
    for name, value in values.items():
        with contextlib.suppress(TypeError, ValueError):
            defaults[name] = json.loads(json.dumps(value, allow_nan=False))
    nested = cls.sub_configs if isinstance(getattr(cls, "sub_configs", None), dict) else {}
    return {
        "defaults": defaults,
        "fields": list(parameters),
        "aliases": cls.attribute_map,
        "anyTypeIn": [key for key, sub in nested.items() if sub is transformers.AutoConfig],
        "tying": describe_tying(cls) if "text_config" in parameters else {},
        **describe_source(Path(inspect.getfile(cls)).parent),
    }


def renamer(model: Any) -> Callable[[str], list[str]]:
    """The names under which the model may take in a stored tensor."""
    if IS_4:
        rules = (getattr(model, "_checkpoint_conversion_mapping", None) or {}).items()
        return lambda name: [next((re.sub(old, new, name) for old, new in rules if re.search(old, name)), name)]
    state = model.state_dict()
    transforms = get_model_conversion_mapping(model)
    renamings = [each for each in transforms if isinstance(each, loading.WeightRenaming)]
    converters = [each for each in transforms if isinstance(each, loading.WeightConverter)]

    def rename(name: str) -> list[str]:
        key, pattern = loading.rename_source_key(name, renamings, converters, model.base_model_prefix, state)
        # A converter may split the tensor, and only the first part is named.
        parts: list[str] = next((each.target_patterns for each in converters if pattern in each.source_patterns), [])
        return [name] if key not in state and name in state else [key, *(key.replace(parts[0], p) for p in parts[1:])]

    return rename


def foreign_names(model: Any, layouts: list[list[str]]) -> dict[str, Any]:
    """Names that mark a layout in which this release misses parameters: the last of each sub-tree that it lacks."""
    spellings: dict[int, set[str]] = {}
    for name, parameter in model.named_parameters(remove_duplicate=False):
        spellings.setdefault(id(parameter), set()).add(template(name))
    optional = model._keys_to_ignore_on_load_missing or []
    known = {template(name) for name in model.state_dict()}
    trees = {name[: dot.start()] for name in known for dot in re.finditer(r"\.", name)}
    rename = functools.cache(renamer(model))
    prefix = model.base_model_prefix
    marks: dict[str, str] = {}
    missing: set[str] = set()
    for layout in layouts:
        pairs = sorted({(template(name), template(key)) for name in layout for key in rename(name)})
        loaded = {key for _, key in pairs}
        absent = {min(names) for names in spellings.values() if not names & loaded}
        absent = {name for name in absent if not any(re.search(pattern, name) for pattern in optional)}
        if not absent:
            continue
        missing |= absent
        taken = {stored for stored, key in pairs if key in known}
        for stored, name in pairs:
            if stored not in taken:
                parents = (name[: dot.start()] for dot in re.finditer(r"\.|$", name))
                tree = next((parent for parent in parents if parent not in trees), name)
                marks[f"{stored.split('.')[0]} {tree}"] = stored.removeprefix(f"{prefix}.")
    return compact({"prefix": marks and prefix, "foreign": sorted(set(marks.values())), "missing": sorted(missing)})


def read_sample(model_type: str, sample: dict[str, Any]) -> dict[str, Any]:
    try:
        config = transformers.CONFIG_MAPPING[model_type].from_dict(copy.deepcopy(sample["config"]))
        with torch.device("meta"), no_init_weights():
            model = getattr(transformers, sample["class"])(config)
        model.tie_weights()
        return foreign_names(model, sample["layouts"])
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"[:200]}


def ask(samples: dict[str, Any]) -> dict[str, Any]:
    # Collecting would walk over all that is imported, again and again.
    gc.freeze()
    gc.set_threshold(100_000)
    classes = {name: transformers.CONFIG_MAPPING[name] for name in sorted(transformers.CONFIG_MAPPING.keys())}
    return {
        "names": describe_library(),
        "configs": {name: describe_config(cls) for name, cls in classes.items()},
        "samples": {name: read_sample(name, sample) for name, sample in samples.items() if name in classes},
    }
