"""What is read from the converter's tables and syntax trees."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from typing import Any

import conversion
import gguf
from conversion.base import ModelBase, TextModel

from data.convert.converter import reset
from data.probes.common import template

NAME_METHODS = [
    "filter_tensors",
    "modify_tensors",
    "generate_extra_tensors",
    "get_tensors",
    "index_tensors",
    "prepare_tensors",
]


def nodes(function: Any) -> Iterator[ast.AST]:
    return ast.walk(ast.parse(textwrap.dedent(inspect.getsource(function))))


def literals(function: Any) -> set[str]:
    return {node.value for node in nodes(function) if isinstance(node, ast.Constant) and isinstance(node.value, str)}


def compared(function: Any, variable: str) -> dict[str, ast.If]:
    """The branches of the form `if variable == "text"`."""
    branches = (node for node in nodes(function) if isinstance(node, ast.If))
    return {
        found[1]: node for node in branches if (found := re.fullmatch(rf"{variable} == '(.*)'", ast.unparse(node.test)))
    }


def lists() -> dict[str, Any]:
    hashing = TextModel.get_vocab_base_pre
    assigned = (node for node in nodes(hashing) if isinstance(node, ast.Assign))
    return {
        "classes": sorted(conversion.TEXT_MODEL_MAP),
        "probe": next(ast.literal_eval(node.value) for node in assigned if ast.unparse(node.targets[0]) == "chktxt"),
        "hashes": {
            hash: ast.unparse(node.body[0]).split("'")[1] for hash, node in sorted(compared(hashing, "chkhsh").items())
        },
        "methods": sorted(compared(ModelBase.dequant_model, "quant_method")),
    }


def architecture_of(name: str) -> str:
    return str(gguf.MODEL_ARCH_NAMES[conversion.get_model_class(name).model_arch])


def is_dropped(name: str) -> bool:
    return TextModel.filter_tensors((name, None)) is None


def dropped() -> list[str]:
    """Patterns for the names that every class leaves out, such as a vision tower's."""
    inner = (
        ("" if is_dropped(f"x{text}x") else "^") + re.escape(text)
        for text in literals(TextModel.filter_tensors)
        if is_dropped(f"{text}x")
    )
    buffers = (
        f"{re.escape(text)}$" for text in literals(ModelBase.prepare_tensors) if re.fullmatch(r"\.\w+\.\w+", text)
    )
    return sorted([*inner, *buffers])


def spellings(name: str) -> dict[str, list[str]]:
    """The stored names that map in a class's architecture, by their name in a GGUF. Both lack `.weight` and `.bias`."""
    reset()
    found: dict[str, list[str]] = {}
    for stored, (_, mapped) in gguf.TensorNameMap(conversion.get_model_class(name).model_arch, 1).mapping.items():
        found.setdefault(template(mapped), []).append(template(stored))
    return found


def own_classes(name: str) -> list[type]:
    return [cls for cls in conversion.get_model_class(name).__mro__ if cls not in TextModel.__mro__]


def mentions(name: str, text: str) -> bool:
    return any(text in inspect.getsource(cls) for cls in own_classes(name))


def name_parts(name: str) -> set[str]:
    """The parts of tensor names that a class's own code looks for."""
    methods = [getattr(cls, method) for cls in own_classes(name) for method in NAME_METHODS if method in vars(cls)]
    texts = {text.replace("\\.", ".") for method in methods for text in literals(method) if " " not in text}
    return {part.strip(".") for text in texts for part in re.findall(r"[A-Za-z_.][\w.]{2,}", text)}
