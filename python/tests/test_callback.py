"""Real training runs. `node scripts/python.js` has torch and transformers."""

import math
import os
from pathlib import Path
from unittest import mock

import torch
from transformers import LlamaConfig, LlamaForCausalLM, Trainer, TrainerControl, TrainerState, TrainingArguments

from shard_lint import CannotRunError, LintError, ShardLintCallback

from .support import CONFIG, InScratch, write_llama


def arguments():
    return TrainingArguments(
        "out", max_steps=4, save_steps=2, save_total_limit=1, use_cpu=True, report_to=[], disable_tqdm=True
    )


def trainer_with(callback, has_diverged=False):
    model = LlamaForCausalLM(LlamaConfig.from_dict(dict(CONFIG)))
    if has_diverged:
        torch.nn.init.constant_(model.lm_head.weight, math.nan)
    rows = [{"input_ids": [1, 5, 7, 2], "labels": [1, 5, 7, 2]}] * 8
    return Trainer(model, arguments(), train_dataset=rows, callbacks=[callback])


class Training(InScratch):
    def test_each_checkpoint_is_checked(self):
        callback = ShardLintCallback(target="transformers@5.0", deep=True, raise_for_errors=True)
        trainer_with(callback).train()
        self.assertEqual(
            {
                step: [(each.path, each.targets) for each in report.checkpoints]
                for step, report in callback.reports.items()
            },
            {step: [(f"out/checkpoint-{step}/model.safetensors", {"transformers@5.0": "loads"})] for step in (2, 4)},
        )

    def test_an_error_is_logged_and_training_goes_on(self):
        callback = ShardLintCallback(deep=True)
        with self.assertLogs("shard_lint", "WARNING") as logs:
            self.assertEqual(trainer_with(callback, has_diverged=True).train().global_step, 4)
        self.assertEqual([report.ok for report in callback.reports.values()], [False, False])
        self.assertIn(str(callback.reports[2]), logs.output[0])

    def test_an_error_ends_training_when_asked_and_the_checkpoint_stays(self):
        with self.assertRaisesRegex(LintError, "NaN"):
            trainer_with(ShardLintCallback(deep=True, raise_for_errors=True), has_diverged=True).train()
        self.assertEqual(os.listdir("out"), ["checkpoint-2"])

    def test_a_check_that_cannot_run_is_logged(self):
        with self.assertLogs("shard_lint", "WARNING") as logs:
            self.assertEqual(trainer_with(ShardLintCallback(target="tensorflow")).train().global_step, 4)
        self.assertIn("tensorflow", logs.output[0])

    def test_a_missing_node_is_known_before_the_first_step(self):
        trainer = trainer_with(ShardLintCallback(raise_for_errors=True))
        with mock.patch.dict(os.environ, PATH=""), self.assertRaisesRegex(CannotRunError, "needs Node"):
            trainer.train()
        self.assertEqual(trainer.state.global_step, 0)


class Events(InScratch):
    def paths_checked(self, **state):
        callback = ShardLintCallback(raise_for_errors=True)
        callback.on_save(arguments(), TrainerState(global_step=2, **state), TrainerControl())
        return [each.path for report in callback.reports.values() for each in report.checkpoints]

    def test_only_the_main_process_checks(self):
        write_llama("out/checkpoint-2")
        self.assertEqual(self.paths_checked(is_world_process_zero=False), [])
        self.assertEqual(self.paths_checked(is_world_process_zero=True), ["out/checkpoint-2/model.safetensors"])

    def test_a_search_saves_in_the_folder_of_its_trial(self):
        for run, time in ((8, 1), (9, 2), (10, 3)):
            os.utime(write_llama(Path(f"out/run-{run}/checkpoint-2")), (time, time))
        self.assertEqual(self.paths_checked(is_hyper_param_search=True), ["out/run-10/checkpoint-2/model.safetensors"])
