"""Finds a short formula that gives the values seen: a tree of conditions, with sums of products as its leaves."""

import functools
import math
import re
from collections.abc import Iterable

import numpy as np

from .formulas import DERIVED, Column, Points
from .keys import BY_BLOCK, OF_BLOCKS

MAX_LEAVES = 8
# Factors that are more than a key. One is tried where the architecture reads the key on its left.
FACTORS = {
    "embedding_length": [
        *("first.heads", "first.kv_heads", "first.feed_forward_length", "heads", "kv_heads"),
        *("key_size", "value_size", "rope_size", "rope_size // 2", "key_size // 2", "rope_size // 4"),
        *("embedding_length // first.heads", "key_size + value_size", "first.feed_forward_length // 2"),
        *("first.feed_forward_length // expert_used_count", "heads + 2 * kv_heads"),
        "embedding_length // first.heads // 2",
    ],
    "attention.kv_lora_rank": ["key_size - rope_size + value_size"],
    "attention.key_length_mla": [
        *("mla_key_size", "mla_value_size", "mla_key_size - rope_size", "mla_key_size - rope_size + mla_value_size")
    ],
    "ssm.time_step_rank": ["2 * ssm.inner_size + ssm.time_step_rank", "max(64, embedding_length // 16)"],
    "ssm.group_count": ["ssm.inner_size // ssm.group_count"],
    "wkv.head_size": ["embedding_length // wkv.head_size"],
    "experts_per_group": ["expert_count // experts_per_group"],
    "classifier.output_labels": ["length.classifier.output_labels"],
}


def _bits(column: Column) -> int:
    return int.from_bytes(np.packbits(column, bitorder="little").tobytes(), "little")


def _grouped(text: str, loose: str = " ") -> str:
    """In brackets, if it has a looser operator outside any."""
    outside = text
    while (shorter := re.sub(r"\([^()]*\)", "", outside)) != outside:
        outside = shorter
    return f"({text})" if re.search(loose, outside) else text


def _choice(test: str, yes: str, no: str) -> str:
    def joined(word: str, *parts: str) -> str:
        return f" {word} ".join(_grouped(part, " if | or " if word == "and" else " if ") for part in parts)

    denial = f"not {_grouped(test, ' and | or ')}"
    if (yes, no) in (("True", "False"), ("False", "True")):
        return test if yes == "True" else denial
    if yes in ("True", test):
        return joined("or", test, no)
    if no == "False":
        return joined("and", test, yes)
    if yes == "False" or no == "True":
        return joined("and", denial, no) if yes == "False" else joined("or", denial, yes)
    return f"{_grouped(yes, ' if ')} if {test} else {no}"


def conditions(counts: Iterable[str], depths: Iterable[str], optional: Iterable[str]) -> list[str]:
    """The simplest first, which wins a tie."""
    sizes = [key for key in counts if key not in BY_BLOCK]
    found = [*sizes, "heads", "kv_heads", "feed_forward_length", "first.heads", "first.kv_heads", "is_mla"]
    found += [*optional, *depths, "rope.scaling.type == 'longrope'", "length.classifier.output_labels", "i == 0"]
    for key in filter(OF_BLOCKS.search, sizes):
        found += [f"i < {key}", f"i < block_count - {key}"]
        found += [f"{key} and (i + 1) % {key} == 0", f"{key} and i % {key} == 1"]
        found += [f"(i + 1) % ({key} or {usual}) == 0" for usual in range(2, 7)]
    return found


class Fitter:
    def __init__(self, points: Points, counts: list[str], keys: Iterable[str], tests: list[str]) -> None:
        self.points = points
        factors = [text for key in keys for text in FACTORS.get(key, ())]
        plain = [key for key in counts if not OF_BLOCKS.search(key) and key not in DERIVED.values()]
        self._factors = sorted([*factors, *plain], key=lambda text: (text.count(" "), text in plain))
        self._tests = {test: _bits(points(test) != 0) for test in tests}

    @functools.cached_property
    def _terms(self) -> tuple[list[str], Column]:
        """Each factor and each product of two, times a small number."""
        factors = {self.points(text).tobytes(): text for text in reversed(self._factors)}
        texts = sorted(factors.values(), key=self._factors.index)
        columns = np.array([self.points(text) for text in texts])
        left, right = np.triu_indices(len(texts))
        grouped = [_grouped(text, " [-+/]") for text in texts]
        names = texts + [f"{grouped[a]} * {grouped[b]}" for a, b in zip(left, right, strict=True)]
        return names, np.concatenate([columns, columns[left] * columns[right]])

    def _candidates(self, target: Column, among: Column, at: int) -> Iterable[tuple[list[str], Column]]:
        """Formulas that are right at one point, the simplest kinds first."""
        names, terms = self._terms
        size, here = target[at], terms[:, at]
        yield [str(int(size))], np.full((1, len(target)), size)
        exact = np.flatnonzero(here == size)
        yield [names[n] for n in exact], terms[exact]
        with np.errstate(all="ignore"):
            times = size / here
        whole = np.flatnonzero(np.isin(times, (2, 3, 4, 5, 6, 256)))
        yield [f"{times[n]:.0f} * {_grouped(names[n], ' [-+/]')}" for n in whole], terms[whole] * times[whole, None]
        for a, b in ((1, 1), (1, 2), (2, 2)):
            by_value: dict[float, list[int]] = {}
            for n in np.flatnonzero((here > 0) & (b * here < size)):
                by_value.setdefault(size - b * here[n], []).append(n)
            pairs = [(m, n) for m in np.flatnonzero(here > 0) for n in by_value.get(a * here[m], ())]
            left, right = np.array(pairs, int).reshape(-1, 2).T
            # Most are right by chance, which a few more points show.
            some = np.flatnonzero(among)[:: max(among.sum() // 24, 1)]
            hits = (a * terms[:, some][left] + b * terms[:, some][right] == target[some]).sum(1)
            best = np.argsort(-hits, kind="stable")[:30]
            left, right = left[best], right[best]
            texts = [
                " + ".join(names[k] if c == 1 else f"2 * {_grouped(names[k], ' [-+/]')}" for c, k in ((a, m), (b, n)))
                for m, n in zip(left, right, strict=True)
            ]
            yield texts, a * terms[left] + b * terms[right]

    def size(self, target: Column, among: Column) -> str | None:
        leaves: dict[str, int] = {}
        left = among.copy()
        while left.any():
            if len(leaves) == MAX_LEAVES:
                return None
            most, best = 0, ("", left)
            # The greatest size is the least likely to be met by chance.
            for texts, columns in self._candidates(target, left, int(np.argmax(np.where(left, target, -np.inf)))):
                right = columns == target
                # A formula that also fits the points which are explained is the more general.
                scores = (right & left).sum(1) * len(target) + (right & among).sum(1)
                if texts and scores.max() > most:
                    most, best = scores.max(), (texts[scores.argmax()], right[scores.argmax()])
                if not (left & ~best[1]).any() and best[0]:
                    break
            leaves[best[0]] = _bits(best[1])
            left &= ~best[1]
        return self._tree(leaves, _bits(among))

    def condition(self, target: Column, among: Column) -> str | None:
        return self._tree({"True": _bits(target), "False": _bits(~target)}, _bits(among))

    def _tree(self, leaves: dict[str, int], among: int) -> str | None:
        budget = iter(range(MAX_LEAVES))

        def entropy(cases: int) -> float:
            total, bits = cases.bit_count(), 0.0
            for right in sorted(leaves.values(), key=lambda right: -(right & cases).bit_count()):
                if count := (right & cases).bit_count():
                    bits += count * math.log(total / count)
                cases &= ~right
            return bits

        def grow(cases: int) -> str | None:
            if leaf := next((text for text, right in leaves.items() if not cases & ~right), None):
                return leaf
            splits = [(test, cases & bits) for test, bits in self._tests.items() if 0 != cases & bits != cases]
            if not splits or next(budget, None) is None:
                return None
            test, some = min(splits, key=lambda split: round(entropy(split[1]) + entropy(cases & ~split[1]), 6))
            yes, no = grow(some), grow(cases & ~some)
            return yes and no and _choice(test, yes, no)

        return grow(among)
