"""The model types of transformers, and the classes of each."""

import importlib
from typing import Any

import transformers
from transformers import CONFIG_MAPPING, PreTrainedModel
from transformers.activations import ACT2FN
from transformers.models.auto import modeling_auto
from transformers.models.auto.auto_factory import _BaseAutoModelClass


def model_types() -> list[str]:
    return sorted(CONFIG_MAPPING.keys())


def auto_classes(model_type: str) -> dict[str, str]:
    """The class that each auto class picks for a type. Where `architectures` decides, the first."""
    autos: dict[str, Any] = {
        name: c for name, c in vars(modeling_auto).items() if isinstance(c, type) and issubclass(c, _BaseAutoModelClass)
    }
    tables = {
        name: auto._model_mapping._model_mapping for name, auto in autos.items() if auto._model_mapping is not None
    }
    picks = {name: table[model_type] for name, table in sorted(tables.items()) if model_type in table}
    return {name: pick if isinstance(pick, str) else pick[0] for name, pick in picks.items() if name[0] != "_"}


def _import(name: str) -> Any:
    """None for a class that needs a package that is not installed."""
    try:
        found = getattr(transformers, name)
    except (AttributeError, ImportError, RuntimeError):
        return None
    return found if isinstance(found, type) and issubclass(found, PreTrainedModel) else None


def model_classes(model_type: str) -> dict[str, Any]:
    """The base model first, since the others are likely to contain it."""
    config_class = CONFIG_MAPPING[model_type]
    package = importlib.import_module(config_class.__module__).__name__.split(".")[2]
    picked = list(auto_classes(model_type).values())
    exported = [
        name
        for name, module in transformers._class_to_module.items()
        if module.startswith(f"models.{package}.modeling")
    ]
    classes = {
        name: _import(name)
        for name in dict.fromkeys([*picked, *sorted(exported)])
        if "pretrainedmodel" not in name.lower()
    }
    chosen = {name: c for name, c in classes.items() if c and (name in picked or c.config_class is config_class)}
    base = auto_classes(model_type).get("AutoModel")
    return dict(sorted(chosen.items(), key=lambda item: (item[0] != base, not item[0].endswith("Model"))))


def activations() -> tuple[frozenset[str], frozenset[str]]:
    """Those that own no tensors, and those that do."""
    owning = frozenset(name for name in ACT2FN if ACT2FN[name].state_dict())
    return frozenset(ACT2FN) - owning, owning
