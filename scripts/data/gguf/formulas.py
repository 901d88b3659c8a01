"""Works out formulas, in the language of the catalogue, at many points at once. NaN is unknown."""

import ast
import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

type Values = dict[str, Any]
type Column = Any

# Sizes that llama.cpp works out alike for every architecture. A key that is absent counts as 0. One that holds a list
# stands for the item of block `i`, or with `first.` for that of the first block.
DERIVED = {
    "heads": "attention.head_count",
    "kv_heads": "attention.head_count_kv if given.attention.head_count_kv else heads",
    "key_size": "first.heads and (attention.key_length or embedding_length // first.heads)",
    "value_size": "first.heads and (attention.value_length or embedding_length // first.heads)",
    "rope_size": "first.heads and (rope.dimension_count if given.rope.dimension_count else key_size)",
    "is_mla": "attention.key_length_mla and attention.value_length_mla",
    "mla_key_size": "attention.key_length_mla if is_mla else key_size",
    "mla_value_size": "attention.value_length_mla if is_mla else value_size",
}

_OPERATORS: dict[type, Callable[[Column, Column], Column]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: lambda a, b: a // np.where(b == 0, np.nan, b),
    ast.Mod: lambda a, b: a % np.where(b == 0, np.nan, b),
    ast.Eq: operator.eq,
    ast.Lt: operator.lt,
    ast.GtE: operator.ge,
    ast.In: np.isin,
    ast.And: lambda a, b: np.where(a == 0, a, b),
    ast.Or: lambda a, b: np.where(a == 0, b, a),
}


@functools.cache
def _parsed(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def _value(values: Values, name: str, block: int) -> Any:
    if name == "i":
        return block
    prefix, _, key = name.partition(".")
    if prefix == "given":
        return key in values
    if prefix == "length":
        return len(values.get(key, ()))
    value = values.get(name, 0)
    return value[block] if isinstance(value, list) else value


class Points:
    """Each is a block of a model with some values."""

    def __init__(self, points: Sequence[tuple[Values, int]]) -> None:
        self.points = points
        self._columns: dict[tuple[str, bool], Column] = {}

    def __call__(self, text: str) -> Column:
        return np.broadcast_to(np.asarray(self._of(_parsed(text), False), float), len(self.points))

    def _named(self, name: str, is_first: bool) -> Column:
        if name.startswith("first."):
            return self._named(name.removeprefix("first."), True)
        if (name, is_first) not in self._columns:
            if name in DERIVED:
                column = self._of(_parsed(DERIVED[name]), is_first)
            else:
                items = [_value(values, name, 0 if is_first else block) for values, block in self.points]
                column = np.array(items, object if name == "rope.scaling.type" else float)
            self._columns[name, is_first] = column
        return self._columns[name, is_first]

    def _of(self, node: ast.expr, is_first: bool) -> Column:
        of = functools.partial(self._of, is_first=is_first)
        match node:
            case ast.Constant(value):
                return value
            case ast.List(items):
                return [of(item) for item in items]
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                return _OPERATORS[type(op)](of(left), of(right))
            case ast.BoolOp(op, operands):
                return functools.reduce(_OPERATORS[type(op)], map(of, operands))
            case ast.UnaryOp(ast.Not(), operand):
                return of(operand) == 0
            case ast.IfExp(test, yes, no):
                return np.where(of(test) != 0, of(yes), of(no))
            case ast.Call(ast.Name("max"), [a, b]):
                return np.maximum(of(a), of(b))
        return self._named(ast.unparse(node), is_first)


def value_of(text: str, values: Values) -> int:
    return int(np.nan_to_num(Points([(values, 0)])(text)[0]))


def stored_name(kind: str) -> str:
    """The name in a formula for whether the block has a tensor."""
    return f"has.{kind.removeprefix('blk.*.').replace('*.', '')}"
