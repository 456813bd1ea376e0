"""Chooses the pretrained encoder for a set of examples, and makes it small enough to ship."""

import json
import re
import string
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from turnfold.intents.folder import ENCODER, TOKENIZER
from turnfold.languages import HAN
from turnfold.semantic import MULTILINGUAL, bert, files
from turnfold.semantic.runtime import Encoder, open_tokenizer, token_ids

# The weights behind `semantic.ENGLISH`, whose ONNX file does not give out the inner layers.
ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
_FOREIGN_SHARE = 0.02
_MAX_PIECES = 34_000
_WORD_START = "▁"
_HAN = re.compile(f"[{HAN}]")


def choose(texts: Sequence[str]) -> str:
    foreign = sum(any(char.isalpha() and not char.isascii() for char in text) for text in texts)
    return MULTILINGUAL if foreign > _FOREIGN_SHARE * len(texts) else ENGLISH


def build(name: str, texts: Sequence[str], folder: Path) -> Encoder:
    """Write the encoder `name` and its tokenizer into `folder`."""
    source, _ = files.locate(name, [files.SAFETENSORS])
    tokenizer = open_tokenizer(source / files.TOKENIZER)
    spec, kept = json.loads(tokenizer.to_str()), None
    if spec["model"]["type"] == "Unigram":
        used = {piece for text in texts for piece in token_ids(tokenizer, text)}
        kept = _worth_keeping(spec, used, set("".join(texts)))
        _renumber(spec, kept)
    (folder / TOKENIZER).write_text(json.dumps(spec, ensure_ascii=False, separators=(",", ":")), encoding="utf-8")
    (folder / ENCODER).write_bytes(bert.convert(source, kept))
    return Encoder(folder / ENCODER, folder / TOKENIZER)


def _worth_keeping(spec: dict[str, Any], used: set[int], alphabet: set[str]) -> list[int]:
    """Most of a multilingual model is its vocabulary. A word whose piece is dropped is spelled in smaller ones."""
    special = {token["id"] for token in spec["added_tokens"]}
    alphabet = alphabet | set(string.printable + _WORD_START)

    def rank(index: int) -> tuple[bool, bool, bool, bool, float]:
        piece, frequency = spec["model"]["vocab"][index]
        writable = alphabet.issuperset(piece)
        basic = bool(_HAN.search(piece)) or (writable and len(piece) == 1)
        return index in special, index in used, basic, writable, frequency

    return sorted(sorted(range(len(spec["model"]["vocab"])), key=rank, reverse=True)[:_MAX_PIECES])


def _renumber(spec: dict[str, Any], kept: Sequence[int]) -> None:
    model, numbers = spec["model"], {old: new for new, old in enumerate(kept)}
    model["vocab"] = [model["vocab"][old] for old in kept]
    model["unk_id"] = numbers[model["unk_id"]]
    for token in spec["added_tokens"]:
        token["id"] = numbers[token["id"]]
    for token in spec["post_processor"].get("special_tokens", {}).values():
        token["ids"] = [numbers[old] for old in token["ids"]]
