"""llmcompressor."""

from typing import Any

import transformers
from datasets import Dataset
from llmcompressor import oneshot
from llmcompressor.modifiers.quantization import GPTQModifier, QuantizationModifier

from accuracy.tools import tiny

LINEARS = {"targets": "Linear", "ignore": ["lm_head"]}


def compress(folder: str, recipe: Any, *, calibrate: bool) -> None:
    base = tiny.save("llama")
    tokenizer = transformers.AutoTokenizer.from_pretrained(base)
    model = transformers.AutoModelForCausalLM.from_pretrained(base, dtype="bfloat16")
    data = {"dataset": Dataset.from_dict(dict(tokenizer(tiny.TEXTS))), "num_calibration_samples": 4}
    oneshot(model=model, processor=tokenizer, recipe=recipe, **data if calibrate else {})
    model.save_pretrained(folder, save_compressed=True)
    tokenizer.save_pretrained(folder)


def llmcompressor_fp8(folder: str) -> None:
    compress(folder, QuantizationModifier(scheme="FP8_DYNAMIC", **LINEARS), calibrate=False)


def llmcompressor_nvfp4(folder: str) -> None:
    compress(folder, QuantizationModifier(scheme="NVFP4", **LINEARS), calibrate=True)


def llmcompressor_w4a16(folder: str) -> None:
    compress(folder, GPTQModifier(scheme="W4A16", **LINEARS), calibrate=True)


def llmcompressor_w8a8(folder: str) -> None:
    compress(folder, GPTQModifier(scheme="W8A8", **LINEARS), calibrate=True)


if __name__ == "__main__":
    tiny.run(llmcompressor_fp8, llmcompressor_nvfp4, llmcompressor_w4a16, llmcompressor_w8a8)
