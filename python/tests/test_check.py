import math
import os
import pickle
import subprocess
import sys
from pathlib import Path
from unittest import mock

from shard_lint import CannotRunError, LintError, check
from shard_lint._node import command
from shard_lint._report import read_report

from .support import InScratch, write_llama


class Check(InScratch):
    def test_a_sound_model_passes(self):
        report = check(write_llama("m"))
        self.assertTrue(report.ok)
        self.assertTrue(report)
        self.assertEqual([each for each in report.findings if each.severity == "error"], [])
        report.raise_for_errors()

    def test_a_missing_tensor_fails(self):
        report = check(write_llama("m", without="model.layers.0.mlp.up_proj"))
        self.assertFalse(report.ok)
        self.assertFalse(report)
        self.assertEqual(report.findings[0].severity, "error")
        self.assertEqual(report.findings[0].tensors, ("model.layers.0.mlp.up_proj.weight",))
        self.assertEqual([(each.path, each.status) for each in report.checkpoints], [("m/model.safetensors", "failed")])
        with self.assertRaises(LintError) as raised:
            report.raise_for_errors()
        self.assertEqual(str(raised.exception), str(report))
        # As it would leave a worker process.
        self.assertEqual(pickle.loads(pickle.dumps(raised.exception)).report, report)

    def test_it_prints_as_the_text_report_without_colour(self):
        path = write_llama("modèle 模型", without="model.norm")
        printed = subprocess.run([*command(), path], capture_output=True, env={**os.environ, "NO_COLOR": "1"}).stdout
        with mock.patch.dict(os.environ, FORCE_COLOR="1"):
            self.assertEqual(f"{check(path)}\n", printed.decode())
        self.assertIn(path, printed.decode())

    def test_a_path_is_never_a_flag_or_a_subcommand(self):
        for path in ("--help", "diff", Path("-q")):
            with self.subTest(path):
                self.assertEqual(check(write_llama(path)).checkpoints[0].path, f"{path}/model.safetensors")

    def test_targets(self):
        write_llama("m")
        self.assertEqual(check("m", "transformers@4.57").checkpoints[0].targets, {"transformers@4.57": "loads"})
        both = ["transformers@4.57", "transformers@5.0"]
        self.assertEqual(list(check("m", target=both).checkpoints[0].targets), both)

    def test_deep_reads_the_values(self):
        write_llama("m", value=math.nan)
        self.assertTrue(check("m").ok)
        self.assertFalse(check("m", deep=True).ok)

    def test_other_flags(self):
        report = check(write_llama("m", without="model.norm"), args=["--fail-on", "never", "--format=sarif"])
        self.assertEqual((report.ok, report.json["summary"]["errors"]), (True, 1))
        with self.assertRaises(TypeError):
            check("m", args="--deep")

    def test_findings_include_those_about_the_settings(self):
        write_llama("m")
        Path(".shard-lint.json").write_text('{"ignore": [{"rule": "missing-shard", "path": "m", "reason": "none"}]}')
        self.assertEqual(check(".").findings[-1].file, ".shard-lint.json")

    def test_no_verdict_is_an_exception(self):
        with self.assertRaisesRegex(CannotRunError, "absent"):
            check("absent")
        with self.assertRaisesRegex(CannotRunError, "tensorflow"):
            check(write_llama("m"), target="tensorflow")

    def test_a_crash_is_not_a_verdict(self):
        crashing = mock.patch.dict(os.environ, NODE_OPTIONS="--require=./absent.js")
        with crashing, self.assertRaisesRegex(CannotRunError, "absent.js"):
            check(write_llama("m"))

    def test_fields_of_a_later_release_do_no_harm(self):
        report = check(write_llama("m", without="model.norm"))
        checkpoint = report.json["checkpoints"][0]
        for value in (report.json, checkpoint, checkpoint["findings"][0], checkpoint["targets"][0]):
            value["later"] = 1
        self.assertEqual(read_report(report.json, report.text).checkpoints, report.checkpoints)

    def test_importing_it_leaves_transformers_alone(self):
        Path("transformers.py").write_text("raise SystemExit('imported')")
        self.assertEqual(subprocess.call([sys.executable, "-c", "from shard_lint import *"]), 0)
        asked = subprocess.run([sys.executable, "-c", "from shard_lint import ShardLintCallback"], capture_output=True)
        self.assertEqual(asked.stderr.strip(), b"imported")
