"""Learns the keys and tensors of one architecture from traces of its loader with values drawn at random."""

import random
from typing import Any

import numpy as np

from .fit import Fitter, conditions
from .formulas import Column, Points, Values, stored_name
from .graph import graph_facts
from .harness import Harness, Request, Trace
from .keys import BLOCKS, TYPES, VOCABULARY_AT, Keys

type Sample = tuple[Values, Trace]
# What to find a formula for: values at the points, and the points at which they count.
type Target = tuple[Column, Column]

DRAWS, ROUNDS, MAX_DEPTH = 60, 5, 128
UNKNOWN = "unknown"
ABSENT = Request(False, False, ())


class Learner:
    def __init__(self, harness: Harness, architecture: str) -> None:
        self.harness, self.chance = harness, random.Random(architecture)
        self.keys = Keys(harness, architecture, self.chance)
        self.optional: dict[str, None] = {}
        self.depths = self._odd_depths()

    def _odd_depths(self) -> dict[str, list[int]]:
        """Some loaders tell a model by its number of blocks. Gives those numbers, by a condition for each group."""
        groups: dict[object, list[int]] = {}
        for blocks in range(BLOCKS, MAX_DEPTH + 1):
            values = self.keys.base | {"block_count": blocks, "vocab_size": VOCABULARY_AT.get(blocks, 300)}
            values |= {key: 1 for key in values if key.endswith("_layers")}
            trace = self.harness.trace(self.keys.model(values), blocks=1)
            asked = {(kind, request.is_required) for (kind, _), request in trace.tensors.items()}
            groups.setdefault((frozenset(trace.keys), frozenset(asked)), []).append(blocks)
        return {
            f"block_count >= {odd[0]}" if len(odd) > MAX_DEPTH - odd[0] else f"block_count in {odd}": odd[:3]
            for odd in list(groups.values())[1:]
        }

    def samples(self) -> list[Sample]:
        found: list[Sample] = []
        for _ in range(20 * DRAWS):
            is_odd = self.depths and self.chance.random() < 0.15
            depths = self.chance.choice(list(self.depths.values())) if is_odd else range(3, 9)
            values = self.keys.draw(self.chance.choice(depths))
            present = [kind for kind in self.optional if self.chance.random() < 0.5]
            trace = self.harness.trace(self.keys.model(values), present)
            self.optional |= {kind: None for (kind, _), request in trace.tensors.items() if not request.is_required}
            if not trace.refusal:
                found.append((values | {stored_name(kind): 1 for kind in present}, trace))
            if len(found) == DRAWS:
                return found
        raise RuntimeError(f"{self.keys.architecture} refuses most values: {trace.refusal}")

    def targets(self, samples: list[Sample]) -> tuple[Points, dict[tuple[str, str], Target]]:
        places = [(values, trace, i) for values, trace in samples for i in range(values["block_count"])]
        first = np.array([i == 0 for *_, i in places])
        targets: dict[tuple[str, str], Target] = {}
        read = {id(trace): set(self.keys.read_in(trace)) for _, trace in samples}
        for key in self.keys.kinds:
            targets[key, "read"] = np.array([key in read[id(trace)] for _, trace, _ in places]), first
        for kind in dict.fromkeys(kind for _, trace in samples for kind, _ in trace.tensors):
            requests = [trace.tensors.get((kind, i), ABSENT) for _, trace, i in places]
            is_asked = np.array([request is not ABSENT for request in requests])
            is_used = np.array([request.is_used for request in requests])
            targets[kind, "if"] = is_asked, first | ("*" in kind)
            targets[kind, "required"] = np.array([request.is_required for request in requests]), is_asked
            targets[kind, "used"] = is_used, is_asked
            sizes = np.array([(*request.sizes, 1, 1, 1, 1)[:4] for request in requests], float)
            targets |= {(kind, str(axis)): (sizes[:, axis], is_used) for axis in range(4)}
        return Points([(values, i) for values, _, i in places]), targets

    def fitted(self, samples: list[Sample]) -> dict[tuple[str, str], str]:
        points, targets = self.targets(samples)
        counts = self.keys.counts
        tests = conditions(counts, self.depths, map(stored_name, self.optional))
        fitter = Fitter(points, counts, self.keys.base, tests)
        known: dict[bytes, str] = {}
        formulas = {}
        for (name, part), (values, among) in targets.items():
            seen = (values * among).tobytes() + among.tobytes()
            if seen not in known:
                known[seen] = (fitter.size if part.isdigit() else fitter.condition)(values, among) or UNKNOWN
            formulas[name, part] = known[seen]
        return formulas

    def wrong(self, formulas: dict[tuple[str, str], str], samples: list[Sample]) -> set[tuple[str, str]]:
        points, targets = self.targets(samples)
        columns = {text: points(text) for text in set(formulas.values()) - {UNKNOWN}}

        def is_wrong(text: str | None, values: Column, among: Column) -> bool:
            if text not in columns:
                return text is None
            return bool((((columns[text] != 0) if values.dtype == bool else columns[text]) != values)[among].any())

        return {row for row, target in targets.items() if is_wrong(formulas.get(row), *target)}

    def formulas(self) -> tuple[dict[tuple[str, str], str], list[Sample]]:
        """Only those that hold for fresh samples."""
        samples = self.samples() + self.samples()
        for _ in range(ROUNDS):
            formulas, fresh = self.fitted(samples), self.samples() + self.samples()
            wrong = self.wrong(formulas, fresh)
            samples += fresh
            if not wrong:
                break
        return formulas | dict.fromkeys(wrong, UNKNOWN), samples

    def required(self, key: str, samples: list[Sample]) -> str | bool:
        """Whether no model that reads the key can do without it, or none with experts."""
        reading = [values for values, trace in samples if self.keys.full_name(key) in trace.keys]
        for test in ("True", "expert_count", "expert_used_count"):
            some = [values for values in reading if test == "True" or values.get(test)]
            if some and test != key and all(key in values for values in some):
                without = ({other: values[other] for other in values if other != key} for values in some[:12])
                if all(self.harness.trace(self.keys.model(values)).refusal for values in without):
                    return test
        return False

    def has_one_shape(self, kind: str, samples: list[Sample]) -> bool:
        """The loader neither looks at the stored shape, nor tries a second."""
        values, trace = next(sample for sample in samples if any(kind == other for other, _ in sample[1].tensors))
        present = [other for other in self.optional if stored_name(other) in values]
        refusal = self.harness.trace(self.keys.model(values), present, refused=kind).refusal
        return kind not in trace.measured and bool(refusal)

    def key_row(self, key: str, read: str, samples: list[Sample]) -> dict[str, Any]:
        row: dict[str, Any] = self.keys.forms(key) | {
            "if": read != "True" and read,
            "required": self.required(key, samples),
        }
        row |= {"equals": self.keys.ties.get(key), "untried": key in self.keys.untried}
        return {name: value for name, value in row.items() if value}

    def learn(self) -> dict[str, Any]:
        formulas, samples = self.formulas()
        keys = {key: self.key_row(key, formulas[key, "read"], samples) for key in sorted(self.keys.kinds)}
        # Some are read in any form, or only in a way that was not tried.
        keys = {key: row for key, row in keys.items() if not row["types"].startswith(" ".join(TYPES))}
        tensors: dict[str, dict[str, Any]] = {}
        for kind in sorted(name for name, part in formulas if part == "if"):
            row: dict[str, Any] = {part: formulas[kind, part] for part in ("if", "required", "used")}
            if row["used"] != "False" and self.has_one_shape(kind, samples):
                row["shape"] = [formulas[kind, str(axis)] for axis in reversed(range(4))]
                while row["shape"][0] == "1" and row["shape"][1:]:
                    del row["shape"][0]
            tensors[kind] = {part: value for part, value in row.items() if value != "True"}
        rows = {f"key {key}": row for key, row in keys.items()} | tensors
        for name, facts in graph_facts(self.keys, list(self.optional)).items():
            rows[name] |= facts
        return rows
