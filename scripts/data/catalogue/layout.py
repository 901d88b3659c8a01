"""Writes an entry as JSON with one row a line, so that it reads as a table and a change shows as a small diff."""

import json
from typing import Any

from .expression import Json

_WIDTH = 118
_ROW_LISTS = ("tensors", "parts", "ties", "unknown")


def _lines(value: Any, indent: str, key: str = "") -> str:
    flat = json.dumps(value, ensure_ascii=False)
    is_table = key in (*_ROW_LISTS, "classes") and len(value) > 1
    if not value or not isinstance(value, dict | list) or (len(indent + key + flat) + 4 <= _WIDTH and not is_table):
        return flat
    inner = indent + "  "
    if isinstance(value, dict):
        members = [
            f"{json.dumps(name, ensure_ascii=False)}: {_lines(item, inner, name)}" for name, item in value.items()
        ]
        return "{\n" + ",\n".join(inner + member for member in members) + f"\n{indent}}}"
    if not any(isinstance(item, dict | list) for item in value):
        return flat
    return "[\n" + ",\n".join(inner + json.dumps(item, ensure_ascii=False) for item in value) + f"\n{indent}]"


def _without_empty(members: Json) -> Json:
    return {key: value for key, value in members.items() if value}


def entry_text(entry: Json) -> str:
    classes = {name: _without_empty(model) for name, model in entry.get("classes", {}).items()}
    return _lines(_without_empty(entry | {"classes": classes}), "") + "\n"
