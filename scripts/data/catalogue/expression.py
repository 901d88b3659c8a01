"""The expressions of an entry: a subset of Python, so Python's own parser reads them."""

import ast
import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

type Json = dict[str, Any]

VARIABLES = ("i", "j", "k", "l")


class Unknown:
    """The value of an expression that cannot be worked out."""

    def __repr__(self) -> str:
        return "unknown"


UNKNOWN = Unknown()


def field_value(fields: Json, path: str) -> Any:
    """The field at a dotted path. An absent one is None."""
    value: Any = fields
    for key in path.split("."):
        if not isinstance(value, dict):
            return UNKNOWN if value is UNKNOWN else None
        value = value.get(key)
    return value


def _known_field(fields: Json, path: str) -> Any:
    value = field_value(fields, path)
    if value is UNKNOWN or path == "unknown":
        raise ValueError(path)
    return value


def _override(layers: Any, number: int, name: str, otherwise: Any) -> Any:
    members = enumerate(layers) if isinstance(layers, list) else (layers or {}).items()
    return next((layer.get(name, otherwise) for key, layer in members if int(key) == number), otherwise)


_FUNCTIONS: Json = {
    **{f.__name__: f for f in (int, round, abs, len, sum, any, min, max, range)},
    **{name: getattr(math, name) for name in ("ceil", "floor", "sqrt", "log2")},
    "count": lambda items, item: items.count(item),
    "is_list": lambda value: isinstance(value, list),
    "override": _override,
}


class _FieldReads(ast.NodeTransformer):
    def __init__(self) -> None:
        self.paths: list[str] = []

    def visit_Call(self, node: ast.Call) -> ast.AST:
        node.args = [self.visit(argument) for argument in node.args]
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return node if node.id in VARIABLES else self._read(node.id)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        return self._read(ast.unparse(node))

    def _read(self, path: str) -> ast.AST:
        self.paths.append(path)
        return ast.Call(ast.Name("_field", ast.Load()), [ast.Name("_fields", ast.Load()), ast.Constant(path)], [])


@cache
def _compile(expression: str) -> tuple[Callable[..., Any], tuple[str, ...]]:
    reads = _FieldReads()
    tree: Any = ast.parse(f"lambda _fields, i=None, j=None, k=None, l=None: ({expression})", mode="eval")
    tree.body.body = reads.visit(tree.body.body)
    code = compile(ast.fix_missing_locations(tree), "<expression>", "eval")
    names = {"__builtins__": {}, "_field": _known_field, **_FUNCTIONS}
    return eval(code, names), tuple(dict.fromkeys(reads.paths))


def fields_in(expression: str) -> tuple[str, ...]:
    return _compile(expression)[1]


def evaluate(expression: str, fields: Json, indices: Sequence[int] = ()) -> Any:
    try:
        return _compile(expression)[0](fields, *indices)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        return UNKNOWN


def holds(condition: str | None, fields: Json, indices: Sequence[int] = ()) -> bool | None:
    """None if it is unknown. An absent condition holds."""
    value = True if condition is None else evaluate(condition, fields, indices)
    return None if value is UNKNOWN else bool(value)


def whole_number(formula: str | int | None, fields: Json, indices: Sequence[int] = ()) -> int | None:
    value = evaluate(formula, fields, indices) if isinstance(formula, str) else formula
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if type(value) is int else None
