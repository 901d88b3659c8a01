"""What a class says of itself. A built model says more, since constructors add to it."""

from typing import Any

from vllm.model_executor.models import interfaces, interfaces_base

from .subject import Json


def is_backend(cls: type) -> bool:
    return any(base.__module__.startswith("vllm.model_executor.models.transformers") for base in cls.__mro__)


def is_pooling(cls: type) -> bool:
    return bool(interfaces_base.is_pooling_model(cls))


def renames_of(mapper: Any) -> list[list[str | None]]:
    return [
        [kind, getattr(old, "pattern", old), new]
        for kind in ("regex", "substr", "prefix", "suffix")
        for old, new in getattr(mapper, f"orig_to_new_{kind}", {}).items()
        if new is None or isinstance(new, str)
    ]


def facts(cls: type, model: Any) -> Json:
    owner = cls if model is None else model
    packed = getattr(owner, "packed_modules_mapping", None)
    return {
        "backend": is_backend(cls),
        "multimodal": bool(interfaces.supports_multimodal(cls)),
        "renames": renames_of(getattr(owner, "hf_to_vllm_mapper", None)),
        "packed": {name: list(pieces) for name, pieces in sorted(packed.items())} if isinstance(packed, dict) else {},
    }
