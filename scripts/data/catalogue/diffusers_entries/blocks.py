"""The blocks that UNets, ControlNets and VAEs share."""

from dataclasses import dataclass

from .layout import Module, Size, at_stage

DEPTH = "transformer_layers_per_block"
STAGES = "len(block_out_channels)"
FIRST_WIDTH = "block_out_channels[0]"
LAST_WIDTH = "block_out_channels[-1]"


@dataclass(frozen=True)
class Stage:
    """One of a list of blocks at one resolution. Its layers are numbered by `j`."""

    module: Module
    way: str
    # Where its settings stand in the config's lists, which run from the finest resolution to the coarsest.
    index: str
    layers: str
    width: str
    layer_input: str

    def loop(self, name: str) -> Module:
        return self.module.loop(name, self.layers)

    def is_type(self, before: str, after: str) -> str:
        return f"{self.way}_block_types[i] == '{before}{self.way.title()}Block{after}'"

    def resample(self) -> None:
        (self.module.when(f"i < {STAGES} - 1") / f"{self.way}samplers.0.conv").conv(self.width, self.width)


def down_stage(model: Module, layers: str = "layers_per_block") -> Stage:
    width = "block_out_channels[i]"
    layer_input = "block_out_channels[i - 1 if i > 0 and j == 0 else i]"
    return Stage(model.loop("down_blocks", STAGES), "down", "i", layers, width, layer_input)


def up_stage(model: Module, layers: str = "layers_per_block", *, has_skips: bool = True) -> Stage:
    width = "block_out_channels[-1 - i]"
    layer_input = "block_out_channels[-i if i > 0 and j == 0 else -1 - i]"
    if has_skips:
        layer_input += f" + block_out_channels[-2 - i if i < {STAGES} - 1 and j == {layers} else -1 - i]"
    return Stage(model.loop("up_blocks", STAGES), "up", "-1 - i", f"{layers} + 1", width, layer_input)


def two_layers(module: Module, inputs: Size, width: Size, outputs: Size | None = None) -> None:
    (module / "linear_1").linear(inputs, width)
    (module / "linear_2").linear(width, outputs or width)


def resnet(module: Module, inputs: str, width: str, time: str | None = None, *, may_scale: bool = False) -> None:
    (module / "norm1").norm(inputs)
    (module / "conv1").conv(inputs, width)
    if time:
        scaled = f"{width} * (2 if resnet_time_scale_shift == 'scale_shift' else 1)"
        (module / "time_emb_proj").linear(time, scaled if may_scale else width)
    (module / "norm2").norm(width)
    (module / "conv2").conv(width, width)
    if inputs != width:
        (module.when(f"{inputs} != {width}") / "conv_shortcut").conv(inputs, width, 1)


def self_attention(module: Module, width: str, inner: str | None = None, has_norm: str | None = None) -> None:
    (module.when(has_norm) / "group_norm").norm(width)
    for name in ("to_q", "to_k", "to_v"):
        (module / name).linear(width, inner or width)
    (module / "to_out.0").linear(inner or width, width)


def attention(module: Module, width: str, context: str) -> None:
    (module / "to_q").linear(width, width, bias=False)
    (module / "to_k").linear(context, width, bias=False)
    (module / "to_v").linear(context, width, bias=False)
    (module / "to_out.0").linear(width, width)


def gated_feed_forward(module: Module, width: str) -> None:
    (module / "net.0.proj").linear(width, f"8 * {width}")
    (module / "net.2").linear(f"4 * {width}", width)


def transformer_block(module: Module, width: str, context: str, first_context: str | None = None) -> None:
    (module / "norm1").norm(width)
    attention(module / "attn1", width, first_context or width)
    (module / "norm2").norm(width)
    attention(module / "attn2", width, context)
    (module / "norm3").norm(width)
    gated_feed_forward(module / "ff", width)


def spatial_transformer(module: Module, width: str, stage: str, *, may_only_cross: bool) -> None:
    (module / "norm").norm(width)
    for name in ("proj_in", "proj_out"):
        (module.when("use_linear_projection") / name).tensor("weight", width, width)
        (module.when("not use_linear_projection") / name).tensor("weight", width, width, 1, 1)
        (module / name).tensor("bias", width)
    context = at_stage("cross_attention_dim", stage)
    first_context = f"{context} if {at_stage('only_cross_attention', stage)} else {width}" if may_only_cross else None
    transformer_block(module.loop("transformer_blocks", at_stage(DEPTH, stage)), width, context, first_context)
