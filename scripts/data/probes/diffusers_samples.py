"""The constructor arguments of the models, schedulers and pipelines of the newest diffusers, with their defaults."""

import inspect
import json
from typing import Any

import diffusers

from .diffusers_tables import public_classes


def parameters_by_class() -> dict[str, dict[str, inspect.Parameter]]:
    """`from_config` passes on only the keys that a constructor names, whether or not it takes `**kwargs`."""
    classes = public_classes(diffusers.ConfigMixin)
    bases = (diffusers.ModelMixin, diffusers.SchedulerMixin, diffusers.DiffusionPipeline)
    return {
        name: dict(inspect.signature(cls.__init__).parameters)
        for name, cls in classes.items()
        if issubclass(cls, bases)
    }


def default_of(parameter: inspect.Parameter) -> dict[str, Any]:
    if parameter.default is parameter.empty:
        return {}
    return {"default": json.loads(json.dumps(parameter.default, default=str), parse_constant=str)}


def ask(_: object) -> dict[str, dict[str, Any]]:
    return {
        name: {key: default_of(each) for key, each in parameters.items() if each.kind is not each.VAR_KEYWORD}
        for name, parameters in parameters_by_class().items()
    }
