"""Follows stored tensors into a model's parameters, by watching torch's dispatcher. It works on the meta device.

vLLM's own list of what it loaded is no evidence: it names a fused parameter as soon as one piece has arrived.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

_aten = torch.ops.aten
_CONVERSIONS = (_aten.to.dtype, _aten.to.device, _aten.to.dtype_layout)
_OVERWRITES = (_aten.copy_.default, _aten.fill_.Tensor)
_INITIALIZERS = (_aten.normal_.default, _aten.uniform_.default, _aten.zero_.default, _aten.fill_.Scalar)
_HAS_DEFAULT = re.compile(r"\.(q|k|v|prob)_(scale|zero_point)$|\.weight_shape$|input_scale_ub$")

type Weights = Iterable[tuple[str, torch.Tensor]]


@dataclass(frozen=True)
class Account:
    into: dict[str, list[str]]
    """By stored name, the parameters and buffers that it reached."""
    empty: list[str]
    """Parameters that nothing reached."""
    partial: list[str]
    """Parameters of which some bytes were not written."""
    cut: list[str]
    """Stored tensors of which only a part was read."""
    dropped: list[str]
    """Stored tensors that reached nothing."""


def _storage(tensor: torch.Tensor) -> int:
    return int(tensor.untyped_storage()._cdata)


def _tensors_in(value: object) -> list[torch.Tensor]:
    return [leaf for leaf in tree_leaves(value) if isinstance(leaf, torch.Tensor)]


class _Coverage:
    """The views of each storage that were touched."""

    def __init__(self) -> None:
        self._views: dict[int, dict[object, int]] = defaultdict(dict)

    def add(self, tensor: torch.Tensor) -> None:
        shape, strides = tuple(tensor.shape), tensor.stride()
        count = math.prod(size if stride else min(size, 1) for size, stride in zip(shape, strides, strict=True))
        self._views[_storage(tensor)][tensor.storage_offset(), shape, strides] = count * tensor.element_size()

    def is_partial(self, tensor: torch.Tensor) -> bool:
        return bool(0 < sum(self._views[_storage(tensor)].values()) < tensor.numel() * tensor.element_size())


class Trace(TorchDispatchMode):  # type: ignore[misc]
    """While it is entered, a meta tensor also answers `.item()` and `.cpu()`, which some constructors call."""

    def __init__(self) -> None:
        super().__init__()
        self.stored: dict[str, torch.Tensor] = {}
        self._sources: dict[int, set[str]] = {}
        self._read, self._written = _Coverage(), _Coverage()
        self._copied: set[str] = set()
        self._in_last_scalar: set[str] = set()
        # A storage is known by its address, which must not be used again.
        self._kept: list[torch.Tensor] = []

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """Nothing is compiled, and guarding against that is dear."""
        return False

    def watch(self, weights: Weights) -> Iterator[tuple[str, torch.Tensor]]:
        """Passes the weights on. Each must have a storage of its own."""
        for name, tensor in weights:
            self.stored[name] = tensor
            self._sources[_storage(tensor)] = {name}
            self._kept.append(tensor)
            yield name, tensor

    def sources_of(self, tensor: torch.Tensor) -> set[str]:
        """The stored names that went into a tensor."""
        return self._sources.get(_storage(tensor), set())

    def was_written(self, name: str) -> bool:
        """Whether a stored tensor was copied anywhere."""
        return name in self._copied

    def account(self, model: torch.nn.Module) -> Account:
        parameters = dict(model.named_parameters())
        into = defaultdict(list)
        for name, tensor in [*parameters.items(), *model.named_buffers()]:
            for source in self.sources_of(tensor):
                into[source].append(name)
        needed = {name: each for name, each in parameters.items() if each.numel() and not _HAS_DEFAULT.search(name)}
        return Account(
            into=dict(sorted(into.items())),
            empty=[name for name, each in needed.items() if not self.sources_of(each)],
            partial=[name for name, each in needed.items() if self.sources_of(each) and self._written.is_partial(each)],
            cut=[name for name, each in self.stored.items() if name in into and self._read.is_partial(each)],
            dropped=[name for name in self.stored if name not in into],
        )

    def __torch_dispatch__(self, op: Any, _: object, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if op.is_view and op not in _CONVERSIONS:
            return op(*args, **kwargs)
        sources: set[str] = set()
        for tensor in _tensors_in((args[1:] if op in _OVERWRITES else args, kwargs)):
            if found := self.sources_of(tensor):
                sources |= found
                self._read.add(tensor)
        # A scale is loaded as `parameter.fill_(stored.item())`.
        if op is _aten._local_scalar_dense.default:
            self._in_last_scalar = sources
        elif op is _aten.fill_.Scalar:
            sources, self._in_last_scalar = sources | self._in_last_scalar, set()
        result = _run(op, args, kwargs)
        if op._schema.is_mutable:
            self._copied |= sources
        if sources or op._schema.is_mutable:
            for tensor in _tensors_in(result):
                self._sources[_storage(tensor)] = self.sources_of(tensor) | sources
                self._written.add(tensor)
                self._kept.append(tensor)
        return result


def _run(op: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """Runs an operator, and pretends where it would need the values of a meta tensor."""
    if op is _aten._local_scalar_dense.default and args[0].is_meta:
        return 1
    if op in _INITIALIZERS and args[0].is_meta:
        return args[0]
    if op is _aten._to_copy.default and args[0].is_meta:
        return op(*args, **kwargs | {"device": args[0].device})
    if op is _aten.copy_.default and args[1].is_meta:
        args[1].expand_as(args[0])  # Only the shapes can be wrong.
        return args[0]
    return op(*args, **kwargs)
