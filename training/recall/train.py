"""Learns the weights of recall's signals from the labelled conversations in this folder.

    python training/recall/train.py        # needs the semantic extra and scipy; about two minutes

A piece's chance is a softmax over a question's candidates, and the weights make the labelled pieces likely.
The data are few, and tidier than real talk, so the weights are held near the first guesses in priors.json.
"""

import json
import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from conversations import Story, buried, stories, unrelated_talk
from scipy.optimize import minimize

from turnfold import semantic
from turnfold.recall.index import Index
from turnfold.recall.meaning import Vectors
from turnfold.recall.question import read_questions
from turnfold.recall.signals import Candidates

OUT = Path(__file__).parents[2] / "src/turnfold/data/recall.json"
EMBEDDERS = {"en": semantic.ENGLISH, "zh": semantic.MULTILINGUAL}
BURIALS = 2
PRIORS = json.loads((Path(__file__).parent / "priors.json").read_bytes())
PENALTY = 0.01
TOP = 10


@dataclass
class Example:
    story: str
    language: str
    signals: dict[str, np.ndarray]
    is_evidence: np.ndarray
    labelled: int


def examples_of(story: Story, everyone: list[Story], seed: int, *, by_meaning: bool) -> list[Example]:
    index, evidence = Index(), {}
    for line in buried(story, everyone, unrelated_talk(story.language), random.Random(f"{story.title} {seed}")):
        first = len(index.part)
        index.add(line.message)
        for mark, offset in line.marks.items():
            evidence[mark] = next(piece for piece in range(first, len(index.part)) if index.end[piece] > offset)
    vectors, pieces, found = Vectors(EMBEDDERS[story.language]), len(index.part), []
    if by_meaning:
        vectors.extend(index, 0)
    for text, marks in story.questions:
        question = read_questions(text, index, index.parts[-1].message.time.date())[0]
        candidates = Candidates(index, question, pieces, vectors.cosines(question, pieces) if by_meaning else None)
        wanted = {evidence[mark] for mark in marks}
        is_evidence = np.isin(candidates.pieces, list(wanted))
        found.append(Example(story.title, story.language, candidates.signals(), is_evidence, len(wanted)))
    return found


def table(example: Example, names: list[str]) -> np.ndarray:
    absent = np.zeros(len(example.is_evidence))
    return np.array([example.signals.get(name, absent) for name in names], np.float64).T


def fit(examples: list[Example], names: list[str]) -> np.ndarray:
    usable = [example for example in examples if example.is_evidence.any()]
    rows = np.vstack([table(example, names) for example in usable])
    target = np.concatenate([example.is_evidence / example.is_evidence.sum() for example in usable])
    sizes = [len(example.is_evidence) for example in usable]
    starts, priors = np.cumsum([0, *sizes[:-1]]), np.array([PRIORS[name] for name in names], float)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = rows @ weights
        odds = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes))
        chances = odds / np.add.reduceat(odds, starts).repeat(sizes)
        surprise = -target @ np.log(chances + 1e-300) / len(usable)
        drift = weights - priors
        return surprise + PENALTY * drift @ drift, rows.T @ (chances - target) / len(usable) + 2 * PENALTY * drift

    return minimize(loss, priors, jac=True, method="L-BFGS-B").x


def found_in_top(example: Example, names: list[str], weights: np.ndarray) -> float:
    return example.is_evidence[np.argsort(-table(example, names) @ weights)[:TOP]].sum() / example.labelled


def held_out(examples: list[Example], names: list[str]) -> dict[str, float]:
    """The share of evidence in the top ten, each third of the stories being scored by weights from the rest."""
    titles = list(dict.fromkeys(example.story for example in examples))
    shares: dict[str, list[float]] = {}
    for third in range(3):
        left_out = titles[third::3]
        weights = fit([example for example in examples if example.story not in left_out], names)
        for example in examples:
            if example.story in left_out:
                shares.setdefault(example.language, []).append(found_in_top(example, names, weights))
    return {language: round(100 * float(np.mean(found)), 1) for language, found in shares.items()}


def learn(*, by_meaning: bool) -> dict[str, float]:
    everyone = stories()
    examples = [
        example
        for story in everyone
        if story.questions
        for seed in range(BURIALS)
        for example in examples_of(story, everyone, seed, by_meaning=by_meaning)
    ]
    names = sorted({name for example in examples for name in example.signals})
    print(f"{len(examples) // BURIALS} questions; held out, by meaning {by_meaning}: {held_out(examples, names)}")
    return dict(zip(names, fit(examples, names).round(3).tolist(), strict=True))


if __name__ == "__main__":
    learned = {"version": 1, "words": learn(by_meaning=False), "words and meaning": learn(by_meaning=True)}
    OUT.write_text(json.dumps(learned, indent=1) + "\n", encoding="utf-8")
