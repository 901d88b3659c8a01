"""What went wrong in a load that raised nothing."""

import json
import re
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from data.vllm.trace import Account, Trace

# A server computes these, or has no use for them.
SPARE = re.compile(
    r"(inv_freq|_cached|position_ids|num_batches_tracked|\.attn\.(masked_)?bias|\.[qkv]_(scale|zero_point)|\.g_idx)$"
    r"|(^|\.)(mtp|pooler)\.|\._extra_state$"
)
LAYER = re.compile(r".*?\.\d+\.")


def some(names: list[str]) -> str:
    return ", ".join(names[:2]) + (f" and {len(names) - 2} more" if len(names) > 2 else "")


def place_of(name: str) -> str:
    """The layer that a tensor is in, or else its module."""
    return match[0] if (match := LAYER.match(name)) else name.rpartition(".")[0]


def lost(trace: Trace, account: Account) -> list[str]:
    """A part that is left out whole, such as a head or a tower's last layer, is no loss. A hole in a used part is."""
    used = {place_of(name) for name in account.into}
    holes = [name for name in account.dropped if place_of(name) in used and not SPARE.search(name)]
    return [name for name in holes if trace.stored[name].float().any()]


def lost_head(trace: Trace, account: Account, config: Any) -> list[str]:
    """Some classes tie their head whatever the config says, and so generate with the embeddings in its place."""
    heads = [name for name in account.dropped if name.endswith("lm_head.weight")]
    if not heads or config.model_config.runner_type != "generate":
        return []
    used = {checksum(trace.stored[name]) for name in account.into}
    is_tied = getattr(config.model_config.hf_text_config, "tie_word_embeddings", False)
    return [name for name in heads if not is_tied and checksum(trace.stored[name]) not in used]


def own_tensors(folder: Path) -> dict[str, Any]:
    """Those of the safetensors files that transformers would read, if it can."""
    try:
        if (folder / "model.safetensors").exists():
            return dict(load_file(folder / "model.safetensors"))
        files = set(json.loads((folder / "model.safetensors.index.json").read_text())["weight_map"].values())
        return {name: tensor for file in files for name, tensor in load_file(folder / file).items()}
    except (OSError, ValueError, KeyError, SafetensorError):
        return {}


def checksum(tensor: Any) -> int:
    """The same in any order of rows, since Mistral's format permutes some."""
    return int(tensor.reshape(-1).view(torch.uint8).sum())


def foreign(trace: Trace, account: Account, folder: Path) -> list[str]:
    """Tensors that came from some other file in the folder, with values that the model's own files do not hold."""
    if len(list(folder.glob("*.safetensors"))) < 2:
        return []
    own = {checksum(tensor) for tensor in own_tensors(folder).values()}
    return [name for name in account.into if own and checksum(trace.stored[name]) not in own]


def faults_of(trace: Trace, model: Any, config: Any, folder: Path) -> list[str]:
    account = trace.account(model)
    pads_experts = "mxfp4" in str(config.model_config.quantization)
    found = {
        "never filled": account.empty,
        "partly filled": [name for name in account.partial if not (pads_experts and ".experts." in name)],
        # With several GPUs, each takes a slice.
        "cut to fit": account.cut if config.parallel_config.tensor_parallel_size == 1 else [],
        "dropped": lost(trace, account) + lost_head(trace, account, config),
        "taken from another file": foreign(trace, account, folder),
    }
    return [f"{fault}: {some(names)}" for fault, names in found.items() if names]
