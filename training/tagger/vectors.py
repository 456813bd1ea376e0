"""Distils one small vector for each common Chinese and English word from a multilingual sentence encoder.

python training/tagger/vectors.py WORK
"""

import re
import sys
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from turnfold.text.tokens import encoding

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DATA = Path(__file__).parents[2] / "src/turnfold/data"
ENGLISH_WORDS = 22_000
DIMENSIONS = 64


def common_words(tokenizer) -> list[str]:
    """Both tokenizers number their entries by frequency, so a word's row also tells how common it is."""
    pieces = (encoding().decode_single_token_bytes(rank) for rank in range(encoding().n_vocab - 1))
    english = dict.fromkeys(piece[1:].decode().lower() for piece in pieces if re.fullmatch(rb" [A-Za-z][a-z]*", piece))
    ranked = sorted(tokenizer.get_vocab().items(), key=lambda entry: entry[1])
    chinese = dict.fromkeys(piece.lstrip("▁") for piece, _ in ranked if re.fullmatch("▁?[\u4e00-\u9fff]{1,4}", piece))
    return [*list(english)[:ENGLISH_WORDS], *chinese]


@torch.no_grad()
def main(work: Path) -> None:
    tokenizer, model = AutoTokenizer.from_pretrained(MODEL), AutoModel.from_pretrained(MODEL).eval()
    words = common_words(tokenizer)
    ids = tokenizer(words)["input_ids"]
    vectors = np.zeros((len(words), model.config.hidden_size), np.float32)
    for length in {len(row) for row in ids}:
        chosen = [at for at, row in enumerate(ids) if len(row) == length]
        for start in range(0, len(chosen), 512):
            some = chosen[start : start + 512]
            vectors[some] = model(torch.tensor([ids[at] for at in some])).last_hidden_state.mean(1).numpy()
    vectors -= vectors.mean(0)
    spread, axes = np.linalg.eigh(vectors.T @ vectors)
    reduced = vectors @ axes[:, -DIMENSIONS:] / spread[-DIMENSIONS:] ** 0.25
    reduced = np.rint(reduced / reduced.std() * 16).clip(-127, 127).astype(np.int8)
    np.save(work / "vectors.npy", np.concatenate([np.zeros((1, DIMENSIONS), np.int8), reduced]))
    (DATA / "vocabulary.txt").write_text("\n".join(words) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
