"""The image autoencoders."""

from .blocks import FIRST_WIDTH, LAST_WIDTH, STAGES, down_stage, resnet, self_attention, up_stage
from .layout import Module, limit_to


def middle(half: Module, has_attention: str | None) -> None:
    resnet(half.loop("mid_block.resnets", 2), LAST_WIDTH, LAST_WIDTH)
    self_attention((half / "mid_block.attentions.0").when(has_attention), LAST_WIDTH)


def encoder(half: Module, outputs: str, has_attention: str | None = "mid_block_add_attention") -> None:
    limit_to(half, down_block_types=["DownEncoderBlock2D"])
    half.unknown_if(f"len(down_block_types) != {STAGES}")
    (half / "conv_in").conv("in_channels", FIRST_WIDTH)
    stage = down_stage(half)
    resnet(stage.loop("resnets"), stage.layer_input, stage.width)
    stage.resample()
    middle(half, has_attention)
    (half / "conv_norm_out").norm(LAST_WIDTH)
    (half / "conv_out").conv(LAST_WIDTH, outputs)


def decoder(half: Module) -> None:
    limit_to(half, up_block_types=["UpDecoderBlock2D"])
    half.unknown_if(f"len(up_block_types) != {STAGES}")
    (half / "conv_in").conv("latent_channels", LAST_WIDTH)
    middle(half, "mid_block_add_attention")
    stage = up_stage(half, has_skips=False)
    resnet(stage.loop("resnets"), stage.layer_input, stage.width)
    stage.resample()
    (half / "conv_norm_out").norm(FIRST_WIDTH)
    (half / "conv_out").conv(FIRST_WIDTH, "out_channels")


def autoencoder_kl(model: Module) -> None:
    moments = "2 * latent_channels"
    encoder(model / "encoder", moments)
    decoder(model / "decoder")
    (model.when("use_quant_conv") / "quant_conv").conv(moments, moments, 1)
    (model.when("use_post_quant_conv") / "post_quant_conv").conv("latent_channels", "latent_channels", 1)


def vq_model(model: Module) -> None:
    code = "vq_embed_dim or latent_channels"
    encoder(model / "encoder", "latent_channels")
    (model / "quant_conv").conv("latent_channels", code, 1)
    (model / "quantize.embedding").tensor("weight", "num_vq_embeddings", code)
    (model / "post_quant_conv").conv(code, "latent_channels", 1)
    decoder(model / "decoder")
    limit_to(model / "decoder", norm_type=["group"])


def tiny_half(half: Module, widths: str, inputs: str, outputs: str, count: str, strided: str, empty: str) -> None:
    """One list holds its convolutions, its blocks and, at the places in `empty`, layers with no tensors."""
    width = f"{widths}[0]"
    half.unknown_if(f"min({widths}) != max({widths})")
    layer = half.loop("layers", count)
    layer.when("i == 0").conv(inputs, width)
    layer.when(f"i in {strided}").linear(width, width, 3, 3, bias=False)
    layer.when(f"i == {count} - 1").conv(width, outputs)
    block = layer.when(f"i > 0 and i < {count} - 1 and i not in {strided}").when(empty and f"i not in {empty}")
    for number in (0, 2, 4):
        (block / f"conv.{number}").conv(width, width)


def autoencoder_tiny(model: Module) -> None:
    down, up = "num_encoder_blocks", "num_decoder_blocks"
    tiny_half(
        model / "encoder",
        "encoder_block_out_channels",
        "in_channels",
        "latent_channels",
        count=f"sum({down}) + len({down}) + 1",
        strided=f"[sum({down}[:j + 1]) + j + 1 for j in range(len({down}) - 1)]",
        empty="",
    )
    tiny_half(
        model / "decoder",
        "decoder_block_out_channels",
        "latent_channels",
        "out_channels",
        count=f"sum({up}) + 2 * len({up}) + 1",
        strided=f"[sum({up}[:j + 1]) + 2 * j + 3 for j in range(len({up}) - 1)]",
        empty=f"[sum({up}[:j]) + 2 * j if j > 0 else 1 for j in range(len({up}))]",
    )
