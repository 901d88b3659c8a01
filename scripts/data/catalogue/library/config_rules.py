"""Learns how a config class gets from config.json to its fields: aliases, sections, defaults and derived fields."""

import inspect
import re
from collections.abc import Iterator, Sequence
from types import CodeType
from typing import Any

from transformers import CONFIG_MAPPING, PreTrainedConfig
from transformers.configuration_utils import _LEGACY_LAYER_TYPE_REMAP
from transformers.integrations.heterogeneity.configuration_utils import AmbiguousGlobalPerLayerAttributeError

from ..expression import UNKNOWN, Json, field_value
from ..fields import Load, before_derived, holder, leaves, resolve, with_field, without_field
from ..learning.cases import is_same
from ..learning.changes import coupled_lists
from ..learning.derived import DerivedLearner
from ..learning.explorer import Explorer, Subject
from ..learning.formulas import tidy
from ..tracing.recorder import Event
from ..tracing.sample import Sample
from . import hints
from .builds import build_config, make_config, try_config
from .configs import annotations_of, class_constants, fields_of, sections_of

_ROUNDS = 3
_UNTRACED_KEYWORD = re.compile(r"rope|rotary|dtype|^_|model_type|per_layer_config|implementation|label")


def registered_type(config_class: Any) -> str | None:
    name = config_class.model_type
    return name if name in CONFIG_MAPPING and CONFIG_MAPPING[name] is config_class else None


def _differences(config: Any, usual: Any) -> Json:
    """What must be stated for a section to be as it is, where `usual` is what stating nothing gives."""
    known = fields_of(usual) if type(usual) is type(config) else {}
    skipped = {*config.attribute_map, *sections_of(config), "model_type", "num_labels"}
    stated = {k: v for k, v in fields_of(config).items() if k not in skipped and (k not in known or known[k] != v)}
    if rebuilt := try_config(type(config), stated):
        # One that is as usual must still be stated if it would follow the others away from that.
        moved = {name for name, value in fields_of(rebuilt).items() if value != known.get(name)} - skipped
        stated = {name: value for name, value in fields_of(config).items() if name in stated or name in moved}
    # Fields that follow from the others are left to follow.
    for name in list(stated):
        rest = {key: value for key, value in stated.items() if key != name}
        if (made := try_config(type(config), rest)) and fields_of(made).get(name) == stated[name]:
            stated = rest
    return stated


def spelt_out(config: Any) -> Json:
    """The sections of a config as config.json would state them, so that their fields can be changed one by one."""
    return {
        name: {
            "model_type": section.model_type,
            **_differences(section, try_config(type(section), {})),
            **spelt_out(section),
        }
        for name, section in sections_of(config).items()
    }


def _flat_fields(config_class: Any, first: Json, path: str, section: Any) -> list[str]:
    """The top-level fields from which an absent section is made."""
    own = class_constants(type(section))
    sizes = {name: value * 2 for name, value in own.items() if type(value) is int and name.endswith("_size")}
    rest = without_field(first, path)

    def reaches(name: str, value: Any) -> bool:
        made = try_config(config_class, rest | {name: value})
        try:
            return made is not None and getattr(getattr(made, path, None), name, None) == value
        except AmbiguousGlobalPerLayerAttributeError:
            return False

    if not any(reaches(name, size) and getattr(section, name) != size for name, size in sizes.items()):
        return []
    others = {
        name: not v if isinstance(v, bool) else v * 2 if v and isinstance(v, int | float) else v
        for name, v in own.items()
    }
    return [name for name, value in others.items() if value is None or reaches(name, value)]


def _section_rules(config_class: Any, first: Json, path: str, section: Any, rules: Json) -> None:
    def section_from(config: Json) -> Any:
        made = try_config(config_class, config)
        for key in path.split("."):
            made = getattr(made, key, None)
        return made if isinstance(made, PreTrainedConfig) else None

    other = "bert" if section.model_type == "llama" else "llama"
    swapped = section_from(with_field(first, path, {"model_type": other}))
    declared = config_class.sub_configs.get(path)
    is_open = type(swapped) is CONFIG_MAPPING[other] or (
        swapped is None and not issubclass(declared or PreTrainedConfig, PreTrainedConfig)
    )
    model_type = registered_type(type(section))
    facts: Json = ({"type": model_type} | ({"open": True} if is_open else {})) if model_type else {}
    empty = section_from(with_field(first, path, {"model_type": section.model_type}))
    if absent := section_from(without_field(first, path)):
        facts["absent"] = _differences(absent, empty) | spelt_out(absent)
        facts["absent"] |= {} if type(absent) is type(section) else {"model_type": absent.model_type}
        if flat := _flat_fields(config_class, first, path, absent):
            facts["flat"] = flat
    rules["sections"][path] = facts
    defaults = _differences(empty, try_config(type(empty), {})) if empty else {}
    if not model_type:
        defaults = class_constants(type(section)) | defaults
        rules["aliases"] |= {f"{path}.{alias}": f"{path}.{name}" for alias, name in section.attribute_map.items()}
        for name, inner in sections_of(section).items():
            _section_rules(config_class, first, f"{path}.{name}", inner, rules)
    rules["defaults"] |= {f"{path}.{name}": value for name, value in defaults.items() if value is not None}


def stated_rules(config_class: Any, first: Json) -> Json:
    """Aliases, sections and defaults."""
    defaults = {name: value for name, value in class_constants(config_class).items() if value is not None}
    rules: Json = {"aliases": dict(config_class.attribute_map), "sections": {}, "defaults": defaults}
    for name, section in sections_of(make_config(config_class, first)).items():
        _section_rules(config_class, first, name, section, rules)
    return rules


def _words(code: CodeType) -> Iterator[tuple[str, bool]]:
    """The names in a function, each with whether it is spelt as a string."""
    yield from ((name, False) for name in code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _words(constant)
        texts = constant if isinstance(constant, tuple) else [constant]
        yield from ((text, True) for text in texts if isinstance(text, str) and text.isidentifier())


def _inputs(config: Any, prefix: str = "") -> tuple[list[str], list[str]]:
    """The fields that a config's constructor names, and the undeclared keywords that it may take."""
    classes = [c for c in type(config).__mro__ if c not in PreTrainedConfig.__mro__]
    members = [inspect.unwrap(m) for c in classes for m in vars(c).values() if inspect.isfunction(m)]
    codes = [m.__code__ for m in members if "configuration_utils" not in m.__code__.co_filename]
    words = [word for code in codes if code.co_filename[0] != "<" for word in _words(code)]
    names, fields = {word for word, _ in words}, fields_of(config)
    names |= {name for alias, name in config.attribute_map.items() if alias in names}
    named = [prefix + path for path, _ in leaves(fields) if path.rpartition(".")[2] in names - {"model_type"}]
    # A flag of the whole model may also be taken from a section that does not declare it.
    flags = [word for word, is_text in words if is_text and isinstance(fields.get(word), bool)]
    named += [f"{prefix}{section}.{flag}" for section in sections_of(config) for flag in flags]
    source = "".join(
        inspect.getsource(code)
        for code in codes
        if code.co_name in ("__init__", "__post_init__") and code.co_filename[0] != "<"
    )
    taken = re.findall(r"""kwargs(?:\.\w+\(\s*|\[)["'](\w+)|["'](\w+)["'] (?:not )?in kwargs""", source)
    keywords = [prefix + word for pair in taken for word in pair if word and not _UNTRACED_KEYWORD.search(word)]
    keywords = [
        path
        for path in keywords
        if path.removeprefix(prefix) not in {*class_constants(type(config)), *config.sub_configs}
    ]
    for name, section in sections_of(config).items():
        if not registered_type(type(section)):
            inner = _inputs(section, f"{prefix}{name}.")
            named, keywords = named + inner[0], keywords + inner[1]
    return named, list(dict.fromkeys(keywords))


class ConfigLearner:
    def __init__(self, config_class: Any, first: Json, rules: Json, load: Load) -> None:
        self.config_class, self.first, self.rules, self.load = config_class, first, rules, load
        made = make_config(config_class, first)
        self.named, self.keywords = _inputs(made)
        self.explorer = Explorer(Subject(self._build, annotations_of(made)), config_class.__name__)

    def _build(self, config: Json) -> Sample:
        sample = build_config(self.config_class, config)
        for path in self.named + self.keywords:
            like = sample.fields.get(path.rpartition(".")[2])
            sample.events.append(Event("read", path, like if isinstance(like, bool) else None, "", ("", 0)))
            value = field_value(sample.fields, path)
            if isinstance(value, list) and value and isinstance(value[0], str):
                older = [name for name, newer in _LEGACY_LAYER_TYPE_REMAP.items() if newer in value]
                sample.events += [Event("text", path, text, "", ("", 0)) for text in [value[0], *older]]
        return sample

    def _explore(self, configs: Sequence[Json], moves: Sequence[Json]) -> None:
        explorer = self.explorer
        first = explorer.build(self.first)
        assert isinstance(first, Sample)
        explorer.counts |= {path for path, _ in leaves(first.fields) if path.endswith("num_hidden_layers")}
        explorer.small, explorer.coupled = [first], coupled_lists(first, explorer.counts)
        labels = [{"id2label": {str(n): f"label {n}" for n in range(count)}} for count in (3, 5)]
        hinted = [
            {path: value}
            for path, values in hints.VALUES.items()
            if path in self.named + self.keywords
            for value in values
        ]
        flags = [
            {p: flag} for p in self.named if isinstance(field_value(first.fields, p), bool) for flag in (True, False)
        ]
        changes: list[Json] = [*flags, *labels, {"num_labels": 4}, {"num_labels": 7, **labels[0]}, *hinted]
        for change in changes:
            if isinstance(explorer.attempt(first, change), Sample):
                explorer.moves.append(change)
        for path, section in self.rules["sections"].items():
            flat = {
                name: value * 2
                for name in section.get("flat", [])
                if type(value := field_value(first.fields, f"{path}.{name}")) is int
            }
            for config in (without_field(self.first, path), without_field(self.first, path) | flat, self.first | flat):
                explorer.build(config)
        for config in configs:
            explorer.build(config)
        explorer.explore()
        for change in (
            {path: value} for path in self.unreadable_keywords() for value in (True, False, 0.5, [0.5, 2.0])
        ):
            if isinstance(explorer.attempt(first, change), Sample):
                explorer.moves.append(change)
        explorer.moves += [move for move in moves if move not in explorer.moves]
        explorer.draw(min(30, 2 * len(self.named) + 4))

    def unreadable_keywords(self) -> list[str]:
        """Those that the constructor takes, but for which no value was found that it accepts."""
        return [path for path in self.keywords if not any(path in move for move in self.explorer.moves)]

    def learn(self, used: set[str], configs: Sequence[Json], moves: Sequence[Json], given: Json) -> Json:
        """`used` are the fields that rows read, and `given` the expressions that were written by hand."""
        self._explore(configs, moves)
        samples = self.explorer.samples
        declared = {path for path, _ in leaves(samples[0].fields) if not path.endswith(("num_labels", "model_type"))}
        aliases = self._aliases()
        paths = sorted(
            p for p in (declared | used) - aliases if "per_layer_config" not in p and not p.endswith("model_type")
        )
        paths = [p for p in paths if not any(isinstance(field_value(sample.fields, p), dict) for sample in samples)]
        for _ in range(_ROUNDS):
            learner = DerivedLearner(samples, [before_derived(self.rules, s.config, self.load) for s in samples])
            derived = {path: text for path in paths if (text := given.get(path) or learner.expression(path))}
            if not self.wrong_fields(derived, paths, self.explorer.draw(4 + 2 * min(8, len(derived)), novel=True)):
                break
        derived |= dict.fromkeys(self.wrong_fields(derived, paths, samples), "unknown")
        if unseen := " or ".join(self._unseen_texts(given)):
            choices = [
                p
                for p in derived
                if p not in given and any(isinstance(field_value(s.fields, p), str | bool) for s in samples)
            ]
            derived |= {path: tidy(f"unknown if {unseen} else ({derived[path]})") for path in choices}
        return derived

    def _unseen_texts(self, given: Json) -> Iterator[str]:
        """Tests for a string that the constructor takes apart, and that no build had."""
        samples = self.explorer.samples
        parsed = {e.formula for s in samples for e in s.events if e.kind == "text" and e.outcome is None}
        for path in sorted(parsed & set(self.named + self.keywords)):
            seen = sorted(
                {
                    text
                    for s in samples
                    if isinstance(text := field_value(s.config, path) or self.rules["defaults"].get(path), str)
                }
            )
            if seen and not any(path in text for text in given.values()):
                yield f"{path} not in {[None, *seen]}"

    def _aliases(self) -> set[str]:
        found = set(self.rules["aliases"])
        for path, section in self.rules["sections"].items():
            found |= {f"{path}.{alias}" for alias in (self.load(section.get("type", "")) or {}).get("aliases", {})}
        return found

    def wrong_fields(self, derived: Json, paths: Sequence[str], samples: Sequence[Sample]) -> list[str]:
        wrong: dict[str, None] = {}
        for sample in samples:
            fields = resolve({**self.rules, "derived": derived}, sample.config, self.load)
            for path in paths:
                value = field_value(fields, path)
                is_right = value is UNKNOWN or is_same(value, field_value(sample.fields, path))
                if not is_right and holder(sample.fields, path) is not None:
                    wrong[path] = None
        return list(wrong)
