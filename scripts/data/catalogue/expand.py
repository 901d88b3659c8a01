"""Every tensor that an entry expects of one config. The generator's configs are small, so loops are unrolled."""

import re
from dataclasses import dataclass, field
from functools import cache

from .expression import Json, field_value, holds, whole_number
from .fields import Load, resolve

VARIABLE = re.compile(r"\{[ijkl]\}")


@dataclass(frozen=True)
class Expected:
    row: str
    shape: tuple[int | None, ...] | None
    optional: bool


@dataclass
class Expectation:
    tensors: dict[str, Expected] = field(default_factory=dict)
    ties: list[tuple[str, str]] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)

    def vouches_for(self, name: str) -> bool:
        return not any(_region(under).match(name) for under in self.unknown)

    def add(self, part: "Expectation", at: str, without: list[str]) -> None:
        for name, tensor in part.tensors.items():
            if tensor.row not in without:
                self.tensors[join(at, name)] = Expected(join(at, tensor.row), tensor.shape, tensor.optional)
        self.ties += [(join(at, name), join(at, to)) for name, to in part.ties if name not in without]
        self.unknown += [join(at, under) for under in part.unknown]


def join(*names: str) -> str:
    return ".".join(name for name in names if name)


@cache
def _region(under: str) -> re.Pattern[str]:
    pattern = r"\d+".join(map(re.escape, VARIABLE.split(under)))
    return re.compile(pattern + r"(\.|$)" if under else "")


@cache
def loops_of(template: str) -> tuple[str, ...]:
    return tuple(template[: match.end()] for match in VARIABLE.finditer(template))


@cache
def name_at(template: str, indices: tuple[int, ...]) -> str:
    return template.format(**dict(zip("ijkl", indices, strict=False)))


def _rows(model: Json, fields: Json) -> Expectation:
    result = Expectation()

    @cache
    def index_tuples(loops: tuple[str, ...]) -> list[tuple[int, ...]]:
        if not loops:
            return [()]
        found: list[tuple[int, ...]] = []
        for outer in index_tuples(loops[:-1]):
            count = whole_number(model["loops"][loops[-1]], fields, outer)
            if count is None:
                result.unknown.append(loops[-1])
            found += [(*outer, index) for index in range(count or 0)]
        return found

    for row in model.get("tensors", []):
        for indices in index_tuples(loops_of(row["name"])):
            exists = holds(row.get("if"), fields, indices)
            if exists is not False:
                shape = tuple(whole_number(d, fields, indices) for d in row["shape"]) if "shape" in row else None
                optional = exists is None or row.get("optional", False)
                result.tensors[name_at(row["name"], indices)] = Expected(row["name"], shape, optional)
    return result


def expand_part(entry: Json, part: Json, fields: Json, load: Load) -> Expectation:
    """The part's tensors under their names within it."""
    if "section" in part:
        fields = field_value(fields, part["section"])
        entry = (isinstance(fields, dict) and load(fields["model_type"])) or {}
    return expand_fields(entry, part.get("class") or entry.get("auto", {}).get(part["auto"], ""), fields, load)


def expand_fields(entry: Json, class_name: str, fields: Json, load: Load) -> Expectation:
    model = entry.get("classes", {}).get(class_name)
    if model is None:
        return Expectation(unknown=[""])
    result = _rows(model, fields)
    for part in model.get("parts", []):
        exists = holds(part.get("if"), fields)
        if exists is None:
            result.unknown.append(part["at"])
        elif exists:
            result.add(expand_part(entry, part, fields, load), part["at"], part.get("without", []))
    result.ties += [(t["name"], t["to"]) for t in model.get("ties", []) if holds(t.get("if"), fields) is not False]
    result.unknown += [u["under"] for u in model.get("unknown", []) if holds(u.get("if"), fields) is not False]
    return result


def expand(entry: Json, class_name: str, config: Json, load: Load) -> Expectation:
    return expand_fields(entry, class_name, resolve(entry, config, load), load)
