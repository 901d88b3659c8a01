"""Finds a config that builds, for a type whose defaults do not: sizes left null, or heads that do not divide."""

from collections.abc import Iterator
from typing import Any

from ..expression import Json
from ..fields import leaves, with_field
from ..tracing.sample import BuildError
from .builds import build_model, make_config, try_config
from .config_rules import spelt_out
from .configs import annotations_of, fields_of

_MOST_STEPS = 8


def _mends(config_class: Any, config: Json, error: BuildError) -> Iterator[Json]:
    made = make_config(config_class, config)
    fields, annotations = dict(leaves(fields_of(made))), annotations_of(made)
    named = [path for word in error.words for path in fields if path.rpartition(".")[2] == word]
    for path in dict.fromkeys([*named, *error.nulls]):
        if fields.get(path) is None and annotations.get(path, "").startswith("int"):
            yield with_field(config, path, 8)
    if "divisible" in str(error):
        yield from (with_field(config, p, 8) for p, value in fields.items() if p.endswith("heads") and value != 8)


def first_config(config_class: Any, model_class: Any, hinted: Json) -> Json:
    """With its sections spelt out. If nothing is found that builds, the config that was given."""
    start = config = hinted | spelt_out(make_config(config_class, hinted))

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
