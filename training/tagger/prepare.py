"""Turns all marked messages into arrays for train.py.

python training/tagger/prepare.py DATA WORK
"""

import re
import sys
from collections.abc import Iterator, Sequence
from itertools import accumulate, count, islice, pairwise
from pathlib import Path
from random import Random
from zlib import crc32

import numpy as np
from everyday import everyday
from generated import alone, plain
from marks import Dialogue, Marked, alike, own_dialogues
from obvious import obvious
from public import crosswoz, requests, sgd

from turnfold.recognize.tagger import ATTRIBUTE, CLAUSE_COLUMNS, KEEP, KINDS, MORE_VALUE, SKIP, VALUE
from turnfold.recognize.values import normal
from turnfold.recognize.words import GAP, Utterance, Word, batch, clause_starts, split

UNKNOWN = -1
PLAIN_DIALOGUES = 3000
_NOT_A_VALUE = 1 << SKIP | 1 << KEEP | 1 << ATTRIBUTE
_NAMES = count(1)


def held_out(dialogue: Dialogue) -> bool:
    """Each of our conversations has a domain of its own, so this keeps whole domains out of training."""
    return crc32(dialogue.name.encode()) % 10 == 0


def half(dialogue: Dialogue) -> int:
    """The linker needs two taggers, each blind to one half of the conversations."""
    return crc32(dialogue.name.encode()) // 10 % 2


def covering(words: Sequence[Word], spans: Sequence[tuple[int, ...]]) -> list[int | None]:
    """For each word, the number of the first span of characters that it touches."""
    ends = accumulate(len(word.text) for word in words)
    return [
        next((at for at, span in enumerate(spans) if span[0] < end and end - len(word.key) < span[1]), None)
        for word, end in zip(words, ends, strict=True)
    ]


def word_roles(message: Marked, words: list[Word]) -> list[int]:
    """For each word, a bit mask of the roles that it may have."""
    values, attributes, marks = (
        covering(words, spans) for spans in (message.values, message.attributes, message.marks)
    )
    roles = []
    for at, value in enumerate(values):
        if value is not None:
            roles.append(1 << (MORE_VALUE if at and values[at - 1] == value else VALUE))
        elif attributes[at] is not None:
            roles.append(1 << ATTRIBUTE)
        else:
            roles.append(_NOT_A_VALUE if message.partial else 1 << (SKIP if marks[at] is None else KEEP))
    return roles


def replacing(message: Marked, words: list[Word]) -> list[int]:
    """Whether each word of a value replaces another. A correction without its old value says nothing either way."""
    news = {new for new, _ in message.replaces}
    is_clear = news or not any(kind == "fix" for *_, kind in message.marks)
    flags = [message.text[start:end] in news for start, end in message.values]
    return [flags[at] if at is not None and is_clear else UNKNOWN for at in covering(words, message.values)]


def labels(message: Marked, words: list[Word], needs: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """For each word its roles (0 where the clause does not matter) and WORD_COLUMNS; each clause's CLAUSE_COLUMNS."""
    spans = list(pairwise([*clause_starts(words), len(words)]))
    of_words = np.full((len(words) + GAP, 5), UNKNOWN, np.int8)
    of_clauses = np.full((len(spans) + 1, len(CLAUSE_COLUMNS)), UNKNOWN, np.int8)
    of_words[:, 0] = 0
    if message.only_not:
        of_clauses[:-1, [CLAUSE_COLUMNS.index(kind) for kind in message.only_not]] = 0
        return of_words, of_clauses
    marks, roles, replaces = covering(words, message.marks), word_roles(message, words), replacing(message, words)
    found = [{message.marks[at][2] for at in marks[start:end] if at is not None} for start, end in spans]
    longest = max(range(len(spans)), key=lambda at: spans[at][1] - spans[at][0])
    for kind in message.unplaced:
        # Agreement opens a message, and any other act is usually in its longest clause.
        found[0 if kind in ("yes", "no") else longest].add(kind)
    places = [match.span() for need in needs for match in re.finditer(re.escape(need), message.text, re.IGNORECASE)]
    needed = [at is not None for at in covering(words, places)]
    for (start, end), own, row in zip(spans, found, of_clauses, strict=False):
        row[: len(KINDS)] = [1 if kind in own else UNKNOWN if kind in message.unplaced else 0 for kind in KINDS]
        row[-2] = 1 if own else UNKNOWN if message.unplaced else 0
        row[-1] = bool(own) and any(needed[start:end]) if needs else UNKNOWN
        if own:
            of_words[start:end, 0], of_words[start:end, 4] = roles[start:end], replaces[start:end]
            of_words[start:end, 3] = needed[start:end] if needs else UNKNOWN
        if own and message.partial:
            # Where only values are marked, the words around them are not what gets asked about.
            of_words[start:end, 3] = [0 if role == _NOT_A_VALUE else UNKNOWN for role in roles[start:end]]
        elif own:
            marked = [at for at in range(start, end) if marks[at] is not None and not words[at].ends_clause]
            of_words[start:end, 1:3] = 0
            of_words[marked[:1], 1] = of_words[marked[-1:], 2] = 1
    return of_words, of_clauses


def examples(dialogue: Dialogue) -> Iterator[tuple[np.ndarray, ...]]:
    """Each message with the gap after it."""
    previous: list[Word] = []
    said: dict[str, tuple[int, int]] = {}
    """Each value so far: a number for its spelling, and the message that first had it."""
    spoken = [(message, words) for message in dialogue.messages if (words := split(message.text))]
    for at, (message, words) in enumerate(spoken):
        rows, starts = batch([Utterance(words, message.by_user, previous)])
        opens_clause = np.zeros(len(rows), bool)
        opens_clause[starts] = True
        names, back, olds = [], 0, dict(message.replaces)
        for number, (start, end) in enumerate(message.values, 1):
            text = message.text[start:end]
            wanted = normal(olds.get(text, ""))
            old = said.get(wanted) or next((said[name] for name in reversed(said) if alike(name, wanted)), (0, at))
            back = back or at - old[1]
            names.append((number, said.setdefault(normal(text), (next(_NAMES), at))[0], old[0]))
        values = [(0, 0, 0) if place is None else names[place] for place in covering(words, message.values)]
        of_words, of_clauses = labels(message, words, [] if message.partial else dialogue.needs)
        values = np.array(values + [(0, 0, 0)] * GAP, np.int32)
        yield rows[GAP:], opens_clause[GAP:], of_words, values, of_clauses, np.array([[at, back]])
        previous = words


def main(data: Path, work: Path) -> None:
    groups: dict[str, list[tuple[np.ndarray, ...]]] = {}
    own, random = list(own_dialogues()), Random(0)
    made_up = (
        *plain(own, PLAIN_DIALOGUES, random),
        *everyday(PLAIN_DIALOGUES // 2, random),
        *alone(own),
        *obvious(PLAIN_DIALOGUES, random),
    )
    for dialogue in (*own, *made_up, *sgd(data), *requests(data), *islice(crosswoz(data, random), 0, None, 2)):
        name = f"{dialogue.source}.{'test' if held_out(dialogue) else 'train'}.half{half(dialogue)}"
        groups.setdefault(name, []).extend(examples(dialogue))
    arrays = {"vectors": np.load(work / "vectors.npy")}
    for name, group in groups.items():
        parts = ("rows", "opens", "words", "values", "clauses", "places")
        for part, columns in zip(parts, zip(*group, strict=True), strict=True):
            arrays[f"{name}.{part}"] = np.concatenate(columns)
        arrays[f"{name}.sizes"] = np.array([(len(example[0]), len(example[4])) for example in group])
    np.savez(work / "examples.npz", **arrays)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
