"""The parts of each pipeline class of the newest diffusers, and its other classes."""

import inspect
from collections import defaultdict
from contextlib import suppress
from typing import Any

import diffusers


def public_classes(base: type) -> dict[str, Any]:
    """A class whose optional packages are not installed is a placeholder or fails to import, and is left out."""
    members = {}
    for name in sorted(diffusers.__all__):
        with suppress(RuntimeError):
            members[name] = getattr(diffusers, name, None)
    return {
        name: member
        for name, member in members.items()
        if inspect.isclass(member) and issubclass(member, base) and member is not base
    }


def parts_of(pipeline: Any) -> str:
    expected, _ = pipeline._get_signature_keys(pipeline)
    return " ".join(name + "?" * (name in pipeline._optional_components) for name in expected)


def ask(_: None) -> dict[str, Any]:
    by_parts: dict[str, list[str]] = defaultdict(list)
    for name, pipeline in public_classes(diffusers.DiffusionPipeline).items():
        by_parts[parts_of(pipeline)].append(name)
    models = list(public_classes(diffusers.ModelMixin))
    # By name, so that those that need an optional package are listed too.
    schedulers = sorted(name for name in diffusers.__all__ if "Scheduler" in name and not name.startswith("Flax"))
    return {"classes": {"pipelines": sorted(by_parts.items()), "models": models, "schedulers": schedulers}}
