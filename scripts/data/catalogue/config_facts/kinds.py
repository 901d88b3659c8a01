"""Which kinds of JSON value each field of a config class takes."""

import dataclasses
import typing
from collections.abc import Iterator
from typing import Any

from huggingface_hub.errors import StrictDataclassFieldValidationError

from .probe import Fields, Probe

SCALARS: Fields = {"int": 1, "float": 0.5, "bool": True, "text": "x", "null": None, "list": [], "object": {}}
SAMPLES: Fields = SCALARS | {f"{kind}[]": [value] for kind, value in SCALARS.items()}


def is_wrong_kind(error: Exception | None, name: str) -> bool:
    return (
        isinstance(error, StrictDataclassFieldValidationError)
        and isinstance(error.__cause__, TypeError)
        and f"'{name}'" in str(error)
    )


def refuses(probe: Probe, name: str, value: Any) -> bool:
    """Assigning is quick and finds the candidates. Reading confirms them, since a class may convert a value first."""
    try:
        setattr(probe.config_class.__new__(probe.config_class), name, value)
    except Exception as error:
        return is_wrong_kind(error, name) and is_wrong_kind(probe.read({name: value}), name)
    return False


def literals(annotation: Any) -> Iterator[Any]:
    if typing.get_origin(annotation) is typing.Literal:
        yield from typing.get_args(annotation)
    else:
        for part in typing.get_args(annotation):
            yield from literals(part)


def accepted_kinds(probe: Probe) -> dict[str, str]:
    """By field, such as `int null`. With `list`, the kinds that end in `[]` are those of its items."""
    result = {}
    for field in dataclasses.fields(probe.config_class):
        # A field of fixed choices refuses the sample for its value, not for its kind.
        samples = [*SAMPLES.items()]
        for value in literals(field.type):
            kind = next(kind for kind, sample in SCALARS.items() if type(sample) is type(value))
            samples += [(kind, value), (f"{kind}[]", [value])]
        taken = {kind for kind, value in samples if not refuses(probe, field.name, value)}
        result[field.name] = " ".join(kind for kind in SAMPLES if kind in taken)
    return result


def fixed_choices(probe: Probe) -> dict[str, list[str]]:
    """The fields that take only certain texts."""
    result = {}
    for field in dataclasses.fields(probe.config_class):
        texts = [text for text in literals(field.type) if type(text) is str and not refuses(probe, field.name, text)]
        if texts and refuses(probe, field.name, "x"):
            result[field.name] = sorted(texts)
    return result
