"""The only module that imports transformers."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments
from transformers.trainer_utils import PREFIX_CHECKPOINT_DIR

from ._check import check, flags_of
from ._node import CannotRunError, command
from ._report import Report

logger = logging.getLogger("shard_lint")


class ShardLintCallback(TrainerCallback):  # type: ignore[misc]
    """Checks each checkpoint that the Trainer saves, on the main process, and logs what it finds.

    Args:
        target, deep, args: As for `check`.
        raise_for_errors: End the training when a checkpoint fails or the check cannot run.

    Attributes:
        reports: The report of each checkpoint so far, by its global step.
    """

    def __init__(
        self,
        target: str | Iterable[str] | None = None,
        *,
        deep: bool = False,
        args: Iterable[str] = (),
        raise_for_errors: bool = False,
    ) -> None:
        self._flags = flags_of(target, deep, args)
        self._raises = raise_for_errors
        self.reports: dict[int, Report] = {}

    def on_train_begin(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        # The first save may be hours away, so say now if there is no Node.
        if state.is_world_process_zero:
            try:
                command()
            except CannotRunError as error:
                self._cannot_run(error)

    def on_save(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        if not state.is_world_process_zero:
            return
        try:
            report = check(_saved_folder(args, state), args=self._flags)
        except (CannotRunError, OSError) as error:
            self._cannot_run(error)
            return
        self.reports[state.global_step] = report
        if self._raises:
            report.raise_for_errors()
        is_clean = not report.findings and all(each.status == "passed" for each in report.checkpoints)
        logger.log(logging.INFO if is_clean else logging.WARNING, "shard-lint, step %d:\n%s", state.global_step, report)

    def _cannot_run(self, error: Exception) -> None:
        if self._raises:
            raise error
        logger.warning("%s\nTraining goes on without this check.", error)


def _saved_folder(args: TrainingArguments, state: TrainerState) -> Path:
    root, name = Path(args.output_dir), f"{PREFIX_CHECKPOINT_DIR}-{state.global_step}"
    # Each trial of a search has a folder of its own, which callbacks are not told.
    trials = root.glob(f"*/{name}") if state.is_hyper_param_search else []
    return max(trials, key=os.path.getmtime, default=root / name)
