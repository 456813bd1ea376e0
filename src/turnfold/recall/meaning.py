"""A vector for each piece, from the embedder that the policy names."""

import numpy as np

from turnfold.recall.index import Index
from turnfold.recall.question import Question
from turnfold.semantic import load_embedder
from turnfold.text.arrays import Floats, product

_MOST_PER_PART = {"speech": 32, "call": 2, "result": 8}
"""Embedding is slow, so the rest of a long text is found by its words alone."""
_SCALE = 127


class Vectors:
    """Held as bytes: sums of small integers are exact, so a cosine is the same however it is computed."""

    def __init__(self, embedder: str) -> None:
        self._embedder = embedder
        self._pieces: list[int] = []
        self._rows: list[bytes] = []

    def extend(self, index: Index, first_part: int) -> None:
        pieces = [
            piece
            for part in range(first_part, len(index.parts))
            for piece in range(*index.pieces_before[part : part + 2])[: _MOST_PER_PART[index.parts[part].kind]]
            if index.size[piece]
        ]
        self._rows += self._embed([index.text(piece).strip() for piece in pieces])
        self._pieces += pieces

    def truncate(self, pieces: int) -> None:
        while self._pieces and self._pieces[-1] >= pieces:
            del self._pieces[-1], self._rows[-1]

    def cosines(self, question: Question, pieces: int) -> Floats:
        """With each of the index's `pieces`; 0 for those that have no vector."""
        query = np.frombuffer(self._embed([question.text])[0], np.int8).astype(np.float32)
        cosines = np.zeros(pieces, np.float32)
        rows = np.frombuffer(b"".join(self._rows), np.int8).reshape(-1, len(query))
        cosines[self._pieces] = product(rows.astype(np.float32), query[:, None])[:, 0]
        cosines /= _SCALE**2
        return cosines.clip(min=0)

    def _embed(self, texts: list[str]) -> list[bytes]:
        vectors = load_embedder(self._embedder).embed(texts)
        return [row.tobytes() for row in (vectors * _SCALE).round().astype(np.int8)]
