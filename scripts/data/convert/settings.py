"""Settings that a GGUF may be unable to express. Each has its test in src/rules/convert/settings.ts."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from data.convert.models import HEAD_DIM, Config

FLAGS = ["attention_bias", "mlp_bias", "use_bias", "qkv_bias", "use_qkv_bias", "norm_topk_prob", "tie_word_embeddings"]
ACTIVATIONS = ["hidden_activation", "hidden_act", "activation_function"]
SHORT = {"original_max_position_embeddings": 32}
LLAMA3 = {"rope_type": "llama3", "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0, **SHORT}


@dataclass
class Change:
    name: str
    # Fields of the language model's config. None removes one.
    fields: Config
    # The value with which the GGUF is right.
    usual: Any = None
    # A change that, if it breaks the model too, says all that this one would.
    unless: str = ""


def rope_changes(text: Config) -> Iterator[Change]:
    rope = text.get("rope_parameters") or {}
    if rope.get("rope_type") != "default":
        return
    yield Change("rope_theta", {"rope_parameters": rope | {"rope_theta": 300.0}}, rope["rope_theta"])
    yield Change("rope linear", {"rope_parameters": rope | {"rope_type": "linear", "factor": 4.0}})
    yarn = {"rope_type": "yarn", "factor": 4.0, "original_max_position_embeddings": 512}
    yield Change("rope yarn", {"rope_parameters": rope | yarn, "max_position_embeddings": 2048})
    yield Change("rope llama3", {"rope_parameters": rope | LLAMA3, **SHORT})
    yield Change("llama3 length", {"rope_parameters": rope | LLAMA3}, unless="rope llama3")


def changes_of(text: Config) -> Iterator[Change]:
    for flag in FLAGS:
        if type(text.get(flag)) is bool:
            yield Change(flag, {flag: not text[flag]}, text[flag])
    if field := next((field for field in ACTIVATIONS if isinstance(text.get(field), str)), None):
        yield Change(field, {field: "gelu_pytorch_tanh" if text[field] == "silu" else "silu"}, text[field])
    if "sliding_window" in text:
        switch = {"use_sliding_window": True, "max_window_layers": 0, "layer_types": None}
        yield Change("sliding_window", {"sliding_window": 4} | (switch if "use_sliding_window" in text else {}))
    if "num_attention_heads" in text and "qk_rope_head_dim" not in text and "mrope_section" not in str(text):
        yield Change(
            "head_dim", {"head_dim": 2 * HEAD_DIM} | {name: 2 * HEAD_DIM for name in text if "pre_attn" in name}
        )
    if "query_pre_attn_scalar" in text:
        yield Change("query_pre_attn_scalar", {"query_pre_attn_scalar": 4 * HEAD_DIM})
    if "scoring_func" in text:
        yield Change("scoring_func", {"scoring_func": None}, text["scoring_func"])
    yield from rope_changes(text)


def changed(config: Config, fields: Config) -> Config:
    """With the fields in the language model's part. transformers ties a head by the flag of the whole."""
    for section in ("text_config", "thinker_config"):
        if config.get(section):
            tying = {name: value for name, value in fields.items() if name == "tie_word_embeddings"}
            return config | tying | {section: changed(config[section], fields)}
    return {name: value for name, value in (config | fields).items() if fields.get(name, True) is not None}
