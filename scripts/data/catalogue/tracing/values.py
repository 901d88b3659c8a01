"""
Numbers, strings and lists that know the formula that gave them.

A loop's variable stands in a formula as a token, `_t3_5`: loop 3, in the turn where it is 5. Flags and None cannot be
subclassed, so reading one counts as testing it.
"""

import math
import operator
import re
from collections.abc import Callable, Iterator
from typing import Any, Self

from .recorder import record

TOKEN = re.compile(r"\b_t(\d+)_(\d+)\b")
LONGEST_FORMULA = 400
LONGEST_LIST = 130

_loops: dict[tuple[str, int], int] = {}
_counts: list[str] = []


def token(count: str, turn: int, line: int = 0) -> str:
    if (count, line) not in _loops:
        _loops[count, line] = len(_counts)
        _counts.append(count)
    return f"_t{_loops[count, line]}_{turn}"


def loop_count(loop: str) -> str:
    return _counts[int(loop)]


class Traced:
    formula: str

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __copy__(self) -> Self:
        return self


def plain(value: Any) -> Any:
    """The value as JSON would hold it."""
    if isinstance(value, list | tuple):
        return [plain(item) for item in (list if isinstance(value, list) else tuple).__iter__(value)]  # type: ignore[arg-type]
    if isinstance(value, dict):
        return {plain(key): plain(item) for key, item in value.items()}
    if isinstance(value, TracedInt):
        return int.__int__(value)
    if isinstance(value, TracedFloat):
        return float.__float__(value)
    return str.__str__(value) if isinstance(value, TracedText) else value


def is_literal(value: Any) -> bool:
    """Whether an expression can spell it."""
    if isinstance(value, list):
        return all(map(is_literal, value))
    if isinstance(value, str):
        return not re.search(r"[^ -~]|['\\]", value)
    return value is None or type(value) in (int, bool) or (type(value) is float and math.isfinite(value))


def formula_of(value: Any) -> str | None:
    if isinstance(value, Traced):
        return value.formula
    value = plain(value)
    if not is_literal(value):
        return None
    return f"({value})" if isinstance(value, int | float) and value < 0 else repr(value)


def traced(value: Any, formula: str) -> Any:
    """Wraps a plain value. One that cannot carry the formula is returned as it is."""
    kind = _WRAPPERS.get(type(value))
    if kind is None or len(formula) > LONGEST_FORMULA:
        return value
    if isinstance(value, list | tuple):
        turns = enumerate(value)
        value = [traced(item, f"{formula}[{token(f'len({formula})', turn)}]") for turn, item in turns]
    wrapped = kind(value)
    wrapped.formula = formula
    return wrapped


def read(value: Any, formula: str) -> Any:
    if isinstance(value, bool):
        record("test", formula, value)
    return traced(value, formula)


def _tested(formula: str, outcome: bool) -> bool:
    record("test", formula, outcome)
    return outcome


def _binary(symbol: str, apply: Callable[[Any, Any], Any], *, reflected: bool = False) -> Callable[[Any, Any], Any]:
    def method(self: Any, other: Any) -> Any:
        if not isinstance(other, int | float):
            if isinstance(other, list | tuple):
                record("count", self.formula)
            return NotImplemented
        left, right = (other, self) if reflected else (self, other)
        result = apply(plain(left), plain(right))
        if formula_of(other) is None:
            return result
        formula = f"({formula_of(left)} {symbol} {formula_of(right)})"
        return _tested(formula, result) if isinstance(result, bool) else traced(result, formula)

    return method


def applied(name: str, apply: Callable[..., Any]) -> Callable[..., Any]:
    """A function of one value that keeps its formula."""

    def function(value: Any, *more: Any) -> Any:
        if more or not isinstance(value, Traced):
            return apply(plain(value) if isinstance(value, Traced) else value, *more)
        return traced(apply(plain(value)), f"{name}({value.formula})")

    return function


class TracedNumber(Traced):
    def __bool__(self) -> bool:
        return _tested(self.formula, bool(plain(self)))

    def __hash__(self) -> int:
        return hash(plain(self))

    __neg__ = applied("-", operator.neg)
    __abs__ = applied("abs", abs)
    __round__ = applied("round", round)
    __ceil__ = applied("ceil", math.ceil)
    __floor__ = applied("floor", math.floor)


for _name, _symbol in {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "truediv": "/",
    "floordiv": "//",
    "mod": "%",
    "pow": "**",
}.items():
    setattr(TracedNumber, f"__{_name}__", _binary(_symbol, getattr(operator, _name)))
    setattr(TracedNumber, f"__r{_name}__", _binary(_symbol, getattr(operator, _name), reflected=True))
for _name, _symbol in {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}.items():
    setattr(TracedNumber, f"__{_name}__", _binary(_symbol, getattr(operator, _name)))


class TracedInt(TracedNumber, int):
    pass


class TracedFloat(TracedNumber, float):
    pass


class TracedText(Traced, str):
    def __eq__(self, other: object) -> bool:
        if isinstance(other, str):
            record("text", self.formula, plain(other))
        return bool(plain(self) == plain(other))

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        record("text", self.formula)
        return str.__hash__(self)

    def __contains__(self, part: Any) -> bool:
        record("text", self.formula)
        return str.__contains__(self, part)

    def __iter__(self) -> Iterator[str]:
        record("text", self.formula)
        return str.__iter__(self)

    def __getattribute__(self, name: str) -> Any:
        if name != "formula" and not name.startswith("_"):
            record("text", self.formula)
        return str.__getattribute__(self, name)


class TracedSequence(Traced):
    def __getitem__(self, index: Any) -> Any:
        item = super().__getitem__(index)  # type: ignore[misc]
        if isinstance(index, slice):
            if index.step is not None:
                return item
            start, stop = ("" if end is None else formula_of(end) for end in (index.start, index.stop))
            part = _WRAPPERS[type(item)](item)
            part.formula = f"{self.formula}[{start}:{stop}]"
            return part
        return read(plain(item), f"{self.formula}[{formula_of(index)}]") if isinstance(index, int) else item

    def __iter__(self) -> Iterator[Any]:
        count = f"len({self.formula})"
        record("count", count)
        for turn, item in enumerate(super().__iter__()):  # type: ignore[misc]
            yield read(item, f"{self.formula}[{token(count, turn)}]") if isinstance(item, bool) else item

    def __contains__(self, item: Any) -> bool:
        found = plain(item) in plain(self)
        return _tested(f"({formula_of(item)} in {self.formula})", found) if formula_of(item) else found

    def __bool__(self) -> bool:
        return _tested(self.formula, bool(plain(self)))

    def count(self, item: Any) -> Any:
        return traced(plain(self).count(plain(item)), f"count({self.formula}, {formula_of(item)})")


class TracedList(TracedSequence, list[Any]):
    pass


class TracedTuple(TracedSequence, tuple[Any, ...]):
    pass


_WRAPPERS: dict[type, Any] = {int: TracedInt, float: TracedFloat, str: TracedText, list: TracedList, tuple: TracedTuple}
