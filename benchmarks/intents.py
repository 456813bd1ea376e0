"""Trains and scores the intent classifier on public sets.

    python -m benchmarks.intents FOLDER [banking77 clinc150 smp2019]

FOLDER holds NAME-train and NAME-test for each set: as .csv, or as .jsonl.gz with the fields text and label.
"""

import argparse
import gzip
import json
import random
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from turnfold.intents import load_classifier
from turnfold.intents.examples import Example, read_examples
from turnfold.intents.rules import RULES
from turnfold.intents.scoring import Score
from turnfold.intents.training import train

OUT_OF_SCOPE = "oos"
TINY_LABELS, TINY_ROWS, TINY_DRAWS = 5, 8, 10


def read(folder: Path, name: str) -> list[Example]:
    if (folder / f"{name}.csv").exists():
        return read_examples(folder / f"{name}.csv")
    with gzip.open(folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [Example(row["text"], row["label"]) for row in map(json.loads, lines)]


def outcomes(model: Path, examples: list[Example], rules=RULES) -> list[tuple[str, str, bool]]:
    classifier = load_classifier(model)
    predictions = ((label, classifier.predict(text, rules=rules)) for text, label in examples)
    return [(label, prediction.label, prediction.confident) for label, prediction in predictions]


def show(title: str, score: Score) -> None:
    print(f"  {title}: " + str(score).replace("\n", "; "), flush=True)


def whole(model: Path, training: list[Example], test: list[Example]) -> None:
    start = time.process_time()
    trained = train(training, model)
    print(f"  {trained.size / 1e6:.1f} MB, trained in {time.process_time() - start:.0f} s of CPU")
    show("training's estimate", trained.estimate)
    in_scope = [example for example in test if example.label != OUT_OF_SCOPE]
    show("without rules", Score.of(outcomes(model, in_scope, rules=())))
    start = time.process_time()
    show("test", Score.of(outcomes(model, in_scope)))
    print(f"  {1000 * (time.process_time() - start) / len(in_scope):.1f} ms of CPU a text")
    if outside := [example for example in test if example.label == OUT_OF_SCOPE]:
        print(f"  out of scope: {Score.of(outcomes(model, outside)).answered_wrongly} of {len(outside)} got an intent")


def tiny(model: Path, training: list[Example], test: list[Example]) -> None:
    """A few rows of a few labels, as in a first try. Texts of the other labels stand for off-topic input."""
    groups, draw, known, off_topic = defaultdict(list), random.Random(0), [], []
    for example in training:
        groups[example.label].append(example)
    usable = sorted(label for label, group in groups.items() if len(group) >= TINY_ROWS and label != OUT_OF_SCOPE)
    for _ in range(TINY_DRAWS):
        labels = draw.sample(usable, TINY_LABELS)
        train([example for label in labels for example in draw.sample(groups[label], TINY_ROWS)], model)
        known += outcomes(model, [example for example in test if example.label in labels])
        off_topic += outcomes(model, draw.sample([example for example in test if example.label not in labels], 100))
    show(f"{TINY_LABELS} labels of {TINY_ROWS} rows", Score.of(known))
    print(f"  off topic: {Score.of(off_topic).answered} of {len(off_topic)} got an intent")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sets", nargs="*", default=["banking77", "clinc150", "smp2019"])
    arguments = parser.parse_args()
    for name in arguments.sets:
        print(name)
        training, test = (read(arguments.folder, f"{name}-{part}") for part in ("train", "test"))
        with tempfile.TemporaryDirectory() as model:
            whole(Path(model), training, test)
            tiny(Path(model), training, test)


if __name__ == "__main__":
    main()
