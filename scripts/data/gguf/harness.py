"""Builds harness.cpp against llama.cpp's library, and talks to it."""

import os
import re
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from data.gguf.files import Model, write

ALL_BLOCKS = 512
# RWKV-6 aborts unless it has this or the tensors that it replaces.
USUAL = ("blk.*.time_mix_lerp_fused.weight",)
CAUSE = re.compile(r"gguf_init|error loading|GGML_ASSERT|fatal error|what\(\)|failed to init")


class Request(NamedTuple):
    """What the loader asks of one tensor. It passes over the shape of one that it does not use."""

    is_required: bool
    is_used: bool
    sizes: tuple[int, ...]


@dataclass
class Trace:
    refusal: str | None = None
    keys: list[str] = field(default_factory=list)
    # By kind, such as `blk.*.attn_q.weight`, and block.
    tensors: dict[tuple[str, int], Request] = field(default_factory=dict)
    # The kinds whose stored shape the loader looks at before it asks for one.
    measured: set[str] = field(default_factory=set)


class Harness:
    def __init__(self, folder: Path) -> None:
        self.prefix, self.file = Path(os.environ["LLAMA_CPP_PREFIX"]), folder / "probe.gguf"
        program, source, libraries = folder / "harness", Path(__file__).with_suffix(".cpp"), self.prefix / "lib"
        link = [f"-L{libraries}", "-lllama", "-rdynamic", f"-Wl,-rpath,{libraries},--allow-shlib-undefined"]
        subprocess.run(["c++", "-std=c++20", source, f"-I{self.prefix}/include", *link, "-o", program], check=True)
        self._process = subprocess.Popen(
            [program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, errors="replace", bufsize=1
        )

    def _ask(self, request: str) -> Trace:
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(f"{request}\n")
        trace = Trace()
        causes: list[str] = []
        for line in self._process.stdout:
            tag, *words = line.split() or [""]
            if tag == "@tensor":
                kind, block, is_required, is_used, *sizes = words
                asked = Request(is_required == "1", is_used == "1", tuple(map(int, sizes)))
                first = trace.tensors.setdefault((kind, int(block)), asked)
                if asked.is_required and not first.is_required:
                    trace.tensors[kind, int(block)] = first._replace(is_required=True)
            elif tag == "@key":
                trace.keys.append(words[0])
            elif tag == "@measured":
                trace.measured.add(words[0])
            elif tag == "@ok":
                return trace
            elif tag == "@failed":
                trace.refusal = causes[0] if causes else "crashed"
                return trace
            elif CAUSE.search(line):
                causes.append(re.sub(r"^\S*/", "", line.strip()))
        raise RuntimeError("the harness ended")

    def trace(
        self, model: Model, present: Iterable[str] = USUAL, blocks: int = ALL_BLOCKS, refused: str = "-"
    ) -> Trace:
        write(self.file, model)
        return self._ask(f"trace\t{self.file}\t{blocks} {refused} {' '.join(present)}")

    def modules(self) -> list[str]:
        """The names of all tensors, without their blocks."""
        return sorted({re.sub(r"^.*?\.0\.", "", name) for name, _ in self._ask("names").tensors})

    def refusal(self, path: Path) -> str | None:
        """Why llama.cpp cannot load the file, decode with it, or tokenize a line."""
        return self._ask(f"run\t{path}").refusal

    def fault(self, model: Model) -> str | None:
        write(self.file, model)
        return self.refusal(self.file)

    def runs(self, model: Model) -> bool:
        return self.fault(model) is None
