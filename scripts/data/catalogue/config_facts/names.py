"""The fields that hold a name which the library must know: activations, kinds of layer and rope types."""

import ast
import inspect
import re
import sys
import traceback
from collections.abc import Iterable
from typing import Any

from transformers.activations import ACT2FN
from transformers.configuration_utils import _LEGACY_LAYER_TYPE_REMAP, ALLOWED_ATTN_LAYER_TYPES
from transformers.modeling_rope_utils import ROPE_INIT_FUNCTIONS

from .probe import Fields, Probe, Stranger

ACTIVATIONS = frozenset(ACT2FN)
# A name that was retired leaves the allowed list, and still loads.
LAYER_TYPES = frozenset([*ALLOWED_ATTN_LAYER_TYPES, *_LEGACY_LAYER_TYPE_REMAP])
ROPE_TYPES = frozenset([*ROPE_INIT_FUNCTIONS, "default"])
ROPE_SETTINGS: Fields = {
    "factor": 2.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "short_factor": [1.0],
    "long_factor": [1.0],
}


def is_looked_up(probe: Probe, fields: Fields, table: Any) -> bool:
    """Whether the build fails because the stranger is not in the table. Any other failure proves nothing."""
    error = probe.build(fields)
    if not isinstance(error, KeyError):
        return False
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    reached = [*error.args, *frame.f_locals.values(), *map(frame.f_globals.get, frame.f_code.co_names)]
    # A plain copy of it was cut out of a longer name, such as T5's `gated-gelu`.
    return any(value is table for value in reached) and any(isinstance(value, Stranger) for value in reached)


def activations(probe: Probe) -> dict[str, list[str]]:
    """The fields that name an activation, each with the names that it takes beyond the usual ones."""
    result = {}
    for name, value in probe.values.items():
        Stranger.met.clear()
        if type(value) is str and value in ACTIVATIONS and is_looked_up(probe, {name: Stranger()}, ACT2FN):
            others = sorted(Stranger.met - ACTIVATIONS)
            result[name] = [other for other in others if not probe.build({name: other})]
            probe.note_indifference(name, {name: "stranger"})
    return result


def switched_off(probe: Probe, names: Iterable[str]) -> dict[str, list[str]]:
    """By switch, the activations that are not read once it differs from its default."""
    switches = {name: value for name, value in probe.values.items() if type(value) is bool}
    unread = {
        switch: [name for name in names if not probe.build({name: "stranger", switch: not value})]
        for switch, value in switches.items()
    }
    return {switch: fields for switch, fields in sorted(unread.items()) if fields}


def words_in_source(probe: Probe) -> set[str]:
    tree = ast.parse(inspect.getsource(sys.modules[probe.config_class.__module__]))
    texts = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return {text for text in texts if isinstance(text, str) and re.fullmatch(r"[\w-]+", text)}


def layer_types(probe: Probe) -> Fields | None:
    """Whether `layer_types` may be longer or shorter than the stack, and the names it takes beyond the usual ones."""
    count = probe.config_class.attribute_map.get("num_hidden_layers", "num_hidden_layers")
    depth = probe.integers.get(count, 0)
    if depth < 2:
        return None
    sound = list(getattr(probe.default, "layer_types", None) or ["full_attention"] * depth)

    def is_refused(kinds: list[str], layers: int = depth) -> bool:
        return probe.read({count: layers, "layer_types": kinds}) is not None

    if len(sound) != depth or is_refused(sound):
        return None
    facts: Fields = {}
    if is_refused([*sound, sound[0]]) and is_refused(sound[1:]) and not is_refused([*sound, sound[-1]], depth + 1):
        facts["count"] = count
    if is_refused(["stranger", *sound[1:]]):
        candidates = sorted(words_in_source(probe) - LAYER_TYPES)
        facts["also"] = [name for name in candidates if not is_refused([name, *sound[1:]])]
    return facts or None


def rope(probe: Probe) -> Fields | None:
    """Where the rope type is read from, the types beyond the usual ones, and the settings that each type needs."""
    default = probe.values.get("rope_parameters")
    if not isinstance(default, dict):
        return None
    by_layer = {name: value for name, value in default.items() if isinstance(value, dict)}

    def written(place: str, rope_type: str, settings: Fields) -> Fields:
        field, *nested, key = place.split(".")
        value = {key: rope_type, **settings}
        return {field: {name: {"rope_theta": 1e4, **value} for name in by_layer} if nested else value}

    fields = ["rope_scaling", "rope_parameters.*" if by_layer else "rope_parameters"]
    places = []
    also = {str(value.get("rope_type", "default")) for value in [default, *by_layer.values()]} - ROPE_TYPES
    for place in (f"{field}.{key}" for field in fields for key in ("rope_type", "type")):
        Stranger.met.clear()
        fields_with_stranger = written(place, Stranger(), ROPE_SETTINGS)
        is_refused = "stranger" in str(probe.read(fields_with_stranger))
        if is_refused or is_looked_up(probe, fields_with_stranger, ROPE_INIT_FUNCTIONS):
            places.append(place)
            also |= Stranger.met - ROPE_TYPES
    if not places:
        return None

    def is_needed(rope_type: str, setting: str) -> bool:
        rest = {name: value for name, value in ROPE_SETTINGS.items() if name != setting}
        return all(f"'{setting}'" in str(probe.read(written(place, rope_type, rest))) for place in places)

    needs = {name: [key for key in ROPE_SETTINGS if is_needed(name, key)] for name in sorted(ROPE_TYPES)}
    return {"places": places, "also": sorted(also), "needs": {name: keys for name, keys in needs.items() if keys}}
