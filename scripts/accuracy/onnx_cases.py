"""Writes ONNX models, sound and mishandled, and asks onnxruntime about each. usage: onnx_cases FOLDER SEED"""

import json
import os
import random
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

GRAPH, DATA = "model.onnx", "model.onnx_data"
WIDTH = 96
Slip = Callable[[Path], object]


def matrix(name: str, dtype: Any = np.float32) -> Any:
    return numpy_helper.from_array(np.full((WIDTH, WIDTH), 0.01, dtype), name)


def row(name: str) -> Any:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, WIDTH])


def build() -> Any:
    """It has weights in each place where exporters put them: initializers, a constant, and the branches of an If."""
    branches = {
        f"{side}_branch": helper.make_graph(
            [helper.make_node("MatMul", ["c", side], [f"{side}_out"])], side, [], [row(f"{side}_out")], [matrix(side)]
        )
        for side in ("then", "else")
    }
    nodes = [
        helper.make_node("MatMul", ["x", "first"], ["a"]),
        helper.make_node("Cast", ["half"], ["second"], to=TensorProto.FLOAT),
        helper.make_node("MatMul", ["a", "second"], ["b"]),
        helper.make_node("Constant", [], ["third"], value=matrix("constant")),
        helper.make_node("MatMul", ["b", "third"], ["c"]),
        helper.make_node("If", ["flag"], ["y"], **branches),
    ]
    inputs = [row("x"), helper.make_tensor_value_info("flag", TensorProto.BOOL, [])]
    graph = helper.make_graph(nodes, "main", inputs, [row("y")], [matrix("first"), matrix("half", np.float16)])
    return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 18)])


def edit(change: Callable[[Any], object]) -> Slip:
    def slip(folder: Path) -> None:
        model = onnx.load(folder / GRAPH, load_external_data=False)
        change(model)
        (folder / GRAPH).write_bytes(model.SerializeToString())

    return slip


def first(model: Any) -> Any:
    return model.graph.initializer[0]


def entry(key: str, value: str | None, tensor_of: Callable[[Any], Any] = first) -> Slip:
    def change(model: Any) -> None:
        entries = tensor_of(model).external_data
        kept = {one.key: one.value for one in entries} | {key: value}
        del entries[:]
        for name, text in kept.items():
            if text is not None:
                entries.add(key=name, value=text)

    return edit(change)


def spare(model: Any) -> Any:
    """An initializer that no node takes."""
    model.graph.initializer.append(first(model))
    model.graph.initializer[-1].name = "spare"
    return model.graph.initializer[-1]


def resize(name: str, size_of: Callable[[int], int]) -> Slip:
    return lambda folder: os.truncate(folder / name, size_of((folder / name).stat().st_size))


def rewrite(name: str, change: Callable[[bytes], bytes]) -> Slip:
    return lambda folder: (folder / name).write_bytes(change((folder / name).read_bytes()))


def both(*slips: Slip) -> Slip:
    return lambda folder: [slip(folder) for slip in slips]


def copy_data(to: str) -> Slip:
    def slip(folder: Path) -> None:
        (folder / to).parent.mkdir(exist_ok=True)
        (folder / to).write_bytes((folder / DATA).read_bytes())

    return slip


def graph_slips(draw: random.Random) -> Iterator[tuple[str, Slip]]:
    yield "as saved", lambda _: None
    yield "emptied", resize(GRAPH, lambda _: 0)
    for lost in range(1, 9):
        yield f"without its last {lost} bytes", resize(GRAPH, lambda size, lost=lost: size - lost)  # type: ignore[misc]
    for _ in range(8):
        yield "cut", resize(GRAPH, lambda size: draw.randrange(1, size))
    yield "zeros after its end", resize(GRAPH, lambda size: size + 512)
    yield "a line end after its end", rewrite(GRAPH, lambda old: old + b"\n")
    yield "zeros in its second half", rewrite(GRAPH, lambda old: old[: len(old) // 2].ljust(len(old), b"\0"))
    yield "line ends converted", rewrite(GRAPH, lambda old: old.replace(b"\n", b"\r\n"))
    yield "a web page", rewrite(GRAPH, lambda _: b"<!DOCTYPE html><html><body>Sign in</body></html>")
    yield "an error message", rewrite(GRAPH, lambda _: b"Entry not found")
    yield "no graph", edit(lambda model: model.ClearField("graph"))
    yield "no opset", edit(lambda model: model.ClearField("opset_import"))
    yield "no IR version", edit(lambda model: model.ClearField("ir_version"))
    yield "a field of a later release", rewrite(GRAPH, lambda old: old + b"\xa2\x06\x03new")
    yield "a larger shape", edit(lambda model: first(model).dims.append(2))


def data_slips(draw: random.Random) -> Iterator[tuple[str, Slip]]:
    yield "data removed", lambda folder: (folder / DATA).unlink()
    yield "data renamed", lambda folder: (folder / DATA).rename(folder / "model.onnx.data")
    yield "graph renamed", lambda folder: (folder / GRAPH).rename(folder / "model_fp16.onnx")
    yield "data emptied", resize(DATA, lambda _: 0)
    yield "data without its last byte", resize(DATA, lambda size: size - 1)
    yield "data cut", resize(DATA, lambda size: draw.randrange(1, size))
    yield "data padded", resize(DATA, lambda size: size + 4096)
    yield "one stale location", entry("location", "old.onnx_data")
    yield "a stale constant", entry("location", "old", lambda model: model.graph.node[3].attribute[0].t)
    yield "a stale branch", entry("location", "old", lambda model: model.graph.node[5].attribute[0].g.initializer[0])
    yield "a stale spare tensor", entry("location", "old", spare)
    yield "a spare tensor past the end", entry("offset", "1000000", spare)
    yield "a spare tensor outside", entry("location", "../old", spare)
    yield "a spare tensor of another length", entry("length", "8", spare)
    yield "no location", entry("location", None)
    yield "a location with ./", entry("location", f"./{DATA}")
    yield "a location below", both(copy_data("data/weights"), entry("location", "data/weights"))
    yield "a location down and up", both(copy_data("data/weights"), entry("location", f"data/../{DATA}"))
    yield "a location with a backslash", both(copy_data("data/weights"), entry("location", "data\\weights"))
    yield "a location above", both(copy_data("../weights"), entry("location", "../weights"))
    yield "an absolute location", lambda folder: entry("location", str(folder / DATA))(folder)
    yield "no offset", entry("offset", None)
    yield "no length", entry("length", None)
    yield "a length of 0", entry("length", "0")
    yield "another length", entry("length", "1024")
    yield "an offset past the end", entry("offset", "1000000")
    yield "a negative offset", entry("offset", "-8")
    yield "an offset that is no number", entry("offset", "start")
    yield "no length, past the end", both(entry("length", None), entry("offset", "160000"))
    yield "a checksum", entry("checksum", "0" * 40)


def refusal(folder: Path) -> str | None:
    try:
        session = onnxruntime.InferenceSession(next(folder.glob("*.onnx")), providers=["CPUExecutionProvider"])
        session.run(None, {"x": np.ones((1, WIDTH), np.float32), "flag": np.array(True)})
    except Exception as error:
        return str(error)[:300]
    return None


def main(root: Path, seed: str) -> None:
    onnxruntime.disable_telemetry_events()
    onnxruntime.set_default_logger_severity(4)
    draw = random.Random(seed)
    external = {"save_as_external_data": True, "location": DATA, "convert_attribute": True}
    apart = external | {"all_tensors_to_one_file": False}
    cases: list[tuple[str, dict[str, Any], Slip]] = [
        *((f"one file, {note}", {}, slip) for note, slip in graph_slips(draw)),
        *((f"external, {note}", external, slip) for note, slip in (*graph_slips(draw), *data_slips(draw))),
        ("a file a tensor, as saved", apart, lambda _: None),
        ("a file a tensor, one removed", apart, lambda folder: (folder / "half").unlink()),
    ]
    for number, (note, options, slip) in enumerate(cases):
        folder = root / str(number) / "onnx"
        folder.mkdir(parents=True)
        onnx.save(build(), folder / GRAPH, **options)
        slip(folder)
        print(json.dumps({"folder": str(number), "note": note, "refusal": refusal(folder)}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
