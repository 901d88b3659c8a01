"""The video VAE of Wan, which Qwen-Image shares."""

from .layout import Module

STAGES = "len(dim_mult)"
MOMENTS = "2 * z_dim"
CUBE = (3, 3, 3)
POINT = (1, 1, 1)


def resnet(module: Module, inputs: str, width: str) -> None:
    (module / "norm1").tensor("gamma", inputs, *POINT)
    (module / "conv1").linear(inputs, width, *CUBE)
    (module / "norm2").tensor("gamma", width, *POINT)
    (module / "conv2").linear(width, width, *CUBE)
    if inputs != width:
        (module.when(f"{inputs} != {width}") / "conv_shortcut").linear(inputs, width, *POINT)


def middle(half: Module, width: str) -> None:
    resnet(half.loop("mid_block.resnets", 2), width, width)
    attention = half / "mid_block.attentions.0"
    (attention / "norm").tensor("gamma", width, 1, 1)
    (attention / "to_qkv").conv(width, f"3 * {width}", 1)
    (attention / "proj").conv(width, width, 1)


def resampler(module: Module, width: str, outputs: str, is_temporal: str, time_outputs: str) -> None:
    (module / "resample.1").conv(width, outputs)
    (module.when(is_temporal) / "time_conv").linear(width, time_outputs, 3, 1, 1)


def encoder(half: Module, pixels: str | int) -> None:
    """Without `is_residual`, the layers and resamplers of all stages stand in one list."""
    (half / "conv_in").linear(pixels, "base_dim", *CUBE)
    period = "(num_res_blocks + 1)"
    blocks = half.loop("down_blocks", f"{STAGES} if is_residual else {STAGES} * {period} - 1")
    blocks.unknown_if("attn_scales")
    flat, staged = blocks.when("not is_residual"), blocks.when("is_residual")
    for stage, place, layers, sampler in (
        (
            f"i // {period}",
            f"i % {period}",
            flat.when(f"i % {period} < num_res_blocks"),
            flat.when(f"i % {period} == num_res_blocks"),
        ),
        ("i", "j", staged.loop("resnets", "num_res_blocks"), staged.when(f"i < {STAGES} - 1") / "downsampler"),
    ):
        width = f"base_dim * dim_mult[{stage}]"
        inputs = f"base_dim * (dim_mult[{stage}] if {place} > 0 else dim_mult[{stage} - 1] if i > 0 else 1)"
        resnet(layers, inputs, width)
        resampler(sampler, width, width, f"temperal_downsample[{stage}]", width)
    last = "base_dim * dim_mult[-1]"
    middle(half, last)
    (half / "norm_out").tensor("gamma", last, *POINT)
    (half / "conv_out").linear(last, MOMENTS, *CUBE)


def decoder(half: Module, base: str, pixels: str | int) -> None:
    (half / "conv_in").linear("z_dim", f"{base} * dim_mult[-1]", *CUBE)
    middle(half, f"{base} * dim_mult[-1]")
    stage, width = half.loop("up_blocks", STAGES), f"{base} * dim_mult[-1 - i]"
    inputs = f"({base} * dim_mult[-i] // (1 if is_residual else 2) if i > 0 and j == 0 else {width})"
    resnet(stage.loop("resnets", "num_res_blocks + 1"), inputs, width)
    inner, is_temporal = stage.when(f"i < {STAGES} - 1"), "temperal_downsample[-1 - i]"
    resampler(inner.when("not is_residual") / "upsamplers.0", width, f"{width} // 2", is_temporal, f"2 * {width}")
    resampler(inner.when("is_residual") / "upsampler", width, width, is_temporal, f"2 * {width}")
    (half / "norm_out").tensor("gamma", f"{base} * dim_mult[0]", *POINT)
    (half / "conv_out").linear(f"{base} * dim_mult[0]", pixels, *CUBE)


def autoencoder(model: Module, decoder_base: str, inputs: str | int, outputs: str | int) -> None:
    encoder(model / "encoder", inputs)
    (model / "quant_conv").linear(MOMENTS, MOMENTS, *POINT)
    (model / "post_quant_conv").linear("z_dim", "z_dim", *POINT)
    decoder(model / "decoder", decoder_base, outputs)


def autoencoder_wan(model: Module) -> None:
    autoencoder(model, "(decoder_base_dim or base_dim)", "in_channels", "out_channels")


def autoencoder_qwen_image(model: Module) -> None:
    autoencoder(model, "base_dim", "input_channels", "input_channels")
    # It has no such field, and ignores one in its config.
    model.unknown_if("is_residual")
    rows = model.facts["tensors"]
    rows[:] = [row for row in rows if "is_residual" not in row.get("if", "").split(" and ")]
