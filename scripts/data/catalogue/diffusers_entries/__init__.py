"""The entries of diffusers' models."""

from ..expression import Json
from .by_hand import LAYOUTS, add_written
from .library import LIBRARY, defaults_of, model_classes
from .traced import add_learnt

# The names that attention had before diffusers 0.17, and still has in many published VAEs.
OLD_ATTENTION = {"query": "to_q", "key": "to_k", "value": "to_v", "proj_attn": "to_out.0"}


def names() -> list[str]:
    return model_classes()


def entry(name: str) -> Json:
    """Call it in a process of its own, since learning patches the library."""
    made: Json = {"type": name, "library": LIBRARY, "defaults": defaults_of(name), "classes": {}}
    (add_written if name in LAYOUTS else add_learnt)(made)
    model = made["classes"].get(name, {})
    if any(".attentions." in row["name"] and ".group_norm." in row["name"] for row in model.get("tensors", [])):
        rules = [
            {"from": [rf"(attentions\.\d+)\.{old}\."], "to": [rf"\1.{new}."]} for old, new in OLD_ATTENTION.items()
        ]
        model["convert"], made["conversions"] = [{"rules": "attention"}], {"attention": rules}
    return made
