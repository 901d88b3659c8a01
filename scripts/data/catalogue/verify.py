"""Holds an expectation against the tensors of a real build."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .expand import Expectation


@dataclass(frozen=True)
class Disagreement:
    name: str
    row: str | None
    """None if no row gives the tensor."""
    detail: str


def _fits(expected: Sequence[int | None] | None, shape: Sequence[int]) -> bool:
    if expected is None:
        return True
    return len(expected) == len(shape) and all(e in (None, size) for e, size in zip(expected, shape, strict=True))


def disagreements(expectation: Expectation, built: Mapping[str, Sequence[int]]) -> list[Disagreement]:
    """What the expectation gets wrong. What it leaves unknown is not wrong."""
    found = [Disagreement(name, None, "is built but not expected") for name in built if name not in expectation.tensors]
    for name, tensor in expectation.tensors.items():
        if name not in built:
            if not tensor.optional:
                found.append(Disagreement(name, tensor.row, "is expected but not built"))
        elif not _fits(tensor.shape, built[name]):
            found.append(Disagreement(name, tensor.row, f"is {tuple(built[name])}, not {tensor.shape}"))
    return [wrong for wrong in found if expectation.vouches_for(wrong.name)]
