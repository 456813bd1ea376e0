"""A labelled message, and the reader for the markup in training/conversations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

CONVERSATIONS = Path(__file__).parents[1] / "conversations"
_MARK = re.compile(r"\[(\w+) ([^\[\]]+)\]|[^\[]+")
_INNER = re.compile(r"\{([^{}|]+)(?:\|([^{}]*))?\}|<([^<>]+)>|[^{<]+")


@dataclass
class Marked:
    by_user: bool
    text: str = ""
    marks: list[tuple[int, int, str]] = field(default_factory=list)
    values: list[tuple[int, int]] = field(default_factory=list)
    attributes: list[tuple[int, int]] = field(default_factory=list)
    replaces: list[tuple[str, str]] = field(default_factory=list)
    """(new value, old value)"""
    partial: bool = False
    """Only values are marked, so other words may or may not be worth keeping."""
    unplaced: set[str] = field(default_factory=set)
    """Kinds that the message holds, in clauses unknown."""
    only_not: set[str] = field(default_factory=set)
    """Where nothing is labelled: the kinds that it is known not to hold."""

    def write(self, text: str) -> tuple[int, int]:
        self.text += text
        return len(self.text) - len(text), len(self.text)


@dataclass
class Dialogue:
    source: str
    name: str
    messages: list[Marked]
    needs: list[str] = field(default_factory=list)
    """What must be known at the end, where that was labelled."""


def parse(line: str) -> Marked:
    message = Marked(by_user=line.startswith("U"))
    for mark in _MARK.finditer(line[3:].replace("\\n", "\n")):
        if not mark[1]:
            message.write(mark[0])
            continue
        start = len(message.text)
        for inner in _INNER.finditer(mark[2]):
            span = message.write(inner[1] or inner[3] or inner[0])
            if inner[1]:
                message.values.append(span)
            if inner[2]:
                message.replaces.append((inner[1], inner[2]))
            if inner[3]:
                message.attributes.append(span)
        message.marks.append((start, len(message.text), mark[1]))
    return message


def own_dialogues() -> Iterator[Dialogue]:
    for path in sorted(CONVERSATIONS.glob("*.txt")):
        for block in re.split(r"^# ", path.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
            name, *lines = block.strip().splitlines()
            source = "-".join(path.stem.split("-")[:2])
            messages = [parse(line) for line in lines if line.startswith(("U: ", "A: "))]
            needs = [need.strip() for line in lines if line.startswith("N: ") for need in line[3:].split("|")]
            yield Dialogue(source, name, messages, needs)


def alike(one: str, other: str) -> bool:
    """Two spellings of one value: a label may give only a part of it."""
    return one == other or (min(len(one), len(other)) > 1 and (one in other or other in one))
