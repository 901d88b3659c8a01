"""Runs the whole generator on a class whose tensors are known. Run with `python -m unittest`, from the root."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from ..expand import Expectation, expand
from ..expression import Json

TOY = Path(__file__).parent / "toy/modeling_toy.py"


def generate(reference: str) -> tuple[subprocess.CompletedProcess[str], dict[str, str]]:
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "scripts.data.catalogue", "--class", reference, "--out", out]
        result = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[4])
        return result, {path.name: path.read_text() for path in Path(out).iterdir()}


class UserClass(unittest.TestCase):
    files: dict[str, str]

    @classmethod
    def setUpClass(cls) -> None:
        result, cls.files = generate(f"{TOY}:ToyModel")
        assert result.returncode == 0, result.stderr

    def expect(self, config: Json) -> Expectation:
        return expand(json.loads(self.files["toy.json"]), "ToyModel", config, lambda _: None)

    def shapes(self, config: Json) -> Json:
        expectation = self.expect(config)
        self.assertEqual(expectation.unknown, [])
        return {name: tensor.shape for name, tensor in expectation.tensors.items() if not tensor.optional}

    def test_follows_loops_flags_and_derived_fields(self) -> None:
        self.assertEqual(
            self.shapes({"width": 7, "depth": 2, "dense_layers": 1, "experts": 2, "gated": True}),
            {"layers.0.up.weight": (42, 7), "layers.1.experts.0.weight": (21, 7), "layers.1.experts.1.weight": (21, 7)},
        )

    def test_finds_a_threshold_far_from_the_default(self) -> None:
        self.assertNotIn("wide.weight", self.shapes({"width": 7000}))
        self.assertEqual(self.shapes({"width": 7001})["wide.weight"], (1, 7001))

    def test_finds_the_names_that_a_field_is_compared_with(self) -> None:
        self.assertEqual(self.shapes({"norm": "layer"})["layers.11.norm.bias"], (48,))

    def test_does_not_vouch_for_a_name_that_was_not_built(self) -> None:
        self.assertTrue(self.expect({"scale": "unit"}).vouches_for("layers.0.up.weight"))
        self.assertFalse(self.expect({"scale": "learnt"}).vouches_for("layers.0.up.weight"))

    def test_gives_the_same_bytes_each_time(self) -> None:
        self.assertEqual(generate(f"{TOY}:ToyModel")[1], self.files)

    def test_names_a_class_that_is_not_there(self) -> None:
        result, files = generate(f"{TOY}:Layer")
        self.assertEqual((result.returncode, files), (1, {}))
        self.assertIn("has no PreTrainedModel named Layer", result.stderr)
