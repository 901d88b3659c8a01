"""Learns one class: explores its configs, fits rows, and checks them on builds that the fit has not seen."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from ..expand import Expectation, expand_fields, expand_part, join
from ..expression import Json
from ..fields import Load
from ..tracing.recorder import Event
from ..tracing.sample import Nested, Sample
from ..verify import Disagreement, disagreements
from .cases import mask_of, unnumbered
from .domain import pinned_stages, unverified
from .explorer import Explorer, Subject
from .rows import RowLearner

_ROUNDS = 5
_MOST_CHALLENGES = 6

type PartFor = Callable[[Nested], Json | None]
"""The part that stands for a nested model, if its class is in the catalogue."""


def is_under(name: str, module: str) -> bool:
    return not module or name == module or name.startswith(module + ".")


@cache
def _is_outside(name: str, modules: frozenset[str]) -> bool:
    return not any(is_under(name, module) for module in modules)


def demote(model: Json, wrong: Iterable[Disagreement]) -> None:
    """Makes unknown whatever a build disagreed with."""
    for fault in wrong:
        rows = [row for row in model.get("tensors", []) if row["name"] == fault.row]
        if rows:
            place = model["tensors"].index(rows[0])
            model["tensors"] = [row for row in model["tensors"] if row not in rows]
            model["tensors"].insert(place, {"name": fault.row, "optional": True})
        # Other turns of a loop may be wrong in ways that this build did not show.
        region = {"under": unnumbered(fault.name.rpartition(".")[0] or fault.name)}
        if not rows and region not in model.setdefault("unknown", []):
            model["unknown"].append(region)


class ModelLearner:
    def __init__(
        self, name: str, subject: Subject, entry: Json, load: Load, part_for: PartFor = lambda _: None
    ) -> None:
        """`entry` holds the classes that were learnt before this one."""
        self.name, self.subject, self.entry, self.load, self.part_for = name, subject, entry, load, part_for
        self.explorer = Explorer(subject, name, self._is_own)
        self.opaque: frozenset[str] = frozenset()
        """The parts whose insides need no exploring."""
        self._parts: dict[Sample, list[tuple[Json, Expectation]]] = {}

    def _is_own(self, event: Event) -> bool:
        return _is_outside(event.module, self.opaque)

    def parts_of(self, sample: Sample) -> list[tuple[Json, Expectation]]:
        if sample not in self._parts:
            found: list[tuple[Json, Expectation]] = []
            for nested in sample.nested:
                is_outermost = not any(is_under(nested.at, part["at"]) for part, _ in found)
                if is_outermost and not re.search(r"(^|\.)\d", nested.at) and (part := self.part_for(nested)):
                    found.append((part, expand_part(self.entry, part, sample.fields, self.load)))
            self._parts[sample] = found
        return self._parts[sample]

    def _find_opaque_parts(self) -> bool:
        """Those that were built just as they are alone, or with whole modules left out. True if that has changed."""
        opaque: dict[str, bool] = {}
        for sample in self.explorer.samples:
            for part, expected in self.parts_of(sample):
                nested = next(nested for nested in sample.nested if nested.at == part["at"])
                wrong = disagreements(expected, _below(sample, nested.at))
                differs = any(join(nested.at, fault.name) in sample.shapes for fault in wrong)
                is_plain = not differs and not nested.class_name.endswith("Backbone")
                opaque[nested.at] = opaque.get(nested.at, True) and is_plain
        before, self.opaque = self.opaque, frozenset(at for at, is_plain in opaque.items() if is_plain)
        return before != self.opaque

    def learn(self, first: Json, covering: Sequence[Json] = (), like: Explorer | None = None) -> Json | None:
        """
        None if `first` does not build. `covering` are configs that between them have every row of the class that this
        one is likely to contain, and `like` explored that class.
        """
        explorer = self.explorer
        sample = explorer.build(first)
        if not isinstance(sample, Sample):
            return None
        self._find_opaque_parts()
        if like:
            explorer.small, explorer.coupled = [sample], like.coupled
        else:
            explorer.shrink(sample)
        for config in covering:
            explorer.build(config)
        self._find_opaque_parts()
        explorer.explore()
        for round_ in range(_ROUNDS):
            if self._find_opaque_parts():
                explorer.explore()
            model, thin = self._fit()
            fresh = explorer.draw(min(10, 2 + len(explorer.moves) // 3), novel=True)
            for base, tested in thin[:_MOST_CHALLENGES] * 2 if explorer.has_budget() else thin[:3]:
                fresh += filter(None, [explorer.draw_near(base, tested)])
            if not self._wrong(model, fresh) or (round_ and not explorer.has_budget()):
                break
            explorer.explore()
            explorer.draw(8, novel=True)
        demote(model, self._wrong(model, explorer.samples))
        return model

    def _wrong(self, model: Json, samples: Iterable[Sample]) -> list[Disagreement]:
        entry = {**self.entry, "classes": {**self.entry.get("classes", {}), self.name: model}}
        expected = ((expand_fields(entry, self.name, sample.fields, self.load), sample) for sample in samples)
        return [fault for expectation, sample in expected for fault in disagreements(expectation, sample.shapes)]

    def _fit(self) -> tuple[Json, list[tuple[Sample, frozenset[str]]]]:
        samples = self.explorer.samples
        parts: dict[str, tuple[Json, set[str]]] = {}
        for sample in samples:
            for part, expected in self.parts_of(sample):
                wrong = disagreements(expected, _below(sample, part["at"]))
                parts.setdefault(repr(part), (part, set()))[1].update(fault.row for fault in wrong if fault.row)
        extra, ties, own = [], [], set[str]()
        for sample in samples:
            given = Expectation()
            for part, expected in self.parts_of(sample):
                given.add(expected, part["at"], sorted(parts[repr(part)][1]))
            extra.append([name for name in sample.shapes if name not in given.tensors])
            own.update(unnumbered(name) for name in extra[-1] if given.vouches_for(name))
            ties.append([tie for tie in sample.ties if tie not in given.ties])
        learner = RowLearner(samples, [[name for name in names if unnumbered(name) in own] for names in extra])
        model: Json = {"parts": [], "loops": learner.loops, "tensors": learner.rows, "ties": []}
        events = ((sample, event) for sample in samples for event in sample.events if self._is_own(event))
        model["unknown"] = [{"under": under} for under in learner.unknown] + unverified(events, samples, self.subject)
        model["unknown"] += pinned_stages(model, samples)
        for part, without in parts.values():
            present = mask_of([any(found == part for found, _ in self.parts_of(sample)) for sample in samples])
            condition = learner.condition(part["at"], learner.root, present) or "unknown"
            model["parts"].append(part | _only_if(condition) | ({"without": sorted(without)} if without else {}))
        self._fit_ties(model, learner, ties)
        return model, learner.thinly_seen()

    def _fit_ties(self, model: Json, learner: RowLearner, ties: list[list[tuple[str, str]]]) -> None:
        samples = self.explorer.samples
        rows: dict[str, list[Json]] = {}
        for row in model["tensors"]:
            rows.setdefault(unnumbered(row["name"]), []).append(row)
        for name, to in dict.fromkeys(tie for found in ties for tie in found):
            looped = [row for end in (name, to) for row in rows.get(unnumbered(end), []) if "{" in row["name"]]
            if looped:
                # Which turns share a tensor is not learnt, so none of them is required.
                if unnumbered(name) not in rows:  # It lies in a part, whose rows are not this class's to change.
                    stack = {"under": unnumbered(name).partition(".{i}")[0]}
                    model["unknown"] += [stack] * (stack not in model["unknown"])
                for row in looped + rows.get(unnumbered(name), []) + rows.get(unnumbered(to), []):
                    row["optional"] = True
                continue
            exists = mask_of([name in sample.shapes and to in sample.shapes for sample in samples])
            if exists:
                tied = mask_of([(name, to) in found for found in ties])
                condition = learner.condition(name, learner.root, tied, exists) or "unknown"
                model["ties"].append({"name": name, "to": to} | _only_if(condition))

    def covering_configs(self) -> list[Json]:
        """A few small configs that between them have every tensor."""
        names = {sample: set(map(unnumbered, sample.shapes)) for sample in self.explorer.small}
        lacking: set[str] = set().union(*names.values()) - names[self.explorer.small[0]]
        chosen: list[Json] = []
        while lacking and len(chosen) < 4:
            best = max(names, key=lambda sample: len(names[sample] & lacking))
            lacking -= names[best]
            chosen.append(best.config)
        return chosen


def _only_if(condition: str) -> Json:
    return {} if condition == "True" else {"if": condition}


def _below(sample: Sample, module: str) -> dict[str, Any]:
    start = len(module) + 1 if module else 0
    return {name[start:]: shape for name, shape in sample.shapes.items() if is_under(name, module)}
