"""BERTScore (Zhang et al., 2020) of a view against the history that it stands for, with no idf and no rescaling."""

import logging
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from turnfold.container import thread_limit
from turnfold.errors import InputError
from turnfold.extras import require

DEFAULT_MODEL = "google-bert/bert-base-multilingual-cased"
_DEPTH = 0.75
"""The upper layers fit the pre-training task, not meaning: of 12, the ninth is used."""
_WINDOW = 500
_MOST_CHARACTERS = 30_000


class BertScore:
    def __init__(self, model: str = DEFAULT_MODEL) -> None:
        with require("models"):
            import torch
            import transformers

        torch.set_num_threads(min(torch.get_num_threads(), thread_limit()))
        transformers.logging.set_verbosity(logging.ERROR)
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(model)
            self._model = transformers.AutoModel.from_pretrained(model).requires_grad_(False)
        except (OSError, ValueError) as error:
            raise InputError(f"the model {model} cannot be loaded: {error}") from None
        # A history is scored against several views, and those share most of their messages.
        self._vectors = lru_cache(maxsize=500)(self._embed)

    def __call__(self, view: Sequence[str], history: Sequence[str]) -> float:
        """F1: each word piece is matched with the closest one on the other side."""
        import torch

        ours, theirs = ([rows for text in _sampled(side) for rows in self._vectors(text)] for side in (view, history))
        if not ours or not theirs:
            return 0.0
        reference = torch.cat(theirs)
        maxima = [(cosines.amax(1), cosines.amax(0)) for rows in ours for cosines in [rows @ reference.T]]
        precision = float(torch.cat([across for across, _ in maxima]).mean())
        recall = float(torch.stack([down for _, down in maxima]).amax(0).mean())
        return 2 * precision * recall / (precision + recall)

    def _embed(self, text: str) -> list[Any]:
        import torch

        pieces, rows = self._tokenizer(text, verbose=False)["input_ids"], []
        for start in range(1, len(pieces) - 1, _WINDOW):
            window = [pieces[0], *pieces[start : min(start + _WINDOW, len(pieces) - 1)], pieces[-1]]
            layers = self._model(torch.tensor([window]), output_hidden_states=True).hidden_states
            rows.append(torch.nn.functional.normalize(layers[round(_DEPTH * (len(layers) - 1))][0, 1:-1], dim=1))
        return rows


def _sampled(texts: Sequence[str]) -> list[str]:
    """Of a long history, messages at even intervals."""
    clipped = [text[:_MOST_CHARACTERS] for text in texts]
    return clipped[:: 1 + sum(map(len, clipped)) // (_MOST_CHARACTERS + 1)]
