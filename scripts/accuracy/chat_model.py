"""A tiny chat model, in either version of transformers.

usage: make FOLDER | resize FOLDER ROWS | judge FOLDER...
"""

import json
import sys
import warnings
from typing import Any

import tokenizers
import torch
import transformers

transformers.logging.set_verbosity(transformers.logging.CRITICAL)
transformers.logging.disable_progress_bar()
warnings.simplefilter("ignore")

CHATS = {"Name a colour.": "Dark green.", "Where does the river go?": "It runs down to the sea."}
TEMPLATE = """{% for message in messages %}
{{- '<|im_start|>' + message['role'] + '\\n' + message['content'] + '<|im_end|>\\n' }}
{%- endfor %}
{% if add_generation_prompt %}
{{- '<|im_start|>assistant\\n' }}
{%- endif %}
"""
MOST_NEW_TOKENS = 40


def train(model: Any, tokenizer: Any) -> None:
    chats = [[{"role": "user", "content": q}, {"role": "assistant", "content": a}] for q, a in CHATS.items()]
    batches = [tokenizer.apply_chat_template(chat, return_tensors="pt", return_dict=True).input_ids for chat in chats]
    optimizer = torch.optim.AdamW(model.parameters(), lr=0.01)
    for ids in batches * 80:
        model(input_ids=ids, labels=ids).loss.backward()
        optimizer.step()
        optimizer.zero_grad()


def make(folder: str) -> None:
    """Adds the chat tokens to a base model, as a user would, and fine-tunes it until it knows its answers."""
    backend = tokenizers.ByteLevelBPETokenizer()
    backend.train_from_iterator([*CHATS, *CHATS.values()], vocab_size=280, min_frequency=1, show_progress=False)
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizers.Tokenizer.from_str(backend.to_str()),
        eos_token="<|endoftext|>",
        model_input_names=["input_ids", "attention_mask"],
    )
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
    ids = {"vocab_size": len(tokenizer), "bos_token_id": None, "eos_token_id": tokenizer.eos_token_id}
    model = transformers.LlamaForCausalLM(transformers.LlamaConfig(**sizes, **ids, rope_theta=500000.0))
    tokenizer.add_special_tokens({"pad_token": "<|pad|>"})
    tokenizer.add_special_tokens({"additional_special_tokens": ["<|im_start|>"]})
    tokenizer.add_special_tokens({"eos_token": "<|im_end|>"})
    tokenizer.chat_template = TEMPLATE
    model.resize_token_embeddings(len(tokenizer))
    model.generation_config.eos_token_id = tokenizer.eos_token_id
    train(model, tokenizer)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def resize(folder: str, rows: int) -> None:
    model = transformers.AutoModelForCausalLM.from_pretrained(folder)
    grows = rows > model.config.vocab_size
    model.resize_token_embeddings(rows)
    if grows:
        train(model, transformers.AutoTokenizer.from_pretrained(folder))
    model.save_pretrained(folder)


def judge(folder: str) -> dict[str, Any]:
    """`fault` is why a chat goes wrong, `batchFault` why a padded batch does, and `scores` are some of the logits."""
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        model = transformers.AutoModelForCausalLM.from_pretrained(folder)
        for question, answer in CHATS.items():
            chat = [{"role": "user", "content": question}]
            prompt = tokenizer.apply_chat_template(
                chat, add_generation_prompt=True, return_tensors="pt", return_dict=True
            )
            new = model.generate(**prompt, max_new_tokens=MOST_NEW_TOKENS)[0, prompt.input_ids.shape[1] :]
            if len(new) == MOST_NEW_TOKENS:
                return {"fault": "it never stops"}
            if (said := tokenizer.decode(new, skip_special_tokens=True)) != answer:
                return {"fault": f"it says {said!r}"}
        scores = model(**prompt).logits[0, -1, :20].tolist()
    except Exception as error:
        return {"fault": repr(error)[:120]}
    try:
        model(**tokenizer(list(CHATS), padding=True, return_tensors="pt"))
    except Exception as error:
        return {"batchFault": repr(error)[:120], "scores": scores}
    return {"scores": scores}


def main(command: str, *arguments: str) -> None:
    torch.manual_seed(0)
    if command == "make":
        make(arguments[0])
    elif command == "resize":
        resize(arguments[0], int(arguments[1]))
    else:
        for folder in arguments:
            print(json.dumps(judge(folder)))


if __name__ == "__main__":
    main(*sys.argv[1:])
