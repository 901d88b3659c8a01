"""Tiny models and data for the tools to work on, and the frame that runs each tool."""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

TEXTS = [f"The number after {number} is {number + 1}. " * 3 for number in range(16)]
TEMPLATE = (
    "{% for m in messages %}{{ m.role }}: {{ m.content }}{{ eos_token }}{% endfor %}"
    "{% if add_generation_prompt %}assistant: {% endif %}"
)
SIZES = {"hidden_size": 128, "intermediate_size": 256, "num_hidden_layers": 2, "num_attention_heads": 4}
SHORT_RUN = {"max_steps": 2, "save_steps": 1, "per_device_train_batch_size": 2, "use_cpu": True, "report_to": "none"}


def tokenizer(**settings: Any) -> Any:
    tokens = ["<pad>", "<s>", "</s>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    inner = Tokenizer(models.BPE({token: number for number, token in enumerate(tokens)}, []))
    inner.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    inner.decoder = decoders.ByteLevel()
    special = {"pad_token": "<pad>", "bos_token": "<s>", "eos_token": "</s>"}
    inputs = {"model_max_length": 256, "model_input_names": ["input_ids", "attention_mask"]}
    return transformers.PreTrainedTokenizerFast(tokenizer_object=inner, **special | inputs | settings)


def save(name: str, model_type: str = "llama", auto: Any = transformers.AutoModelForCausalLM, **fields: Any) -> str:
    """Saves a base model under a path that reads like an id on the Hub, since tools copy it into model cards."""
    ids = {"vocab_size": 320, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2, "max_position_embeddings": 256}
    model = auto.from_config(transformers.AutoConfig.for_model(model_type, **SIZES | ids | fields))
    path = f"tiny/{name}"
    model.save_pretrained(path)
    tokenizer(**{"chat_template": TEMPLATE} if model.can_generate() else {}).save_pretrained(path)
    return path


def run(*writers: Callable[[str], object]) -> None:
    """usage: MODULE FOLDER SEED. Each writer fills the folder of its name. Tools print, so the names go to a file."""
    os.chdir(sys.argv[1])
    # To hash a dataset, dill pickles each module whole unless it lies under a prefix of Python's, and fails on pyarrow.
    vars(sys)["real_prefix"] = str(Path(transformers.__file__).parents[2])
    transformers.set_seed(sum(sys.argv[2].encode()))
    transformers.logging.set_verbosity_error()
    names = [write.__name__.replace("_", "-") for write in writers]
    for write, name in zip(writers, names, strict=True):
        write(name)
    Path("written.json").write_text(json.dumps(names))
