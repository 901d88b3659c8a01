"""Makes the entry of one model type."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import transformers

from ..expand import expand, expand_fields, join
from ..expression import UNKNOWN, Json, field_value, fields_in
from ..fields import Load, resolve
from ..learning.cases import is_same
from ..learning.changes import Change, changed
from ..learning.explorer import Subject
from ..learning.formulas import tidy
from ..learning.model import ModelLearner, demote, is_under
from ..tracing.sample import BuildError, Nested, Sample
from ..verify import disagreements
from . import hints
from .builds import build_model, make_config, patch_library
from .classes import activations
from .config_rules import ConfigLearner, stated_rules
from .configs import annotations_of
from .first_config import first_config
from .loading import LoadingFacts, conversion_rules

_MOST_RECHECKS = 4
_OVERRIDE = re.compile(r"override\(([\w.]*)per_layer_config, (\w+), '(\w+)', [\w.]+\)")


def expressions_of(model: Json) -> Iterator[str]:
    yield from model.get("loops", {}).values()
    for row in (row for key in ("tensors", "parts", "ties", "unknown") for row in model.get(key, [])):
        yield from (text for text in [row.get("if"), *row.get("shape", [])] if isinstance(text, str))


class EntryMaker:
    def __init__(self, model_type: str, config_class: Any, classes: dict[str, Any], load: Load) -> None:
        patch_library()
        self.model_type, self.config_class, self.classes, self.load = model_type, config_class, classes, load
        self.entry: Json = {"type": model_type, "library": f"transformers {transformers.__version__}"}
        self.learners: dict[str, ModelLearner] = {}
        self.notes: list[str] = []
        """What went wrong, for the log."""

    def make(self, first: Json, auto: dict[str, str]) -> Json:
        try:
            self.first = first_config(self.config_class, next(iter(self.classes.values()), None), first)
            made = make_config(self.config_class, self.first)
            self.entry |= stated_rules(self.config_class, self.first)
        except BuildError as error:
            self.notes.append(f"its default config is refused: {error}")
            return self.entry
        self.subject = partial(Subject, annotations=annotations_of(made))
        self.activations = activations()
        self.entry |= {"derived": {}, "auto": auto, "classes": {}, "conversions": {}}
        for name in self.classes:
            self._learn(name)
        config_learner = self._derive()
        if made.is_heterogeneous:
            self._spell_layer_defaults()
        for name in self.entry["classes"]:
            self._verify(name, config_learner)
        return self.entry

    def _part_for(self, owner: str, nested: Nested) -> Json | None:
        if not nested.section:
            if nested.class_name in self.classes and nested.class_name != owner:
                self._learn(nested.class_name)
            return {"at": nested.at, "class": nested.class_name} if nested.class_name in self.entry["classes"] else None
        section = self.entry["sections"].get(nested.section, {})
        tower = self.load(section.get("type", "")) or {}
        if nested.class_name not in tower.get("classes", {}):
            return None
        is_picked = section.get("open") and tower.get("auto", {}).get(nested.auto) == nested.class_name
        return {"at": nested.at, "section": nested.section} | (
            {"auto": nested.auto} if is_picked else {"class": nested.class_name}
        )

    def _learn(self, name: str) -> None:
        if name in self.learners:
            return
        loading = LoadingFacts()

        def build(config: Json) -> Sample:
            sample = build_model(self.config_class, self.classes[name], config)
            loading.add(sample)
            sample.model = None
            return sample

        subject = self.subject(
            build,
            interchangeable=self.activations[0],
            tensor_owning=self.activations[1],
            joint_changes=hints.JOINT_CHANGES.get(self.model_type, ()),
        )
        learner = self.learners[name] = ModelLearner(
            name, subject, self.entry, self.load, partial(self._part_for, name)
        )
        base = next((self.learners[learnt] for learnt in self.entry["classes"]), None)
        model = base and learner.learn(base.explorer.small[0].config, base.covering_configs(), base.explorer)
        model = model or learner.learn(self.first)
        if model is None:
            self.notes.append(f"{name} does not build: {learner.explorer.build(self.first)}")
            return
        model["unknown"] += self._pinned_towers(model, learner)
        facts = loading.as_json(list(self._towers(model)))
        self.entry["classes"][name] = {"prefix": facts.pop("prefix"), **model, **facts}
        self.entry["conversions"] |= {
            applied["rules"]: conversion_rules(applied["rules"]) for applied in facts["convert"]
        }

    def _towers(self, model: Json) -> Iterator[str]:
        for part in model["parts"]:
            inner = [""] if "section" in part else self._towers(self.entry["classes"][part["class"]])
            yield from (join(part["at"], at) for at in inner)

    def _pinned_towers(self, model: Json, learner: ModelLearner) -> list[Json]:
        """A section may be of any type only where its model is taken whole, as that type's entry gives it."""
        pinned: dict[str, None] = {}
        parts = {part["at"]: part for part in model["parts"]}
        for nested in (nested for sample in learner.explorer.samples for nested in sample.nested):
            section = self.entry["sections"].get(nested.section, {})
            is_inside = any(is_under(nested.at, at) and at != nested.at for at in parts)
            if section.get("open") and not is_inside and nested.at not in learner.opaque:
                pinned[f"{nested.section}.model_type not in [None, {section['type']!r}]"] = None
        return [{"under": "", "if": condition} for condition in pinned]

    def _derive(self) -> ConfigLearner:
        models = self.entry["classes"]
        used = {path for model in models.values() for text in expressions_of(model) for path in fields_in(str(text))}
        explorers = [self.learners[name].explorer for name in models]
        learner = ConfigLearner(self.config_class, self.first, self.entry, self.load)
        configs = [sample.config for explorer in explorers[:1] for sample in explorer.samples]
        moves = [move for explorer in explorers for move in explorer.moves]
        given = hints.DERIVED.get(self.model_type, {})
        self.entry["derived"] = learner.learn(used - {"unknown"}, configs, moves, given)
        for model in models.values():
            if not any("section" not in part for part in model["parts"]):
                model["unknown"] += [{"under": "", "if": path} for path in learner.unreadable_keywords()]
        return learner

    def _spell_layer_defaults(self) -> None:
        def spelt(match: re.Match[str]) -> str:
            prefix, number, name = match.groups()
            made_up = hints.LAYER_DEFAULTS.get(self.model_type, {name: "unknown"}).get(name) or name
            made_up = "unknown" if prefix else re.sub(r"\bi\b", number, made_up)
            otherwise = f"({made_up}) if per_layer_config is None else {prefix}{name}"
            return f"override({prefix}per_layer_config, {number}, {name!r}, {otherwise})"

        def respelt(text: Any) -> Any:
            return tidy(_OVERRIDE.sub(spelt, text)) if isinstance(text, str) else text

        for model in self.entry["classes"].values():
            for row in model["tensors"] + model["unknown"]:
                row |= {"if": respelt(row["if"])} if "if" in row else {}
                row |= {"shape": list(map(respelt, row["shape"]))} if "shape" in row else {}

    def _verify(self, name: str, config_learner: ConfigLearner) -> None:
        """The last check: plain builds of new configs, against the whole entry as a reader would use it."""
        explorer, model = self.learners[name].explorer, self.entry["classes"][name]
        older = [move for move in config_learner.explorer.moves if set(move) & set(config_learner.keywords)]

        def build(base: Sample, change: Change) -> Sample | BuildError:
            extra = explorer.random.choice([{}, *older]) if older and explorer.random.random() < 0.5 else {}
            try:
                config = changed(base, extra | change, explorer.coupled)
                return build_model(self.config_class, self.classes[name], config, trace=False)
            except BuildError as error:
                return error

        def draw(count: int) -> list[Sample]:
            return [sample for _ in range(count) if (sample := explorer.draw_one(build, novel=True))]

        samples = [explorer.samples[0], *draw(min(10, 2 + len(explorer.moves) // 4))]
        for _ in range(_MOST_RECHECKS):
            if all([self._agrees(name, sample) for sample in samples]):
                return
            samples = draw(8)
        model["unknown"].append({"under": ""})

    def _agrees(self, name: str, sample: Sample) -> bool:
        """If the entry does not, what it got wrong is made unknown."""
        wrong = disagreements(expand(self.entry, name, sample.config, self.load), sample.shapes)
        if wrong:
            self.notes.append(f"{name}: {wrong[0].name} {wrong[0].detail}, for {sample.config}")
            if not disagreements(expand_fields(self.entry, name, sample.fields, self.load), sample.shapes):
                self._forget_wrong_fields(sample)
            still_wrong = disagreements(expand(self.entry, name, sample.config, self.load), sample.shapes)
            demote(self.entry["classes"][name], still_wrong)
        return not wrong

    def _forget_wrong_fields(self, sample: Sample) -> None:
        fields = resolve(self.entry, sample.config, self.load)
        used = (
            path
            for model in self.entry["classes"].values()
            for text in expressions_of(model)
            for path in fields_in(text)
        )
        for path in dict.fromkeys(used):
            value = field_value(fields, path)
            if value is not UNKNOWN and not is_same(value, field_value(sample.fields, path)):
                self.entry["derived"][path] = "unknown"
