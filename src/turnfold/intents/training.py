"""Trains a classifier from labelled examples and saves it."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path

import numpy as np

from turnfold.errors import InputError
from turnfold.intents import encoder as encoders
from turnfold.intents import head as heads
from turnfold.intents.classifier import features
from turnfold.intents.examples import Example
from turnfold.intents.folder import HEAD, MAX_BYTES, Manifest, publish, staging
from turnfold.intents.rules import describe
from turnfold.intents.scoring import Score
from turnfold.semantic.runtime import MAX_CHARACTERS

MAX_LABELS = 1_000
# Fitting holds a square matrix of this side: a gigabyte.
MAX_EXAMPLES = 16_000
_MANIFEST_ALLOWANCE = 10_000

# The step's name, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Trained:
    """`estimate` scores each example used by a model that had not seen it. `dropped` counts those over the limit."""

    labels: int
    dropped: int
    size: int
    estimate: Score


def train(
    examples: Iterable[Example], folder: Path, encoder: str | None = None, progress: Progress = lambda *_: None
) -> Trained:
    """`encoder` is a BERT model with safetensors weights, on the hub or in a folder; by default the texts decide."""
    groups = _grouped(examples)
    texts = [text for group in groups.values() for text in group]
    name = encoder or encoders.choose(texts)
    labels = tuple(describe(label, group) for label, group in groups.items())
    with staging(folder) as stage:
        progress(f"Preparing {name}", 0, 1)
        model = encoders.build(name, texts, stage)
        taken = sum(file.stat().st_size for file in stage.iterdir()) + _MANIFEST_ALLOWANCE
        taken += sum(len(label.model_dump_json().encode()) + 1 for label in labels)
        room = (MAX_BYTES - taken) // heads.bytes_per_example(len(features(model, "")), len(labels))
        if room < 2 * len(labels):
            raise InputError(f"{name} is too large for a model of {MAX_BYTES // 10**6} MB; choose a smaller encoder")
        chosen = _evenly(groups.values(), min(room, MAX_EXAMPLES))
        vectors = []
        for done, (text, _) in enumerate(chosen, 1):
            vectors.append(features(model, text))
            progress("Reading examples", done, len(chosen))
        progress("Fitting", 0, 1)
        head = heads.fit(np.array(vectors), np.array([label for _, label in chosen]))
        (stage / HEAD).write_bytes(head.onnx)
        manifest = Manifest(encoder=name, labels=labels, min_margin=head.min_margin, min_similarity=head.min_similarity)
        size = publish(stage, manifest)
    outcomes = zip(chosen, head.guesses, head.confident.tolist(), strict=True)
    estimate = Score.of((labels[label].name, labels[guess].name, sure) for (_, label), guess, sure in outcomes)
    return Trained(len(labels), len(texts) - len(chosen), size, estimate)


def _grouped(examples: Iterable[Example]) -> dict[str, list[str]]:
    """Each label's texts, whatever the order of the rows. A repeat would vouch for its twin when that is left out."""
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for label, text in sorted((label, text[:MAX_CHARACTERS]) for text, label in examples):
        groups[label].setdefault(text.casefold(), text)
    if not 2 <= len(groups) <= MAX_LABELS:
        raise InputError(f"training needs 2 to {MAX_LABELS:,} different labels, and the examples have {len(groups):,}")
    if all(len(group) == 1 for group in groups.values()):
        raise InputError("every label has a single example; give each several, or check which column holds the labels")
    return {label: list(group.values()) for label, group in groups.items()}


def _evenly(groups: Iterable[list[str]], limit: int) -> list[tuple[str, int]]:
    """Up to `limit` texts with their labels' numbers. Labels take turns, so only the commonest lose any."""
    rounds = zip_longest(*(random.Random(0).sample(group, len(group)) for group in groups))
    return list(islice(((text, label) for row in rounds for label, text in enumerate(row) if text is not None), limit))
