"""Prints what transformers 5 knows of tokenizers and processors, and a sample of what it writes for each model type."""

import inspect
import json
import re
from typing import Any

import torch
import transformers
from transformers.core_model_loading import revert_weight_conversion
from transformers.models.auto import feature_extraction_auto, modeling_auto, tokenization_auto
from transformers.models.auto.image_processing_auto import IMAGE_PROCESSOR_MAPPING_NAMES

from libraries.classes import first, preprocessor_classes

EXPERT_FIELDS = ("n_routed_experts", "num_local_experts", "num_experts", "moe_num_experts")
MODEL_TABLES = (
    modeling_auto.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES,
    modeling_auto.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES,
    modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
    modeling_auto.MODEL_MAPPING_NAMES,
)


def rebuilt_kind(cls: Any) -> str | None:
    """A class with a constructor keeps only the vocabulary of tokenizer.json, and cuts text in its own way."""
    if "__init__" not in vars(cls):
        return None
    try:
        built = json.loads(cls().backend_tokenizer.to_str())
    except Exception:
        return None
    steps = json.dumps([built["normalizer"], built["pre_tokenizer"]], ensure_ascii=False)
    if built["model"]["type"] == "WordPiece":
        return "WordPiece"
    return "byte-level" if "ByteLevel" in steps else "SentencePiece" if "▁" in steps else None


def describe_tokenizer(name: str) -> dict[str, Any] | None:
    try:
        cls = getattr(transformers, name)
        files = [file for file in cls.vocab_files_names.values() if not re.match(r"tokenizer(_config)?\.json", file)]
    except (AttributeError, ImportError):
        return None
    is_fast = issubclass(cls, transformers.TokenizersBackend)
    parameters = inspect.signature(cls.__init__).parameters
    defaults = {key: value.default for key, value in parameters.items() if key.endswith("_token")}
    return {
        # The others are optional, or small tables that hold no tokens.
        "files": files[:1] + [file for file in files[1:] if file in ("merges.txt", "bpe.codes")],
        "isFast": is_fast,
        "kind": rebuilt_kind(cls) if is_fast else None,
        "defaults": {key: text for key, text in defaults.items() if is_fast and isinstance(text, str)},
    }


def shrink(config: dict[str, Any]) -> dict[str, Any]:
    """Fewer layers and experts have the same names, and build faster."""
    for key, value in config.items():
        if isinstance(value, dict):
            shrink(value)
        elif key in EXPERT_FIELDS and isinstance(value, int):
            config[key] = min(value, 8)
        elif key == "num_hidden_layers" and isinstance(value, int):
            has_list = any(isinstance(other, list) and len(other) == value for other in config.values())
            config[key] = value if has_list else min(value, 6)
    return config


def sample(model_type: str) -> dict[str, Any] | None:
    """A config and the tensor names, both as saved by default and with `save_original_format=False`."""
    name = next((first(table[model_type]) for table in MODEL_TABLES if model_type in table), None)
    try:
        config_class = transformers.CONFIG_MAPPING[model_type]
        config = config_class.from_dict(shrink(config_class().to_dict()))
        with torch.device("meta"):
            model = getattr(transformers, str(name))(config)
        state = {key: value for key, value in model.state_dict().items() if key not in model.all_tied_weights_keys}
        layouts = [list(revert_weight_conversion(model, state)), list(state)]
    except Exception:
        return None
    return {"class": name, "config": json.loads(model.config.to_json_string()), "layouts": layouts}


def main() -> None:
    shared = [name for name in json.loads(input()) if name in transformers.CONFIG_MAPPING]
    classes = preprocessor_classes()
    tokenizers = {name: describe_tokenizer(name) for name in classes if name.endswith("Tokenizer")}
    facts = {
        "version": transformers.__version__,
        "classes": classes,
        "tokenizers": {name: facts for name, facts in tokenizers.items() if facts},
        "tokenizerOfType": dict(tokenization_auto.TOKENIZER_MAPPING_NAMES),
        "forcedTypes": sorted(tokenization_auto.MODELS_WITH_INCORRECT_HUB_TOKENIZER_CLASS),
        "causalTypes": sorted(modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES),
        # timm's settings are in config.json.
        "imageTypes": sorted(set(IMAGE_PROCESSOR_MAPPING_NAMES) - {"timm_wrapper"}),
        "audioTypes": sorted(feature_extraction_auto.FEATURE_EXTRACTOR_MAPPING_NAMES),
        "aliases": {name: transformers.CONFIG_MAPPING[name].attribute_map for name in shared},
        "samples": {name: found for name in shared if (found := sample(name))},
    }
    print(json.dumps(facts))


if __name__ == "__main__":
    main()
