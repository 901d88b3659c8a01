"""Random configs for the classes that are made of stages."""

from random import Random
from typing import Any

# Mostly the default, and at times one of these. Some lie outside what the entries vouch for, which tests that edge.
OPTIONS: dict[str, list[Any]] = {
    "addition_embed_type": ["text_time", "text_time", "text"],
    "attention_type": ["gated"],
    "attn_norm_num_groups": [8],
    "attn_scales": [[1.0]],
    "class_embed_type": ["timestep", "identity", "projection", "simple_projection"],
    "conditioning_embedding_out_channels": [[5], [5, 9], [3, 7, 11]],
    "conv_in_kernel": [1, 5],
    "conv_out_kernel": [1, 5],
    "decoder_base_dim": [14],
    "downsample_type": ["resnet"],
    "encoder_hid_dim": [19],
    "mid_block_only_cross_attention": [True],
    "mid_block_type": [None, "UNetMidBlock2D"],
    "norm_num_groups": [8, 16],
    "norm_type": ["spatial"],
    "num_class_embeds": [17],
    "num_res_blocks": [1, 3],
    "resnet_time_scale_shift": ["scale_shift"],
    "time_cond_proj_dim": [23],
    "time_embedding_dim": [46],
    "time_embedding_type": ["fourier"],
    "upsample_type": ["resnet"],
    "vq_embed_dim": [29],
}
ALWAYS = {"addition_time_embed_dim": 6, "projection_class_embeddings_input_dim": 37}
LISTS: dict[str, list[Any]] = {
    "block_out_channels": [32, 64, 96, 128, 160],
    "dim_mult": [2, 4, 6],
    "num_decoder_blocks": [1, 2, 3],
    "num_encoder_blocks": [1, 2, 3],
    "temperal_downsample": [False, True],
}
BY_STAGE: dict[str, list[Any]] = {
    "attention_head_dim": [2, 4, 8, 8, 16, 16, 16, 24],
    "cross_attention_dim": [13, 21, 40],
    "layers_per_block": [1, 1, 2, 3],
    "only_cross_attention": [False, True],
    "transformer_layers_per_block": [1, 1, 2, 3],
}


def draw(defaults: dict[str, Any], random: Random) -> dict[str, Any]:
    """The library refuses some, such as a list where this class takes one value."""
    stages = random.randint(1, 4)
    config: dict[str, Any] = {}
    for name, default in defaults.items():
        if name in LISTS:
            config[name] = random.choices(LISTS[name], k=stages - (name == "temperal_downsample"))
        elif name.endswith("coder_block_out_channels"):
            config[name] = [random.randint(3, 9)] * stages
        elif name.endswith("_block_types"):
            config[name] = random.choices(sorted(set(default)), k=stages)
        elif name in BY_STAGE:
            values = random.choices(BY_STAGE[name], k=stages)
            config[name] = values if random.random() < 0.25 else values[0]
        elif name in ALWAYS:
            config[name] = ALWAYS[name]
        elif name in OPTIONS and random.random() < 0.2:
            config[name] = random.choice(OPTIONS[name])
        elif type(default) is bool and random.random() < (0.05 if name.startswith("dual") else 0.3):
            config[name] = not default
        elif type(default) is int and name.endswith(("_channels", "_embeddings", "z_dim", "base_dim")):
            config[name] = random.randint(1, 12)
    if "num_attention_heads" in defaults and defaults["num_attention_heads"] is not None:
        config["num_attention_heads"] = random.choice([2, 4, random.choices([2, 4, 8], k=stages)])
    return config
