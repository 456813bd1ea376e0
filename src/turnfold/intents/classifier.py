"""Classifies a text: the model's top three, the rules' adjustments, and whether to abstain."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from turnfold.intents.folder import ENCODER, HEAD, TOKENIZER, read_manifest
from turnfold.intents.rules import RULES, Case, Ranking, Rule, Scores
from turnfold.semantic.runtime import MAX_CHARACTERS, Encoder, open_session, unit


class Candidate(NamedTuple):
    label: str
    score: float


@dataclass(frozen=True, slots=True)
class Prediction:
    """`label` is the best guess even when `confident` is false. `top` is the best three, best first."""

    label: str
    confident: bool
    top: tuple[Candidate, ...]


def features(encoder: Encoder, text: str) -> NDArray[np.float32]:
    """The mean token of the first, middle and last layers: the lower ones keep the wording that the last discards."""
    states = encoder.encode(text, "hidden_states")
    return unit(unit(states[[0, len(states) // 2, -1]].mean(axis=1)).ravel())


class Classifier:
    """A trained model. Threads may share one, and it keeps nothing of what it is asked."""

    def __init__(self, folder: Path) -> None:
        self._manifest = read_manifest(folder)
        self._encoder = Encoder(folder / ENCODER, folder / TOKENIZER)
        self._head = open_session(folder / HEAD)
        self.labels = tuple(label.name for label in self._manifest.labels)

    def predict(self, text: str, previous: str | None = None, rules: Iterable[Rule] = RULES) -> Prediction:
        """Classify `text`. `previous` is the same speaker's message before it."""
        text = text[:MAX_CHARACTERS]
        scores, similarity, doubt = self._run(text)
        ranking = Ranking({label: scores[label] for label in sorted(scores, key=scores.__getitem__, reverse=True)[:3]})
        # What the model is sure of needs no context, and a change of subject must not be dragged back.
        context = None if self._is_clear(ranking, doubt) else previous
        case = Case(text, context, lambda other: self._run(other)[0])
        for rule in rules:
            ranking = rule(case, ranking)
        ranked = sorted(ranking.scores.items(), key=lambda item: -item[1])
        familiar = similarity >= self._manifest.min_similarity and any(map(str.isalnum, text))
        return Prediction(
            label=ranked[0][0].name,
            confident=familiar and self._is_clear(ranking, doubt) and ranked[0][0] not in ranking.doubted,
            top=tuple(Candidate(label.name, round(score, 4)) for label, score in ranked),
        )

    def _is_clear(self, ranking: Ranking, doubt: float) -> bool:
        best, second, *_ = sorted(ranking.scores.values(), reverse=True)
        return best - second - doubt >= self._manifest.min_margin

    def _run(self, text: str) -> tuple[Scores, float, float]:
        """Every label's score, how close the nearest training example is, and the doubt that its neighbours cast."""
        scores, similarity, doubt = self._head.run(None, {"features": features(self._encoder, text)[None]})
        return dict(zip(self._manifest.labels, scores[0].tolist(), strict=True)), float(similarity[0]), float(doubt[0])
