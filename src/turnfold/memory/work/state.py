"""A step's data as single values, each with the entity that it belongs to."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from turnfold.memory.work.pieces import Piece
from turnfold.memory.work.reading.data import identifier
from turnfold.memory.work.steps import Step


class Value(NamedTuple):
    subject: str
    key: str
    """Its path within the entity."""
    piece: Piece
    holders: tuple[Piece, ...]
    """The pieces that it lies within."""


def values(step: Step, chosen: Container[Piece] | None = None, *, of_arguments: bool = False) -> Iterator[Value]:
    reading = step.reading
    root, asked = reading.arguments if of_arguments else reading.result, identifier(reading.arguments)
    if root:
        subject = asked.text if asked else " ".join(a.text for a in reading.arguments.children[:3] if a.text)
        yield from _values(root, reading.head.text or subject, "", (), chosen)


def _values(
    piece: Piece, subject: str, path: str, holders: tuple[Piece, ...], chosen: Container[Piece] | None
) -> Iterator[Value]:
    if piece.kind in ("value", "line"):
        yield Value(subject, path, piece, holders)
        return
    if (identity := identifier(piece)) and "." not in path and not any(map(identifier, holders)):
        subject, path = identity.text, ""
    for at, child in enumerate(piece.children):
        if chosen is None or child in chosen:
            name = identifier(child)
            step = f"[{name.text if name else at}]" if piece.kind == "list" else f".{child.key}" * bool(child.key)
            yield from _values(child, subject, (path + step).lstrip("."), (*holders, piece), chosen)
