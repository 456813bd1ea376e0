"""Reads labelled examples from a CSV file, as spreadsheets save one."""

import csv
import io
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from turnfold.errors import InputError
from turnfold.languages.en import intents as en
from turnfold.languages.zh import intents as zh

MAX_FILE_BYTES = 50_000_000
MAX_LABEL_LENGTH = 200
_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 30
_TEXT_COLUMNS = en.TEXT_COLUMNS + zh.TEXT_COLUMNS
_LABEL_COLUMNS = en.LABEL_COLUMNS + zh.LABEL_COLUMNS
_INVISIBLE = re.compile("[\ufeff\u200b]")

_Row = tuple[int, list[str]]


class Example(NamedTuple):
    text: str
    label: str


class _Layout(NamedTuple):
    separator: str
    text: int
    label: int
    width: int
    header_line: int


def label_key(label: str) -> str:
    """Equal for spellings of one label."""
    return unicodedata.normalize("NFKC", label).casefold()


def read_examples(path: Path, encoding: str | None = None) -> list[Example]:
    content = _read(path, encoding)
    try:
        layout = _by_header(content) or _by_content(content)
        examples = list(_examples(content, layout))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    if not examples:
        raise InputError(f"{path} has no examples")
    spellings: dict[str, str] = {}
    for label, _ in Counter(label for _, label in examples).most_common():
        spellings.setdefault(label_key(label), label)
    return [Example(text, spellings[label_key(label)]) for text, label in examples]


def _read(path: Path, encoding: str | None) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"{path} is larger than {MAX_FILE_BYTES // 10**6} MB")
        return _INVISIBLE.sub("", data.decode(encoding or json.detect_encoding(data)))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except LookupError as error:
        raise InputError(f"{encoding} is not a known encoding") from error
    except UnicodeDecodeError as error:
        raise InputError(
            f'{path} is not {error.encoding} text (byte {error.start}). Save it as "CSV UTF-8", '
            "or name its encoding, as in --encoding gb18030 or --encoding cp1252"
        ) from error


def _rows(content: str, separator: str, strict: bool = False) -> Iterator[_Row]:
    """The rows that hold anything, each with the line on which it starts."""
    reader = csv.reader(io.StringIO(content, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in reader:
            if any(cells := [" ".join(cell.split()) for cell in row]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: {error}; check its quotation marks") from error


def _by_header(content: str) -> _Layout | None:
    for separator in _SEPARATORS:
        with suppress(InputError):
            for line, cells in islice(_rows(content, separator), _HEADER_WITHIN):
                text, label = _column(cells, _TEXT_COLUMNS), _column(cells, _LABEL_COLUMNS)
                if text is not None and label is not None:
                    return _Layout(separator, text, label, len(cells), line)
    return None


def _column(header: Sequence[str], names: Sequence[str]) -> int | None:
    keys = [label_key(cell).strip(" :*").removesuffix(" name").removesuffix("_name") for cell in header]
    return next((keys.index(key) for name in names for key in (name, name + "s") if key in keys), None)


def _by_content(content: str) -> _Layout:
    """For two columns under no known names. The labels are the column that repeats itself."""
    for separator in _SEPARATORS:
        with suppress(InputError):
            rows = [cells for _, cells in _rows(content, separator)]
            if rows and all(len(cells) >= 2 and not any(cells[2:]) for cells in rows):
                columns = [Counter(label_key(cells[column]) for cells in rows) for column in (0, 1)]
                label = int(len(columns[1]) <= len(columns[0]))
                # A first row whose label never returns may be a header, or may not.
                if columns[label][label_key(rows[0][label])] > 1:
                    return _Layout(separator, 1 - label, label, 2, 0)
    raise InputError('no header found; put a row above the examples that names their columns "text" and "label"')


def _examples(content: str, layout: _Layout) -> Iterator[Example]:
    header = None
    for line, cells in _rows(content, layout.separator, strict=True):
        if line == layout.header_line:
            header = cells
        if line <= layout.header_line or cells == header:
            continue
        if any(cells[layout.width :]):
            raise InputError(
                f"line {line} has more cells than the header; quote a text that holds {layout.separator!r}"
            )
        text, label = (cells[column] if column < len(cells) else "" for column in (layout.text, layout.label))
        if not (text and label):
            raise InputError(f"line {line} has no {'label' if text else 'text'}; fill it in or remove the row")
        if len(label) > MAX_LABEL_LENGTH:
            raise InputError(f"line {line}: a label may have at most {MAX_LABEL_LENGTH} characters")
        yield Example(text, label)
