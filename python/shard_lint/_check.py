"""Runs the command once, for both its JSON and its text."""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from ._node import CannotRunError, command
from ._report import Report, read_report


def check(
    path: str | os.PathLike[str],
    target: str | Iterable[str] | None = None,
    *,
    deep: bool = False,
    args: Iterable[str] = (),
) -> Report:
    """Lints the models under `path`, which may also be a file of a model or `hf://owner/name`.

    Args:
        target: The loaders to check for, such as `["vllm", "transformers@4.57"]`. By default, the folder's own.
        deep: Also read the weights, for NaN, zeros and hashes.
        args: More flags of the command, such as `["--require", "weights"]`.

    Raises:
        CannotRunError: There is no Node, no model under `path`, or an option or setting is wrong.
    """
    with TemporaryDirectory(prefix="shard-lint-") as folder:
        output = Path(folder, "report.json")
        result = subprocess.run(
            [*command(), *flags_of(target, deep, args), "--format=json", f"--output={output}", "--", os.fspath(path)],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env={**os.environ, "FORCE_COLOR": "0"},
        )
        # Node exits with 1 when it crashes too, but then there is no report.
        if result.returncode not in (0, 1) or not output.exists():
            raise CannotRunError(
                result.stderr.strip() or f"shard-lint: ended with status {result.returncode} and no report"
            )
        return read_report(json.loads(output.read_bytes()), result.stdout)


def flags_of(target: str | Iterable[str] | None, deep: bool, args: Iterable[str]) -> list[str]:
    if isinstance(args, str):
        raise TypeError('args is a list, such as ["--require", "weights"]')
    targets = [target] if isinstance(target, str) else target or []
    return [*(f"--target={each}" for each in targets), *(["--deep"] if deep else []), *args]
