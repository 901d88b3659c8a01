"""Finds a config that builds, for a type whose defaults do not: sizes left null, or heads that do not divide."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

from ..expression import Json
from ..fields import leaves, with_field
from ..tracing.sample import BuildError
from .builds import build_model, make_config, try_config
from .config_rules import spelt_out
from .configs import annotations_of, class_constants, fields_of

_MOST_STEPS = 8


def _mends(config_class: Any, config: Json, error: BuildError) -> Iterator[Json]:
    made = make_config(config_class, config)
    fields, annotations = dict(leaves(fields_of(made))), annotations_of(made)
    named = [path for word in error.words for path in fields if path.rpartition(".")[2] == word]
    for path in dict.fromkeys([*named, *error.nulls]):
        if fields.get(path) is None and annotations.get(path, "").startswith("int"):
            yield with_field(config, path, 8)
    nulls = [p for p in dict.fromkeys(named) if fields[p] is None and annotations.get(p, "").startswith("int")]
    yield reduce(lambda mended, path: with_field(mended, path, 8), nulls, config)
    if "Padding_idx" in str(error):
        yield from (with_field(config, path, 0) for path in fields if path.endswith("pad_token_id"))
    if "divisible" in str(error):
        yield from (with_field(config, p, 8) for p, value in fields.items() if p.endswith("heads") and value != 8)


def _overlaid(config: Json, over: Json) -> Json:
    return config | {name: config.get(name, {}) | v if isinstance(v, dict) else v for name, v in over.items()}


def first_config(config_class: Any, model_class: Any, hinted: Json) -> Json:
    """With its sections spelt out. If nothing is found that builds, the config that was given."""
    start = _overlaid(spelt_out(make_config(config_class, hinted)), hinted)
    # JSON has no tuples, and some models cannot be built from a default that is one.
    lists = {
        name: value
        for name, value in class_constants(config_class).items()
        if isinstance(getattr(config_class, name, None), tuple)
    }
    start = config = lists | start if try_config(config_class, lists | start) else start

    def refusal(candidate: Json) -> BuildError | None:
        try:
            build_model(config_class, model_class, candidate, trace=False)
        except BuildError as error:
            return error
        return None

    error = refusal(config) if model_class else None
    for _ in range(_MOST_STEPS):
        if error is None:
            return config
        outcomes = ((mended, refusal(mended)) for mended in _mends(config_class, config, error))
        step = next(
            (
                (c, e)
                for c, e in outcomes
                if e is None or ((e.words, e.nulls) != (error.words, error.nulls) and try_config(config_class, c))
            ),
            None,
        )
        if step is None:
            break
        config, error = step
    return start
