"""Brings a sample to load, in whichever spelling and with whichever further fields it takes."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from . import fields
from .spellings import distinct_spellings
from .subject import Json, Loaded, Shapes, Subject, built


class NotLoaded(Exception):
    """The class was built, and no spelling filled it."""

    def __init__(self, loads: list[Loaded]) -> None:
        super().__init__("no spelling fills the model")
        self.loads = loads


@dataclass(frozen=True)
class Served:
    subject: Subject
    needs: Json
    spell: Callable[[Json], Shapes]
    """The first spelling that fills the model."""
    loaded: Loaded


def _fill(subject: Subject, sample: Json, needs: Json) -> Served:
    loads = []
    for spell in distinct_spellings(sample):
        loads.append(loaded := subject.load(spell(sample)))
        if loaded.is_whole:
            return Served(subject, needs, spell, loaded)
    raise NotLoaded(loads) from loads[0].error


@contextlib.contextmanager
def serving(sample: Json, **flags: Any) -> Iterator[Served]:
    """A field is added when an error asks for it, and stays only if that changes the error."""
    needs: Json = {}
    tried: set[str] = set()
    last_symptom = None
    while True:
        config = fields.with_fields(sample["config"], needs)
        with contextlib.ExitStack() as stack:
            try:
                served = _fill(stack.enter_context(built(config, **flags)), sample, needs)
            except Exception as error:
                if fields.symptom(error) == last_symptom:
                    needs.popitem()
                last_symptom, cures = fields.symptom(error), fields.cures(config, error)
                path = next((path for path in cures if path not in tried), None)
                if not path:
                    raise
                tried.add(path)
                needs[path] = cures[path]
                continue
            yield served
            return
