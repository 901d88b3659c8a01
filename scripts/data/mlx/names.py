"""Under which names and shapes mlx-lm takes each tensor of transformers' model."""

import itertools
import re
from dataclasses import replace
from typing import Any

import numpy as np

from .loading import load, mx, parameters, try_load
from .subject import HEADS, ROOTS, Form, Stored, Subject, arrays, built_form, respelt, root_of, saved_form, without
from .values import Json, text_of

NUMBER = re.compile(r"(?<![^.])\d+(?![^.])")
STEP = 8
"""Between two marks, so that one is still told after 1 was added to a norm."""


def own_form(subject: Subject) -> Form:
    """As MLX saves it. A tensor that is renamed or merged is followed by a mark in its values."""
    form, root = subject.form, root_of(subject.form)
    owners = [stored.owners for stored in form.values()]
    marked = {name: mx.full(form[name].array.shape, STEP * (i + 1.0)) for i, name in enumerate(form)}
    own = parameters(load(subject.config, marked))
    own_root = root_of(own)

    def owners_of(name: str) -> list[str]:
        if same := form.get(root + name.removeprefix(own_root)):
            return same.owners
        marks = np.unique(np.array(own[name].astype(mx.float32)) / STEP)
        if np.abs(marks - marks.round()).max() > 0.2 or not 0.5 < marks.min() <= marks.max() < len(owners) + 0.5:
            raise LookupError(f"{name} has no source")
        return sorted({owner for mark in marks for owner in owners[round(mark) - 1]})

    return {name: Stored(array, owners_of(name)) for name, array in own.items()}


def axes(shape: list[int], whole: list[int], siblings: int) -> list[str | int | None]:
    """In terms of the axes a, b and c of transformers' tensor. None where that is not plain."""

    def axis(size: int) -> str | int | None:
        exact = [letter for letter, other in zip("abcdef", whole, strict=False) if other == size]
        halves = [f"{letter} // 2" for letter, other in zip("abcdef", whole, strict=False) if other == 2 * size]
        found = exact or (halves if siblings == 2 else [])
        return 1 if size == 1 else found[0] if len(found) == 1 else None

    return [axis(size) for size in shape]


def spellings(form: Form, built: Json) -> dict[str, list[Any]]:
    """By template, what is stored for it. `~` is the root, `*` a number of the template and `#` that of an expert."""
    root, built_root = root_of(form), root_of(built)
    pieces: dict[str, list[str]] = {name: [] for name in built}
    for name, stored in form.items():
        for owner in stored.owners:
            pieces[owner].append(name)
    found: dict[str, list[Any]] = {}
    for owner, names in pieces.items():
        count, is_inside = len(NUMBER.findall(owner)), owner.startswith(built_root)
        templates = {}
        for name in names:
            template = NUMBER.sub("*", "~" + name.removeprefix(root) if is_inside else name, count or -1)
            templates[NUMBER.sub("#", template) if len(names) > 2 else template] = form[name]
        spelling = []
        for template, stored in templates.items():
            shape = list(stored.array.shape)
            known = axes(shape, built[owner], len(templates)) if len(stored.owners) == 1 else [None] * len(shape)
            spelling.append([template] if shape == built[owner] else [template, known])
        key = NUMBER.sub("*", "~" + owner.removeprefix(built_root) if is_inside else owner)
        found[key] = [*found.get(key, []), spelling]
    return found


def accepted(subject: Subject, forms: list[Form]) -> tuple[list[Form], list[str]]:
    """The forms that load under some root, and those roots."""
    head, taken, roots = subject.sample["head"], [], set()
    tried: list[Json] = []
    for form in forms:
        kept = without(form, head) if subject.way.is_tied else form
        for root, start in itertools.product(dict.fromkeys([root_of(form), *ROOTS]), [None, *HEADS]):
            stored = respelt(kept, head, root, start)
            layout = {name: piece.array.shape for name, piece in stored.items()}
            if layout not in tried and takes(subject, stored):
                taken.append(stored)
                roots.add(root)
            tried.append(layout)
    return taken, sorted(roots)


def takes(subject: Subject, form: Form) -> bool:
    """Building costs more than `sanitize`, so most forms are refused before it."""
    model = subject.model
    try:
        cleaned = model.sanitize(arrays(form)) if hasattr(model, "sanitize") else form
    except Exception:
        return False
    return cleaned.keys() == subject.names and try_load(subject.config, arrays(form)) is not None


def outline(spelling: list[Any]) -> list[tuple[str, int]]:
    """The names, and whether each is reshaped. The first sample gives the shapes."""
    return [(piece[0], len(piece)) for piece in spelling]


def names_of(subjects: list[Subject]) -> Json:
    """The first subject is the plain one. The others have the tensors that a setting brings."""
    table: dict[str, list[Any]] = {}
    all_roots = set()
    for subject in subjects:
        built, own = subject.sample["built"], own_form(subject)
        saved = saved_form(subject.sample)
        forms, roots = accepted(subject, [own, saved, built_form(subject.sample, saved)])
        all_roots.update(roots)
        used = {owner for stored in own.values() for owner in stored.owners}
        root = root_of(built)
        wanted = {name: shape for name, shape in built.items() if name in used or name.startswith(root)}
        for form in forms:
            kept = {name: stored for name, stored in form.items() if set(stored.owners) <= wanted.keys()}
            for template, found in spellings(kept, wanted).items():
                known = table.setdefault(template, [])
                for spelling in found:
                    if outline(spelling) not in map(outline, known):
                        known.append(spelling)
    head = subjects[0].sample["head"]
    heads = [spelling[0][0] for spelling in table.pop(head, []) if spelling]
    plain = sorted(template for template, found in table.items() if found == [[[template]]])
    return {
        "root": root_of(subjects[0].sample["built"]),
        "roots": sorted(all_roots),
        "heads": heads or [head],
        "head": head,
        "plain": " ".join(plain),
        "spellings": {template: table[template] for template in sorted(table) if template not in plain},
    }


def tying(subject: Subject) -> Json:
    """By what config.json and its text_config say of tying, what becomes of a stored head."""
    sample, head = subject.sample, subject.sample["head"]
    if head not in sample["built"]:
        return {}
    whole = replace(subject.way, is_tied=False).applied(sample)[1]
    shape = tuple(sample["built"][head])
    found = {}
    for state in itertools.product([True, False, None], repeat=2 if "text_config" in subject.config else 1):
        config = dict(subject.config) | ({"text_config": dict(text_of(subject.config))} if state[1:] else {})
        for section, value in zip([config, text_of(config)], state, strict=False):
            section.pop("tie_word_embeddings")
            section.update({} if value is None else {"tie_word_embeddings": value})
        model, headless = try_load(config, arrays(whole)), try_load(config, arrays(without(whole, head)))
        if model is None:
            outcome = "fails" if headless is None else "refuses"
        elif headless is None:
            outcome = "needs"
        else:
            matrices = [array for array in parameters(model).values() if array.shape == shape]
            outcome = "takes" if len(matrices) > 1 else "drops"
        found[" ".join(str(value).lower().replace("none", "absent") for value in state)] = outcome
    return found
