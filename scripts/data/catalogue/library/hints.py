"""What cannot be learnt by asking. Whatever is written here is verified on builds like the rest."""

from ..expression import Json

_ENCODER = {"model_type": "bert"}
_DECODER = {"model_type": "bert", "is_decoder": True, "add_cross_attention": True}

_GPT_NEO = [{"num_layers": 2 * n, "attention_types": [[["global", "local"], n]]} for n in (2, 1, 3)]
_ZAMBA = [
    {
        "num_hidden_layers": len(kinds),
        "layers_block_type": ["hybrid" if k == "h" else "linear_attention" for k in kinds],
    }
    for kinds in ("-h-h", "hh", "h-h", "--hh-h")
]
_MUSICGEN = {"text_encoder": {"model_type": "t5"}, "audio_encoder": {"model_type": "encodec"}, "decoder": {}}
_OMNI_TALKER = {"shared_expert_intermediate_size": 768}
_COMPASS = {"rope_parameters": {"full_attention": None, "sliding_attention": None}}
_DEEPSEEK_OCR = {"num_hidden_layers": 4, "mlp_layer_types": ["dense", "sparse", "sparse", "sparse"]}
_INDEXER = {
    "indexer_n_heads": 4,
    "indexer_kv_heads": 1,
    "indexer_head_dim": 256,
    "indexer_budget": 2048,
    "indexer_compress_ratio": 4,
}
_MIXED_LAYERS = {"num_hidden_layers": 4, "layer_types": ["conv", "full_attention", "conv", "full_attention"]}
# Layers can share keys only where each kind of layer comes before them.
_SHARED_KEYS = [
    {
        "num_hidden_layers": 2 * pairs,
        "layer_types": ["sliding_attention", "full_attention"] * pairs,
        "num_kv_shared_layers": shared,
        "use_double_wide_mlp": is_wide,
    }
    for pairs, shared, is_wide in [(2, 1, True), (2, 2, False), (3, 3, True), (3, 2, False), (3, 4, True)]
]
_VITS_STAGES = [
    {
        "upsample_rates": [2] * stages,
        "upsample_kernel_sizes": [4] * stages,
        "resblock_kernel_sizes": [3] * blocks,
        "resblock_dilation_sizes": [[1, 3, 5]] * blocks,
    }
    for stages, blocks in [(4, 1), (3, 5), (1, 3), (5, 4)]
]
_DORY_PAIRS = {
    "layer_types": ["full_attention", "mlp"] * 3,
    "num_hidden_layers": 6,
    "n_input_layers": 2,
    "n_recurrent_layers": 2,
    "n_output_layers": 2,
}

FIRST_CONFIGS: dict[str, Json] = {
    "chameleon": {"vocabulary_map": {"<image>": 8711}},
    "cohere_compass": {"text_config": _COMPASS},
    "cohere_compass_text": _COMPASS,
    "deepseek_ocr2": {"text_config": _DEEPSEEK_OCR},
    "deepseek_ocr2_text": _DEEPSEEK_OCR,
    "qwen4_exp": {"text_config": _INDEXER},
    "qwen4_exp_text": _INDEXER,
    "emu3": {"vocabulary_map": {"<image>": 8711}},
    "dbrx": {"attn_config": {"rope_theta": 10000.0}},
    "dots1": {"n_routed_experts": 8, "n_shared_experts": 1, "num_experts_per_tok": 2},
    "gemma3n_text": {
        "num_hidden_layers": 4,
        "num_kv_shared_layers": 1,
        "layer_types": ["sliding_attention", "full_attention"] * 2,
    },
    "gpt_neo": _GPT_NEO[0],
    "lfm2_moe": _MIXED_LAYERS,
    "levit": {"image_size": 32},  # Its constructor loops over every pair of patches.
    "videomae": {"image_size": 32, "num_frames": 2},  # Its constructor fills a table of positions in Python.
    "moonshine_streaming": {"num_key_value_heads": 8},
    "musicgen": _MUSICGEN,
    "musicgen_melody": _MUSICGEN,
    "qwen3_omni_moe_talker_text": _OMNI_TALKER,
    "qwen3_omni_moe": {"talker_config": {"text_config": _OMNI_TALKER, "spatial_merge_size": 2}},
    # By default these equal the lengths of lists that they have nothing to do with.
    "vits": {
        "depth_separable_num_layers": 2,
        "prior_encoder_num_wavenet_layers": 2,
        "prior_encoder_num_flows": 2,
        "duration_predictor_num_flows": 2,
    },
    "zamba": _ZAMBA[0],
    "zamba2": _ZAMBA[0],
    "wav2vec2-bert": {"vocab_size": 32},
    "wav2vec2-conformer": {"vocab_size": 32},
    "encoder-decoder": {"encoder": _ENCODER, "decoder": _DECODER},
    "speech-encoder-decoder": {"encoder": {"model_type": "wav2vec2"}, "decoder": _DECODER},
    "vision-encoder-decoder": {"encoder": {"model_type": "vit"}, "decoder": _DECODER},
    "gemma4": {"vision_config": {}, "audio_config": {}},
    "gemma4_unified": {"vision_config": {}, "audio_config": {}},
    "vision-text-dual-encoder": {"vision_config": {"model_type": "vit"}, "text_config": _ENCODER},
}
"""For types whose default config does not build, or lacks a tower that published ones have."""

JOINT_CHANGES: dict[str, list[Json]] = {
    "gpt_neo": _GPT_NEO,
    "zamba": _ZAMBA,
    "zamba2": _ZAMBA,
    "dory": [_DORY_PAIRS],
    "vits": _VITS_STAGES,
    **dict.fromkeys(["gemma3n_text", "gemma4_text", "gemma4_unified_text"], _SHARED_KEYS),
    "falcon": [
        {"new_decoder_architecture": is_new, "num_ln_in_parallel_attn": norms}
        for is_new in (True, False)
        for norms in (None, 1, 2)
    ],
    "blip": [{"text_config.tie_word_embeddings": False, "tie_word_embeddings": flag} for flag in (True, False)],
}
"""Fields that can only be changed together, or whose effect shows only then."""

VALUES: dict[str, list[object]] = {
    "feed_forward_proj": ["relu", "gelu", "gated-gelu", "gated-silu", "gated-relu", "gated-gelu_new"],
    "mtp_hybrid_override_pattern": ["*E", "*-"],
    "hybrid_override_pattern": ["M-M*-", "MEM*E", "*-EM", "MMM*-E-"],
}
"""Values to try for fields that a config class takes apart."""

_NEMOTRON_LAYER = "'linear_attention' if {0} in {1} else 'full_attention' if {0} in {2} else "
_IN_PAIRS = "layer_types is not None and 'mlp' in layer_types"
_KEEPS_BACKBONE = "use_timm_backbone in [None, True] and not backbone_kwargs and backbone in [None, 'resnet50']"
_TIMM_FIELDS = (
    "backbone features_only freeze_batch_norm_2d out_features out_indices stage_names use_pretrained_backbone"
)
_TIMM_BACKBONE = {
    f"backbone_config.{name}": f"backbone_config.{name} if {_KEEPS_BACKBONE} else unknown"
    for name in _TIMM_FIELDS.split()
}
_TIMM_BACKBONE["backbone_config.output_stride"] = (
    f"backbone_config.output_stride if {_KEEPS_BACKBONE} and not dilation else unknown"
)
DERIVED: dict[str, Json] = {
    **dict.fromkeys(["dab-detr", "deformable_detr", "detr", "table-transformer"], _TIMM_BACKBONE),
    # Its config.json counts the attention and the MLP of a layer as two.
    "dory": {
        "num_hidden_layers": f"num_hidden_layers // 2 if {_IN_PAIRS} else num_hidden_layers",
        "layer_types": (
            f"[layer_types[2 * i] for i in range((len(layer_types) + 1) // 2)] if {_IN_PAIRS} else layer_types"
            " if layer_types is not None"
            " else ['full_attention' if i % 4 == 3 else 'sliding_attention' for i in range(num_hidden_layers)]"
        ),
    },
    "nemotron_h": {
        "layers_block_type": (
            "["
            + _NEMOTRON_LAYER.format("layers_block_type[i]", ["mamba", "conv"], ["attention"])
            + "layers_block_type[i] for i in range(len(layers_block_type))] if layers_block_type is not None else ["
            + _NEMOTRON_LAYER.format("hybrid_override_pattern[i]", ["M"], ["*"])
            + "'moe' if hybrid_override_pattern[i] == 'E' else 'mlp' if hybrid_override_pattern[i] == '-' else unknown"
            + " for i in range(len(hybrid_override_pattern))] if hybrid_override_pattern is not None"
            + " else ['linear_attention', 'moe', 'full_attention', 'mlp']"
        )
    },
}
"""Derived fields that the learner does not find."""

RENAMINGS: dict[str, list[Json]] = {
    "LayerPairCollapse": [
        {"from": [rf"layers\.({number})\.{old}(?=\.|$)"], "to": [rf"layers.\1.{new}"], "renumber": ["i // 2"]}
        for number, old, new in [
            (r"\d*[02468]", "mixer", "self_attn"),
            (r"\d*[13579]", "mixer", "mlp"),
            (r"\d+", "attn_alpha", "lambda_1"),
            (r"\d+", "mlp_alpha", "lambda_2"),
        ]
    ]
}
"""The rules for a class of renaming whose patterns do not say what it does. Builds cannot verify these."""

_GEMMA_4_LAYER = {
    "head_dim": (
        "(512 if global_head_dim is None else global_head_dim) if layer_types[i] == 'full_attention' else head_dim"
    ),
    "num_key_value_heads": (
        "num_global_key_value_heads if layer_types[i] == 'full_attention' and attention_k_eq_v != False"
        " and num_global_key_value_heads is not None else num_key_value_heads"
    ),
}
LAYER_DEFAULTS: dict[str, Json] = {"gemma4_text": _GEMMA_4_LAYER, "gemma4_unified_text": _GEMMA_4_LAYER}
"""A layer's fields where config.json has no `per_layer_config`, and the config class makes one up."""
