"""Words close in meaning, from a table that ships in the package. training/recall/related.py makes it."""

from functools import cache
from importlib.resources import files

import numpy as np

_UNLISTED = 3.0


class _Table:
    def __init__(self) -> None:
        with files("turnfold").joinpath("data/related.npz").open("rb") as file, np.load(file) as stored:
            self.terms: list[str] = stored["terms"].tobytes().decode().split("\n")
            self.starts, self.others, self.closeness = stored["starts"], stored["others"], stored["closeness"]
            self.commonness: list[int] = stored["commonness"].tolist()
        self.numbers = {term: number for number, term in enumerate(self.terms)}


_table = cache(_Table)


def related(term: str) -> list[tuple[str, float]]:
    """Other terms, closest first, each with its closeness from 0 to 1."""
    table = _table()
    if (number := table.numbers.get(term)) is None:
        return []
    row = slice(*table.starts[number : number + 2])
    pairs = zip(table.others[row].tolist(), table.closeness[row].tolist(), strict=True)
    return [(table.terms[other], closeness / 255) for other, closeness in pairs]


def commonness(term: str) -> float:
    """In the language at large, on the Zipf scale: 3 is once in a million words, and 6 once in a thousand."""
    table = _table()
    number = table.numbers.get(term)
    return _UNLISTED if number is None else table.commonness[number] / 10
