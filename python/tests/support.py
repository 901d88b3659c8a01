import json
import math
import os
import struct
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import shard_lint

IMPORTED_FROM = str(Path(shard_lint.__file__).resolve().parents[1])
CONFIG = {
    "architectures": ["LlamaForCausalLM"],
    "model_type": "llama",
    "hidden_size": 8,
    "intermediate_size": 16,
    "num_attention_heads": 2,
    "num_hidden_layers": 1,
    "vocab_size": 32,
}
SHAPES = {
    "lm_head": [32, 8],
    "model.embed_tokens": [32, 8],
    "model.norm": [8],
    "model.layers.0.input_layernorm": [8],
    "model.layers.0.post_attention_layernorm": [8],
    "model.layers.0.mlp.gate_proj": [16, 8],
    "model.layers.0.mlp.up_proj": [16, 8],
    "model.layers.0.mlp.down_proj": [8, 16],
    **{f"model.layers.0.self_attn.{each}_proj": [8, 8] for each in "qkvo"},
}


def write_llama(folder, without=None, value=0.5):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, shape in SHAPES.items():
        if name != without:
            start, data = len(data), data + struct.pack("<f", value) * math.prod(shape)
            header[f"{name}.weight"] = {"dtype": "F32", "shape": shape, "data_offsets": [start, len(data)]}
    text = json.dumps(header).encode()
    Path(folder).mkdir(parents=True)
    Path(folder, "model.safetensors").write_bytes(struct.pack("<Q", len(text)) + text + data)
    Path(folder, "config.json").write_text(json.dumps(CONFIG))
    return folder


def write_program(path, script):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(f"#!/bin/sh\n{script}\n")
    Path(path).chmod(0o755)
    return str(Path(path).parent.resolve())


class InScratch(unittest.TestCase):
    """Each test runs in an empty folder, and a Python that it starts imports the same shard_lint."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        environment = mock.patch.dict(os.environ, PYTHONPATH=IMPORTED_FROM)
        environment.start()
        self.addCleanup(environment.stop)
