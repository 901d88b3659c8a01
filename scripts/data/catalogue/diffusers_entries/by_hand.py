"""The entries that are too hard to learn. Each must agree with fresh builds, or generating fails."""

from collections.abc import Callable
from random import Random

from ..expand import expand
from ..expression import Json
from ..verify import disagreements
from . import unets, vaes, videos, wan
from .draws import draw
from .layout import Module
from .library import build, shapes_of

LAYOUTS: dict[str, Callable[[Module], None]] = {
    "AutoencoderKL": vaes.autoencoder_kl,
    "AutoencoderKLQwenImage": wan.autoencoder_qwen_image,
    "AutoencoderKLTemporalDecoder": videos.autoencoder_temporal_decoder,
    "AutoencoderKLWan": wan.autoencoder_wan,
    "AutoencoderTiny": vaes.autoencoder_tiny,
    "ControlNetModel": unets.controlnet,
    "UNet2DConditionModel": unets.unet_2d_condition,
    "UNet2DModel": unets.unet_2d,
    "UNet3DConditionModel": videos.unet_3d_condition,
    "UNetSpatioTemporalConditionModel": videos.unet_spatio_temporal,
    "VQModel": vaes.vq_model,
}
DRAWS = 120


def verify(entry: Json) -> None:
    name, random = entry["type"], Random(0)
    unseen = {row["name"] for row in entry["classes"][name]["tensors"]}
    for config in [{}, *(draw(entry["defaults"], random) for _ in range(DRAWS))]:
        try:
            built = shapes_of(build(name, config))
        except Exception:  # The library refused the draw.
            continue
        expected = expand(entry, name, config, lambda _: None)
        for wrong in disagreements(expected, built):
            raise AssertionError(f"{name}: {wrong.name} {wrong.detail}, given {config}")
        unseen -= {tensor.row for stored, tensor in expected.tensors.items() if expected.vouches_for(stored)}
    if unseen:
        raise AssertionError(f"{name}: no build showed {sorted(unseen)}")


def add_written(entry: Json) -> None:
    model = Module()
    LAYOUTS[entry["type"]](model)
    entry["classes"][entry["type"]] = model.facts
    verify(entry)
