"""Writes the chosen part of a tree compactly: `key=value` for a record, and column names once for a list of them."""

import re
from collections.abc import Container, Iterator
from itertools import groupby

from turnfold.memory.work.pieces import Piece

_NEEDS_QUOTES = re.compile(r"[\s;={}\[\]()\"→|]|^$")

Cells = dict[str, str]


class Notation:
    def __init__(self, chosen: Container[Piece], more: str) -> None:
        self._chosen, self._more = chosen, more

    def written(self, piece: Piece) -> str:
        """A tree's root, which needs no brackets."""
        if piece.kind == "record":
            return _pairs(self.cells(piece))
        if piece.kind == "text":
            return self._lines(piece)
        return self._nested(piece) if piece in self._chosen else ""

    def cells(self, record: Piece) -> Cells:
        cells = ((child.key, self._nested(child)) for child in record.children if child in self._chosen)
        return {key: text for key, text in cells if text}

    def _nested(self, piece: Piece) -> str:
        if piece.kind == "value":
            return piece.text if piece.text in ("[]", "{}") else _value(piece.text)
        if piece.kind == "record":
            return f"{{{pairs}}}" if (pairs := _pairs(self.cells(piece))) else ""
        if piece.kind == "text":
            return _value(lines) if (lines := self._lines(piece)) else ""
        rows = [child for child in piece.children if child in self._chosen]
        rest = [self._more.format(piece.members - len(rows))] if piece.members > len(rows) else []
        if all(row.kind == "record" for row in rows):
            return "[" + "; ".join([*_table([self.cells(row) for row in rows]), *rest]) + "]"
        return "[" + ", ".join([*map(self._nested, rows), *rest]) + "]"

    def _lines(self, text: Piece) -> str:
        lines = [line.text for line in text.children if line in self._chosen]
        return " ¦ ".join(lines) + (" …" if lines and len(lines) < len(text.children) else "")


def _table(rows: list[Cells]) -> Iterator[str]:
    for keys, group in groupby(rows, key=tuple):
        run = list(group)
        if len(run) == 1:
            yield _pairs(run[0])
        else:
            yield f"({' '.join(map(_value, keys))}) " + "; ".join(" ".join(row.values()) for row in run)


def _pairs(cells: Cells) -> str:
    return " ".join(f"{_value(key)}={text}" if key else text for key, text in cells.items())


def _value(text: str) -> str:
    return '"' + text.replace('"', "'") + '"' if _NEEDS_QUOTES.search(text) else text
