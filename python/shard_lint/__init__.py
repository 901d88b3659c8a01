"""Checks that a model folder loads, without downloading its weights."""

from typing import TYPE_CHECKING

from ._check import check
from ._node import CannotRunError
from ._report import Checkpoint, Finding, LintError, Report

# Without ShardLintCallback, so that `import *` does not import transformers.
__all__ = ["CannotRunError", "Checkpoint", "Finding", "LintError", "Report", "check"]

if TYPE_CHECKING:
    from ._callback import ShardLintCallback as ShardLintCallback
else:

    def __getattr__(name: str) -> object:
        if name != "ShardLintCallback":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from ._callback import ShardLintCallback

        return ShardLintCallback
