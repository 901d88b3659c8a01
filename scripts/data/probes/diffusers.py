"""The classes that a release of diffusers exports, whether or not their optional packages are installed."""

import diffusers


def ask(_: None) -> dict[str, list[str]]:
    return {"class": [name for name in diffusers.__all__ if name[0].isupper() and not name.startswith("Flax")]}
