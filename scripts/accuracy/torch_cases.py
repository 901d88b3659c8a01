"""Writes pytorch_model.bin with torch, sound and damaged, and prints whether transformers gets the weights back."""

import argparse
import collections
import json
import pickle
import random
import sys
import warnings
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy
import torch
import transformers

type State = dict[str, Any]

NAME = "model.layers.1.mlp.down_proj.weight"


def states(model: Any) -> dict[str, Any]:
    """What people pass to torch.save."""
    state = model.state_dict()
    flat = torch.cat([tensor.t().flatten() for tensor in state.values()])
    parts = flat.split([tensor.numel() for tensor in state.values()])
    labelled = state[NAME].clone()
    labelled.label = "an attribute"
    extras = {
        "numbers": {"step": 3, "loss": 0.5, "big": -(2**70), "none": None},
        "containers": [{1}, (b"bytes", bytearray(b"x")), collections.Counter("aa"), 1j],
        "torch's values": [torch.Size([1]), torch.float16, torch.device("cpu")],
        "an FP8 tensor": torch.zeros(3, dtype=torch.float8_e4m3fn),
        "an empty tensor": torch.zeros(0, 3),
        "an expanded tensor": torch.arange(4).expand(2, 4),
        "a sparse tensor": torch.eye(2).to_sparse(),
        "a Namespace": argparse.Namespace(),
        "a numpy number": numpy.float32(1),
        "a path": Path("x"),
        "a defaultdict": collections.defaultdict(int),
    }
    return {
        "a state dict": state,
        "bfloat16": {name: tensor.bfloat16() for name, tensor in state.items()},
        "Parameters": dict(model.named_parameters()),
        "transposed views": {n: p.view(t.t().shape).t() for (n, t), p in zip(state.items(), parts, strict=True)},
        "a tensor with an attribute": state | {NAME: labelled},
        **{f"beside {label}": state | {"extra": value} for label, value in extras.items()},
        "a tensor absent": {name: tensor for name, tensor in state.items() if name != NAME},
        "a tensor transposed": state | {NAME: state[NAME].t()},
        "a meta tensor": state | {NAME: state[NAME].to("meta")},
        "nested": {"epoch": 1, "state_dict": state},
        "a list": list(state.values()),
        "the model itself": model,
        "nothing": {},
    }


def repack(path: Path, change: Callable[[str, bytes], bytes | None], method: int = zipfile.ZIP_STORED) -> None:
    with zipfile.ZipFile(path) as archive:
        records = {name: change(name, archive.read(name)) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, data in records.items():
            if data is not None:
                archive.writestr(name, data)


def writers(model: Any, chance: random.Random) -> Iterator[tuple[str, Callable[[Path], object]]]:
    state = model.state_dict()

    def saved(value: Any, then: Callable[[Path], object] = str, **options: Any) -> Callable[[Path], object]:
        return lambda path: (torch.save(value, path, **options), then(path))

    def edited(edit: Callable[[bytes], bytes]) -> Callable[[Path], object]:
        return lambda path: path.write_bytes(edit(path.read_bytes()))

    def without(record: str) -> Callable[[Path], object]:
        return lambda path: repack(path, lambda name, data: None if name.endswith(f"/{record}") else data)

    for kind, is_zip in (("zip", True), ("legacy", False)):
        options: dict[str, Any] = {"_use_new_zipfile_serialization": is_zip}
        for note, value in states(model).items():
            yield f"{kind}: {note}", saved(value, **options)
        for protocol in (1, 3, 4, 5):
            yield f"{kind}: protocol {protocol}", saved(state, pickle_protocol=protocol, **options)
        for _ in range(5):
            yield f"{kind}: cut", saved(state, edited(lambda data: data[: chance.randrange(1, len(data))]), **options)
        yield f"{kind}: a byte short", saved(state, edited(lambda data: data[:-1]), **options)
        yield f"{kind}: trailing bytes", saved(state, edited(lambda data: data + bytes(100)), **options)
        yield f"{kind}: a hole", saved(state, edited(lambda data: data[:9000] + data[9064:]), **options)
    yield "zip: packed again", saved(state, lambda path: repack(path, lambda _, data: data))
    yield "zip: deflated", saved(state, lambda path: repack(path, lambda _, data: data, zipfile.ZIP_DEFLATED))
    yield "zip: a short storage", saved(state, lambda p: repack(p, lambda n, d: d[:-64] if n.endswith("/3") else d))
    for record in ("data.pkl", "data/3", "version", "byteorder"):
        yield f"zip: without {record}", saved(state, without(record))
    yield "a plain pickle", lambda path: path.write_bytes(pickle.dumps(state, 2))
    yield "TorchScript", lambda path: torch.jit.trace(torch.nn.Linear(1, 1), torch.zeros(1)).save(str(path))


def refusal(folder: Path, state: State) -> str | None:
    try:
        loaded = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32).state_dict()
        is_same = all(torch.allclose(loaded[name], tensor, rtol=0.01) for name, tensor in state.items())
    except Exception as error:
        return f"{type(error).__name__}: {str(error)[:80]}"
    return None if is_same else "loads other weights"


def main(root: str, seed: str) -> None:
    warnings.simplefilter("ignore")
    transformers.logging.set_verbosity(transformers.logging.CRITICAL)
    transformers.logging.disable_progress_bar()
    config = transformers.LlamaConfig(
        hidden_size=32, intermediate_size=48, num_attention_heads=2, num_hidden_layers=2, vocab_size=64
    )
    config.architectures = ["LlamaForCausalLM"]
    model = transformers.LlamaForCausalLM(config)
    for number, (note, write) in enumerate(writers(model, random.Random(seed))):
        folder = Path(root) / str(number)
        config.save_pretrained(folder)
        write(folder / "pytorch_model.bin")
        print(json.dumps({"folder": folder.name, "note": note, "refusal": refusal(folder, model.state_dict())}))


if __name__ == "__main__":
    main(*sys.argv[1:])
