"""Makes torch build cheaply, and keep the formulas of the sizes that it is given."""

from collections.abc import Callable
from functools import cache
from typing import Any

import torch
import torch.utils._device

from .recorder import is_recording, record
from .values import TracedInt, plain

_SIZED_FACTORIES = ("empty", "zeros", "ones", "randn", "rand", "full")


def _keeping_formulas(name: str) -> Callable[..., Any]:
    # A meta tensor has no values, and `empty` is by far the cheapest way to make one.
    empty = torch.empty

    def factory(*arguments: Any, **named: Any) -> Any:
        if "size" in named:
            arguments = (named.pop("size"), *arguments)
        sizes = arguments[0] if arguments and isinstance(arguments[0], list | tuple) else arguments
        if named.get("device") not in (None, "meta"):
            return original(*arguments, **named)
        if name == "full":
            tensor = original(plain(sizes), *plain(arguments[1:]), **named)
        else:
            tensor = empty(plain(sizes), dtype=named.get("dtype"), device="meta")
        if is_recording():
            tensor.formulas = tuple(size.formula if isinstance(size, TracedInt) else None for size in sizes)
            if name != "empty":
                _note_sizes(sizes)
        return tensor

    original = getattr(torch, name)
    return factory


def _note_sizes(sizes: Any) -> None:
    for size in sizes:
        if isinstance(size, TracedInt):
            record("size", size.formula, plain(size))


def _noting_sizes(function: Callable[..., Any]) -> Callable[..., Any]:
    def noted(*arguments: Any, **named: Any) -> Any:
        _note_sizes(arguments)
        return function(*arguments, **named)

    return noted


def _unchanged(first: Any = None, *_: Any, **named: Any) -> Any:
    return named.get("tensor", first)


@cache
def patch_torch() -> None:
    """For good, so call it only in a process that does nothing but build on the meta device."""
    torch.utils._device._device_constructors()  # It remembers which functions `torch.device` steers: the originals.
    torch.jit.script = _unchanged  # It cannot compile a function that calls the factories below.
    factories = {name: _keeping_formulas(name) for name in _SIZED_FACTORIES}
    for name, factory in {**factories, "arange": _noting_sizes(torch.arange)}.items():
        setattr(torch, name, factory)
    for name in dir(torch.nn.init):
        if name.endswith("_") and not name.startswith("_"):
            setattr(torch.nn.init, name, _unchanged)
    for layer in vars(torch.nn).values():
        if isinstance(layer, type) and hasattr(layer, "reset_parameters"):
            setattr(layer, "reset_parameters", _unchanged)  # noqa: B010
    torch.nn.Buffer.__new__ = _passing_formulas(torch.nn.Buffer.__new__)
    torch.nn.Parameter.__new__ = _passing_formulas(torch.nn.Parameter.__new__)


def _passing_formulas(new: Callable[..., Any]) -> Callable[..., Any]:
    def wrapped(cls: type, data: Any = None, *more: Any, **named: Any) -> Any:
        parameter = new(cls, data, *more, **named)
        if hasattr(data, "formulas"):
            parameter.formulas = data.formulas
        return parameter

    return wrapped
