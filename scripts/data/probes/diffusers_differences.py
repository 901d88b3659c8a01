"""The arguments of the newest diffusers that a class of an older release ignores, as `Class.argument`."""

from typing import Any

from .diffusers_samples import parameters_by_class


def ask(newest: dict[str, dict[str, Any]]) -> dict[str, Any]:
    return {
        f"{name}.{key}": facts
        for name, parameters in parameters_by_class().items()
        for key, facts in newest.get(name, {}).items()
        if key not in parameters
    }
