"""Rewrites traced formulas as the expressions of an entry."""

import ast
import itertools
import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from ..expression import VARIABLES, evaluate
from ..tracing.values import TOKEN, loop_count

_MOST_VARIANTS = 30
_OPPOSITES: dict[type, type] = {
    ast.Eq: ast.NotEq,
    ast.Lt: ast.GtE,
    ast.Gt: ast.LtE,
    ast.In: ast.NotIn,
    ast.Is: ast.IsNot,
}
_OPPOSITES |= {opposite: test for test, opposite in _OPPOSITES.items()}


def _is_int(node: ast.AST, value: int) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) is int and node.value == value


class _Simplify(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        left, right, operation = node.left, node.right, type(node.op)
        if isinstance(left, ast.Constant) and isinstance(right, ast.Constant):
            value = evaluate(ast.unparse(node), {})
            return ast.Constant(value) if type(value) is int and value >= 0 else node
        if _is_int(right, 0 if operation in (ast.Add, ast.Sub) else 1) and operation not in (ast.Div, ast.Mod):
            return left
        if (operation is ast.Add and _is_int(left, 0)) or (operation is ast.Mult and _is_int(left, 1)):
            return right
        return node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        self.generic_visit(node)
        nested = (v.values if isinstance(v, ast.BoolOp) and type(v.op) is type(node.op) else [v] for v in node.values)
        node.values = list({ast.dump(value): value for values in nested for value in values}.values())
        return node if len(node.values) > 1 else node.values[0]

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        self.generic_visit(node)
        inner: Any = node.operand
        if not isinstance(node.op, ast.Not):
            return node
        if isinstance(inner, ast.UnaryOp) and isinstance(inner.op, ast.Not):
            return inner.operand
        if isinstance(inner, ast.Compare):
            return ast.Compare(inner.left, [_OPPOSITES[type(inner.ops[0])]()], inner.comparators)
        if isinstance(inner, ast.BoolOp):
            other = ast.Or() if isinstance(inner.op, ast.And) else ast.And()
            return ast.BoolOp(other, [self.visit(ast.UnaryOp(ast.Not(), value)) for value in inner.values])
        return node


@cache
def tidy(formula: str) -> str:
    return ast.unparse(_Simplify().visit(ast.parse(formula, mode="eval")))


def negated(condition: str) -> str:
    return tidy(f"not ({condition})")


def _substitutions(formula: str, choices: dict[str, list[str]]) -> Iterable[str]:
    for picks in itertools.islice(itertools.product(*choices.values()), _MOST_VARIANTS):
        names = dict(zip(choices, picks, strict=True))
        yield tidy(TOKEN.sub(lambda match: names[match[0]], formula))  # noqa: B023


@cache
def readings(formula: str, indices: tuple[int, ...]) -> tuple[str, ...]:
    """What a formula may mean for the tensor at these indices: each token is a variable, its neighbour, or fixed."""
    choices = {}
    for match in TOKEN.finditer(formula):
        turn, bound = int(match[2]), list(zip(VARIABLES, indices, strict=False))
        same = [name for name, index in bound if index == turn]
        near = [f"({name} {'+' if turn > index else '-'} 1)" for name, index in bound if abs(index - turn) == 1]
        choices[match[0]] = [*same, str(turn), *near]
    return tuple(_substitutions(formula, choices))


@cache
def any_turn(formula: str) -> str:
    """The same text for every turn of a loop."""
    return TOKEN.sub(r"_t\1_0", formula)


@cache
def test_readings(formula: str, depth: int, fixed: tuple[int, ...]) -> tuple[str, ...]:
    """What a test may mean inside so many loops, for a name that has the `fixed` numbers in it."""
    options = [*VARIABLES[:depth], *map(str, fixed)]
    choices = {match[0]: options + _wrapped_around(match[1], depth) for match in TOKEN.finditer(formula)}
    return tuple(_substitutions(formula, choices))


def _wrapped_around(loop: str, depth: int) -> list[str]:
    """A short list of kinds may be repeated over the layers."""
    count = loop_count(loop)
    return [f"(i % {count})"] if depth == 1 and re.fullmatch(r"len\([\w.]+\)", count) else []


@cache
def in_some_turn(formula: str) -> str | None:
    """A test without tokens, that holds if this one does in any turn. None if the loops' counts are not known."""
    formula = any_turn(formula)
    for variable in reversed(VARIABLES):
        loops = [match[1] for match in TOKEN.finditer(formula)]
        if not loops:
            return None if re.search(r"\bunknown\b", formula) else tidy(formula)
        inner = max(loops, key=lambda loop: len(TOKEN.findall(loop_count(loop))))
        body = re.sub(rf"\b_t{inner}_0\b", variable, formula)
        formula = f"any([{body} for {variable} in range({any_turn(loop_count(inner))})])"
    return None


def list_behind(formula: str) -> str | None:
    """The field of which a formula is the whole value, or one item."""
    match = re.fullmatch(r"([A-Za-z][\w.]*)(\[.*\])?", formula)
    return match[1] if match else None
