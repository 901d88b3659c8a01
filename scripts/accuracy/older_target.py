"""Tiny models that transformers 5 saves, and what either version makes of them.

usage: make ROOT | judge FOLDER...
"""

import json
import sys
import warnings
from pathlib import Path
from typing import Any

import torch
import transformers

transformers.logging.set_verbosity(transformers.logging.CRITICAL)
transformers.logging.disable_progress_bar()
warnings.simplefilter("ignore")

# Large weights make a wrong position encoding show in the output.
TEXT = {
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "vocab_size": 64,
    "pad_token_id": 0,
    "initializer_range": 0.3,
}
HEADS = {**TEXT, "head_dim": 8}
VISION = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
EXPERTS = {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 16}
LAYERS = {"layer_types": ["sliding_attention", "full_attention"]}
YARN = {"rope_type": "yarn", "factor": 4.0, "original_max_position_embeddings": 16}
MROPE = {"rope_type": "default", "mrope_section": [2, 1, 1]}
QWEN_VISION = {"depth": 1, "hidden_size": 16, "intermediate_size": 16, "num_heads": 2, "out_hidden_size": 32}
T5 = {"d_model": 16, "d_ff": 16, "d_kv": 4, "num_layers": 1, "num_heads": 2, "vocab_size": 64}
MAMBA = {"hidden_size": 16, "num_heads": 4, "head_dim": 8, "n_groups": 1, "num_hidden_layers": 1, "vocab_size": 64}

MODELS: dict[str, tuple[str, dict[str, Any]]] = {
    "llama": ("LlamaForCausalLM", TEXT),
    "llama-base": ("LlamaForCausalLM", {**TEXT, "rope_theta": 500000.0}),
    "qwen2-yarn": ("Qwen2ForCausalLM", {**TEXT, "rope_scaling": YARN}),
    "qwen3": ("Qwen3ForCausalLM", {**HEADS, "rope_theta": 1e6, "tie_word_embeddings": True}),
    "mistral": ("MistralForCausalLM", TEXT),
    "ministral3": ("Ministral3ForCausalLM", HEADS),
    "phi": ("PhiForCausalLM", {**TEXT, "partial_rotary_factor": 1.0}),
    "neox": ("GPTNeoXForCausalLM", TEXT),
    "neox-share": ("GPTNeoXForCausalLM", {**TEXT, "rotary_pct": 1.0, "rotary_emb_base": 100}),
    "gemma3": ("Gemma3ForCausalLM", {**HEADS, **LAYERS}),
    "gemma3-local": ("Gemma3ForCausalLM", {**HEADS, **LAYERS, "rope_local_base_freq": 100.0}),
    "olmo3": ("Olmo3ForCausalLM", {**TEXT, **LAYERS}),
    "gpt-oss": ("GptOssForCausalLM", {**HEADS, "num_local_experts": 4, "num_experts_per_tok": 2}),
    "mixtral": ("MixtralForCausalLM", TEXT),
    "mixtral-fused": ("MixtralForCausalLM", TEXT),
    "qwen3-moe": ("Qwen3MoeForCausalLM", {**TEXT, **EXPERTS}),
    "qwen2-moe-fused": ("Qwen2MoeForCausalLM", {**TEXT, **EXPERTS, "shared_expert_intermediate_size": 16}),
    "mamba2": ("Mamba2ForCausalLM", MAMBA),
    "gpt2": ("GPT2LMHeadModel", {"n_embd": 16, "n_layer": 1, "n_head": 2, "vocab_size": 64}),
    "bert": ("BertForMaskedLM", TEXT),
    "modernbert": ("ModernBertForMaskedLM", {**TEXT, "local_rope_theta": 100.0}),
    "t5": ("T5ForConditionalGeneration", T5),
    "t5-unscaled": ("T5ForConditionalGeneration", {**T5, "tie_word_embeddings": False}),
    "llava": (
        "LlavaForConditionalGeneration",
        {"text_config": TEXT, "vision_config": {**VISION, "image_size": 28, "patch_size": 14}},
    ),
    "mistral3-tied": (
        "Mistral3ForConditionalGeneration",
        {"text_config": HEADS, "vision_config": VISION, "tie_word_embeddings": True},
    ),
    "qwen2.5-vl": (
        "Qwen2_5_VLForConditionalGeneration",
        {"text_config": {**TEXT, "rope_scaling": MROPE}, "vision_config": QWEN_VISION},
    ),
    "qwen3-vl": (
        "Qwen3VLForConditionalGeneration",
        {"text_config": {**HEADS, "rope_scaling": MROPE}, "vision_config": QWEN_VISION},
    ),
}


def make(root: Path) -> None:
    for name, (class_name, fields) in MODELS.items():
        cls = getattr(transformers, class_name)
        model = cls(cls.config_class(**json.loads(json.dumps(fields))))
        model.save_pretrained(root / name, save_original_format=not name.endswith("fused"))
        print(json.dumps(name))


def judge(folder: Path) -> dict[str, Any]:
    try:
        cls = getattr(transformers, json.loads((folder / "config.json").read_text())["architectures"][0])
        model, report = cls.from_pretrained(folder, output_loading_info=True)
        if report["missing_keys"]:
            return {"fault": f"{min(report['missing_keys'])} is missing"}
        ids = torch.arange(3, 43)[None]
        inputs = {"decoder_input_ids": ids} if model.config.is_encoder_decoder else {}
        return {"scores": model(input_ids=ids, **inputs).logits[0, -1, :20].tolist()}
    except Exception as error:
        return {"fault": repr(error)[:120]}


def main(command: str, *folders: str) -> None:
    torch.manual_seed(0)
    if command == "make":
        make(Path(folders[0]))
    else:
        for folder in folders:
            print(json.dumps(judge(Path(folder))))


if __name__ == "__main__":
    main(*sys.argv[1:])
