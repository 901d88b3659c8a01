"""Where learning starts, for classes whose defaults do not build or hide an option that trying cannot find."""

from ..expression import Json

_LATENTS = {"in_channels": 4, "patch_size": 2}
_HUNYUAN = _LATENTS | {"activation_fn": "gelu-approximate", "hidden_size": 1408}
_NORMED_HEADS = {"qk_norm": "rms_norm"}

STARTS: dict[str, Json] = {
    "ControlNetUnionModel": {
        "addition_embed_type": "text_time",
        "addition_time_embed_dim": 256,
        "projection_class_embeddings_input_dim": 2816,
    },
    "EasyAnimateTransformer3DModel": _LATENTS | {"out_channels": 4},
    "HiDreamImageTransformer2DModel": {"patch_size": 2, "caption_channels": [4096, 4096], "llama_layers": [0, 1]},
    "HunyuanDiT2DControlNetModel": _HUNYUAN,
    "HunyuanDiT2DModel": _HUNYUAN,
    "LatteTransformer3DModel": _LATENTS
    | {"caption_channels": 4096, "cross_attention_dim": 1152, "norm_type": "ada_norm_single"},
    "LuminaNextDiT2DModel": {"num_kv_heads": 8},
    "OmniGenTransformer2DModel": {"rope_scaling": {"short_factor": [1.0], "long_factor": [1.0]}},
    "SD3ControlNetModel": _NORMED_HEADS,
    "SD3Transformer2DModel": _NORMED_HEADS,
    "SanaTransformer2DModel": {"qk_norm": "rms_norm_across_heads"},
    "Transformer2DModel": {"in_channels": 64},
    "TransformerTemporalModel": {"in_channels": 64},
}
