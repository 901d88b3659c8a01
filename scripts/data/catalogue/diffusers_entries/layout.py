"""A small notation for writing the tensors of a class by hand."""

from dataclasses import dataclass, field, replace
from typing import Any

type Size = str | int


@dataclass(frozen=True)
class Module:
    """A place in a model, and the conditions under which it exists. All places of one model share `facts`."""

    path: str = ""
    conditions: tuple[str, ...] = ()
    facts: dict[str, Any] = field(default_factory=lambda: {"loops": {}, "tensors": [], "unknown": []})

    def __truediv__(self, name: str) -> "Module":
        return replace(self, path=f"{self.path}.{name}" if self.path else name)

    def when(self, condition: str | None) -> "Module":
        return replace(self, conditions=(*self.conditions, condition)) if condition else self

    def loop(self, name: str, count: Size) -> "Module":
        """Its variable is `i`, or within other loops `j` or `k`."""
        variable = "ijk"[self.path.count("{")]
        inner = self / f"{name}.{{{variable}}}"
        self.facts["loops"][inner.path] = str(count)
        return inner

    def unknown_if(self, condition: str) -> None:
        self.facts["unknown"].append({"under": self.path, "if": condition})

    def tensor(self, name: str, *shape: Size) -> None:
        condition = " and ".join(f"({part})" if " or " in part or " if " in part else part for part in self.conditions)
        row = {"name": (self / name).path, "shape": list(shape)}
        self.facts["tensors"].append(row | {"if": condition} if condition else row)

    def linear(self, inputs: Size, outputs: Size, *kernel: Size, bias: bool = True) -> None:
        self.tensor("weight", outputs, inputs, *kernel)
        if bias:
            self.tensor("bias", outputs)

    def conv(self, inputs: Size, outputs: Size, kernel: Size = 3) -> None:
        self.linear(inputs, outputs, kernel, kernel)

    def norm(self, width: Size) -> None:
        self.tensor("weight", width)
        self.tensor("bias", width)


def at_stage(name: str, stage: str) -> str:
    """A field that holds one value, or a list with one for each stage."""
    return f"({name}[{stage}] if is_list({name}) else {name})"


def limit_to(module: Module, **known: list[str | None]) -> None:
    """Nothing is known of the module unless each field, or each item of a list of `_types`, is one of those given."""
    for name, values in known.items():
        each = f"any([{name}[i] not in {values} for i in range(len({name}))])"
        module.unknown_if(each if name.endswith("_types") else f"{name} not in {values}")
