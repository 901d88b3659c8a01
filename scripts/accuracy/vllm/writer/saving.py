"""Saves a model with the tokenizer and the processor that it needs."""

from pathlib import Path
from random import Random
from typing import Any

import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

SPECIAL = {"pad_token": "<pad>", "bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>"}
# Processors look their placeholders up in the tokenizer, by attribute or by text.
PLACEHOLDERS = {
    "image_token": "<|image_pad|>",
    "video_token": "<|video_pad|>",
    "audio_token": "<|audio_pad|>",
    "vision_start_token": "<|vision_start|>",
    "vision_end_token": "<|vision_end|>",
    **{f"{name}_token": f"<{name}>" for name in ("boi", "eoi", "boa", "eoa", "start_image", "end_image")},
    **{f"{name}_token": f"<{name}>" for name in ("image_start", "image_end", "slice_start", "slice_end")},
    **{f"{name}_token": f"<{name}>" for name in ("context_image", "image_wrapper", "audio_bos", "audio_eos")},
}
OTHER_TOKENS = ["<image>", "<video>", "[IMG]", "[IMG_BREAK]", "[IMG_END]", "<|image|>", "<|video|>"]
TEMPLATE = (
    "{% for message in messages %}{{ message.role }}: {{ message.content }}{{ eos_token }}{% endfor %}"
    "{% if add_generation_prompt %}assistant: {% endif %}"
)


def byte_tokenizer(is_multimodal: bool) -> Any:
    tokens = [*SPECIAL.values(), *sorted(pre_tokenizers.ByteLevel.alphabet())]
    backend = Tokenizer(models.BPE({token: i for i, token in enumerate(tokens)}, []))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    extra = {"extra_special_tokens": PLACEHOLDERS} if is_multimodal else {}
    tokenizer = transformers.TokenizersBackend(tokenizer_object=backend, chat_template=TEMPLATE, **SPECIAL, **extra)
    tokenizer.add_tokens(OTHER_TOKENS if is_multimodal else [], special_tokens=True)
    return tokenizer


def default_processor(folder: Path) -> Any:
    """Given empty files, the auto class picks each part by the model type, with its defaults."""
    files = [folder / "preprocessor_config.json", folder / "video_preprocessor_config.json"]
    for file in files:
        file.write_text('{"do_convert_rgb": true}')
    processor = transformers.AutoProcessor.from_pretrained(folder)
    for file in files:
        file.unlink()
    return processor


def agree(config: Any, processor: Any) -> None:
    """The config takes its placeholders from the processor, and the processor its sizes from the config."""
    for name in PLACEHOLDERS:
        token = getattr(processor, name, None)
        if token and hasattr(config, f"{name}_id"):
            processor.tokenizer.add_tokens([str(token)], special_tokens=True)
            setattr(config, f"{name}_id", processor.tokenizer.convert_tokens_to_ids(str(token)))
    bins = getattr(getattr(config, "audio_config", config), "num_mel_bins", None)
    if bins and hasattr(processor, "feature_extractor"):
        processor.feature_extractor.feature_size = bins
    patch = getattr(getattr(config, "vision_config", None), "patch_size", None)
    for part in (processor, getattr(processor, "image_processor", None), getattr(processor, "video_processor", None)):
        if type(patch) is int and type(getattr(part, "patch_size", "")) in (int, type(None)):
            part.patch_size = patch  # type: ignore[union-attr]


def save(model: Any, folder: Path, random: Random) -> None:
    config = model.config
    is_multimodal = type(config) in transformers.PROCESSOR_MAPPING and bool(
        config.sub_configs or config.is_encoder_decoder
    )
    tokenizer = byte_tokenizer(is_multimodal)
    tokenizer.save_pretrained(folder)
    if is_multimodal:
        # A type with experts has the processor of its dense kind, and not always an entry of its own.
        dense = config.model_type.removesuffix("_moe")
        has_dense_kind = dense != config.model_type and dense in transformers.CONFIG_MAPPING
        (transformers.CONFIG_MAPPING[dense]() if has_dense_kind else config).save_pretrained(folder)
        processor = default_processor(folder)
        agree(config, processor)
        processor.save_pretrained(folder)
    if model.can_generate():
        model.generation_config.eos_token_id = tokenizer.eos_token_id
    model.save_pretrained(folder, max_shard_size=random.choice(["1GB", "1GB", "2MB"]))
