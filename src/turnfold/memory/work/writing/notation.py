"""Writes the chosen part of a tree compactly: `key=value` for a record, and column names once for a list of them."""

import re
from collections import Counter
from collections.abc import Container
from itertools import groupby

from turnfold.memory.work.pieces import Piece

_NEEDS_QUOTES = re.compile(r"[\s;={}\[\]()\"→|]|^$")

Cells = dict[str, str]


class Notation:
    """Serves one pass over one text: it remembers which column names it has written."""

    def __init__(self, chosen: Container[Piece], words: dict[str, str]) -> None:
        self._chosen, self._words = chosen, words
        self._columns: dict[str, tuple[str, ...]] = {}

    def forget_columns(self) -> None:
        """The next table is too far from the last to borrow its column names."""
        self._columns.clear()

    def written(self, piece: Piece, hidden: Container[tuple[str, str]] = ()) -> str:
        """A tree's root, which needs no brackets. `hidden` are the fields that only repeat the call."""
        if piece.kind == "record":
            return pairs({key: text for key, text in self.cells(piece).items() if (key, text) not in hidden})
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
            return f"{{{fields}}}" if (fields := pairs(self.cells(piece))) else ""
        if piece.kind == "text":
            return _value(lines) if (lines := self._lines(piece)) else ""
        rows = [child for child in piece.children if child in self._chosen]
        rest = [self._words["more"].format(piece.members - len(rows))] if piece.members > len(rows) else []
        if all(row.kind == "record" for row in rows):
            return (
                "[" + "; ".join(filter(None, [self._table(piece.key, [self.cells(row) for row in rows]), *rest])) + "]"
            )
        return "[" + ", ".join([*map(self._nested, rows), *rest]) + "]"

    def _table(self, name: str, rows: list[Cells]) -> str:
        """Rows that have all the columns give bare values; any other cell carries its key."""
        times = Counter(key for row in rows for key in row)
        columns = tuple(key for key in times if times[key] > 1 and 2 * times[key] >= len(rows))
        header = ""
        if (
            (last := self._columns.get(name))
            and all(key in row for row in rows for key in last)
            and len(last) >= len(columns)
        ):
            columns = last
        elif sum(all(key in row for key in columns) for row in rows) > 1 and columns:
            self._columns[name] = columns
            header = f"({' '.join(map(_value, columns))}) "
        else:
            columns = ()
        return header + "; ".join(_row(row, columns) for row in rows)

    def _lines(self, text: Piece) -> str:
        """A gap is marked where it is, or a price could pass for that of the line before it."""
        runs = [list(run) for is_chosen, run in groupby(text.children, self._chosen.__contains__) if is_chosen]
        written = " … ".join(" ¦ ".join(line.text for line in run) for run in runs)
        return written + " …" * (len(runs) == 1 and len(runs[0]) < len(text.children))


def pairs(cells: Cells) -> str:
    return " ".join(f"{_value(key)}={text}" if key else text for key, text in cells.items())


def _row(cells: Cells, columns: tuple[str, ...]) -> str:
    if any(key not in cells for key in columns):
        return pairs(cells)
    extra = pairs({key: text for key, text in cells.items() if key not in columns})
    return " ".join([*(cells[key] for key in columns), extra]).rstrip()


def _value(text: str) -> str:
    return '"' + text.replace('"', "'") + '"' if _NEEDS_QUOTES.search(text) else text
