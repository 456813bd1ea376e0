"""Reads back the lines on files and steps from a memory block, for callers who feed each view in again."""

import re
from dataclasses import dataclass, field

from turnfold.languages import LABELS
from turnfold.memory.work.pieces import Piece, mentions_in
from turnfold.memory.work.reading.vocabulary import WORDING
from turnfold.text.blocks import split_heading

FILE_SEPARATOR = " | "

_MOST_LINES = 1000
_COLON = re.compile("|".join(labels["colon"] for labels in LABELS.values()))
_DETAILS = re.compile(r" \(|（")
_TOOL = re.compile(r"(?:\d{4}-\d\d-\d\d )?([\w.-]{1,80})\(")
_FAILED = re.compile("|".join(re.escape(labels["arrow"] + labels["failed"]) for labels in LABELS.values()))
_LEFT_OUT = re.compile("|".join(words["left_out"].format(r"(\d{1,9})") for words in WORDING.values()))


@dataclass(slots=True)
class Carried:
    files: list[tuple[Piece, Piece | None]] = field(default_factory=list)
    """Each path, keyed by what was done to it, with what was found there."""
    lines: list[Piece] = field(default_factory=list)
    """Whole lines, oldest first, keyed by their heading."""
    left_out: int = 0


def read_carried(body: str, is_audit: bool) -> Carried:
    carried, section, tool = Carried(), "", ""
    for line in body.splitlines()[-_MOST_LINES:]:
        title, text = split_heading(line)
        section = title or section
        if section == "files" and not is_audit:
            done, *listed = _COLON.split(text, maxsplit=1)
            carried.files += [_file(done, item) for item in "".join(listed).split(FILE_SEPARATOR)]
        elif section == "actions" and (count := _LEFT_OUT.fullmatch(text)):
            carried.left_out = int("".join(count.groups("")))
        elif section in ("actions", "files"):
            # A line that leans on the one above for its tool's name has to stand alone now.
            text = tool + text if text.startswith("(") else text
            tool = named[1] if (named := _TOOL.match(text)) else tool
            prior = 8.0 if section == "files" or _FAILED.search(text) else 1.0
            carried.lines.append(Piece("line", text, section, prior, mentions_in(text)))
    return carried


def is_step(line: Piece) -> bool:
    return bool(_TOOL.match(line.text))


def _file(done: str, item: str) -> tuple[Piece, Piece | None]:
    opening = _DETAILS.search(item)
    path, details = (item[: opening.start()], item[opening.start() :]) if opening else (item, "")
    head = Piece("head", path, done, words=mentions_in(path)[:1])
    return head, Piece("line", details, prior=0.5, words=mentions_in(details)) if details else None
