"""The UNets and the VAE that add a time axis to those for images."""

from .blocks import (
    DEPTH,
    FIRST_WIDTH,
    LAST_WIDTH,
    Stage,
    down_stage,
    gated_feed_forward,
    resnet,
    self_attention,
    transformer_block,
    two_layers,
    up_stage,
)
from .layout import Module, at_stage, limit_to
from .unets import require_whole_heads
from .vaes import encoder

TIME = f"4 * {FIRST_WIDTH}"
ALONG_TIME = (3, 1, 1)


def video_resnet(module: Module, inputs: str, width: str, time: str | None = None) -> None:
    resnet(module / "spatial_res_block", inputs, width, time)
    temporal = module / "temporal_res_block"
    for number in (1, 2):
        (temporal / f"norm{number}").norm(width)
        (temporal / f"conv{number}").linear(width, width, *ALONG_TIME)
    if time:
        (temporal / "time_emb_proj").linear(time, width)
    (module / "time_mixer").tensor("mix_factor", 1)


def projections(module: Module, width: str, inner: str) -> None:
    (module / "norm").norm(width)
    (module / "proj_in").linear(width, inner)
    (module / "proj_out").linear(inner, width)


def video_transformer(module: Module, width: str, stage: str) -> None:
    context, depth = at_stage("cross_attention_dim", stage), at_stage(DEPTH, stage)
    projections(module, width, width)
    transformer_block(module.loop("transformer_blocks", depth), width, context)
    temporal = module.loop("temporal_transformer_blocks", depth)
    (temporal / "norm_in").norm(width)
    gated_feed_forward(temporal / "ff_in", width)
    transformer_block(temporal, width, context)
    two_layers(module / "time_pos_embed", width, f"4 * {width}", width)
    (module / "time_mixer").tensor("mix_factor", 1)


def unet_ends(model: Module, family: str) -> None:
    limit_to(model, down_block_types=[f"DownBlock{family}", f"CrossAttnDownBlock{family}"])
    limit_to(model, up_block_types=[f"UpBlock{family}", f"CrossAttnUpBlock{family}"])
    (model / "conv_in").conv("in_channels", FIRST_WIDTH)
    two_layers(model / "time_embedding", FIRST_WIDTH, TIME)
    (model / "conv_norm_out").norm(FIRST_WIDTH)
    (model / "conv_out").conv(FIRST_WIDTH, "out_channels")


def attentions(stage: Stage, family: str, name: str = "attentions") -> Module:
    return stage.loop(name).when(stage.is_type("CrossAttn", family))


def unet_spatio_temporal(model: Module) -> None:
    unet_ends(model, "SpatioTemporal")
    require_whole_heads(model, "num_attention_heads")
    model.unknown_if(f"is_list({DEPTH}) and any([is_list({DEPTH}[i]) for i in range(len({DEPTH}))])")
    two_layers(model / "add_embedding", "projection_class_embeddings_input_dim", TIME)
    down = down_stage(model, at_stage("layers_per_block", "i"))
    for stage in (down, up_stage(model, at_stage("layers_per_block", "-1 - i"))):
        video_resnet(stage.loop("resnets"), stage.layer_input, stage.width, TIME)
        video_transformer(attentions(stage, "SpatioTemporal"), stage.width, stage.index)
        stage.resample()
    video_resnet(model.loop("mid_block.resnets", 2), LAST_WIDTH, LAST_WIDTH, TIME)
    video_transformer(model / "mid_block.attentions.0", LAST_WIDTH, "-1")


def temporal_convs(module: Module, width: str) -> None:
    for number in (1, 2, 3, 4):
        (module / f"conv{number}.0").norm(width)
        (module / f"conv{number}.{2 if number == 1 else 3}").linear(width, width, *ALONG_TIME)


def single_transformer(module: Module, width: str, context: str | None = None, inner: str | None = None) -> None:
    projections(module, width, inner or width)
    transformer_block(module / "transformer_blocks.0", inner or width, context or inner or width)


def unet_3d_condition(model: Module) -> None:
    unet_ends(model, "3D")
    require_whole_heads(model, "attention_head_dim")
    model.unknown_if("norm_num_groups is None or time_cond_proj_dim is not None")
    single_transformer(model / "transformer_in", FIRST_WIDTH, inner="8 * attention_head_dim")
    for stage in (down_stage(model), up_stage(model)):
        resnet(stage.loop("resnets"), stage.layer_input, stage.width, TIME)
        temporal_convs(stage.loop("temp_convs"), stage.width)
        single_transformer(attentions(stage, "3D"), stage.width, "cross_attention_dim")
        single_transformer(attentions(stage, "3D", "temp_attentions"), stage.width)
        stage.resample()
    middle = model / "mid_block"
    resnet(middle.loop("resnets", 2), LAST_WIDTH, LAST_WIDTH, TIME)
    temporal_convs(middle.loop("temp_convs", 2), LAST_WIDTH)
    single_transformer(middle / "attentions.0", LAST_WIDTH, "cross_attention_dim")
    single_transformer(middle / "temp_attentions.0", LAST_WIDTH)


def autoencoder_temporal_decoder(model: Module) -> None:
    moments = "2 * latent_channels"
    encoder(model / "encoder", moments, has_attention=None)
    (model / "quant_conv").conv(moments, moments, 1)
    half = model / "decoder"
    (half / "conv_in").conv("latent_channels", LAST_WIDTH)
    video_resnet(half.loop("mid_block.resnets", "layers_per_block"), LAST_WIDTH, LAST_WIDTH)
    self_attention(half / "mid_block.attentions.0", LAST_WIDTH)
    stage = up_stage(half, has_skips=False)
    video_resnet(stage.loop("resnets"), stage.layer_input, stage.width)
    stage.resample()
    (half / "conv_norm_out").norm(FIRST_WIDTH)
    (half / "conv_out").conv(FIRST_WIDTH, "out_channels")
    (half / "time_conv_out").linear("out_channels", "out_channels", *ALONG_TIME)
