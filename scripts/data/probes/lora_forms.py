"""What `load_lora_weights` does with each form of names in a LoRA file: it loads, drops or refuses those tensors."""

import copy
import logging
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import diffusers
import torch
import transformers
from diffusers import loaders

Shapes = dict[str, tuple[int, ...]]
# The sound tensors of a file, and those whose fate is asked.
Sample = tuple[Shapes, Shapes]

FATES = ("loads", "drops", "refuses")
WIDTH = 8
KOHYA = ("lora_down.weight", "lora_up.weight")
PEFT = ("lora_A.weight", "lora_B.weight")


def pair(module: str, names: tuple[str, str] = PEFT, sizes: tuple[int, int] = (WIDTH, WIDTH)) -> Shapes:
    return {f"{module}.{names[0]}": (2, sizes[0]), f"{module}.{names[1]}": (sizes[1], 2)}


def kohya(module: str, sizes: tuple[int, int] = (WIDTH, WIDTH)) -> Shapes:
    return {**pair(module, KOHYA, sizes), f"{module}.alpha": ()}


def convolution(module: str, channels: tuple[int, int], kernel: int) -> Shapes:
    down, up = (2, channels[0], kernel, kernel), (channels[1], 2, 1, 1)
    return {f"{module}.{KOHYA[0]}": down, f"{module}.{KOHYA[1]}": up, f"{module}.alpha": ()}


def kohya_forms(module: str, other: str) -> dict[str, Sample]:
    sound = kohya(module)
    loha = {**pair(module, ("hada_w1_b", "hada_w1_a")), **pair(module, ("hada_w2_b", "hada_w2_a"))}
    return {
        "plain": ({}, sound),
        "loha": ({f"{module}.alpha": ()}, loha),
        "lokr": ({f"{module}.alpha": ()}, {f"{module}.lokr_w1": (2, 2), f"{module}.lokr_w2": (4, 4)}),
        "oft": ({f"{module}.alpha": ()}, {f"{module}.oft_blocks": (2, 4, 4)}),
        "ia3": ({}, {f"{module}.weight": (WIDTH,), f"{module}.on_input": ()}),
        "difference": (sound, {f"{other}.diff": (WIDTH, WIDTH)}),
        "dora": (sound, {f"{module}.dora_scale": (WIDTH, 1)}),
        "peft-factors": ({}, pair(module)),
        "embedding": (sound, {"bundle_emb.style.clip_l": (1, WIDTH)}),
    }


def diffusers_forms(part: str, module: str) -> dict[str, Sample]:
    sound = pair(f"{part}.{module}")
    return {
        "plain": ({}, sound),
        "peft-wrapper": ({}, pair(f"{part}.base_model.model.{module}")),
        "compiled": ({}, pair(f"{part}._orig_mod.{module}")),
        "parallel": ({}, pair(f"{part}.module.{module}")),
        "doubled": ({}, pair(f"{part}.{part}.{module}")),
        "adapter-name": ({}, pair(f"{part}.{module}", ("lora_A.default.weight", "lora_B.default.weight"))),
        "old-factors": ({}, pair(f"{part}.{module}", ("lora.down.weight", "lora.up.weight"))),
        "no-part": ({}, pair(module)),
        "peft-file": ({}, pair(f"base_model.model.{module}")),
        "alpha": (sound, {f"{part}.{module}.alpha": ()}),
        "base-layer": (sound, {f"{part}.{module}.base_layer.weight": (WIDTH, WIDTH)}),
    }


def unet_forms() -> Iterator[tuple[str, dict[str, Sample]]]:
    block = "down_blocks.0.attentions.0.transformer_blocks.0.attn1"
    flat = "lora_unet_" + block.replace(".", "_")
    sound = kohya(f"{flat}_to_q")
    original = kohya("lora_unet_input_blocks_1_1_transformer_blocks_0_attn1_to_q")
    conv = "lora_unet_down_blocks_0_resnets_0_conv1"
    yield "unet", diffusers_forms("unet", f"{block}.to_q")
    yield (
        "kohya-unet",
        {
            **kohya_forms(f"{flat}_to_q", f"{flat}_to_k"),
            "tucker": (convolution(conv, (WIDTH, WIDTH), 1), {f"{conv}.lora_mid.weight": (2, 2, 3, 3)}),
            "outer-convolution": (sound, convolution("lora_unet_conv_in", (4, WIDTH), 3)),
            "time-embedding": (sound, kohya("lora_unet_time_embedding_linear_1", (WIDTH, 4 * WIDTH))),
            "original-outer": (original, kohya("lora_unet_time_embed_0", (WIDTH, 4 * WIDTH))),
            "lycoris-prefix": ({}, kohya(flat.replace("lora_unet", "lycoris") + "_to_q")),
        },
    )


def flux_forms() -> Iterator[tuple[str, dict[str, Sample]]]:
    module = "lora_unet_double_blocks_0_img_attn_proj"
    sound = kohya(module)
    last = kohya("lora_unet_final_layer_linear", (WIDTH, 4))
    modulation = kohya("lora_unet_final_layer_adaLN_modulation_1", (WIDTH, 2 * WIDTH))
    yield "transformer", diffusers_forms("transformer", "transformer_blocks.0.attn.to_q")
    yield (
        "kohya-flux",
        {
            **kohya_forms(module, module.replace("img", "txt")),
            "final-layer": (sound, {**last, **modulation}),
            "half-final-layer": (sound, last),
            "embedder": (sound, kohya("lora_unet_img_in", (4, WIDTH))),
            "t5": (sound, kohya("lora_te3_encoder_block_0_layer_0_SelfAttention_q")),
        },
    )
    block = "lora_transformer_single_transformer_blocks_0"
    query = f"{block}_attn_to_q"
    beyond = (kohya(query), kohya(f"{block}_proj_mlp", (WIDTH, 4 * WIDTH)))
    yield "onetrainer-flux", {**kohya_forms(query, f"{block}_attn_to_k"), "beyond-attention": beyond}


def pipelines() -> Iterator[tuple[Any, dict[str, Any], Iterator[tuple[str, dict[str, Sample]]]]]:
    """The mixin that gives a pipeline `load_lora_weights`, tiny parts for it, and the forms to try."""
    sizes = {"hidden_size": WIDTH, "intermediate_size": WIDTH, "num_attention_heads": 2, "num_hidden_layers": 1}
    config = transformers.CLIPTextConfig(vocab_size=8, bos_token_id=0, eos_token_id=2, **sizes)
    clip = transformers.CLIPTextModel(config)
    encoders = {"text_encoder": clip, "text_encoder_2": copy.deepcopy(clip)}
    unet = diffusers.UNet2DConditionModel(
        block_out_channels=(WIDTH,),
        down_block_types=("CrossAttnDownBlock2D",),
        up_block_types=("UpBlock2D",),
        layers_per_block=1,
        norm_num_groups=2,
        cross_attention_dim=WIDTH,
        attention_head_dim=2,
    )
    yield loaders.StableDiffusionXLLoraLoaderMixin, {"unet": unet, **encoders}, unet_forms()
    tiny = {"num_layers": 1, "attention_head_dim": 4, "num_attention_heads": 2, "in_channels": 4}
    joint = {**tiny, "joint_attention_dim": WIDTH}
    flux = diffusers.FluxTransformer2DModel(num_single_layers=1, pooled_projection_dim=WIDTH, **joint)
    yield loaders.FluxLoraLoaderMixin, {"transformer": flux, **encoders}, flux_forms()
    sd3 = {"pooled_projection_dim": WIDTH, "caption_projection_dim": WIDTH, "pos_embed_max_size": 4}
    others = [
        ("SD3", "SD3Transformer2DModel", {**joint, **sd3}, "transformer_blocks.0.attn.to_q"),
        ("Wan", "WanTransformer3DModel", {**tiny, "text_dim": WIDTH, "ffn_dim": WIDTH}, "blocks.0.attn1.to_q"),
        ("QwenImage", "QwenImageTransformer2DModel", joint, "transformer_blocks.0.attn.to_q"),
    ]
    for name, model, arguments, module in others:
        if hasattr(loaders, f"{name}LoraLoaderMixin"):
            parts = {"transformer": getattr(diffusers, model)(**arguments), **encoders}
            forms = iter([("transformer", diffusers_forms("transformer", module))])
            yield getattr(loaders, f"{name}LoraLoaderMixin"), parts, forms


def filled(shapes: Shapes, value: float) -> dict[str, torch.Tensor]:
    return {name: torch.full(shape, value) for name, shape in shapes.items()}


def state_after(mixin: Any, parts: dict[str, Any], tensors: dict[str, torch.Tensor]) -> list[float]:
    """A number for each parameter and scale of the pipeline, once it has loaded these tensors."""
    own = copy.deepcopy(parts)
    pipeline = type("Pipeline", (mixin,), {**own, "components": own, "hf_device_map": None})()
    torch.manual_seed(0)
    pipeline.load_lora_weights(dict(sorted(tensors.items())))
    modules = [module for part in own.values() for module in part.modules()]
    scales = [float(scale) for module in modules for scale in scales_of(module)]
    values = [value for module in modules for value in module.parameters(recurse=False) if not value.is_meta]
    return scales + [float(value.detach().sum()) for value in values]


def scales_of(module: Any) -> list[Any]:
    scaling = getattr(module, "scaling", None)
    return list(scaling.values()) if isinstance(scaling, dict) else []


def fate_of(load: Callable[[dict[str, torch.Tensor]], list[float]], sample: Sample) -> str:
    """Tensors are dropped if the pipeline is the same whatever their values."""
    sound, asked = sample
    try:
        first, second = (load({**filled(sound, 1.0), **filled(asked, value)}) for value in (2.0, 3.0))
    except Exception:
        return "refuses"
    return "drops" if first == second else "loads"


def ask(_: None) -> dict[str, list[str]]:
    diffusers.logging.set_verbosity(logging.CRITICAL)
    fates: dict[str, set[str]] = {}
    for mixin, parts, families in pipelines():
        for family, forms in families:
            for form, sample in forms.items():
                fates.setdefault(f"{family}/{form}", set()).add(fate_of(partial(state_after, mixin, parts), sample))
    # A file does not say which pipeline with a transformer it is for, so the mildest fate stands.
    mildest = {form: min(found, key=FATES.index) for form, found in fates.items()}
    return {fate: [form for form in mildest if mildest[form] == fate] for fate in FATES}
