"""Which spellings of the rope base and of a scaling reach the logits."""

import copy
from typing import Any

from .fields import GONE, declared, departure, edited
from .subject import Subject
from .values import Json, full_rope, text_of

BASES = [1e4, 1e6, 1e5, 5e5, 1e7]


def changed(subject: Subject, **changes: Any) -> list[float] | None:
    start = "text_config." if "text_config" in subject.config else ""
    return subject.run(edited(subject.config, {start + name: value for name, value in changes.items()}))


def with_rope(subject: Subject, **settings: Any) -> Json:
    text = copy.deepcopy(text_of(subject.config))
    full_rope(text).update(settings)
    parameters: Json = text["rope_parameters"]
    return parameters


def base_facts(subject: Subject) -> Json:
    """The keys that the base is read from, the one that wins first; and the base where none of them is there."""

    def at(old: float, new: float) -> list[float] | None:
        return changed(subject, rope_theta=old, rope_parameters=with_rope(subject, rope_theta=new))

    base = text_of(subject.config)["rope_theta"]
    if not subject.is_like(at(50.0, base)):
        keys = ["rope_theta", *["rope_parameters"] * subject.is_like(changed(subject, rope_theta=GONE))]
    elif not subject.is_like(at(base, 50.0)):
        keys = ["rope_parameters", *["rope_theta"] * subject.is_like(changed(subject, rope_parameters=GONE))]
    else:
        return {}
    bare = changed(subject, **dict.fromkeys(keys, GONE))
    if bare is None:
        return {"base": keys, "needsBase": True}
    stated = [value for path, value in declared(subject).items() if path.endswith("rope_theta")]
    tried = [float(value) for value in stated if isinstance(value, int | float)] + BASES
    return {"base": keys, "default": next((value for value in tried if at(value, value) == bare), None)}


def scaling_facts(scaled: Subject) -> Json:
    scaling = text_of(scaled.config)["rope_scaling"]
    unscaled = with_rope(scaled, rope_type="default")
    keys = [
        *["rope_scaling"] * scaled.is_like(changed(scaled, rope_parameters=unscaled)),
        *["rope_parameters"] * scaled.is_like(changed(scaled, rope_scaling=GONE)),
    ]
    names = [
        name
        for name, other in (("type", "rope_type"), ("rope_type", "type"))
        if scaled.is_like(changed(scaled, rope_scaling={key: scaling[key] for key in scaling if key != other}))
    ]
    return {"scaling": keys, "namedBy": names[0] if len(names) == 1 else None} if len(keys) else {}


def rope(subject: Subject, scaled: dict[str, Subject | None]) -> Json:
    text = text_of(subject.config)
    if not subject.logits or "rope_theta" not in full_rope(text) or not (facts := base_facts(subject)):
        return {}
    kinds = {kind: departure(subject, variant) for kind, variant in scaled.items()}
    dynamic = {"type": "dynamic", "rope_type": "dynamic", "factor": 2.0}
    if not changed(subject, rope_scaling=dynamic, rope_parameters=with_rope(subject, **dynamic)):
        kinds["dynamic"] = "fails"
    if list(kinds.values()).count("ignored") > 1 and all(kinds.values()):
        kinds = {kind: kinds.get(kind, "ignored") for kind in ("linear", "yarn", "llama3", *kinds)}
    if text["rope_scaling"] and not changed(subject, rope_scaling=None):
        kinds["default"] = "fails"
    followed = [variant for kind, variant in scaled.items() if variant and not kinds[kind]]
    followed += [subject] if text.get("rope_scaling") else []
    usual = {"scaling": [key.replace("theta", "scaling") for key in facts["base"]]}
    facts |= (followed and scaling_facts(followed[0])) or usual
    facts["kinds"] = {kind: "fails" if outcome == "fails" else "wrong" for kind, outcome in kinds.items() if outcome}
    return {name: value for name, value in facts.items() if value}
