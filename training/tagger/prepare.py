"""Turns all marked messages into arrays for train.py.

python training/tagger/prepare.py DATA WORK
"""

import sys
from collections.abc import Iterator
from itertools import accumulate, islice, pairwise
from pathlib import Path
from random import Random
from zlib import crc32

import numpy as np
from everyday import everyday
from generated import alone, plain
from marks import Dialogue, Marked, own_dialogues
from public import crosswoz, requests, sgd

from turnfold.recognize.tagger import ATTRIBUTE, CLAUSE_COLUMNS, KEEP, KINDS, MORE_VALUE, SKIP, VALUE
from turnfold.recognize.words import GAP, Utterance, Word, batch, clause_starts, split

UNKNOWN = -1
PLAIN_DIALOGUES = 3000
_NOT_A_VALUE = 1 << SKIP | 1 << KEEP | 1 << ATTRIBUTE


def held_out(dialogue: Dialogue) -> bool:
    """Each of our conversations has a domain of its own, so this keeps whole domains out of training."""
    return crc32(dialogue.name.encode()) % 10 == 0


def half(dialogue: Dialogue) -> int:
    """The linker needs two taggers, each blind to one half of the conversations."""
    return crc32(dialogue.name.encode()) // 10 % 2


def word_labels(message: Marked, words: list[Word]) -> tuple[list[int], list[set[str]]]:
    """For each word, a bit mask of the roles that it may have, and the kinds of the marks over it."""
    roles, kinds, last_value = [], [], None
    for word, end in zip(words, accumulate(len(word.text) for word in words), strict=True):
        start = end - len(word.key)
        value = next((span for span in message.values if span[0] < end and start < span[1]), None)
        kinds.append({kind for left, right, kind in message.marks if left < end and start < right})
        if value:
            roles.append(1 << (MORE_VALUE if value == last_value else VALUE))
        elif any(left < end and start < right for left, right in message.attributes):
            roles.append(1 << ATTRIBUTE)
        else:
            roles.append(_NOT_A_VALUE if message.partial else 1 << (KEEP if kinds[-1] else SKIP))
        last_value = value
    return roles, kinds


def labels(message: Marked, words: list[Word], needs: list[str]) -> tuple[list[int], list[list[int]]]:
    """Word roles (0 where the clause does not matter), and each clause's CLAUSE_COLUMNS."""
    roles, kinds = word_labels(message, words)
    spans, clauses = list(pairwise([*clause_starts(words), len(words)])), []
    if message.only_not:
        return [0] * len(words), [[0 if name in message.only_not else UNKNOWN for name in CLAUSE_COLUMNS]] * len(spans)
    found = [set().union(*kinds[start:end]) for start, end in spans]
    longest = max(range(len(spans)), key=lambda at: spans[at][1] - spans[at][0])
    for kind in message.unplaced:
        # Agreement opens a message, and any other act is usually in its longest clause.
        found[0 if kind in ("yes", "no") else longest].add(kind)
    unsure = UNKNOWN if message.unplaced else 0
    for (start, end), own in zip(spans, found, strict=True):
        if not own:
            roles[start:end] = [0] * (end - start)
            clauses.append(
                [*(UNKNOWN if kind in message.unplaced else 0 for kind in KINDS), unsure, 0 if needs else UNKNOWN]
            )
        else:
            text = "".join(word.text for word in words[start:end]).lower()
            needed = any(need.lower() in text for need in needs) if needs else UNKNOWN
            clauses.append(
                [*(1 if kind in own else UNKNOWN if kind in message.unplaced else 0 for kind in KINDS), 1, needed]
            )
    return roles, clauses


def examples(dialogue: Dialogue) -> Iterator[tuple[np.ndarray, ...]]:
    """Each message with the gap after it."""
    previous: list[Word] = []
    for message in dialogue.messages:
        if not (words := split(message.text)):
            continue
        rows, starts = batch([Utterance(words, message.by_user, previous)])
        roles, clauses = labels(message, words, [] if message.partial else dialogue.needs)
        opens_clause = np.zeros(len(rows), bool)
        opens_clause[starts] = True
        clauses.append([UNKNOWN] * len(CLAUSE_COLUMNS))
        yield rows[GAP:], opens_clause[GAP:], np.array(roles + [0] * GAP, np.int8), np.array(clauses, np.int8)
        previous = words


def main(data: Path, work: Path) -> None:
    groups: dict[str, list[tuple[np.ndarray, ...]]] = {}
    own, random = list(own_dialogues()), Random(0)
    made_up = (*plain(own, PLAIN_DIALOGUES, random), *everyday(PLAIN_DIALOGUES // 3, random), *alone(own))
    for dialogue in (*own, *made_up, *sgd(data), *requests(data), *islice(crosswoz(data, random), 0, None, 2)):
        name = f"{dialogue.source}.{'test' if held_out(dialogue) else 'train'}.half{half(dialogue)}"
        groups.setdefault(name, []).extend(examples(dialogue))
    arrays = {"vectors": np.load(work / "vectors.npy")}
    for name, group in groups.items():
        for part, columns in zip(("rows", "opens", "roles", "clauses"), zip(*group, strict=True), strict=True):
            arrays[f"{name}.{part}"] = np.concatenate(columns)
        arrays[f"{name}.sizes"] = np.array([(len(rows), len(clauses)) for rows, _, _, clauses in group])
    np.savez_compressed(work / "examples.npz", **arrays)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
