"""The experiments on a class that has loaded its sample. They give a `VllmClass` of src/data/vllm.ts.

- refuses, drops: each spelling is loaded (as saved, as in memory, with a tower's older level, with or without the base
model's prefix, with gamma and beta). Where one fails, its tensors are offered one at a time.
- takes: each fused layer is offered in one piece.
- forgives: a tensor of each unexpected kind is offered. A kind that cannot be tried counts as forgiven.
- needs: a field that an error asks for is added, and kept if the error goes.
- fixed: for text generators, one field is changed: each bias, tying, head_dim or the activation.
"""

from typing import Any

from . import declared, extras, fields, lora, quantization, spellings
from .serving import Served
from .subject import Json, Loaded, Shapes, Subject, one_of_each


def _company(subject: Subject, shapes: Shapes, loaded: Loaded) -> Shapes:
    """The least beside which a tensor can be offered. Some classes fail without the others, or go by the first."""
    assert loaded.account
    used = [name for name in one_of_each(shapes) if name in loaded.account.into]
    embeddings = spellings.embeddings_in(shapes)
    controls = (used[0], used[len(used) // 2], used[-1])
    return embeddings if all(subject.offer(name, shapes[name], embeddings) == "used" for name in controls) else shapes


def _takes_tied_head(sample: Json, served: Served) -> bool:
    both = sample | {key: sample[key] | sample["tied"] for key in ("saved", "built")}
    return not sample["tied"] or served.subject.load(served.spell(both)).error is None


def class_facts(cls: type, model: Any = None, into: Any = None) -> Json:
    return declared.facts(cls, model) | lora.facts(cls, model, into) | quantization.facts(cls, model, into)


def learn(sample: Json, served: Served) -> Json:
    subject, shapes, account = served.subject, served.spell(sample), served.loaded.account
    assert account
    beside = _company(subject, shapes, served.loaded)
    others = [spell(sample) for spell in spellings.distinct_spellings(sample) if spell is not served.spell]
    loads = [(shapes, served.loaded), *((each, subject.load(each)) for each in others)]
    takes = extras.takes(subject, shapes, account, beside)
    forgives = extras.forgives(subject, shapes, account, beside)
    if _takes_tied_head(sample, served):
        forgives.append("tied")
    names = spellings.facts(subject, loads, beside, [*takes, *sample["tied"]])
    if not subject.load(shapes).is_whole:
        raise RuntimeError("loading changes the model, so the experiments prove nothing")
    return {
        "pooling": subject.config.model_config.runner_type == "pooling",
        **class_facts(type(subject.model), subject.model, account.into),
        "learnt": True,
        **names,
        "takes": takes,
        "forgives": forgives,
        "needs": served.needs,
        "fixed": fields.fixed(sample["variants"], served.needs, served.spell, served.loaded),
    }
