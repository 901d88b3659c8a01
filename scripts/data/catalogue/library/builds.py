"""Builds transformers' configs and models as its loader does, on the meta device, traced or plain."""

import copy
import linecache
import re
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import torch
import transformers
from huggingface_hub import dataclasses as strict_dataclasses
from transformers import PreTrainedModel, initialization
from transformers.models.auto.auto_factory import _BaseAutoModelClass

from ..expression import Json
from ..tracing.recorder import Recording, recording
from ..tracing.sample import BuildError, Nested, Sample, sample_of
from ..tracing.shadows import shadow
from ..tracing.tensors import patch_torch
from ..tracing.values import traced
from .configs import class_constants, fields_of, patch_configs, start_tracing

CPU_SECONDS_A_BUILD = 8

_ARCHITECTURE_MODULE = re.compile(
    r"transformers\.(models\.(?!auto\.)\w+\.(modeling|configuration)_\w+|backbone_utils)$"
)
_user_modules: set[str] = set()
_shadowed: set[str] = set()


@cache
def patch_library() -> None:
    """Leaves out what does not bear on tensors: weights' values, the choice of kernels, and generation."""
    transformers.logging.set_verbosity(transformers.logging.CRITICAL)
    patch_torch()
    patch_configs()
    for name in dir(initialization):
        if name.endswith("_") and not name.startswith("_"):
            setattr(initialization, name, lambda tensor, *_, **__: tensor)
    generation = transformers.GenerationConfig()
    defaults = generation._get_default_generation_params()
    transformers.GenerationConfig.from_model_config = classmethod(lambda *_: copy.copy(generation))
    transformers.GenerationConfig._get_default_generation_params = staticmethod(lambda: defaults)
    transformers.PreTrainedConfig.__repr__ = object.__repr__  # Log messages spell a config out even when they are off.
    _remember_type_checks()
    PreTrainedModel.init_weights = lambda _: None
    PreTrainedModel._check_and_adjust_attn_implementation = lambda *_, **__: "eager"
    PreTrainedModel._check_and_adjust_experts_implementation = lambda *_, **__: "eager"
    from_config = PreTrainedModel._from_config.__func__

    def from_config_noted(model_class: Any, /, config: Any, **named: Any) -> Any:
        model = from_config(model_class, config, **named)
        caller = sys._getframe(1)
        if issubclass(auto := caller.f_locals.get("cls", object), _BaseAutoModelClass):
            model._made_by = auto.__name__
        return model

    PreTrainedModel._from_config = classmethod(from_config_noted)


def _remember_type_checks() -> None:
    """Checking the type of each field is most of the time that making a config takes."""
    check, passed = strict_dataclasses.type_validator, set()

    def check_once(name: str, value: Any, expected: Any) -> None:
        key = (name, id(expected), type(value), repr(value))
        if key not in passed:
            check(name, value, expected)
            passed.add(key)

    strict_dataclasses.type_validator = check_once


def trace_module(name: str) -> None:
    """Traces a module from outside the library too."""
    _user_modules.add(name)
    _shadow_new_modules.cache_clear()


@cache
def _shadow_new_modules(_module_count: int) -> int:
    for name in list(sys.modules):
        if name not in _shadowed and (name in _user_modules or _ARCHITECTURE_MODULE.match(name)):
            shadow(sys.modules[name])
            _shadowed.add(name)
    return len(_shadowed)


def _out_of_time(*_: object) -> None:
    raise TimeoutError("the build took too long")


@contextmanager
def _refusals(notes: Recording) -> Iterator[None]:
    signal.signal(signal.SIGVTALRM, _out_of_time)
    signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS_A_BUILD)
    try:
        yield
    except Exception as error:
        cause = error.__cause__ or error
        lines = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(cause.__traceback__)]
        file, line = next((place for place in reversed(lines) if "/models/" in place[0]), lines[-1])
        near = "".join(linecache.getline(file, line + offset) for offset in (0, -1, 1, -2, 2, -3, 3, -4))
        tests = [event for event in notes.events({}) if event.kind == "test" and event.outcome]
        nulls = [match[1] for event in tests if (match := re.fullmatch(r"\((\S+) is None\)", event.formula))]
        words = re.findall(r"\w+", f"{near} {cause}")
        message = f"{type(cause).__name__}: {cause}"
        raise BuildError(message, list(dict.fromkeys(words)), list(dict.fromkeys(reversed(nulls)))) from None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def make_config(config_class: Any, config: Json) -> Any:
    with _refusals(Recording()):
        return config_class(**copy.deepcopy(config))


def try_config(config_class: Any, config: Json) -> Any:
    """None if the config is refused."""
    try:
        return make_config(config_class, config)
    except BuildError:
        return None


def construct(model_class: Any, config: Any) -> Any:
    text_class = config.sub_configs.get("text_config")
    if text_class is not None and model_class.config_class is text_class:
        config = config.text_config
    with torch.device("meta"), initialization.meta_device_safe_creation_ops():
        return model_class(config)


def _nested_models(model: Any) -> Iterator[Nested]:
    for at, module in model.named_modules():
        state = vars(module.config) if isinstance(module, PreTrainedModel) else {}
        if "_traced_as" in state and (at or state["_traced_as"]):
            auto = getattr(module, "_made_by", None)
            yield Nested(at, type(module).__name__, state["_traced_as"][:-1], auto)


def build_model(config_class: Any, model_class: Any, config: Json, *, trace: bool = True) -> Sample:
    shadowed = _shadow_new_modules(len(sys.modules))
    made = make_config(config_class, config)
    fields = fields_of(made)
    if trace:
        start_tracing(made)
    with recording() as notes, _refusals(notes):
        model = construct(model_class, made)
    if _shadow_new_modules(len(sys.modules)) > shadowed:
        # A tower's module was first imported by this build, and so ran untraced.
        return build_model(config_class, model_class, config, trace=trace)
    with _refusals(notes):
        sample = sample_of(model, config, fields, notes)
    sample.ties = list(dict.fromkeys([*getattr(model, "all_tied_weights_keys", {}).items(), *sample.ties]))
    sample.nested = list(_nested_models(model))
    return sample


def _with_formulas(config: Json, prefix: str = "") -> Json:
    def wrap(name: str, value: Any) -> Any:
        if name in ("model_type", "per_layer_config", "id2label", "rope_parameters") or not name.isidentifier():
            return copy.deepcopy(value)
        return _with_formulas(value, f"{prefix}{name}.") if isinstance(value, dict) else traced(value, prefix + name)

    return {name: wrap(name, value) for name, value in config.items()}


def build_config(config_class: Any, config: Json) -> Sample:
    """Builds the config alone. The sample's `model` holds its fields with their formulas."""
    _shadow_new_modules(len(sys.modules))
    sample = Sample(config, fields_of(make_config(config_class, config)))
    defaults = {
        name: value for name, value in class_constants(config_class).items() if type(value) in (int, float, str, list)
    }
    try:
        with recording() as notes, _refusals(notes):
            made = config_class(**_with_formulas(defaults | config))
    except BuildError:
        sample.model = sample.fields
        return sample
    sample.events, sample.model = notes.events({}), fields_of(made, keep_formulas=True)
    return sample
