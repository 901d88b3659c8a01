"""Chooses the configs to build, so that every field is varied and every test goes both ways."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

from ..expression import Json, field_value, fields_in, holds
from ..fields import leaves, with_field
from ..tracing.recorder import Event
from ..tracing.sample import Build, BuildError, Sample
from ..tracing.values import is_literal
from .changes import (
    Change,
    allows_list,
    allows_number,
    changed,
    changes_that_make,
    coupled_lists,
    is_number,
    novel_size,
    other_sizes,
    other_texts,
    values_for_null,
)
from .formulas import any_turn, in_some_turn, list_behind

# Exploring stops at either limit, and what it did not reach is unknown. Time would not give the same bytes each run.
MOST_BUILDS = 300
MOST_EVENTS = 60_000
_FEW_TURNS = 3
_ANOTHER_KIND_OF_LAYER = "conv"


@dataclass
class Subject:
    """A model class, as far as learning needs to know it."""

    build: Build
    annotations: dict[str, str] = field(default_factory=dict)
    """The declared type of each field, as text."""
    interchangeable: frozenset[str] = frozenset()
    """Names that are looked up in one table and add no tensors, so that trying one is trying all."""
    tensor_owning: frozenset[str] = frozenset()
    """The other names in that table."""
    joint_changes: Sequence[Change] = ()
    """Changes of several fields that must agree in a way that cannot be guessed."""


def count_fields(events: Iterable[Event]) -> set[str]:
    formulas = {any_turn(event.formula) for event in events if event.kind == "count"}
    counts = {re.sub(r"len\([\w.]+(\[[^]]*:[^]]*\])?\)", "0", formula) for formula in formulas}
    # A field that only enters a count through a product or a quotient, such as a sampling rate, is a size.
    counts = {count for count in counts if not re.search(r"/|\* \(?[A-Za-z]", count)}
    return {path for count in counts for path in fields_in(count) if not path.startswith("_t")}


def _tables_with(text: str, file: str) -> Iterator[str]:
    """The keys of each table in a module that has this text as a key."""
    module = next((m for m in reversed(sys.modules.values()) if vars(m).get("__file__") == file), None)
    for table in vars(module).values() if module else ():
        if type(table) is dict and text in table and len(table) < 12:
            yield from (key for key in table if isinstance(key, str))


class Explorer:
    def __init__(self, subject: Subject, seed: str, is_own: Callable[[Event], bool] = lambda _: True) -> None:
        self.subject = subject
        self.random = Random(seed)
        self.is_own = is_own
        """False for what happens inside parts that have been learnt already."""
        self.samples: list[Sample] = []
        self.small: list[Sample] = []
        self.moves: list[Change] = []
        """Changes that have built."""
        self.counts: set[str] = set()
        self.coupled: dict[str, str] = {}
        self._built: dict[str, Sample | BuildError] = {}
        self._tried: set[str] = set()
        self._objects = [path for path, kind in subject.annotations.items() if "dict" in kind]

    def build(self, config: Json) -> Sample | BuildError:
        key = json.dumps(config, sort_keys=True)
        if key not in self._built:
            try:
                self._built[key] = sample = self.subject.build(config)
            except BuildError as error:
                self._built[key] = error
            else:
                self.samples.append(sample)
                self.small += [sample] if self.small and len(sample.shapes) < 4 * len(self.small[0].shapes) + 50 else []
                self.counts |= count_fields(sample.events)
        return self._built[key]

    def attempt(self, base: Sample, change: Change) -> Sample | BuildError:
        return self.build(changed(base, change, self.coupled, self._objects))

    def shrink(self, first: Sample) -> Sample:
        """A config with few layers, from which the others are made."""
        self.coupled = coupled_lists(
            first, self.counts | {p for p, _ in leaves(first.fields) if p.endswith("num_hidden_layers")}
        )
        lists = {path: field_value(first.fields, path) for path in self.coupled}
        own = count_fields(filter(self.is_own, first.events))
        fewer: Change = {}
        for path in sorted(self.counts):
            value, most = field_value(first.fields, path), _FEW_TURNS if path in own else 1
            if type(value) is int and value > 4:
                fewer[path] = 4 if path in self.coupled.values() and path in own else most
            elif isinstance(value, list) and all(type(item) is int for item in value) and sum(value) > 2 * len(value):
                fewer[path] = [min(item, 2) for item in value]
        small = first
        for change in [fewer, *({path: value} for path, value in fewer.items())]:
            if any(field_value(small.fields, path) != value for path, value in change.items()):
                stated = {path: items for path, items in lists.items() if self.coupled[path] in change}
                results = (self.attempt(small, extra | change) for extra in (stated, {}))
                small = next((result for result in results if isinstance(result, Sample)), small)
        self.small = [small]
        return small

    def explore(self) -> None:
        for change in self.subject.joint_changes:
            if self._is_new(change):
                self._try_alone(self.small[0], change, mend=False)
        self._vary_sizes_inside_parts()
        # A field that only deep layers read must wait for a small config that reads it: the default one costs too much.
        if self._unread_by_small():
            self._vary_fields(self.small)
        for _ in range(3):
            if not self._vary_fields(self.samples) + self._flip_tests():
                break
            self.draw(min(6, len(self.moves) // 3))
        self._vary_masked_sizes()

    def _vary_masked_sizes(self) -> None:
        """Sizes are first changed together, and one change may remove the module that reads another."""
        readers: dict[str, dict[int, Sample]] = {}
        for sample, event in self._own_events(self.samples):
            if event.kind == "read" and type(value := field_value(sample.fields, event.formula)) is int:
                readers.setdefault(event.formula, {}).setdefault(value, sample)
        for path, by_value in readers.items():
            if len(by_value) == 1 and self._is_new(path, "alone"):
                ((value, base),) = by_value.items()
                for size in other_sizes(path, value, is_count=path in self.counts)[:2]:
                    self._try_alone(base, {path: size})

    def _unread_by_small(self) -> set[str]:
        return self.samples[0].reads.difference(*(sample.reads for sample in self.small))

    def _vary_sizes_inside_parts(self) -> None:
        """A model may copy a size from one of its parts, without reading the field itself."""
        base, moves = self.small[0], list(self.moves)
        inside = {event.formula for event in base.events if event.kind == "read" and not self.is_own(event)}
        values = {path: field_value(base.fields, path) for path in sorted(inside - self.counts)}
        doubled = {path: 2 * value for path, value in values.items() if type(value) is int and value > 2}
        if doubled and self._is_new("inside"):
            self._try_together(base, doubled)
            self.moves = moves

    def has_budget(self) -> bool:
        return len(self._built) < MOST_BUILDS and sum(len(sample.events) for sample in self.samples) < MOST_EVENTS

    def _is_new(self, *key: object, at_any_cost: bool = False) -> bool:
        text = repr(key)
        is_new = text not in self._tried and (at_any_cost or self.has_budget())
        self._tried.add(text)
        return is_new

    def _own_events(self, samples: list[Sample]) -> Iterator[tuple[Sample, Event]]:
        seen = set()
        for sample in [*self.small, *samples]:
            if id(sample) not in seen:
                seen.add(id(sample))
                yield from ((sample, event) for event in sample.events if self.is_own(event))

    def _vary_fields(self, samples: list[Sample]) -> int:
        bases: dict[str, Sample] = {}
        fallbacks: dict[str, Any] = {}
        alphabets: dict[str, dict[str, None]] = {}
        text_bases: dict[str, Sample] = {}
        for sample, event in self._own_events(samples):
            if event.kind == "read":
                if field_value(bases.setdefault(event.formula, sample).fields, event.formula) is None:
                    bases[event.formula] = (
                        sample if field_value(sample.fields, event.formula) is not None else bases[event.formula]
                    )
                fallbacks.setdefault(event.formula, None)
                fallbacks[event.formula] = fallbacks[event.formula] if event.outcome is None else event.outcome
            elif event.kind == "text" and (path := list_behind(event.formula)):
                text_bases.setdefault(path, sample)
                alphabet = alphabets.setdefault(path, {})
                if event.outcome is not None and event.outcome not in alphabet:
                    alphabet |= dict.fromkeys([event.outcome, *_tables_with(event.outcome, event.site[0])])
        before = len(self._built)
        sizes: dict[tuple[Sample, int], Change] = {}
        for path, base in bases.items():
            value = field_value(base.fields, path)
            is_list = isinstance(value, list) and not any(isinstance(item, str | bool) for item in value)
            if (is_number(value) or is_list) and self._is_new(path, "sizes"):
                for turn, size in enumerate(other_sizes(path, value, is_count=path in self.counts)):
                    sizes.setdefault((base, turn), {})[path] = size
        for (base, _), change in sizes.items():
            self._try_together(base, change)
        for path, base in bases.items():
            for option in self._options(path, field_value(base.fields, path), fallbacks[path]):
                # A test for null leaves no trace, so no condition could mark a null as untried.
                if self._is_new(path, option, at_any_cost=option is None):
                    self._try_alone(base, {path: option})
        for path, base in text_bases.items():
            self._vary_text(base, path, list(alphabets[path]))
        return len(self._built) - before

    def _options(self, path: str, value: Any, fallback: Any) -> list[Any]:
        annotation = self.subject.annotations.get(path, "")
        if value is None:
            return values_for_null(path, annotation, fallback)
        null = [None] if "None" in annotation or "Optional" in annotation or annotation == "section" else []
        if isinstance(value, list) and value and isinstance(value[0], bool):
            return [[not value[0], *value[1:]], [not flag for flag in value], *null]
        if type(value) is int and allows_list(annotation):
            lengths = [3] if "int, int, int" in annotation else [2] if "tuple" in annotation else [2, 3]
            return [*([value, value * 2, value][:length] for length in lengths), *null]
        if isinstance(value, list) and value and type(value[0]) is int and allows_number(annotation):
            return [value[0], *null]
        return [not value, *null] if isinstance(value, bool) else null

    def _vary_text(self, base: Sample, path: str, compared: list[str]) -> None:
        value = field_value(base.fields, path)
        if not (value and isinstance(value, str | list) and isinstance(value[0], str)) or path.endswith("model_type"):
            return
        annotation = self.subject.annotations.get(path, "")
        alphabet = [*compared, *(re.findall(r"'([^']*)'", annotation) if "Literal" in annotation else [])]
        if isinstance(value, list):
            alphabet += value
            alphabet += [_ANOTHER_KIND_OF_LAYER] * (len(set(alphabet)) == 1)
        elif value in self.subject.interchangeable | self.subject.tensor_owning and set(alphabet) != {value}:
            alphabet += sorted(self.subject.interchangeable - set(alphabet))[:1]
        fresh = [text for text in dict.fromkeys(alphabet) if is_literal(text) and self._is_new(path, text)]
        for option in other_texts(value, fresh, self.random):
            self._try_alone(base, {path: option})
        if isinstance(value, list) and path not in self.coupled and self._is_new(path, "length"):
            for option in (value[:-1], value + value[:2]):
                self._try_alone(base, {path: option})

    def _try_together(self, base: Sample, change: Change) -> None:
        if not self.has_budget():
            return
        if len(change) == 1:
            self._try_alone(base, change)
            return
        result = self.attempt(base, change)
        if isinstance(result, Sample) and result in self.small:
            self.moves += [{path: value} for path, value in change.items()]
            for path, value in change.items():
                if len(_switches(result, {path: value})) > 1:
                    self._try_alone(base, {path: value})
            return
        suspects = [
            path for path in change if isinstance(result, BuildError) and path.rpartition(".")[2] in result.words
        ]
        first = suspects if 0 < len(suspects) < len(change) else list(change)[: len(change) // 2]
        self._try_together(base, {path: change[path] for path in first})
        self._try_together(base, {path: value for path, value in change.items() if path not in first})

    def _try_alone(self, base: Sample, change: Change, *, mend: bool = True) -> bool:
        result = self.attempt(base, change)
        if mend and isinstance(result, Sample):
            change = _switches(result, change) | change
            result = self.attempt(base, change)
        elif mend and isinstance(result, BuildError):
            for extra in self._mends(base, change, result):
                if isinstance(result := self.attempt(base, extra | change), Sample):
                    change = extra | change
                    break
        if isinstance(result, Sample) and result in self.small:
            self.moves.append(change)
        return isinstance(result, Sample)

    def _mends(self, base: Sample, change: Change, error: BuildError) -> Iterator[Change]:
        """Further changes that may make a refused one build: some options and sizes only go together."""
        ((path, new),) = change.items()
        old = field_value(base.fields, path)
        if new is None:
            return
        section = path[: path.rfind(".") + 1]
        known = dict(leaves(base.fields))
        suspects = [section + word for word in error.words if section + word in known and section + word != path]
        if "None" in str(error):
            sizes = [
                p for p, kind in self.subject.annotations.items() if kind.startswith("int") and known.get(p, 0) is None
            ]
            sizes = [p for p in sizes if p != path and p.startswith(section) and not p.endswith("_id")]
            for nulls in ([p for p in [*suspects, *error.nulls] if p in sizes][:1], sizes):
                yield dict.fromkeys(nulls, 4)
        for suspect in suspects[:4]:
            value = known[suspect]
            if isinstance(value, bool):
                yield {suspect: not value}
            elif type(value) is type(old) is type(new) is int and old and new:
                yield from ({suspect: size} for size in (value * new // old, value * old // new) if size > 0)

    def _flip_tests(self) -> int:
        outcomes: dict[tuple[Any, str], dict[bool, Sample]] = {}
        for sample, event in self._own_events(self.samples):
            if event.kind == "test":
                outcomes.setdefault((event.site, any_turn(event.formula)), {}).setdefault(event.outcome, sample)
        before = len(self._built)
        for (site, formula), seen in outcomes.items():
            if len(seen) == 2 or not self._is_new(site, formula):
                continue
            ((outcome, base),) = seen.items()
            other_way = in_some_turn(f"(not {formula})" if outcome else formula)
            if other_way is None or holds(other_way, base.fields):
                continue
            if formula.endswith(" is None)") or formula.isidentifier():
                moves = [move for move in self.moves if fields_in(other_way)[0] in move]
                options: Iterable[Change] = [m for m in moves if holds(other_way, _overlaid(base.fields, m))][:1]
                options = options or changes_that_make(other_way, True, base.fields, self.counts)
            else:
                options = changes_that_make(other_way, True, base.fields, self.counts)
            for change in list(options)[:2]:
                if self._try_alone(base, change, mend=False):
                    break
        return len(self._built) - before

    def random_change(self, *, novel: bool, keep: Iterable[str] = ()) -> Change:
        """With `novel`, some sizes are ones that no earlier build had."""
        by_field: dict[str, list[Change]] = {}
        for move in self.moves:
            if move.keys().isdisjoint(keep):
                by_field.setdefault(list(move)[-1], []).append(move)
        change: Change = {}
        for path, moves in by_field.items():
            if self.random.random() < 0.5:
                move = self.random.choice(moves)
                if novel and len(move) == 1 and type(move[path]) in (int, list) and self.random.random() < 0.3:
                    move = {path: novel_size(path, move[path], self.random, is_count=path in self.counts)}
                change |= move
        return change

    def draw_one(self, build: Callable[[Sample, Change], Sample | BuildError], *, novel: bool) -> Sample | None:
        base = self.random.choice([self.small[0], self.random.choice(self.small)])
        return self._as_much_as_builds(build, base, self.random_change(novel=novel))

    def draw_near(self, base: Sample, keep: Iterable[str]) -> Sample | None:
        """Changes the other fields of a config, to see whether those that are kept were all that mattered."""
        return self._as_much_as_builds(self.attempt, base, self.random_change(novel=False, keep=keep))

    def _as_much_as_builds(
        self, build: Callable[[Sample, Change], Sample | BuildError], base: Sample, change: Change
    ) -> Sample | None:
        for _ in range(5):
            result = build(base, change)
            if isinstance(result, Sample):
                return result
            suspects = [path for path in change if path.rpartition(".")[2] in result.words]
            change = {
                p: v for p, v in change.items() if (p not in suspects if suspects else self.random.random() < 0.6)
            }
        return None

    def draw(self, count: int, *, novel: bool = False) -> list[Sample]:
        """Builds random combinations of the changes that have built."""
        count = count if self.has_budget() else min(count, 3)
        return list(filter(None, (self.draw_one(self.attempt, novel=novel) for _ in range(count))))


def _switches(sample: Sample, change: Change) -> Change:
    """For a change that the config class undid: the flag that turns the field on, and its namesakes in sections."""
    found: Change = {}
    for path, value in change.items():
        if isinstance(value, int) and field_value(sample.fields, path) != value:
            flag, name = re.sub(r"(\w+)$", r"use_\1", path), path.rpartition(".")[2]
            found |= {flag: True} if field_value(sample.fields, flag) is False else {}
            found |= {other: value for other, _ in leaves(sample.fields) if other.rpartition(".")[2] == name}
    return found


def _overlaid(fields: Json, change: Change) -> Json:
    for path, value in change.items():
        fields = with_field(fields, path, value)
    return fields
