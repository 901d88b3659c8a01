"""The fields that a module cannot do without, those that it gives other defaults, and those that it does not follow."""

import copy
import dataclasses
import re
from typing import Any
from unittest.mock import patch

from .loading import load, utils
from .subject import DIFFERENT, Subject, arrays
from .values import Json, distance, text_of

APART = re.compile(r"tie_word_embeddings|rope_theta|.*_eps(ilon)?")
"""The first two are learnt elsewhere, and another epsilon does no harm."""
GONE = object()


def edited(config: Json, changes: Json) -> Json:
    """By dotted path."""
    config = copy.deepcopy(config)
    for path, value in changes.items():
        *outer, name = path.split(".")
        section = config[outer[0]] if outer else config
        section.pop(name, None)
        section.update({} if value is GONE else {name: value})
    return config


def defaults_of(cls: Any) -> Json:
    """MISSING for a field that has none."""
    return {
        field.name: field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
        for field in dataclasses.fields(cls)
    }


def required(model_type: str) -> list[str]:
    """All that is known of a type which has no sample."""
    cls = utils._get_classes({"model_type": model_type})[1]
    is_plain = "from_dict" not in vars(cls)
    absent = [name for name, value in defaults_of(cls).items() if value is dataclasses.MISSING]
    return [name for name in absent if is_plain and name != "model_type"]


def given(subject: Subject, config: Json) -> dict[Any, Json]:
    """By dataclass, the fields that it is made from."""
    from mlx_lm.models.base import BaseModelArgs

    plain, seen = BaseModelArgs.from_dict.__func__, {}

    def watched(cls: Any, fields: Json) -> Any:
        seen[cls] = dict(fields)
        return plain(cls, fields)

    with patch.object(BaseModelArgs, "from_dict", classmethod(watched)):
        subject.loads(config)
    return seen


def declared(subject: Subject) -> Json:
    """By dotted path, the defaults of the dataclasses that the config and its text_config go into."""
    outer = utils._get_classes(subject.config)[1]
    start = "text_config." if "text_config" in subject.config else ""
    classes = [cls for cls in given(subject, subject.config) if cls is not outer]
    return {start + name: value for cls in classes for name, value in defaults_of(cls).items()} | defaults_of(outer)


def value_at(config: Json, path: str) -> Any:
    *outer, name = path.split(".")
    return (config.get(outer[0], {}) if outer else config).get(name, GONE)


def builds(subject: Subject, config: Json) -> bool:
    try:
        load(config, arrays(subject.form), strict=False)
    except Exception:
        return False
    return True


def other_default(subject: Subject, path: str, default: Any) -> Any:
    """GONE if it is transformers' default too, or if the value makes no difference."""
    value, theirs = value_at(subject.config, path), value_at(subject.sample["usual"], path)
    bare = edited(subject.config, {path: GONE})
    if "." in path:
        # The outer dataclass may fill it in.
        name = path.split(".")[1]
        inner = [fields for fields in given(subject, bare).values() if "text_config" not in fields]
        default = next((fields[name] for fields in inner if name in fields), default)
    if default == theirs or (value == default and theirs is GONE):
        return GONE
    other = bare if value != default else edited(subject.config, {path: theirs})
    is_same = subject.is_like(subject.run(other)) if subject.logits else subject.loads(other)
    return GONE if is_same else default


def absences(subject: Subject) -> Json:
    config, needs, defaults = subject.config, [], {}
    for path, default in sorted(declared(subject).items()):
        name = path.split(".")[-1]
        if value_at(config, path) is GONE or name in ("model_type", "text_config"):
            continue
        is_added = name == "rope_parameters" or value_at(subject.sample["config"], path) is GONE
        # A default of None is mostly worked out as transformers does it. That shows where the value is the usual one.
        is_usual = type(value := value_at(config, path)) is int and value == value_at(subject.sample["usual"], path)
        if default is dataclasses.MISSING or (default is None and is_added):
            needs += [] if builds(subject, edited(config, {path: GONE})) else [path]
        elif (isinstance(default, int | float | str) or (default is None and is_usual)) and not APART.fullmatch(name):
            defaults[path] = other_default(subject, path, default)
    is_overridden = "text_config" in config and subject.loads(edited(config, {"text_config.vocab_size": 1}))
    return {
        "needs": needs,
        "defaults": {path: value for path, value in defaults.items() if value is not GONE},
        "overrides": ["vocab_size"] * is_overridden,
    }


def refused_as_saved(subject: Subject) -> list[str]:
    """The fields that it fails on where they are null or a number, as transformers saves them and no publisher did."""
    saved = {path: value_at(subject.sample["config"], path) for path in sorted(declared(subject))}
    return [
        f"{path} {'null' if value is None else 'number'}"
        for path, value in saved.items()
        if (value is None or type(value) is int) and type(value) is not type(value_at(subject.config, path))
        if subject.logits and not subject.run(edited(subject.config, {path: value}))
    ]


def departure(base: Subject, changed: Subject | None) -> str | None:
    """What becomes of a change that transformers follows."""
    if changed is None or (base.logits and not changed.logits):
        return "fails"
    if not changed.logits or distance(changed.logits, changed.sample["logits"]) < DIFFERENT:
        return None
    return "ignored" if base.is_like(changed.logits) else "wrong" if base.agrees else None


def fixed(base: Subject, field: str, value: Any, changed: Subject | None) -> Json | None:
    outcome = departure(base, changed)
    if outcome == "fails":
        return {"is": value, "fails": True}
    if outcome == "ignored" and field == "sliding_window":
        return {"is": value}
    if not outcome or not base.agrees or field == "sliding_window":
        return None
    return {"isNot": text_of(base.config)[field]} if outcome == "ignored" and isinstance(value, str) else {"is": value}
