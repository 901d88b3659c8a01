"""Learns the fields that a config class works out from others."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from ..expression import UNKNOWN, Json, field_value, fields_in
from ..fields import holder, leaves
from ..tracing.sample import Sample
from ..tracing.values import formula_of, is_literal, plain
from .cases import Cases, Evidence, is_same, mask_of
from .formulas import readings, test_readings, tidy
from .tree import Labels, as_value

_LABEL_COUNT = "num_labels if num_labels is not None else 2 if id2label is None else len(id2label)"


class DerivedLearner:
    def __init__(self, samples: Sequence[Sample], stated: Sequence[Json]) -> None:
        """`stated` holds each sample's fields before any is derived."""
        self.samples, self.stated = samples, stated
        self.cases = Cases(stated, [(n, ()) for n in range(len(samples))])
        self.traced_tests = list(Evidence(samples).tests.get("", ()))
        values: dict[str, dict[str, Any]] = {}
        for fields in stated:
            for path, value in leaves(fields):
                values.setdefault(path, {})[repr(value)] = value
        self.values = {path: list(seen.values()) for path, seen in values.items()}
        self.text_fields = [path for path, seen in self.values.items() if sum(isinstance(v, str) for v in seen) > 1]

    def _tests(self, path: str, formulas: Iterable[str], depth: int) -> list[tuple[list[str], int]]:
        """Flags and nulls leave no trace, so all are candidates: first those that the formulas name."""
        named = [path, *(name for formula in formulas for name in fields_in(formula))]
        sections = [path[:end] for end, letter in enumerate(path) if letter == "."]

        def about(names: Iterable[str]) -> list[str]:
            flags = [name for name in names if any(isinstance(value, bool) for value in self.values.get(name, ()))]
            lists = [name for name in names if {list, int} <= set(map(type, self.values.get(name, ())))]
            return [f"{name} is None" for name in names] + flags + [f"is_list({name})" for name in lists]

        traced = [text for formula in self.traced_tests for text in test_readings(formula, depth, ())]
        near = about(list(dict.fromkeys(named + sections)))
        texts = [
            f"{name} == {v!r}"
            for name in named + self.text_fields
            for v in self.values.get(name, ())
            if isinstance(v, str)
        ]
        return [(near, 3), (near + traced + texts + about(list(self.values)), 6)]

    def _choice(self, path: str, cases: Cases, among: int, labels: Labels, extra: Sequence[str] = ()) -> str | None:
        labels = {text: mask for text, mask in labels.items() if mask & among}
        depth = len(cases.cases[0][1])
        tiers = [([*tests, *extra], leaves) for tests, leaves in self._tests(path, labels, depth)]
        tree = cases.fit(among, labels, tiers)
        return as_value(tree) if tree else None

    def expression(self, path: str) -> str | None:
        """None if the field is always as stated."""
        cases = self.cases
        wanted = [field_value(sample.fields, path) for sample in self.samples]
        among = mask_of([holder(sample.fields, path) is not None for sample in self.samples])
        among &= ~mask_of([value is UNKNOWN for value in cases.values(path)])
        as_stated = cases.right_for(path, wanted)
        if not among & ~as_stated:
            return None
        others = [n for n in range(len(wanted)) if (among & ~as_stated) >> n & 1]
        values = [field_value(self.samples[n].model, path) for n in others]
        formulas = [formula_of(value) for value in values if not isinstance(value, list) or hasattr(value, "formula")]
        candidates = [path, *(text for formula in formulas if formula for text in readings(formula, ()))]
        pairs = (items for items in values if isinstance(items, list | tuple) and 0 < len(items) < 4)
        candidates += [f"[{', '.join([path] * len(items))}]" for items in pairs]
        candidates += self._copies(path, [(n, wanted[n]) for n in others[:: 1 + len(others) // 12]])
        if path.endswith("num_labels"):
            section = path.removesuffix("num_labels")
            candidates.insert(1, _LABEL_COUNT.replace("num_l", section + "num_l").replace("id2", section + "id2"))
        lists = [n for n in others if isinstance(wanted[n], list)]
        if lists:
            candidates += self._list_formulas(path, lists)
        labels = {text: cases.right_for(text, wanted) for text in dict.fromkeys(candidates)}
        exact = self._choice(path, cases, among, labels)
        if exact:
            # That a stated value is overruled holds only if a build showed it: zero and null may just mean "absent".
            is_overruled = any(field_value(self.stated[n], path) not in (None, 0) for n in others)
            is_number = all(type(value) is int for value in wanted)
            if is_number and not is_overruled and path not in fields_in(exact):
                return tidy(f"unknown if {path} and {path} != ({exact}) else ({exact})")
            return exact
        partial = {path: as_stated, "unknown": among & ~as_stated}
        if not among & mask_of([value is not None for value in cases.values(path)]) & ~as_stated:
            return f"unknown if {path} is None else {path}"
        return self._choice(path, cases, among, partial) or "unknown"

    def _copies(self, path: str, wanted: list[tuple[int, Any]]) -> list[str]:
        """Other fields, or their lengths, that the field may have been set to."""
        found = []
        for name in self.values:
            stated = [(field_value(self.stated[n], name), value) for n, value in wanted]
            same = {repr(value) for other, value in stated if is_same(other, value) and value is not None}
            if len(same) > 1 or (same and name.rpartition(".")[2] == path.rpartition(".")[2]):
                found.append(name)
            if len({value for other, value in stated if isinstance(other, list) and len(other) == value}) > 1:
                found.append(f"len({name})")
        return found

    def _list_formulas(self, path: str, numbers: list[int]) -> list[str]:
        """One for the lists made from a stated one, and one for those made from nothing."""
        stated = [n for n in numbers if field_value(self.stated[n], path) is not None]
        kept = [n for n, s in enumerate(self.samples) if n not in numbers and field_value(s.fields, path)]
        groups = [stated + kept if stated else [], [n for n in numbers if n not in stated]]
        found = [self._list_formula(path, group) for group in groups if group]
        constants = {repr(value) for n in numbers if is_literal(value := field_value(self.samples[n].fields, path))}
        return sorted(constants) * (len(constants) < 3) + list(filter(None, found))

    def _list_formula(self, path: str, numbers: list[int]) -> str | None:
        lists = {n: field_value(self.samples[n].model, path) for n in numbers}
        if not all(isinstance(items, list | tuple) for items in lists.values()):
            return None
        section = path[: path.rfind(".") + 1]
        names = [name for name in self.values if name[: name.rfind(".") + 1] == section]
        whole = Cases(self.stated, [(n, ()) for n in numbers])
        lengths = [len(items) for items in lists.values()]
        counts = (text for name in [path, *names] for text in (f"len({name})", name))
        count = next((text for text in counts if whole.right_for(text, lengths) == whole.everything), None)
        items = {(n, (i,)): item for n, found in lists.items() for i, item in enumerate(found)}
        if count is None or not items or len(set(lengths)) < 2:
            return None
        cases, wanted = Cases(self.stated, list(items)), [plain(item) for item in items.values()]
        traced = (text for case, item in items.items() for text in readings(formula_of(item) or "unknown", case[1]))
        formulas = [
            *(repr(item) for item in wanted if isinstance(item, str)),
            *(t for t in traced if not re.search(r"\[\d+\]", t)),
        ]
        labels = {text: cases.right_for(text, wanted) for text in list(dict.fromkeys([f"{path}[i]", *formulas]))[:30]}
        stated = sorted({item for item in cases.values(f"{path}[i]") if isinstance(item, str)})
        extra = [f"{path}[i] == {text!r}" for text in stated] + ["i == 0", f"i == {count} - 1"]
        extra += [f"i < {name}" for name in names if all(type(value) is int for value in whole.values(name))]
        extra += [f"i % {period} == {turn}" for period in range(2, 7) for turn in (0, period - 1)]
        item = self._choice(path, cases, cases.everything, labels, extra)
        return f"[{item} for i in range({count})]" if item else None
