"""Tokenizer files as a base model publishes them. A writer loads these, and saves them in its own way."""

import io
import json
from pathlib import Path
from typing import Any

import sentencepiece
from tokenizers import AddedToken, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers

from .outputs import Recipe

CORPUS = ["the river runs down to the sea", "a user asks and the assistant answers", "where does the green river go"]
SIZE = 320
SPACE = "▁"


def byte_level(recipe: Recipe, _folder: Path) -> Any:
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    options = {"special_tokens": recipe["special"], "initial_alphabet": alphabet, "show_progress": False}
    tokenizer.train_from_iterator(CORPUS, trainers.BpeTrainer(vocab_size=SIZE, **options))
    return tokenizer


def word_piece(recipe: Recipe, _folder: Path) -> Any:
    tokens = [*recipe["special"], *sorted(set(" ".join(CORPUS).split()))]
    tokenizer = Tokenizer(models.WordPiece({token: i for i, token in enumerate(tokens)}, unk_token=tokens[0]))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return tokenizer


def sentence_piece(recipe: Recipe, folder: Path) -> Any:
    """`spaces` is a prepend scheme of Metaspace, or `normalizer` for the form that Llama 2 has."""
    proto = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(CORPUS),
        model_writer=proto,
        model_type="bpe",
        vocab_size=SIZE,
        byte_fallback=True,
        user_defined_symbols=recipe["special"][3:],
        normalization_rule_name="identity",
        add_dummy_prefix=recipe["spaces"] != "never",
        num_threads=1,
        minloglevel=2,
    )
    (folder / "tokenizer.model").write_bytes(proto.getvalue())
    pieces = sentencepiece.SentencePieceProcessor(model_proto=proto.getvalue())
    vocab = {pieces.id_to_piece(i): i for i in range(len(pieces))}
    splits = [(piece[:i], piece[i:]) for piece in vocab for i in range(1, len(piece))]
    merges = [(left, right) for left, right in splits if left in vocab and right in vocab]
    tokenizer = Tokenizer(models.BPE(vocab, merges, unk_token="<unk>", fuse_unk=True, byte_fallback=True))
    if recipe["spaces"] == "normalizer":
        tokenizer.normalizer = normalizers.Sequence([normalizers.Prepend(SPACE), normalizers.Replace(" ", SPACE)])
    else:
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme=recipe["spaces"], split=False)
    tokenizer.decoder = decoders.Sequence([decoders.Replace(SPACE, " "), decoders.ByteFallback(), decoders.Fuse()])
    return tokenizer


def publish_clip(folder: Path) -> None:
    letters = [letter + end for letter in "abcdefghijklmnopqrstuvwxyz" for end in ("", "</w>")]
    tokens = [*letters, "th", "the</w>", "<|startoftext|>", "<|endoftext|>"]
    (folder / "vocab.json").write_text(json.dumps({token: i for i, token in enumerate(tokens)}))
    (folder / "merges.txt").write_text("#version: 0.2\nt h\nth e</w>\n")


def publish(recipe: Recipe, folder: Path) -> None:
    (folder / "tokenizer_config.json").write_text(json.dumps(recipe["config"]))
    if recipe["model"] == "clip":
        publish_clip(folder)
        return
    build = {"byte-level": byte_level, "wordpiece": word_piece, "sentencepiece": sentence_piece}[recipe["model"]]
    tokenizer = build(recipe, folder)
    tokenizer.add_special_tokens([AddedToken(token, normalized=False) for token in recipe["special"]])
    if "frame" in recipe:
        used = [(token, i) for i, token in enumerate(recipe["special"]) if token in recipe["frame"]]
        tokenizer.post_processor = processors.TemplateProcessing(single=recipe["frame"], special_tokens=used)
    tokenizer.save(str(folder / "tokenizer.json"))
