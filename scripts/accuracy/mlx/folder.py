"""A folder in memory, and what the real mlx-lm makes of it on disk."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from tokenizers import Tokenizer, models, pre_tokenizers

from data.mlx.loading import logits, mx, utils
from data.mlx.values import Json, distance

SAME, DIFFERENT = 0.001, 0.02
TOKENIZER = Tokenizer(models.BPE({byte: i for i, byte in enumerate(sorted(pre_tokenizers.ByteLevel.alphabet()))}, []))
TOKENIZER.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)


@dataclass
class Folder:
    config: Json
    weights: Json
    format: str = "pt"
    file: str = "model.safetensors"
    others: dict[str, Json] = field(default_factory=dict)

    def write(self, path: Path) -> None:
        path.mkdir()
        (path / "config.json").write_text(json.dumps(self.config, indent=2))
        TOKENIZER.save(str(path / "tokenizer.json"))
        (path / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": "PreTrainedTokenizerFast"}))
        for name, weights in {self.file: self.weights, **self.others}.items():
            mx.save_safetensors(str(path / name), weights, {"format": self.format})
        if self.file != "model.safetensors":
            index = {"metadata": {}, "weight_map": dict.fromkeys(self.weights, self.file)}
            (path / "model.safetensors.index.json").write_text(json.dumps(index))


def judge(path: Path, reference: list[float] | None) -> Json:
    """With no reference, a model that runs is taken to be right."""
    try:
        output = logits(utils.load_model(path)[0])
    except (Exception, SystemExit) as error:
        message = " ".join(repr(error).split())[:160]
        return {"verdict": "unjudged" if "metal" in message.lower() else "fails", "message": message}
    gap = distance(output, reference) if reference else 0
    verdict = "loads" if gap < SAME else "wrong" if gap > DIFFERENT else "unjudged"
    return {"verdict": verdict, "message": f"logits off by {gap:.3f}", "logits": output}
