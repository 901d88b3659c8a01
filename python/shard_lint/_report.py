"""The JSON report, typed. Fields are taken by name, so those of a later release do no harm."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Literal["error", "warning"]
    message: str
    help: str
    file: str
    line: int
    column: int
    subject: str
    tensors: tuple[str, ...] = field(repr=False)
    targets: tuple[str, ...]


@dataclass(frozen=True)
class Checkpoint:
    path: str
    status: Literal["passed", "failed", "not-checked"]
    findings: list[Finding]
    targets: dict[str, Literal["loads", "fails", "unknown", "not-applicable"]]


@dataclass(frozen=True)
class Report:
    """Prints as the text report, and is true if it is `ok`."""

    ok: bool
    """Whether the command would exit with 0."""
    findings: list[Finding]
    """Those of every checkpoint, then those about the settings."""
    checkpoints: list[Checkpoint] = field(repr=False)
    json: dict[str, Any] = field(repr=False)
    """All that `--format json` gives."""
    text: str = field(repr=False)

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return self.text

    def raise_for_errors(self) -> None:
        """Raises LintError unless the report is `ok`."""
        if not self.ok:
            raise LintError(self)


class LintError(Exception):
    """A check failed. The message is the text report."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report


def read_report(json: dict[str, Any], text: str) -> Report:
    checkpoints = [_checkpoint(each) for each in json["checkpoints"]]
    findings = [finding for checkpoint in checkpoints for finding in checkpoint.findings]
    findings += map(_finding, json["findings"])
    return Report(not json["summary"]["failed"], findings, checkpoints, json, text.rstrip("\n"))


def _checkpoint(json: dict[str, Any]) -> Checkpoint:
    targets = {each["target"]: each["status"] for each in json["targets"]}
    return Checkpoint(json["path"], json["status"], [_finding(each) for each in json["findings"]], targets)


def _finding(json: dict[str, Any]) -> Finding:
    scalars = {
        name: json[name] for name in ("rule", "severity", "message", "help", "file", "line", "column", "subject")
    }
    return Finding(**scalars, tensors=tuple(json["tensors"]), targets=tuple(json["targets"]))
