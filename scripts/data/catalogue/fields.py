"""From a config.json to the fields that an entry's expressions read."""

from collections.abc import Callable, Iterator
from typing import Any

from .expression import Json, evaluate, field_value

type Load = Callable[[str], Json | None]


def with_field(config: Json, path: str, value: Any) -> Json:
    """A copy with the field at a dotted path set."""
    key, _, rest = path.partition(".")
    return {**config, key: with_field(config.get(key) or {}, rest, value) if rest else value}


def without_field(config: Json, path: str) -> Json:
    key, _, rest = path.partition(".")
    if not rest:
        return {name: value for name, value in config.items() if name != key}
    return {**config, key: without_field(config[key], rest)} if isinstance(config.get(key), dict) else config


def holder(config: Json, path: str) -> Json | None:
    """The object in which the last key of a dotted path would stand."""
    section = path.rpartition(".")[0]
    value = field_value(config, section) if section else config
    return value if isinstance(value, dict) else None


def states(config: Json, path: str) -> bool:
    return path.rpartition(".")[2] in (holder(config, path) or {})


def leaves(config: Json, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in config.items():
        if isinstance(value, dict) and all(str(name).isidentifier() for name in value):
            yield from leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _mirror_aliases(entry: Json, fields: Json) -> Json:
    for alias, name in entry.get("aliases", {}).items():
        if states(fields, name):
            fields = with_field(fields, alias, field_value(fields, name))
    return fields


def before_derived(entry: Json, config: Json, load: Load) -> Json:
    fields = config
    sections = entry.get("sections", {})
    for alias, name in entry.get("aliases", {}).items():
        if states(fields, alias):
            fields = with_field(fields, name, field_value(fields, alias))
    for path, section in sections.items():
        if field_value(fields, path) is None and "absent" in section:
            flat = {name: config[name] for name in section.get("flat", []) if name in config}
            fields = with_field(fields, path, {**section["absent"], **flat})
    for path, value in entry.get("defaults", {}).items():
        if holder(fields, path) is not None and not states(fields, path):
            fields = with_field(fields, path, value)
    for path, section in sections.items():
        stated = field_value(fields, path)
        if "type" in section and isinstance(stated, dict):
            model_type = (section.get("open") and stated.get("model_type")) or section["type"]
            resolved = resolve(load(model_type) or {}, stated, load)
            fields = with_field(fields, path, {**resolved, "model_type": model_type})
    return _mirror_aliases(entry, fields)


def resolve(entry: Json, config: Json, load: Load) -> Json:
    fields = before = before_derived(entry, config, load)
    for path, expression in entry.get("derived", {}).items():
        if holder(fields, path) is not None:
            fields = with_field(fields, path, evaluate(expression, before))
    return _mirror_aliases(entry, fields)
