"""Other values to try for a field, and how to put them into a config."""

import re
from collections.abc import Iterable, Iterator
from random import Random
from typing import Any

from ..expression import Json, field_value, fields_in, holds
from ..fields import holder, leaves, states, with_field
from ..tracing.sample import Sample

type Change = dict[str, Any]
"""New values by dotted path."""

MOST_TURNS = 40
_INDEX_LIST = re.compile(r"(layers|_ids|_idx|indices|indexes|_layer)$")


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _scaled(value: Any, factor: int) -> Any:
    if isinstance(value, list):
        return [_scaled(item, factor) for item in value]
    return value * factor if is_number(value) else value


def other_sizes(path: str, value: Any, *, is_count: bool) -> list[Any]:
    """For a number or a list of numbers."""
    if isinstance(value, list):
        if is_count:
            # Each item takes three values, and any two items differ somewhere.
            places = range(len(value))
            turned = [[1 + (place + shift) % 3 for place in places] for shift in range(3)]
            return [*turned, [1 + (place + place // 3) % 3 for place in places]]
        if _INDEX_LIST.search(path) or not value:
            return [[0], [1, 2], [0, 2], [1], []]
        return [_scaled(value, 2), [_scaled(item, 1 + (place + 1) % 2) for place, item in enumerate(value)]]
    if isinstance(value, float):
        return [value / 2, value * 2] if value else [0.25]
    if is_count:
        return [count for count in (2, 4, 1, 3, 6) if count != value][:4]
    if value < 2:
        return [value + 1, value + 2] if value >= 0 else [value - 1, 2]
    return [value * 2, value // 2 if value % 2 == 0 else value + 2]


def novel_size(path: str, value: Any, random: Random, *, is_count: bool) -> Any:
    """One that no earlier build is likely to have had. Other values are returned as they are."""
    if type(value) is int:
        return random.randint(1, 9) if is_count else value * random.choice((3, 5))
    if not isinstance(value, list) or not value or any(type(item) is not int for item in value):
        return value
    if _INDEX_LIST.search(path) and not is_count:
        places = range(max(value) + 1)
        return sorted(random.sample(places, random.randint(1, min(len(places), 4)))) if places else value
    return [random.randint(1, 4) if is_count else item * random.choice((1, 2, 3)) for item in value]


def values_for_null(path: str, annotation: str, fallback: Any) -> list[Any]:
    """For a field that is null or undeclared. `fallback` is what its reader takes in its place."""
    kind = annotation or type(fallback).__name__
    if "bool" in kind:
        return [True, False]
    if "section" in kind:
        return [{}]
    if "float" in kind:
        return [0.5, 2.0]
    if "int" in kind and "dict" not in kind:
        lists = [[1], [0, 2], [2, 4, 4]] if allows_list(kind) else []
        numbers = [0, 1] if path.endswith("_id") else [32, 2, 96]
        return lists if lists and not allows_number(kind) else numbers
    if "Literal" in kind:
        return re.findall(r"'([^']*)'", kind)
    if re.match(r"str\b", kind):
        return [fallback or "tanh"]  # Any text shows what it is compared with, and this one also names an activation.
    return [] if annotation else [32, 2, 0]


def allows_list(annotation: str) -> bool:
    return bool(re.search("list|tuple|Sequence|Iterable", annotation, re.IGNORECASE))


def allows_number(annotation: str) -> bool:
    return "int" in re.sub(r"(list|tuple|Sequence|Iterable|dict)\[[^]]*\]", "", annotation, flags=re.IGNORECASE)


def other_texts(value: Any, alphabet: list[str], random: Random) -> list[Any]:
    """For a string or a list of strings."""
    if isinstance(value, str):
        return [text for text in alphabet if text != value]
    usual = list(dict.fromkeys(value))
    mixed = [[text, *(random.choice([*usual, text]) for _ in value[1:])] for text in alphabet]
    return [*mixed, *([random.choice(usual), *texts[:-1]] for texts in mixed if len(value) > 1)]


def changes_that_make(test: str, outcome: bool, fields: Json, counts: set[str]) -> Iterator[Change]:
    """Changes of one field under which a test has this outcome."""
    constants = [int(number) for number in re.findall(r"(?<![\w.])\d+(?![\w.])", test)]
    others = [value for path in fields_in(test) if type(value := field_value(fields, path)) is int]
    for path in fields_in(test):
        value = field_value(fields, path)
        if type(value) is int:
            near = [number + step for number in constants + others for step in (0, 1, -1)]
            options: list[Any] = [n for n in [value * 2, value // 2, *near, 1, 0, value + 1] if n >= 0]
            options = [n for n in options if 0 < n <= MOST_TURNS] if path in counts else options
        elif isinstance(value, list):
            options = [[0], [1], [], *([n] * len(value) for n in [*constants, 1, 2]), [*value[:-1], 0]]
        else:
            options = [0.0, 0.5, 1.0, 2.0, *map(float, constants)] if isinstance(value, float) else []
        working = (option for option in options if holds(test, with_field(fields, path, option)) is outcome)
        if (option := next(working, None)) is not None:
            yield {path: option}


def resized(items: list[Any], length: int) -> list[Any]:
    """Keeps a list of kinds varied as it shrinks."""
    kinds = list(dict.fromkeys(items)) if isinstance(items[0], str) else []
    if 0 < len(kinds) <= length < len(items) and not set(kinds) <= set(items[:length]):
        items = [*items[: length - len(kinds)], *kinds]
    return [items[place % len(items)] for place in range(length)]


def coupled_lists(sample: Sample, counts: Iterable[str]) -> dict[str, str]:
    """The lists that have an item for each turn of a loop, and the field that counts those turns."""
    lists = {path: value for path, value in leaves(sample.fields) if isinstance(value, list) and len(value) > 1}
    return {
        path: count
        for count in sorted(counts, key=lambda count: (count.endswith("num_hidden_layers"), count))
        for path, value in lists.items()
        if path.rpartition(".")[0] == count.rpartition(".")[0] and len(value) == field_value(sample.fields, count)
    }


def changed(base: Sample, change: Change, coupled: dict[str, str], plain_objects: Iterable[str] = ()) -> Json:
    config = base.config
    for path, value in change.items():
        # The library fills a section's gaps with defaults, but not those of any other object.
        for name in plain_objects:
            if path.startswith(name + ".") and not states(config, name):
                config = with_field(config, name, field_value(base.fields, name))
        config = with_field(config, path, value)
    for path, count in coupled.items():
        length = change.get(count, field_value(base.fields, count))
        items = field_value(config, path) if holder(config, path) else None
        if isinstance(items, list) and items and type(length) is int and len(items) != length:
            config = with_field(config, path, resized(items, length))
    return config
