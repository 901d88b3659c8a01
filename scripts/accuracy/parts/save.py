"""Saves tiny models as a user would, one folder each. usage: save FOLDER SEED"""

import json
import logging
import sys
import zlib
from pathlib import Path
from typing import Any

import diffusers
import peft
import torch
import transformers
from sentence_transformers import SentenceTransformer, models
from tokenizers import Tokenizer, pre_tokenizers
from tokenizers.models import WordLevel

WORDS = ["<unk>", "<s>", "</s>", "<pad>", "user", "assistant", *"abcdefghij"]
TEMPLATE = (
    "{% for m in messages %}{{ m.role }} {{ m.content }}<|end|>{% endfor %}"
    "{% if add_generation_prompt %}assistant {% endif %}"
)
SIZES = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 4}
QV = {"target_modules": ["q_proj", "v_proj"], "task_type": "CAUSAL_LM"}
LORA = {"r": 4, "lora_alpha": 8, **QV}

ADAPTERS: dict[str, tuple[str, Any]] = {
    "lora": ("base", peft.LoraConfig(**LORA)),
    "dora": ("base", peft.LoraConfig(**LORA, use_dora=True)),
    "ranks": ("base", peft.LoraConfig(**LORA, rank_pattern={r"layers\.1\..*q_proj": 8})),
    "head": ("base", peft.LoraConfig(**LORA, modules_to_save=["lm_head"])),
    "tokens": ("base", peft.LoraConfig(**LORA, trainable_token_indices=[4, 5])),
    "one-layer": ("base", peft.LoraConfig(**LORA, layers_to_transform=[1], layers_pattern="layers")),
    "replicated": ("base", peft.LoraConfig(**LORA, layer_replication=[(0, 2), (1, 2)])),
    "all-linear": ("base", peft.LoraConfig(**LORA | {"target_modules": "all-linear"}, exclude_modules=["o_proj"])),
    "pattern": ("base", peft.LoraConfig(**LORA | {"target_modules": r".*\.mlp\.(up|down)_proj"})),
    "embedding": ("base", peft.LoraConfig(**LORA | {"target_modules": ["embed_tokens", "lm_head"]})),
    "classifier": ("base", peft.LoraConfig(**LORA | {"task_type": "SEQ_CLS"})),
    "conv1d": ("gpt2", peft.LoraConfig(r=4, task_type="CAUSAL_LM")),
    "adalora": ("base", peft.AdaLoraConfig(**QV, total_step=1)),
    "ia3": ("base", peft.IA3Config(task_type="CAUSAL_LM")),
    "loha": ("base", peft.LoHaConfig(**QV)),
    "lokr": ("base", peft.LoKrConfig(**QV)),
    "oft": ("base", peft.OFTConfig(**QV, oft_block_size=4)),
    "vera": ("base", peft.VeraConfig(**QV, r=4)),
    "prompt": ("base", peft.PromptTuningConfig(num_virtual_tokens=4, task_type="CAUSAL_LM")),
    "prefix": ("base", peft.PrefixTuningConfig(num_virtual_tokens=4, task_type="CAUSAL_LM")),
}

CODE = {
    "configuration_tiny.py": (
        "from transformers import LlamaConfig\n\nclass TinyConfig(LlamaConfig):\n    model_type = 'tiny'\n"
    ),
    "scaling.py": "SCALE = 1\n",
    "modeling_tiny.py": (
        "from transformers import LlamaForCausalLM\n"
        "from .configuration_tiny import TinyConfig\n"
        "from .scaling import SCALE\n\n"
        "class TinyForCausalLM(LlamaForCausalLM):\n    config_class = TinyConfig\n"
    ),
}


def word_tokenizer() -> Any:
    backend = Tokenizer(WordLevel({word: i for i, word in enumerate(WORDS)}, unk_token="<unk>"))
    backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    special = {"unk_token": "<unk>", "bos_token": "<s>", "eos_token": "</s>", "pad_token": "<pad>"}
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, model_max_length=16, model_input_names=["input_ids", "attention_mask"], **special
    )


def save_with_tokenizer(model: Any, folder: Path, tokenizer: Any = None) -> None:
    model.save_pretrained(folder)
    (tokenizer or word_tokenizer()).save_pretrained(folder)


def llama(**sizes: int) -> Any:
    config = transformers.LlamaConfig(vocab_size=len(WORDS), num_key_value_heads=2, pad_token_id=3, **SIZES | sizes)
    return transformers.LlamaForCausalLM(config)


def trained(model: Any) -> Any:
    """Noise does for training: an adapter starts as the identity, and would then pass even if it were dropped."""
    with torch.no_grad():
        for parameter in model.parameters():
            if parameter.requires_grad:
                parameter.add_(0.1 * torch.randn_like(parameter))
    return model


def save_language_models(root: Path) -> None:
    save_with_tokenizer(llama(), root / "base")
    save_with_tokenizer(llama(hidden_size=16), root / "narrow")
    save_with_tokenizer(llama(num_hidden_layers=1), root / "shallow")
    gpt2 = transformers.GPT2Config(
        vocab_size=len(WORDS), n_embd=32, n_layer=2, n_head=4, bos_token_id=1, eos_token_id=2
    )
    save_with_tokenizer(transformers.GPT2LMHeadModel(gpt2), root / "gpt2")
    for name, (base, config) in ADAPTERS.items():
        is_classifier = config.task_type == "SEQ_CLS"
        auto = transformers.AutoModelForSequenceClassification if is_classifier else transformers.AutoModelForCausalLM
        trained(peft.get_peft_model(auto.from_pretrained(root / base), config)).save_pretrained(root / name)

    tokenizer = word_tokenizer()
    tokenizer.add_special_tokens({"eos_token": "<|end|>"})
    tokenizer.chat_template = TEMPLATE
    model = transformers.AutoModelForCausalLM.from_pretrained(root / "base")
    model.resize_token_embeddings(len(tokenizer))
    model.config.eos_token_id = model.generation_config.eos_token_id = tokenizer.eos_token_id
    chat = trained(peft.get_peft_model(model, peft.LoraConfig(**LORA)))
    save_with_tokenizer(chat, root / "chat-lora", tokenizer)
    save_with_tokenizer(chat.merge_and_unload(), root / "merged", tokenizer)


def save_remote_code(folder: Path) -> None:
    save_with_tokenizer(llama(), folder)
    for name, text in CODE.items():
        (folder / name).write_text(text)
    auto_map = {"AutoConfig": "configuration_tiny.TinyConfig", "AutoModelForCausalLM": "modeling_tiny.TinyForCausalLM"}
    config = json.loads((folder / "config.json").read_text())
    config |= {"model_type": "tiny", "architectures": ["TinyForCausalLM"], "auto_map": auto_map}
    (folder / "config.json").write_text(json.dumps(config, indent=2))


def save_embedder(root: Path) -> None:
    config = transformers.BertConfig(vocab_size=len(WORDS), max_position_embeddings=16, pad_token_id=3, **SIZES)
    save_with_tokenizer(transformers.BertModel(config), root / "bert")
    modules = [
        models.Transformer(str(root / "bert")),
        models.Pooling(32, "cls"),
        models.Dense(32, 8),
        models.Normalize(),
    ]
    embedder = SentenceTransformer(modules=modules, prompts={"search": "a "}, default_prompt_name="search")
    embedder.save(str(root / "embedder"), create_model_card=False)


def clip_tokenizer(scratch: Path) -> Any:
    letters = [letter + end for letter in "abc" for end in ("", "</w>")]
    tokens = ["<|startoftext|>", "<|endoftext|>", *letters, "ab</w>"]
    (scratch / "vocab.json").write_text(json.dumps({token: i for i, token in enumerate(tokens)}))
    (scratch / "merges.txt").write_text("#version: 0.2\na b</w>\n")
    return transformers.CLIPTokenizer(scratch / "vocab.json", scratch / "merges.txt", model_max_length=8)


def clip(width: int, kind: Any = transformers.CLIPTextModel) -> Any:
    sizes = SIZES | {"hidden_size": width, "projection_dim": width, "max_position_embeddings": 8}
    return kind(transformers.CLIPTextConfig(vocab_size=9, bos_token_id=0, eos_token_id=1, pad_token_id=1, **sizes))


def vae(latents: int) -> Any:
    return diffusers.AutoencoderKL(block_out_channels=(8,), norm_num_groups=4, latent_channels=latents, shift_factor=0)


def unet(width: int, **fields: Any) -> Any:
    return diffusers.UNet2DConditionModel(
        sample_size=8,
        block_out_channels=(8, 16),
        down_block_types=("DownBlock2D", "CrossAttnDownBlock2D"),
        up_block_types=("CrossAttnUpBlock2D", "UpBlock2D"),
        layers_per_block=1,
        norm_num_groups=4,
        attention_head_dim=2,
        cross_attention_dim=width,
        **fields,
    )


def save_pipelines(root: Path) -> None:
    (root / ".scratch").mkdir()
    tokenizer = clip_tokenizer(root / ".scratch")
    scheduler = diffusers.DDIMScheduler(steps_offset=1, clip_sample=False)
    sd = diffusers.StableDiffusionPipeline(vae(4), clip(16), tokenizer, unet(16), scheduler, None, None, None, False)
    sd.save_pretrained(root / "sd")
    added = {"addition_embed_type": "text_time", "addition_time_embed_dim": 2}
    encoders = clip(16), clip(8, transformers.CLIPTextModelWithProjection)
    denoiser = unet(24, projection_class_embeddings_input_dim=20, **added)
    sdxl = diffusers.StableDiffusionXLPipeline(vae(4), *encoders, tokenizer, tokenizer, denoiser, scheduler)
    sdxl.save_pretrained(root / "sdxl")
    t5 = transformers.T5EncoderModel(transformers.T5Config(len(WORDS), d_model=24, d_kv=4, d_ff=8, num_layers=1))
    heads = {"attention_head_dim": 8, "num_attention_heads": 2, "axes_dims_rope": (2, 2, 4)}
    transformer = diffusers.FluxTransformer2DModel(
        in_channels=16, num_layers=1, num_single_layers=1, joint_attention_dim=24, pooled_projection_dim=16, **heads
    )
    flow = diffusers.FlowMatchEulerDiscreteScheduler()
    flux = diffusers.FluxPipeline(flow, vae(4), clip(16), tokenizer, t5, word_tokenizer(), transformer)
    flux.save_pretrained(root / "flux")
    clip(8).save_pretrained(root / "narrow-clip")
    vae(8).save_pretrained(root / "wide-vae")


def main() -> None:
    logging.disable()
    root = Path(sys.argv[1])
    torch.manual_seed(zlib.crc32(sys.argv[2].encode()))
    save_language_models(root)
    save_remote_code(root / "coded")
    save_embedder(root)
    save_pipelines(root)
    # peft's card names the base by its local path, which the Hub refuses and no loader reads.
    for card in root.glob("*/README.md"):
        card.unlink()
    print(json.dumps([*ADAPTERS, "chat-lora", "merged", "coded", "embedder", "sd", "sdxl", "flux"]))


if __name__ == "__main__":
    main()
