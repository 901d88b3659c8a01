"""The edge of what the builds showed: values that no field took, and ways that no test went."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..expression import Json, field_value, fields_in, holds
from ..tracing.recorder import Event
from ..tracing.sample import Sample
from ..tracing.values import is_literal
from .cases import null_safe, unnumbered
from .explorer import Subject
from .formulas import any_turn, in_some_turn, list_behind


def _distinct(values: Iterable[Any]) -> list[Any]:
    return list({repr(value): value for value in values}.values())


def unseen_text(path: str, values: list[Any], subject: Subject) -> str | None:
    known = [value for value in values if value is not None]
    if all(isinstance(value, list) for value in known):
        texts = sorted({item for value in known for item in value if isinstance(item, str)})
        item = f"{path}[i]"
    else:
        texts, item = sorted(value for value in known if isinstance(value, str)), path
    if subject.interchangeable & set(texts):
        untried = sorted(subject.tensor_owning - set(texts))
        test = f"{item} in {untried}" if untried else None
    else:
        test = f"{item} not in {texts + [None] * (item == path and None in values)}"
    return test if item == path or not test else f"any([{test} for i in range(len({path}))])"


def _else_is_seen(values: list[Any], compared: set[str | None]) -> bool:
    """A string that is only ever compared acts alike for all the values that it is not compared with."""
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    texts = {item for item in items if isinstance(item, str)}
    return None not in compared and compared < texts


def _unseen_values(path: str, values: list[Any]) -> Iterator[str]:
    known = [value for value in values if value is not None]
    if not known:
        yield f"{path} is not None"
    elif len(values) == 1 and isinstance(known[0], bool):
        yield f"not {path}" if known[0] else path
    elif len(known) == 1 and is_literal(known[0]) and not re.search("'|^True|^False", repr(known[0])):
        yield f"{path} != {known[0]!r}" if len(values) == 1 else f"{path} not in [None, {known[0]!r}]"
    if len(lengths := {len(value) for value in known if isinstance(value, list)}) == 1:
        yield f"len({path}) != {lengths.pop()}"


def unverified(seen: Iterable[tuple[Sample, Event]], samples: Sequence[Sample], subject: Subject) -> list[Json]:
    """The `unknown` rows of a class, from the events that are its own."""
    modules: dict[tuple[str, str], set[str]] = {}
    outcomes: dict[str, set[bool]] = {}
    compared: dict[str, set[str | None]] = {}
    readers: dict[str, dict[int, Json]] = {}
    for sample, event in seen:
        formula = any_turn(event.formula) if event.kind != "text" else list_behind(event.formula)
        if formula and event.kind == "text":
            compared.setdefault(formula, set()).add(event.outcome)
        if formula and event.kind in ("read", "test", "text"):
            modules.setdefault((event.kind, formula), set()).add(unnumbered(event.module))
            if event.kind == "test":
                outcomes.setdefault(formula, set()).add(event.outcome)
            else:
                readers.setdefault(formula, {})[id(sample)] = sample.fields
    all_fields = [sample.fields for sample in samples]
    conditions: dict[str, set[str]] = {}
    for (kind, formula), where in modules.items():
        found: list[str | None] = []
        if kind != "test":
            values = _distinct(field_value(fields, formula) for fields in readers[formula].values())
            if formula.endswith("per_layer_config") or (kind == "text" and _else_is_seen(values, compared[formula])):
                continue
            found += _unseen_values(formula, values) if kind == "read" else [unseen_text(formula, values, subject)]
        elif len(outcomes[formula]) == 1 and not formula.endswith(" is None)"):
            other_way = in_some_turn(f"(not {formula})" if True in outcomes[formula] else formula)
            if other_way and fields_in(other_way) and not any(holds(other_way, fields) for fields in all_fields):
                found.append(other_way)
        for condition in filter(None, found):
            conditions.setdefault(null_safe(condition, all_fields), set()).update(where)
    rows = [{"under": _common_module(where), "if": condition} for condition, where in conditions.items()]
    # One that cannot be worked out for a build that was made would hide what that build showed.
    rows = [row for row in rows if sum(holds(row["if"], fields) is None for fields in all_fields) * 2 < len(all_fields)]
    return sorted(rows, key=lambda row: (row["under"], row["if"]))


def pinned_stages(model: Json, samples: Sequence[Sample]) -> list[Json]:
    """A backbone hands on the widths of its stages by name, which no trace follows: only those built are known."""
    backbones = {
        (n.at, n.section) for s in samples for n in s.nested if n.section and n.class_name.endswith("Backbone")
    }
    texts = {row["name"]: repr(row) for row in model["tensors"]} | model["loops"]
    rows: dict[tuple[str, str], None] = {}
    for _, section in sorted(backbones):
        path = f"{section}.out_features"
        seen = _distinct(value for s in samples if isinstance(value := field_value(s.fields, path), list))
        for name, text in texts.items() if seen else ():
            if f"{section}." in str(text) and not any(name.startswith(f"{at}.") for at, _ in backbones):
                module = re.sub(r"\.?[^.]*\{i\}.*|\.[^.]*$", "", unnumbered(name))
                rows[module, f"{path} not in {sorted(seen)}"] = None
    return [{"under": under, "if": condition} for under, condition in rows]


def _common_module(modules: Iterable[str]) -> str:
    shared = os.path.commonprefix([module + "." for module in modules])
    return re.sub(r"\.?[^.]*$", "", shared)
