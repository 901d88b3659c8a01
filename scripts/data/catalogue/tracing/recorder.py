"""Notes what a constructor does with traced values, and in which module."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import Any, Literal, NamedTuple

import torch

type Kind = Literal["read", "test", "count", "text", "size"]

_MOST_NOTES = 40_000
_GENERATOR = str(Path(__file__).parent.parent)
_TRACER = (f"{_GENERATOR}/tracing/", f"{_GENERATOR}/library/")
_TORCH = str(Path(torch.__file__).parent) + "/"


class Event(NamedTuple):
    """
    read: a field was read; the outcome is the fallback that the reader gave, if any.
    test: a condition was tested; the outcome is its truth.
    count: something was repeated so many times.
    text: a string was used; the outcome is what it was compared with, if anything.
    size: a tensor was made with this dimension, which is the outcome.
    """

    kind: Kind
    formula: str
    outcome: Any
    module: str
    site: tuple[str, int]


class Recording:
    def __init__(self) -> None:
        self._notes: dict[tuple[Kind, str, Any, int, tuple[str, int]], Any] = {}

    def note(self, kind: Kind, formula: str, outcome: Any, frame: FrameType) -> None:
        if len(self._notes) > _MOST_NOTES:
            raise OverflowError("the model is too large to trace")
        site = (frame.f_code.co_filename, frame.f_lineno)
        module = _module_being_built(frame)
        self._notes[kind, formula, outcome, id(module), site] = module

    def events(self, paths: dict[int, str]) -> list[Event]:
        """A module that is not part of the finished model counts as its root."""
        return [Event(kind, text, outcome, paths.get(key, ""), site) for kind, text, outcome, key, site in self._notes]


_active: list[Recording] = []


@contextmanager
def recording() -> Iterator[Recording]:
    _active.append(Recording())
    try:
        yield _active[-1]
    finally:
        _active.pop()


def is_recording() -> bool:
    return bool(_active)


def _module_being_built(frame: FrameType | None) -> Any:
    while frame is not None:
        code = frame.f_code
        if code.co_name == "__init__" and isinstance(module := frame.f_locals.get("self"), torch.nn.Module):
            return module
        if code.co_filename.startswith(_GENERATOR) and code.co_name == "construct":
            break
        frame = frame.f_back
    return None


def record(kind: Kind, formula: str, outcome: Any = None) -> None:
    if not _active:
        return
    frame = sys._getframe(1)
    while frame.f_back and frame.f_code.co_filename.startswith(_TRACER):
        frame = frame.f_back
    # torch compares sizes only to refuse bad ones. It does branch on the truth of an argument such as `bias`.
    if kind == "test" and " " in formula and frame.f_code.co_filename.startswith(_TORCH):
        return
    _active[-1].note(kind, formula, outcome, frame)
