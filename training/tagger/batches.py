"""Draws batches of messages from the arrays that prepare.py writes."""

from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

_RUN = 8


class Messages(NamedTuple):
    rows: torch.Tensor
    opens: torch.Tensor
    """Whether a place opens a clause."""
    words: torch.Tensor
    """For each place, a bit mask of the roles that it may have, then WORD_COLUMNS. An unknown label is -1."""
    values: torch.Tensor
    """For each place in a value: its number in the message, one for its spelling, and one for what it replaces."""
    clauses: torch.Tensor
    follows: torch.Tensor


class Group:
    """The messages of one source, in order."""

    def __init__(self, arrays: dict[str, np.ndarray], names: list[str]) -> None:
        def joined(part: str) -> np.ndarray:
            return np.concatenate([arrays[f"{name}.{part}"] for name in names])

        self._parts = [torch.tensor(joined(part)) for part in Messages._fields[:-1]]
        self._sizes = joined("sizes")
        self._starts = self._sizes.cumsum(0) - self._sizes
        self._place, self._back_to_old_value = joined("places").T
        self._corrections = np.flatnonzero(self._back_to_old_value)

    def everything(self) -> Messages:
        return self._drawn(np.arange(len(self._sizes)))

    def runs(self, random: np.random.Generator, size: int) -> Messages:
        """Stretches of consecutive messages, so that most have their context."""
        firsts = random.integers(len(self._sizes) - _RUN, size=size // _RUN)
        chosen = (firsts[:, None] + np.arange(_RUN)).ravel()
        # People change the subject, so some conversations are read as going on from the one before.
        return self._drawn(chosen, goes_on=random.random(len(chosen)) < 0.5)

    def corrections(self, random: np.random.Generator, size: int) -> Messages:
        """Each with the message that gave its old value, and with the one just before it."""
        news = random.choice(self._corrections, size)
        return self._drawn(np.concatenate([np.unique([at - self._back_to_old_value[at], at - 1, at]) for at in news]))

    def _drawn(self, chosen: np.ndarray, goes_on: np.ndarray | bool = False) -> Messages:
        def places(column: int) -> torch.Tensor:
            sizes = self._sizes[chosen, column]
            shifts = np.repeat(self._starts[chosen, column] - (sizes.cumsum() - sizes), sizes)
            return torch.tensor(shifts + np.arange(sizes.sum()))

        words, follows = places(0), (np.roll(chosen, 1) == chosen - 1) & ((self._place[chosen] > 0) | goes_on)
        *of_words, of_clauses = self._parts
        return Messages(*(part[words].long() for part in of_words), of_clauses[places(1)].long(), torch.tensor(follows))


def together(drawn: list[Messages]) -> Messages:
    """With blank places up to round sizes: torch compiles, and keeps, a kernel for each new shape."""
    rows, opens, words, values, clauses, follows = map(torch.cat, zip(*drawn, strict=True))
    more_clauses = -len(clauses) % 64
    more_words = more_clauses + -(len(rows) + more_clauses) % 256

    def padded(lines: torch.Tensor, more: int, value: int = 0) -> torch.Tensor:
        return functional.pad(lines, (0, 0, 0, more), value=value)

    return Messages(
        padded(rows, more_words),
        torch.cat([opens, torch.arange(more_words) < more_clauses]),
        padded(words, more_words),
        padded(values, more_words),
        padded(clauses, more_clauses, -1),
        functional.pad(follows, (0, 8 - len(follows) % 8)),
    )
