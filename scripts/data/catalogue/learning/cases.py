"""The cases that a formula must fit: each build, at each turn of the loops around a name."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from ..expression import UNKNOWN, Json, evaluate, field_value, fields_in
from ..tracing.sample import Sample
from ..tracing.values import token
from .formulas import any_turn, list_behind, test_readings, tidy
from .tree import Branch, Labels, Test, Tree, fit, only_leaf

_WELL_SEEN = 7
_MOST_TESTS = 250

type Case = tuple[int, tuple[int, ...]]
"""A sample's number and the loops' indices."""


def mask_of(truths: Iterable[object]) -> int:
    return int("".join(["1" if truth else "0" for truth in truths])[::-1] or "0", 2)


def null_safe(test: str, all_fields: Sequence[Json]) -> str:
    """The test, made false where a null, or a list in place of a number, would leave it undefined."""
    is_undefined = [evaluate(test, fields, (0, 0, 0, 0)) is UNKNOWN for fields in all_fields]
    needs = []
    for path in fields_in(test) if any(is_undefined) else ():
        kinds: dict[bool, set[type]] = {True: set(), False: set()}
        for fields, undefined in zip(all_fields, is_undefined, strict=True):
            kinds[undefined].add(type(field_value(fields, path)))
        failing = kinds[True] - kinds[False]
        needs += [f"{path} is not None"] * (type(None) in failing)
        needs += [f"not is_list({path})"] * (list in failing and bool(kinds[False] & {int, float}))
        needs += [f"is_list({path})"] * (int in failing and list in kinds[False])
    return tidy(" and ".join([*needs, f"({test})"]))


def is_same(a: Any, b: Any) -> bool:
    return bool(a == b) and isinstance(a, bool) == isinstance(b, bool)


class Cases:
    def __init__(self, all_fields: Sequence[Json], cases: list[Case]) -> None:
        self.all_fields = all_fields
        self.cases = cases
        self.everything = (1 << len(cases)) - 1
        self.thin: dict[tuple[int, frozenset[str]], None] = {}
        """Samples that are nearly alone in a leaf of a tree, with the fields that the tree tests."""
        self._values: dict[str, list[Any]] = {}
        self._tests: dict[str, Test] = {}

    def values(self, formula: str) -> list[Any]:
        if formula not in self._values:
            if re.search(r"\b[ijkl]\b", formula):
                values = [evaluate(formula, self.all_fields[n], indices) for n, indices in self.cases]
            else:
                by_sample = [evaluate(formula, fields) for fields in self.all_fields]
                values = [by_sample[n] for n, _ in self.cases]
            self._values[formula] = values
        return self._values[formula]

    def test(self, text: str) -> Test:
        if text not in self._tests:
            safe = null_safe(text, self.all_fields) if UNKNOWN in self.values(text) else text
            values = self.values(safe)
            self._tests[text] = Test(safe, mask_of(values), mask_of([value is UNKNOWN for value in values]))
        return self._tests[text]

    def right_for(self, formula: str, wanted: Sequence[Any]) -> int:
        return mask_of(map(is_same, self.values(formula), wanted))

    def fit(self, cases: int, labels: Labels, tiers: Iterable[tuple[list[str], int]]) -> Tree | None:
        """Tries each list of tests in turn, with its most leaves."""
        if leaf := only_leaf(cases, labels):
            return leaf
        trees = (
            fit(cases, labels, [self.test(text) for text in texts[:_MOST_TESTS]], leaves) for texts, leaves in tiers
        )
        tree = next((tree for tree in trees if tree), None)
        if tree:
            self._note_thin_leaves(tree, cases, frozenset())
        return tree

    def _note_thin_leaves(self, tree: Tree, cases: int, tested: frozenset[str]) -> None:
        if isinstance(tree, Branch):
            true, tested = self.test(tree.test).true, tested | set(fields_in(tree.test))
            self._note_thin_leaves(tree.yes, cases & true, tested)
            self._note_thin_leaves(tree.no, cases & ~true, tested)
            return
        samples = {number for place, (number, _) in enumerate(self.cases) if cases >> place & 1}
        if 0 < len(samples) < _WELL_SEEN:
            self.thin[max(samples), tested] = None


@cache
def unnumbered(name: str) -> str:
    return re.sub(r"(?<![^._])(\d+|\{[ijkl]\})(?![^.])", "{i}", name)


class Evidence:
    """The tests and counts that the builds went through, by the module that was being built."""

    def __init__(self, samples: Iterable[Sample]) -> None:
        self.tests: dict[str, dict[str, None]] = {}
        self.counts: dict[str, dict[str, None]] = {}
        for sample in samples:
            for kind, formula, outcome, module, _ in sample.events:
                if kind == "count":
                    self.counts.setdefault(unnumbered(module), {})[any_turn(formula)] = None
                for test in _tests_behind(kind, formula, outcome, sample.fields):
                    self.tests.setdefault(unnumbered(module), {})[any_turn(test)] = None

    @staticmethod
    def around(found: dict[str, dict[str, None]], name: str) -> list[str]:
        """From the modules that hold a name, nearest first. Tests for null come last, as most were never made."""
        keys = unnumbered(name).split(".")
        texts = [text for end in range(len(keys), -1, -1) for text in found.get(".".join(keys[:end]), ())]
        return sorted(dict.fromkeys(texts), key=lambda text: text.endswith("is None)"))

    def tiers(self, name: str, depth: int) -> Iterable[tuple[list[str], int]]:
        fixed = tuple(dict.fromkeys(int(key) for key in name.split(".") if key.isdigit()))

        def read(formulas: Iterable[str]) -> list[str]:
            return list(dict.fromkeys(text for formula in formulas for text in test_readings(formula, depth, fixed)))

        near = read(self.around(self.tests, name))
        ends = [f"{variable} == {index}" for index in (0, 1) for variable in "ijkl"[:depth]]
        # A module's own tests are far likelier to be the cause than those of the whole model.
        if inner := read(self.around({module: texts for module, texts in self.tests.items() if module}, name)):
            yield inner, 4
        yield near, 4
        yield near + ends, 10
        yield near + ends + read(text for texts in self.tests.values() for text in texts), 6


def _tests_behind(kind: str, formula: str, outcome: Any, fields: Json) -> Iterable[str]:
    if kind == "test":
        yield formula
    elif kind == "read" and isinstance(value := field_value(fields, formula), list):
        yield f"is_list({formula})"
        yield from (
            f"({text!r} in {formula})" for text in value if isinstance(text, str) and len(set(value)) == len(value)
        )
    elif kind == "text" and outcome is not None and "'" not in outcome:
        yield f"({formula} == {outcome!r})"
    elif kind == "text" and (path := list_behind(formula)):
        value = field_value(fields, path)
        yield from (f"({formula} == {text!r})" for text in (value if isinstance(value, list) else [value]))
    elif kind == "count" and (match := re.fullmatch(r"len\(([\w.]+)\)", formula)):
        # A list that was copied to a set gives no sign of being searched.
        value = field_value(fields, match[1])
        if isinstance(value, list) and value and type(value[0]) is int:
            yield f"({token('unknown', 0)} in {match[1]})"
