"""Reads transformers' config objects, and makes them hand out traced values."""

import dataclasses
import inspect
import sys
from functools import cache
from typing import Any

from transformers import PreTrainedConfig

from ..expression import Json
from ..tracing.recorder import is_recording, record
from ..tracing.values import Traced, is_literal, plain, read, token, traced

# The fields of every config say how to run a model. The rotary tables that `rope_parameters` shapes are not saved.
_UNTRACED = (
    {field.name for field in dataclasses.fields(PreTrainedConfig)}
    | set(dir(PreTrainedConfig))
    | {"rope_parameters", "gradient_checkpointing"}
) - {"is_encoder_decoder", "num_labels"}
_BOOKKEEPING = ("modeling_rope_utils.py", "configuration_utils.py", "dataclasses.py", "auto_factory.py")


def _is_data(value: Any) -> bool:
    if isinstance(value, dict):
        return all(isinstance(key, str) and _is_data(item) for key, item in value.items())
    return all(map(_is_data, value)) if isinstance(value, list) else is_literal(value)


def class_constants(config_class: Any) -> Json:
    """Defaults, declared as fields or not."""
    return _class_constants(config_class)


@cache
def _class_constants(config_class: Any) -> Json:
    values = {name: inspect.getattr_static(config_class, name) for name in dir(config_class)}
    for field in dataclasses.fields(config_class):
        if field.default_factory is not dataclasses.MISSING:
            values[field.name] = field.default_factory()
    for name, parameter in inspect.signature(config_class.__init__).parameters.items():
        if name not in values:
            values[name] = parameter.default
    wanted = {name: plain(value) for name, value in values.items() if name[0] != "_" and name not in _UNTRACED}
    return {name: value for name, value in wanted.items() if _is_data(value)}


def _stored(config: Any) -> Json:
    """A property that only wraps a private attribute, as a backbone's `out_indices` does, counts as a field."""
    values = vars(config)
    wrapped = {
        k[1:]: v for k, v in values.items() if isinstance(getattr(type(config), k[1:], None), property) and k[0] == "_"
    }
    return {name: value for name, value in {**values, **wrapped}.items() if name[0] != "_" and name not in _UNTRACED}


def fields_of(config: Any, *, keep_formulas: bool = False) -> Json:
    fields: Json = {**class_constants(type(config)), "model_type": config.model_type}
    for name, value in {**_stored(config), "num_labels": config.num_labels}.items():
        if isinstance(value, PreTrainedConfig):
            fields[name] = fields_of(value, keep_formulas=keep_formulas)
        elif _is_data(plain(value)):
            fields[name] = value if keep_formulas else plain(value)
    if config.is_heterogeneous:
        layers = plain(config._heterogeneity_spec.per_layer_overrides)
        fields["per_layer_config"] = {str(number): layer for number, layer in layers.items()}
    return fields | {alias: fields[name] for alias, name in config.attribute_map.items() if name in fields}


def sections_of(config: Any) -> dict[str, Any]:
    return {name: value for name, value in vars(config).items() if isinstance(value, PreTrainedConfig)}


def annotations_of(config: Any, prefix: str = "") -> dict[str, str]:
    found = {prefix + field.name: str(field.type) for field in dataclasses.fields(config)}
    found |= {prefix + name: "section" for name in config.sub_configs}
    for name, section in sections_of(config).items():
        found |= annotations_of(section, f"{prefix}{name}.")
    return found


def start_tracing(config: Any, prefix: str = "") -> None:
    names = frozenset(fields_of(config)) - set(sections_of(config))
    vars(config).update(_traced_as=prefix, _traced_fields=names, _written=frozenset())
    for name, section in sections_of(config).items():
        start_tracing(section, f"{prefix}{name}.")


def _read_field(value: Any, path: str) -> Any:
    if isinstance(value, dict):
        return {
            key: _read_field(item, f"{path}.{key}") if str(key).isidentifier() else item for key, item in value.items()
        }
    record("read", path)
    record("test", f"({path} is None)", value is None)
    return value if isinstance(value, Traced) else read(value, path)


def _patch_reads() -> None:
    get = PreTrainedConfig.__getattribute__

    def get_traced(config: Any, name: str) -> Any:
        state = object.__getattribute__(config, "__dict__")
        if name[0] == "_":
            value = object.__getattribute__(config, name)
            return (
                _read_field(value, state["_traced_as"] + name[1:])
                if name[1:] in state.get("_traced_fields", ())
                else value
            )
        prefix = state.get("_traced_as")
        if prefix is None or not is_recording() or sys._getframe(1).f_code.co_filename.endswith(_BOOKKEEPING):
            return get(config, name)
        name = type(config).attribute_map.get(name, name)
        if name == "to_dict":
            for field in sorted(state["_traced_fields"] - {"model_type", "num_labels"}):
                record("read", prefix + field)
        if name in ("id2label", "per_layer_config"):
            record("read", prefix + name.replace("id2label", "num_labels"))
        if name in state["_written"] or (name in _UNTRACED and not (name == "model_type" and prefix)):
            return get(config, name)
        if name not in state["_traced_fields"]:
            if name not in state and not hasattr(type(config), name):
                _read_field(None, prefix + name)
            elif isinstance(state.get(name), PreTrainedConfig):
                record("read", prefix + name)
                record("test", f"({prefix}{name} is None)", False)
            return get(config, name)
        value = _read_field(get(config, name), prefix + name)
        if "_layer" in state and isinstance(value, int) and not isinstance(value, bool):
            layers = f"{prefix}per_layer_config"
            return traced(plain(value), f"override({layers}, {state['_layer']}, {name!r}, {prefix}{name})")
        if isinstance(value, list) and name in state:
            state[name] = value  # A constructor may change it in place.
        return value

    PreTrainedConfig.__getattribute__ = get_traced


def _patch_writes() -> None:
    put = PreTrainedConfig.__setattr__

    def put_traced(config: Any, name: str, value: Any) -> None:
        state = vars(config)
        if "_written" in state and name[0] != "_" and name not in _UNTRACED:
            name = type(config).attribute_map.get(name, name)
            if name in state["_traced_fields"] - state["_written"]:
                # The field must then be varied, to learn that what config.json says of it is overruled.
                record("read", state["_traced_as"] + name)
            state["_written"] |= {name}
        put(config, name, value)

    PreTrainedConfig.__setattr__ = put_traced


def _patch_layers() -> None:
    """The config of one layer gives its sizes as `override(...)`."""
    view = type(PreTrainedConfig().per_layer_config)
    get = view.__getitem__

    def get_layer(layers: Any, number: Any) -> Any:
        layer = get(layers, plain(number))
        state = vars(layer) if isinstance(number, int) else {}
        if "_traced_as" not in state:
            return layer
        copy = object.__new__(type(layer))
        formula = number.formula if isinstance(number, Traced) else token("unknown", number)
        vars(copy).update(state, _layer=formula, _written=vars(layers._config)["_written"])
        return copy

    view.__getitem__ = get_layer


@cache
def patch_configs() -> None:
    _patch_reads()
    _patch_writes()
    _patch_layers()
