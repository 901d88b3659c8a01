"""What people and their tools do to a saved folder. Some of it is harmless."""

from random import Random

from . import adapters, configs, files, quantized, tensors
from .case import Change

FAMILIES: dict[str, list[Change]] = {
    "tensors": tensors.CHANGES,
    "config": configs.CHANGES,
    "files": files.CHANGES,
    "quantized": [quantized.quantize],
    "adapter": [adapters.add_adapter],
}
WEIGHTS = [5, 4, 3, 5, 3]


def draw_change(random: Random) -> tuple[str, Change]:
    [family] = random.choices(list(FAMILIES), WEIGHTS)
    return family, random.choice(FAMILIES[family])
