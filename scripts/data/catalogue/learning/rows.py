"""Folds the tensors of many builds into loops and rows."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..expand import loops_of
from ..expression import VARIABLES, Json, evaluate, field_value, whole_number
from ..tracing.sample import Sample
from .cases import Case, Cases, Evidence, mask_of
from .formulas import readings, test_readings
from .tree import Labels, Leaf, Tree, as_condition, as_value, only_leaf

_NUMBERED = re.compile(r"(\w+_)?(0|[1-9]\d*)")

type Item = tuple[Case, str, list[str]]
"""A case, the full name of a tensor or module, and the keys of that name that are not yet folded."""


def _constant_or_text(expression: str) -> int | str:
    return int(expression) if expression.isdigit() else expression


class RowLearner:
    def __init__(self, samples: Sequence[Sample], names: Sequence[Iterable[str]]) -> None:
        """`names` are the tensors of each sample that need rows."""
        self.samples = samples
        self.all_fields = [sample.fields for sample in samples]
        self.evidence = Evidence(samples)
        self.loops: dict[str, int | str] = {}
        self.rows: list[Json] = []
        self.unknown: list[str] = []
        self.root = Cases(self.all_fields, [(n, ()) for n in range(len(samples))])
        self._all_cases = [self.root]
        self._modules = [set(sample.modules) for sample in samples]
        self._fold("", self.root, [((n, ()), name, name.split(".")) for n, own in enumerate(names) for name in own])

    def condition(self, name: str, cases: Cases, truths: int, among: int | None = None) -> str | None:
        labels = {True: truths, False: cases.everything ^ truths}
        tree = cases.fit(among or cases.everything, labels, self.evidence.tiers(name, len(loops_of(name))))
        return as_condition(tree) if tree else None

    def thinly_seen(self) -> list[tuple[Sample, frozenset[str]]]:
        by_tests = {tested: number for cases in self._all_cases for number, tested in cases.thin}
        return [(self.samples[number], tested) for tested, number in by_tests.items()]

    def _fold(self, prefix: str, cases: Cases, items: list[Item]) -> None:
        children: dict[str, list[Item]] = defaultdict(list)
        for item in items:
            match = _NUMBERED.fullmatch(item[2][0])
            children[f"{match[1] or ''}#" if match else item[2][0]].append(item)
        for key, below in children.items():
            if not (key.endswith("#") and self._fold_loop(prefix + key[:-1], len(key) - 1, cases, below)):
                by_key: dict[str, list[Item]] = defaultdict(list)
                for case, name, keys in below:
                    by_key[keys[0]].append((case, name, keys[1:]))
                for fixed, rest in by_key.items():
                    self._descend(prefix + fixed, cases, rest)

    def _descend(self, template: str, cases: Cases, items: list[Item]) -> None:
        if tensors := {case: name for case, name, keys in items if not keys}:
            self._add_rows(template, cases, tensors)
        self._fold(template + ".", cases, [item for item in items if item[2]])

    def _length(self, item: Item, stem_length: int) -> int:
        """The length of the list that an item is in. Its last modules may hold no tensors."""
        (number, _), name, keys = item
        container = name[: len(name) - len(".".join(keys)) + stem_length]
        length = int(keys[0][stem_length:]) + 1
        while f"{container}{length}" in self._modules[number]:
            length += 1
        return length

    def _fold_loop(self, stem: str, stem_length: int, cases: Cases, items: list[Item]) -> bool:
        """False if the numbers are fixed, as those of an `nn.Sequential` are."""
        last: dict[Case, Item] = {}
        for item in items:
            if item[0] not in last or int(item[2][0][stem_length:]) > int(last[item[0]][2][0][stem_length:]):
                last[item[0]] = item
        lengths = [self._length(last[case], stem_length) if case in last else 0 for case in cases.cases]
        distinct, depth = set(lengths) - {0}, len(loops_of(stem))
        if len(distinct) < 2 or depth == len(VARIABLES):
            return False
        template = f"{stem}{{{VARIABLES[depth]}}}"
        count = self._count(template, cases, lengths)
        if count is None:
            if len(distinct) == 2 and max(distinct) < 8:
                return False
            self.unknown.append(template)
            return True
        counts = [whole_number(count, self.all_fields[n], indices) or 0 for n, indices in cases.cases]
        turns = [(n, (*outer, i)) for (n, outer), size in zip(cases.cases, counts, strict=True) for i in range(size)]
        self.loops[template] = count
        below = [((n, (*outer, int(keys[0][stem_length:]))), name, keys[1:]) for (n, outer), name, keys in items]
        self._all_cases.append(Cases(self.all_fields, turns))
        self._descend(template, self._all_cases[-1], below)
        return True

    def _count(self, template: str, cases: Cases, lengths: list[int]) -> str | None:
        depth = len(loops_of(template)) - 1
        fixed = tuple(int(key) for key in template.split(".") if key.isdigit())
        traced = self.evidence.around(self.evidence.counts, template)
        counts = list(dict.fromkeys(text for formula in traced for text in test_readings(formula, depth, fixed)))
        present = mask_of(lengths)
        offsets = [f"{count} {change}" for change in ("+ 1", "- 1", "+ 2", "* 2") for count in counts]
        labels = {text: cases.right_for(text, lengths) for text in [*counts, *offsets]}
        leaf = only_leaf(present, labels) or self._guess(cases, lengths, present)
        if leaf:
            values = cases.values(str(leaf.label))
            if all(type(value) is int and value <= 2 * max(lengths) + 64 for value in values):
                return str(leaf.label)
            labels = {str(leaf.label): cases.right_for(str(leaf.label), lengths)}
        elif len(set(lengths) - {0}) == 2:
            return None
        labels |= {str(length): cases.right_for(str(length), lengths) for length in (0, 1)}
        tree = cases.fit(cases.everything, labels, self.evidence.tiers(template, depth))
        if tree:
            return as_value(tree)
        # A dictionary keyed by layer number has gaps, which the rows' conditions then describe.
        covering = (
            c
            for c in counts
            if all(type(v) is int and n <= v < 999 for v, n in zip(cases.values(c), lengths, strict=True))
        )
        return next(covering, None)

    def _add_rows(self, template: str, cases: Cases, tensors: dict[Case, str]) -> None:
        shapes = [self.samples[case[0]].shapes[tensors[case]] if case in tensors else None for case in cases.cases]
        ranks = sorted({len(shape) for shape in shapes if shape is not None})
        masks = [mask_of([shape is not None and len(shape) == rank for shape in shapes]) for rank in ranks]
        conditions = [self.condition(template, cases, mask) for mask in masks]
        if len(ranks) > 1 and None in conditions:
            self.rows.append({"name": template, "optional": True})
            return
        for rank, mask, condition in zip(ranks, masks, conditions, strict=True):
            sizes = [self._dimension(template, cases, mask, tensors, axis) for axis in range(rank)]
            presence = {"optional": True} if condition is None else {} if condition == "True" else {"if": condition}
            self.rows.append({"name": template, "shape": sizes, **presence})

    def _dimension(self, template: str, cases: Cases, among: int, tensors: dict[Case, str], axis: int) -> Any:
        sizes: list[int | None] = []
        claims: Labels = defaultdict(int)
        for position, case in enumerate(cases.cases):
            sizes.append(None)
            if among >> position & 1:
                sample, name = self.samples[case[0]], tensors[case]
                sizes[-1] = size = sample.shapes[name][axis]
                traced = sample.formulas[name][axis]
                for formula in [traced] if traced else [*_sizes_noted(sample, name, size), str(size)]:
                    for text in readings(formula, case[1]):
                        claims[text] |= 1 << position
        by_use = sorted(claims, key=lambda text: (-claims[text].bit_count(), not text.isdigit()))[:40]
        right = {text: cases.right_for(text, sizes) for text in by_use}
        claimed = {text: claims[text] & mask for text, mask in right.items()}
        depth = len(loops_of(template))
        tree: Tree | None = only_leaf(among, claimed)
        if not tree and sum(text.isdigit() for text in by_use) > 1:
            tree = self._guess(cases, sizes, among)
        # Where a formula was traced it is sure, so one that merely gives the same number comes second.
        tree = tree or cases.fit(among, claimed, itertools.islice(self.evidence.tiers(template, depth), 3))
        tree = tree or cases.fit(among, right, self.evidence.tiers(template, depth))
        return _constant_or_text(as_value(tree)) if tree else None

    def _guess(self, cases: Cases, wanted: Sequence[int | None], among: int) -> Leaf | None:
        """A short formula for a number that lost its own on the way, through numpy for instance."""
        known = [(cases.cases[p][0], size) for p, size in enumerate(wanted) if among >> p & 1 and size]
        points = list({size: self.all_fields[n] for n, size in known}.items())
        if len(points) < 3:
            return None
        paths = sorted({path for n, _ in known for path in self.samples[n].reads})
        for formula in _short_formulas(paths, *points[0]):
            if all(evaluate(formula, f) == size for size, f in points) and not among & ~cases.right_for(
                formula, wanted
            ):
                return Leaf(formula)
        return None


def _sizes_noted(sample: Sample, name: str, size: int) -> list[str]:
    module = name.rpartition(".")[0]
    return [e.formula for e in sample.events if e.kind == "size" and e.module == module and e.outcome == size]


def _short_formulas(paths: list[str], size: int, fields: Json) -> Iterator[str]:
    values = {path: value for path in paths if type(value := field_value(fields, path)) is int and value > 0}
    yield from (path for path, value in values.items() if value == size)
    for path, value in values.items():
        if size % value == 0:
            yield f"{size // value} * {path}"
        if value % size == 0:
            yield f"{path} // {value // size}"
        if 0 < abs(size - value) < 4:
            yield f"{path} {'+' if size > value else '-'} {abs(size - value)}"
    for (a, x), (b, y) in itertools.permutations(values.items(), 2):
        yield from (
            f"{a} {sign} {b}" for sign, result in (("*", x * y), ("+", x + y), ("//", x // y)) if result == size
        )
