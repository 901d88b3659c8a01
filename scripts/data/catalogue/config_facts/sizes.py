"""The sizes that must fit each other: heads into a width, key-value heads into heads, the pad id into the table."""

import re
import traceback
from collections.abc import Iterator

from .probe import Fields, Probe

HEADS = re.compile(r"(?!.*(key_value|kv)).*(heads|n_head)")
WIDTH = re.compile(r"(.*_)?(hidden_size|hidden_dim|embed_dim|d_model|n_embd|emb_dim)|dim")
KEY_VALUE_HEADS = "num_key_value_heads"
# With one of these, some models no longer derive the size of a head.
HEAD_SIZES = ("head_dim", "embedding_size")
# Heads, and what is left over. A model that divides a multiple of the width takes one of these.
MISFITS = ((7, 2), (8, 4), (6, 2))


def widths(probe: Probe) -> Iterator[Fields]:
    head_counts = [name for name in probe.integers if HEADS.fullmatch(name) or name == KEY_VALUE_HEADS]
    # One head divides anything, so the other counts cannot be what fails.
    single = dict.fromkeys(head_counts, 1)
    for heads in filter(HEADS.fullmatch, head_counts):
        for width in filter(WIDTH.fullmatch, probe.integers):
            size = probe.integers[width] // probe.integers[heads]
            misfits = [{**single, heads: count, width: count * size + rest} for count, rest in MISFITS]
            mended = [{**misfits[0], width: misfits[0][heads] * size}, {**misfits[0], heads: 1}]
            if all(map(probe.build, misfits)) and not any(map(probe.build, mended)):
                probe.note_indifference(heads, misfits[0])
                unless = [name for name in HEAD_SIZES if not probe.build({**misfits[0], name: size})]
                yield {"field": width, "of": heads} | ({"unless": unless} if unless else {})


def fails_in_attention(error: Exception | None) -> bool:
    frames = traceback.extract_tb(error.__traceback__) if error else []
    return any(frame.name == "eager_attention_forward" for frame in frames)


def key_value_heads(probe: Probe) -> Iterator[Fields]:
    """Such a model loads, and fails on its first input."""
    heads = probe.integers.get("num_attention_heads", 0)
    if heads < 3 or KEY_VALUE_HEADS not in probe.values:
        return
    counts = {heads - 1, next(count for count in range(2, heads) if heads % count)}
    failures = (probe.run({KEY_VALUE_HEADS: count}) for count in sorted(counts))
    if all(map(fails_in_attention, failures)) and not fails_in_attention(probe.run({KEY_VALUE_HEADS: heads})):
        yield {"field": "num_attention_heads", "of": KEY_VALUE_HEADS, "inUse": True}


def multiples(probe: Probe) -> list[Fields]:
    return [*widths(probe), *key_value_heads(probe)]


def pad_rows(probe: Probe) -> str | None:
    """The field that `pad_token_id` must be less than."""
    # Small, since some models also index their positions with it.
    refused = {"pad_token_id": 50, "vocab_size": 50}
    if "vocab_size" not in probe.integers or not probe.build(refused) or probe.build({**refused, "vocab_size": 51}):
        return None
    probe.note_indifference("pad_token_id", refused)
    return "vocab_size"
