"""The entries that the generator's learner can make. A config of diffusers is the arguments of a constructor."""

import re
import sys
from functools import cache, partial

import diffusers

from ..expand import expand
from ..expression import Json
from ..learning.changes import Change, changed
from ..learning.explorer import Subject
from ..learning.model import ModelLearner, demote
from ..library.builds import _refusals
from ..tracing.recorder import record, recording
from ..tracing.sample import BuildError, Sample, sample_of
from ..tracing.shadows import shadow
from ..tracing.tensors import patch_torch
from ..tracing.values import read
from ..verify import disagreements
from .library import build, defaults_of, parameters_of
from .starts import STARTS

FRESH_BUILDS = 25


@cache
def patch_library() -> None:
    patch_torch()
    for name in [name for name in sys.modules if name.startswith("diffusers.models.")]:
        shadow(sys.modules[name])


def declared_type(annotation: object) -> str:
    """As transformers would write it: `str | None`."""
    text = getattr(annotation, "__name__", "") if isinstance(annotation, type) else str(annotation)
    return re.sub(r"^typing\.Optional\[(.*)\]$", r"\1 | None", text.removeprefix("_empty"))


def with_formulas(fields: Json) -> Json:
    for name, value in fields.items():
        record("read", name)
        record("test", f"({name} is None)", value is None)
    return {name: read(value, name) for name, value in fields.items()}


def build_sample(name: str, config: Json, *, trace: bool = True) -> Sample:
    fields = defaults_of(name) | config
    with recording() as notes, _refusals(notes):
        sample = sample_of(build(name, with_formulas(fields) if trace else fields), config, fields, notes)
    sample.model = None
    return sample


def add_learnt(entry: Json) -> None:
    name = entry["type"]
    model_class = getattr(diffusers, name)
    annotations = {each.name: declared_type(each.annotation) for each in parameters_of(name)}
    patch_library()
    first = STARTS.get(name, {})
    learner = ModelLearner(name, Subject(partial(build_sample, name), annotations), entry, lambda _: None)
    model = learner.learn(first)
    if model is None:
        print(f"{name} does not build: {learner.explorer.build(first)}", file=sys.stderr)
        return
    entry["classes"][name] = model | {"ignoreUnused": model_class._keys_to_ignore_on_load_unexpected}

    def build_plainly(base: Sample, change: Change) -> Sample | BuildError:
        try:
            return build_sample(name, changed(base, change, learner.explorer.coupled), trace=False)
        except BuildError as error:
            return error

    for sample in filter(None, (learner.explorer.draw_one(build_plainly, novel=True) for _ in range(FRESH_BUILDS))):
        demote(entry["classes"][name], disagreements(expand(entry, name, sample.config, lambda _: None), sample.shapes))
