"""TRL, peft, mergekit and sentence-transformers."""

from typing import Any

import peft
import sentence_transformers as st
import transformers
import trl
from datasets import Dataset
from mergekit.config import MergeConfiguration
from mergekit.merge import MergeOptions, run_merge
from sentence_transformers.sentence_transformer import losses

from accuracy.tools import tiny

RUN = tiny.SHORT_RUN | {"bf16": False, "gradient_checkpointing": False}
CHATS = [[{"role": "user", "content": "Count."}, {"role": "assistant", "content": text}] for text in tiny.TEXTS]
PAIRS = {"prompt": ["Count. "] * len(tiny.TEXTS), "chosen": tiny.TEXTS, "rejected": tiny.TEXTS[::-1]}


def train(trainer: Any) -> None:
    trainer.train()
    trainer.save_model()


def fine_tune(folder: str, **options: Any) -> None:
    data = Dataset.from_dict({"messages": CHATS})
    train(trl.SFTTrainer(tiny.save("llama"), args=trl.SFTConfig(folder, **RUN), train_dataset=data, **options))


def trl_sft(folder: str) -> None:
    fine_tune(folder)


def trl_lora(folder: str) -> None:
    fine_tune(folder, peft_config=peft.LoraConfig(r=4, target_modules="all-linear", task_type="CAUSAL_LM"))


def peft_merged(folder: str) -> None:
    peft.AutoPeftModelForCausalLM.from_pretrained("trl-lora").merge_and_unload().save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained("trl-lora").save_pretrained(folder)


def trl_dpo(folder: str) -> None:
    base = tiny.save("qwen3", "qwen3", num_key_value_heads=2, head_dim=32, tie_word_embeddings=True)
    train(trl.DPOTrainer(base, args=trl.DPOConfig(folder, **RUN), train_dataset=Dataset.from_dict(PAIRS)))


def trl_reward(folder: str) -> None:
    train(trl.RewardTrainer("tiny/llama", args=trl.RewardConfig(folder, **RUN), train_dataset=Dataset.from_dict(PAIRS)))


def merge(folder: str, **recipe: Any) -> None:
    # For its card, mergekit asks the Hub about each model.
    options = MergeOptions(quiet=True, write_model_card=False)
    run_merge(MergeConfiguration.model_validate(recipe | {"dtype": "bfloat16"}), folder, options)


def mergekit_slerp(folder: str) -> None:
    models = [{"model": "tiny/llama"}, {"model": tiny.save("other")}]
    merge(folder, merge_method="slerp", base_model="tiny/llama", models=models, parameters={"t": 0.5})


def mergekit_ties(folder: str) -> None:
    models = [{"model": name, "parameters": {"weight": 0.5, "density": 0.5}} for name in ("tiny/other", "trl-sft")]
    merge(folder, merge_method="ties", base_model="tiny/llama", models=models, tokenizer_source="union")


def mergekit_stacked(folder: str) -> None:
    slices = [{"sources": [{"model": name, "layer_range": [0, 2]}]} for name in ("tiny/llama", "tiny/other")]
    merge(folder, merge_method="passthrough", slices=slices)


def sentence_transformers_embedder(folder: str) -> None:
    model = st.SentenceTransformer(tiny.save("bert", "bert", transformers.AutoModel), device="cpu")
    arguments = st.SentenceTransformerTrainingArguments(folder, **RUN)
    data = Dataset.from_dict({"anchor": tiny.TEXTS, "positive": tiny.TEXTS[::-1]})
    loss = losses.MultipleNegativesRankingLoss(model)
    train(st.SentenceTransformerTrainer(model, args=arguments, train_dataset=data, loss=loss))


def sentence_transformers_reranker(folder: str) -> None:
    st.CrossEncoder("tiny/bert", num_labels=1, device="cpu").save_pretrained(folder)


if __name__ == "__main__":
    tiny.run(
        *(trl_sft, trl_lora, peft_merged, trl_dpo, trl_reward),
        *(mergekit_slerp, mergekit_ties, mergekit_stacked),
        *(sentence_transformers_embedder, sentence_transformers_reranker),
    )
