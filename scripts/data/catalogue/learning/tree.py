"""
Finds a small decision tree that gives each case a label that is right for it.

Sets of cases are bit masks. A case can have several right labels, as when two formulas agree on it.
"""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from .formulas import negated, tidy

MOST_LEAVES = 10
_LONGEST_CHAIN = 4
_BEAM = 5

type Labels = dict[Any, int]


class Test(NamedTuple):
    text: str
    true: int
    undefined: int


@dataclass(frozen=True)
class Leaf:
    label: Hashable
    size = 1


@dataclass(frozen=True)
class Branch:
    test: str
    yes: "Tree"
    no: "Tree"

    @property
    def size(self) -> int:
        return self.yes.size + self.no.size


type Tree = Leaf | Branch


def only_leaf(cases: int, labels: Labels) -> Leaf | None:
    return next((Leaf(label) for label, mask in labels.items() if not cases & ~mask), None)


def _splits(cases: int, tests: list[Test]) -> Iterator[tuple[Test, int, int]]:
    """Of tests that split alike, the first is taken, so the likeliest must come first."""
    seen = {0, cases}
    for test in tests:
        yes = cases & test.true
        if yes not in seen and not cases & test.undefined:
            seen |= {yes, cases ^ yes}
            yield test, yes, cases ^ yes


def _chain(cases: int, labels: Labels, tests: list[Test], length: int) -> Tree | None:
    """A tree in which every test settles one of its sides."""
    if (leaf := only_leaf(cases, labels)) or not length:
        return leaf
    steps = []
    for test, yes, no in _splits(cases, tests):
        for settled, rest in ((yes, no), (no, yes)):
            if leaf := only_leaf(settled, labels):
                steps.append((test, leaf, settled == yes, rest))
    steps.sort(key=lambda step: 0 if only_leaf(step[3], labels) else step[3].bit_count())
    for test, leaf, is_yes, rest in steps[:_BEAM]:
        if other := _chain(rest, labels, tests, length - 1):
            return Branch(test.text, leaf, other) if is_yes else Branch(test.text, other, leaf)
    return None


def _groups(cases: int, labels: Labels) -> list[int] | None:
    groups: list[int] = []
    while cases:
        group = max((cases & mask for mask in labels.values()), key=int.bit_count, default=0)
        if not group or len(groups) == MOST_LEAVES:
            return None
        groups.append(group)
        cases ^= group
    return groups


def _disorder(cases: int, groups: list[int]) -> float:
    sizes = [size for group in groups if (size := (cases & group).bit_count())]
    return sum(size * math.log(cases.bit_count() / size) for size in sizes)


def _grow(cases: int, labels: Labels, tests: list[Test], leaves: int) -> Tree | None:
    if leaf := only_leaf(cases, labels):
        return leaf
    labels = {label: mask for label, mask in labels.items() if mask & cases}
    groups = _groups(cases, labels)
    splits = list(_splits(cases, tests))
    if groups is None or len(groups) > leaves or not splits:
        return None
    for length in range(len(groups) - 1, min(_LONGEST_CHAIN, leaves)):
        if chain := _chain(cases, labels, tests, length):
            return chain
    test, yes, no = min(splits, key=lambda s: round(_disorder(s[1], groups) + _disorder(s[2], groups), 6))
    first = _grow(yes, labels, tests, leaves - 1)
    second = first and _grow(no, labels, tests, leaves - first.size)
    return Branch(test.text, first, second) if first and second else None


def _tests_in(tree: Tree) -> list[str]:
    return [] if isinstance(tree, Leaf) else [tree.test, *_tests_in(tree.yes), *_tests_in(tree.no)]


def fit(cases: int, labels: Labels, tests: list[Test], leaves: int = MOST_LEAVES) -> Tree | None:
    tree = _grow(cases, labels, tests, leaves)
    # A greedy split can pick a test that only happens to correlate.
    for suspect in dict.fromkeys(_tests_in(tree)) if tree and tree.size > _LONGEST_CHAIN else ():
        assert tree
        others = [test for test in tests if test.text != suspect and test.text in _tests_in(tree)]
        tree = _grow(cases, labels, others, tree.size) or tree
    return tree


def as_value(tree: Tree) -> str:
    if isinstance(tree, Leaf):
        return str(tree.label)
    test, yes, no = tree.test, tree.yes, tree.no
    if yes.size > no.size:
        test, yes, no = negated(test), no, yes
    return tidy(f"({as_value(yes)}) if ({test}) else ({as_value(no)})")


def as_condition(tree: Tree) -> str:
    """For a tree whose labels are True and False."""
    if isinstance(tree, Leaf):
        return str(tree.label)
    yes, no = as_condition(tree.yes), as_condition(tree.no)
    for test, this, other in ((tree.test, yes, no), (negated(tree.test), no, yes)):
        if this == "True":
            return test if other == "False" else tidy(f"({test}) or ({other})")
    for test, this, other in ((tree.test, yes, no), (negated(tree.test), no, yes)):
        if other == "False":
            return tidy(f"({test}) and ({this})")
    return tidy(f"({yes}) if ({tree.test}) else ({no})")
