"""What the newest transformers saves for each class that someone might hand to vLLM: a config, names and shapes."""

import contextlib
import copy
import gc
import json
import re
from collections.abc import Container, Iterator
from typing import Any

import torch
import transformers
from transformers import initialization
from transformers.core_model_loading import revert_weight_conversion
from transformers.models.auto import modeling_auto

from ..catalogue.library.first_config import first_config
from ..catalogue.library.hints import FIRST_CONFIGS
from .common import first

type Json = dict[str, Any]

# The tables of the auto classes, by what follows MODEL_FOR_. A type that is in one also gives its base model.
HEADS = (
    "CAUSAL_LM SEQ_TO_SEQ_CAUSAL_LM IMAGE_TEXT_TO_TEXT MULTIMODAL_LM SPEECH_SEQ_2_SEQ MASKED_LM RETRIEVAL"
    " SEQUENCE_CLASSIFICATION ZERO_SHOT_IMAGE_CLASSIFICATION TEXT_ENCODING"
)
# These are rare but on encoders, and each class costs every release a build.
ENCODER_HEADS = "TOKEN_CLASSIFICATION QUESTION_ANSWERING"
OTHER_CLASSES = ("OpenAIPrivacyFilterForTokenClassification", "Qwen3ForTokenClassification")
DEPTHS = "num_hidden_layers n_layer n_layers num_layers depth encoder_layers decoder_layers num_decoder_layers"
AT_MOST = {
    **dict.fromkeys(["num_experts", "num_local_experts", "n_routed_experts", "moe_num_experts"], 2),
    **dict.fromkeys(["num_experts_per_tok", "num_experts_per_token", "moe_k", "moe_topk", "top_k_experts"], 2),
    **dict.fromkeys(["n_group", "topk_group", "num_expert_group"], 1),
    "num_kv_shared_layers": 0,
}
LIKE_PUBLISHED: dict[str, Json] = {
    "deepseek_v2": {"num_experts_per_tok": 2, "n_group": 1, "topk_group": 1, "first_k_dense_replace": 1},
    "glm4_moe": {"num_attention_heads": 32},
    "glm4v_moe": {"text_config": {"num_attention_heads": 32}},
    "glm_ocr": {"text_config": {"hidden_size": 1536, "intermediate_size": 4608}},
    "lfm2": {"num_hidden_layers": 2, "layer_types": ["conv", "full_attention"]},
    "nemotron": {"num_key_value_heads": 8},
}
"""Where a default is one that no published model has."""
SWITCH = re.compile(r"bias|tie_word_embeddings|qk_norm|qk_layernorm")


def class_names() -> list[str]:
    def tables(heads: str) -> list[Json]:
        return [getattr(modeling_auto, f"MODEL_FOR_{head}_MAPPING_NAMES") for head in heads.split()]

    def classes(table: Json, types: Container[str]) -> list[str]:
        return [first(value) for model_type, value in table.items() if model_type in types]

    types = {model_type for table in tables(HEADS) for model_type in table}
    encoders = modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES
    generators = (name for name in dir(transformers) if name.endswith(("ForCausalLM", "ForConditionalGeneration")))
    names = {*generators, *OTHER_CLASSES}
    names.update(*(classes(table, types) for table in [*tables(HEADS), modeling_auto.MODEL_MAPPING_NAMES]))
    names.update(*(classes(table, encoders) for table in tables(ENCODER_HEADS)))
    return sorted(name for name in names if not name.startswith("Auto"))


def with_few_layers(config: Json, field: str) -> Json:
    """As few as show every kind of layer."""
    count = config[field]
    lists = {key: value for key, value in config.items() if isinstance(value, list) and len(value) == count > 4}
    kinds = [value.index(kind) + 1 for value in lists.values() for kind in value if isinstance(kind, str)]
    kept = min(count, max([2, *kinds, (config.get("first_k_dense_replace") or 0) + 1]))
    small = config | {key: value[:kept] for key, value in lists.items()} | {field: kept}
    if layers := config.get("per_layer_config"):
        small["per_layer_config"] = {number: fields for number, fields in layers.items() if int(number) < kept}
    return small


def shrunk(config: Json) -> Json:
    """Widths stay, since they cost nothing on the meta device."""
    config = {key: shrunk(value) if isinstance(value, dict) else value for key, value in config.items()}
    for field in DEPTHS.split():
        if isinstance(config.get(field), int):
            config = with_few_layers(config, field)
    return config | {key: min(config[key], most) for key, most in AT_MOST.items() if isinstance(config.get(key), int)}


def save(cls: Any, fields: Json) -> Json:
    config = cls.config_class.from_dict(copy.deepcopy(fields))
    config.architectures, config.dtype = [cls.__name__], torch.bfloat16
    with torch.device("meta"), initialization.meta_device_safe_creation_ops(), initialization.no_init_weights():
        model = cls(config)
    state = model.state_dict()
    tied = {name: state.pop(name) for name in model.all_tied_weights_keys if name in state}

    def shapes(tensors: Json) -> Json:
        return {name: list(tensor.shape) for name, tensor in sorted(tensors.items())}

    return {
        "config": json.loads(config.to_json_string()),
        "suitsBackend": cls.is_backend_compatible(),
        "prefix": cls.base_model_prefix,
        "saved": shapes(revert_weight_conversion(model, dict(state))),
        "built": shapes(state),
        "tied": shapes(revert_weight_conversion(model, tied)),
    }


def configs_to_try(cls: Any) -> Iterator[Json]:
    model_type = cls.config_class.model_type
    hinted = FIRST_CONFIGS.get(model_type, {}) | LIKE_PUBLISHED.get(model_type, {})
    with contextlib.suppress(Exception):
        default = cls.config_class(**copy.deepcopy(hinted)).to_dict()
        yield from (shrunk(default), default)
    with contextlib.suppress(Exception):
        mended = cls.config_class(**first_config(cls.config_class, cls, hinted)).to_dict()
        yield from (shrunk(mended), mended)


def changes(config: Json) -> Iterator[tuple[str, Any]]:
    yield from ((key, not value) for key, value in config.items() if isinstance(value, bool) and SWITCH.search(key))
    for key in ("hidden_act", "hidden_activation"):
        if config.get(key) == "silu":
            yield from ((key, name) for name in ("relu", "gelu"))
        elif config.get(key) not in (None, "relu"):
            yield key, "relu"
    if {"hidden_size", "num_attention_heads"} <= config.keys() and "kv_lora_rank" not in config:
        usual = config["hidden_size"] // config["num_attention_heads"]
        if config.get("head_dim") in (None, usual):
            yield "head_dim", 128 if usual == 64 else 64


def variants(cls: Any, fields: Json, plain: Json) -> Iterator[Json]:
    """The sample again, with one change that transformers follows."""
    for field, value in changes(plain["config"]):
        with contextlib.suppress(Exception):
            sample = save(cls, fields | {field: value})
            if sample["saved"] != plain["saved"] or isinstance(value, str):
                yield {"field": field, "value": "other" if field == "head_dim" else value, "sample": sample}


def sample_of(name: str) -> Json | None:
    gc.freeze()  # Collecting among all the imported models is slow.
    try:
        cls = getattr(transformers, name)
    except Exception:
        return None
    for fields in configs_to_try(cls):
        try:
            sample = save(cls, fields)
        except Exception:
            continue
        is_text = name.endswith(("ForCausalLM", "LMHeadModel")) and "text_config" not in fields
        return sample | {"variants": list(variants(cls, fields, sample)) if is_text else []}
    return None


def ask(names: list[str] | None) -> str:
    """As text, since JavaScript would turn 1.0 into 1, which a config refuses."""
    return json.dumps({name: sample for name in names or class_names() if (sample := sample_of(name))})
