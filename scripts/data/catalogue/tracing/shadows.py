"""Stand-ins for the built-in functions that would drop a formula, set as globals of the modules being traced."""

import math
import sys
from collections.abc import Callable, Iterator
from types import ModuleType, SimpleNamespace
from typing import Any

from .recorder import record
from .values import (
    LONGEST_LIST,
    Traced,
    TracedFloat,
    TracedInt,
    TracedSequence,
    applied,
    formula_of,
    plain,
    token,
    traced,
)


def _range(*bounds: Any) -> Any:
    turns = range(*map(plain, bounds))
    if turns.step != 1 or not any(isinstance(bound, Traced) for bound in bounds):
        return turns
    start, stop = ("0", formula_of(bounds[0])) if len(bounds) == 1 else map(formula_of, bounds[:2])
    count = str(stop) if start == "0" else f"({stop} - {start})"
    record("count", count)
    if len(turns) > LONGEST_LIST:
        return turns
    line = sys._getframe(1).f_lineno
    tokens = (token(count, turn, line) for turn in range(len(turns)))
    return [traced(value, t if start == "0" else f"({start} + {t})") for value, t in zip(turns, tokens, strict=True)]


def _enumerate(items: Any, start: int = 0) -> Iterator[tuple[int, Any]]:
    count = f"len({items.formula})" if isinstance(items, TracedSequence) else "unknown"
    for turn, item in enumerate(items):
        yield traced(turn, token(count, turn)) + start, item


def _len(items: Any) -> Any:
    length = len(items)
    return traced(length, f"len({items.formula})") if isinstance(items, TracedSequence) else length


def _sum(items: Any, *more: Any, **named: Any) -> Any:
    if isinstance(items, TracedSequence) and not more and not named:
        return traced(sum(plain(items)), f"sum({items.formula})")
    return sum(items, *more, **named)


def _extreme(pick: Callable[..., Any]) -> Callable[..., Any]:
    def function(*values: Any, **named: Any) -> Any:
        if named or not any(isinstance(value, Traced) for value in values) or not all(map(formula_of, values)):
            return pick(*values, **named)
        return traced(pick(*plain(values)), f"{pick.__name__}({', '.join(str(formula_of(v)) for v in values)})")

    return function


def _getattr(owner: Any, name: str, *fallback: Any) -> Any:
    value = getattr(owner, name, *fallback)
    section = getattr(owner, "_traced_as", None) if fallback else None
    if isinstance(section, str) and not name.startswith("_") and not hasattr(owner, name):
        record("read", section + name, plain(value) if isinstance(value, int | float | str) else None)
    return value


class _IntType(type):
    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, int)

    def __call__(cls, value: Any = 0, *base: Any) -> Any:
        if isinstance(value, TracedInt):
            return value
        return applied("int", int)(value) if isinstance(value, TracedFloat) else int(value, *base)


class _FloatType(type):
    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, float)

    def __call__(cls, value: Any = 0.0) -> Any:
        return traced(float(value), value.formula) if isinstance(value, TracedInt | TracedFloat) else float(value)


_MATH = SimpleNamespace(**{**vars(math), "sqrt": applied("sqrt", math.sqrt), "log2": applied("log2", math.log2)})
_SHADOWS = {
    "range": _range,
    "enumerate": _enumerate,
    "len": _len,
    "sum": _sum,
    "min": _extreme(min),
    "max": _extreme(max),
    "getattr": _getattr,
    "int": _IntType("int", (), {}),
    "float": _FloatType("float", (), {}),
}


def shadow(module: ModuleType) -> None:
    """On plain values the stand-ins act as the built-in functions do, so they can stay."""
    names = vars(module)
    for name, stand_in in _SHADOWS.items():
        names.setdefault(name, stand_in)
    if names.get("math") is math:
        names["math"] = _MATH
