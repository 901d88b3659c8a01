"""One build of one config."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from ..expression import Json
from .recorder import Event, Recording


class Nested(NamedTuple):
    """A whole model inside the one that was built."""

    at: str
    class_name: str
    section: str
    auto: str | None


@dataclass(eq=False)
class Sample:
    config: Json
    fields: Json
    """The config as the library resolved it, before any constructor wrote to it."""
    events: list[Event] = field(default_factory=list)
    shapes: dict[str, tuple[int, ...]] = field(default_factory=dict)
    formulas: dict[str, tuple[str | None, ...]] = field(default_factory=dict)
    modules: list[str] = field(default_factory=list)
    ties: list[tuple[str, str]] = field(default_factory=list)
    nested: list[Nested] = field(default_factory=list)
    model: Any = None

    @cached_property
    def reads(self) -> set[str]:
        return {event.formula for event in self.events if event.kind == "read"}


class BuildError(Exception):
    """The library refused a config."""

    def __init__(self, message: str, words: list[str], nulls: list[str]) -> None:
        super().__init__(message)
        self.words = words
        """The names near the line that raised, some of which are the fields to blame."""
        self.nulls = nulls
        """The fields that had been read and were null."""


type Build = Callable[[Json], Sample]


def sample_of(model: Any, config: Json, fields: Json, notes: Recording) -> Sample:
    modules = list(model.named_modules(remove_duplicate=False))
    sample = Sample(config, fields, notes.events({id(module): path for path, module in reversed(modules)}), model=model)
    sample.modules = [path for path, _ in modules]
    first_names: dict[int, str] = {}
    for name, tensor in model.state_dict(keep_vars=True).items():
        sample.shapes[name] = tuple(tensor.shape)
        formulas = getattr(tensor, "formulas", ())
        sample.formulas[name] = formulas if len(formulas) == tensor.ndim else (None,) * tensor.ndim
        if first_names.setdefault(id(tensor), name) != name:
            sample.ties.append((name, first_names[id(tensor)]))
    return sample
