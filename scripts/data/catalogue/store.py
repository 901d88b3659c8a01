"""The entries that have been made. They are kept on disk, so that a run can resume and children can share them."""

import hashlib
import json
import os
from functools import cache
from importlib.metadata import version
from pathlib import Path

from .expression import Json
from .layout import entry_text


def _fingerprint() -> str:
    """Entries of another generator, or of other libraries, are not reused."""
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py"))]
    versions = [version(library).encode() for library in ("transformers", "diffusers", "torch")]
    return hashlib.sha256(b"\0".join(sources + versions)).hexdigest()[:12]


class Store:
    def __init__(self, parent: Path) -> None:
        self.folder = parent / _fingerprint()
        self.load = cache(self._read)

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.json"

    def _read(self, name: str) -> Json | None:
        return json.loads(self.path(name).read_text()) if self.path(name).exists() else None

    def save(self, name: str, entry: Json) -> None:
        path = self.path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(f".{os.getpid()}")
        unfinished.write_text(entry_text(entry))
        unfinished.replace(path)
