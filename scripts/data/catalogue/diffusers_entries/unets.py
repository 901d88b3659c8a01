"""The image UNets and the ControlNet that copies their first half."""

from .blocks import (
    DEPTH,
    FIRST_WIDTH,
    LAST_WIDTH,
    STAGES,
    Stage,
    down_stage,
    resnet,
    self_attention,
    spatial_transformer,
    two_layers,
    up_stage,
)
from .layout import Module, at_stage, limit_to


def require_whole_heads(model: Module, heads: str) -> None:
    model.unknown_if(f"any([block_out_channels[i] % {at_stage(heads, 'i')} for i in range({STAGES})])")


def class_embedding(model: Module, time_input: str, time: str) -> None:
    labels = model / "class_embedding"
    labels.when("class_embed_type is None and num_class_embeds is not None").tensor("weight", "num_class_embeds", time)
    two_layers(labels.when("class_embed_type == 'timestep'"), time_input, time)


def conditioning(model: Module, time: str) -> None:
    """What a text-conditioned model adds to the time step, or puts the text through."""
    class_embedding(model, FIRST_WIDTH, time)
    extra = "projection_class_embeddings_input_dim"
    labels = model / "class_embedding"
    two_layers(labels.when("class_embed_type == 'projection'"), extra, time)
    labels.unknown_if("class_embed_type == 'simple_projection'")
    two_layers(model.when("addition_embed_type == 'text_time'") / "add_embedding", extra, time)
    (model / "add_embedding").unknown_if("addition_embed_type not in [None, 'text_time']")
    (model / "encoder_hid_proj").unknown_if("encoder_hid_dim is not None")
    limit_to(model, resnet_time_scale_shift=["default", "scale_shift"])


def cross_attention_stage(stage: Stage, time: str) -> None:
    resnet(stage.loop("resnets"), stage.layer_input, stage.width, time, may_scale=True)
    attentions = stage.loop("attentions").when(stage.is_type("CrossAttn", "2D"))
    spatial_transformer(attentions, stage.width, stage.index, may_only_cross=True)


def cross_attention_down(model: Module, time: str, layers: str) -> None:
    """The way down and the middle."""
    limit_to(model, down_block_types=["DownBlock2D", "CrossAttnDownBlock2D"])
    limit_to(model / "mid_block", mid_block_type=["UNetMidBlock2DCrossAttn"])
    model.unknown_if(f"is_list({DEPTH}) and any([is_list({DEPTH}[i]) for i in range(len({DEPTH}))])")
    require_whole_heads(model, "attention_head_dim")
    down = down_stage(model, layers)
    cross_attention_stage(down, time)
    down.resample()
    middle = model / "mid_block"
    resnet(middle.loop("resnets", 2), LAST_WIDTH, LAST_WIDTH, time, may_scale=True)
    attentions = middle / "attentions.0"
    spatial_transformer(attentions, LAST_WIDTH, "-1", may_only_cross=False)


def unet_2d_condition(model: Module) -> None:
    time = f"(time_embedding_dim or 4 * {FIRST_WIDTH})"
    limit_to(model, time_embedding_type=["positional"], attention_type=["default"])
    limit_to(model, up_block_types=["UpBlock2D", "CrossAttnUpBlock2D"])
    model.unknown_if(f"dual_cross_attention or norm_num_groups is None or reverse_{DEPTH} is not None")
    (model / "conv_in").conv("in_channels", FIRST_WIDTH, "conv_in_kernel")
    two_layers(model / "time_embedding", FIRST_WIDTH, time)
    guidance = model.when("time_cond_proj_dim is not None") / "time_embedding.cond_proj"
    guidance.linear("time_cond_proj_dim", FIRST_WIDTH, bias=False)
    conditioning(model, time)
    block_time = f"{time} * (2 if class_embeddings_concat else 1)"
    cross_attention_down(model, block_time, at_stage("layers_per_block", "i"))
    up = up_stage(model, at_stage("layers_per_block", "-1 - i"))
    cross_attention_stage(up, block_time)
    up.resample()
    (model / "conv_norm_out").norm(FIRST_WIDTH)
    (model / "conv_out").conv(FIRST_WIDTH, "out_channels", "conv_out_kernel")


def controlnet(model: Module) -> None:
    time = f"4 * {FIRST_WIDTH}"
    (model / "conv_in").conv("in_channels", FIRST_WIDTH)
    two_layers(model / "time_embedding", FIRST_WIDTH, time)
    conditioning(model, time)
    hint, widths = model / "controlnet_cond_embedding", "conditioning_embedding_out_channels"
    (hint / "conv_in").conv("conditioning_channels", f"{widths}[0]")
    hint.loop("blocks", f"2 * len({widths}) - 2").conv(f"{widths}[i // 2]", f"{widths}[(i + 1) // 2]")
    (hint / "conv_out").conv(f"{widths}[-1]", FIRST_WIDTH)
    require_whole_heads(model, "(num_attention_heads or attention_head_dim)")
    cross_attention_down(model, time, "layers_per_block")
    width = "block_out_channels[max(i - 1, 0) // (layers_per_block + 1)]"
    model.loop("controlnet_down_blocks", f"{STAGES} * (layers_per_block + 1)").conv(width, width, 1)
    (model / "controlnet_mid_block").conv(LAST_WIDTH, LAST_WIDTH, 1)


def unet_2d(model: Module) -> None:
    time = f"(time_embedding_dim or 4 * {FIRST_WIDTH})"
    limit_to(model, time_embedding_type=["positional"], resnet_time_scale_shift=["default", "scale_shift"])
    limit_to(model, down_block_types=["DownBlock2D", "AttnDownBlock2D"], downsample_type=["conv"])
    limit_to(model, up_block_types=["UpBlock2D", "AttnUpBlock2D"], upsample_type=["conv"])
    model.unknown_if("norm_num_groups is None")
    (model / "conv_in").conv("in_channels", FIRST_WIDTH)
    two_layers(model / "time_embedding", FIRST_WIDTH, time)
    class_embedding(model, FIRST_WIDTH, time)

    def inner(width: str) -> str:
        return f"{width} - {width} % (attention_head_dim or 1)"

    for stage in (down_stage(model), up_stage(model)):
        resnet(stage.loop("resnets"), stage.layer_input, stage.width, time, may_scale=True)
        attentions = stage.loop("attentions").when(stage.is_type("Attn", "2D"))
        self_attention(attentions, stage.width, inner(stage.width))
        stage.resample()
    middle = model.when("mid_block_type is not None") / "mid_block"
    resnet(middle.loop("resnets", 2), LAST_WIDTH, LAST_WIDTH, time, may_scale=True)
    has_norm = "resnet_time_scale_shift == 'default' or attn_norm_num_groups is not None"
    self_attention((middle / "attentions.0").when("add_attention"), LAST_WIDTH, inner(LAST_WIDTH), has_norm)
    (model / "conv_norm_out").norm(FIRST_WIDTH)
    (model / "conv_out").conv(FIRST_WIDTH, "out_channels")
