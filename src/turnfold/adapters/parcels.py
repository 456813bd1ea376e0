"""A framework's message in neutral terms, and what an adapter must know to take one apart and put it together."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, Generic, Literal, TypeVar

from turnfold.messages import Role
from turnfold.privacy import Masker

Native = TypeVar("Native")
Kind = Literal["text", "call", "thinking", "picture", "document", "audio", "data", "opaque"]
"""`data` is structured text from a user or a tool. `opaque` is the provider's own: counted, and never edited."""


@dataclass(frozen=True, slots=True)
class Piece:
    kind: Kind
    text: str = ""
    """Speech, a call's arguments, reasoning, the JSON of data, or the URL or base64 of media."""
    source: Any = None
    """The framework's own block. Text that turnfold wrote has none."""
    id: str = ""
    name: str = ""
    seal: str = ""
    """The signature or ciphertext of reasoning."""
    edited: bool = False

    def saying(self, text: str) -> "Piece":
        return self if text == self.text else replace(self, text=text, edited=True)


@dataclass(frozen=True, slots=True)
class Parcel:
    role: Role
    pieces: list[Piece]
    name: str = ""
    call_id: str = ""
    """The call that a tool's message answers."""
    failed: bool = False


class Dialect(ABC, Generic[Native]):
    @abstractmethod
    def state(self, message: Native) -> Any:
        """All that `read` depends on, in plain containers. It runs for every message on every call: keep it cheap."""

    @abstractmethod
    def read(self, message: Native) -> Parcel: ...

    @abstractmethod
    def rebuilt(self, message: Native, pieces: list[Piece], *, excerpted: bool = False) -> Native:
        """A copy made of these pieces, with every other field as it was."""

    @abstractmethod
    def user_message(self, text: str) -> Native: ...

    @abstractmethod
    def result(self, call_id: str, tool_name: str, text: str) -> Native: ...

    def renamed(self, message: Native, name: str) -> Native:
        """For a framework whose messages name their speaker, who may be known by a phone number."""
        return message

    def restored(self, message: Native, masker: Masker) -> Native:
        """A reply with real values in its speech and arguments; the same object if it has no masks."""
        if not masker.values:
            return message
        pieces = [
            piece.saying(masker.restore(piece.text)) if piece.kind in ("text", "call") else piece
            for piece in self.read(message).pieces
        ]
        return self.rebuilt(message, pieces) if any(piece.edited for piece in pieces) else message


def arguments_like(original: Any, text: str) -> Any:
    """Edited arguments, parsed if the original ones were."""
    return text if isinstance(original, str) else json.loads(text)


def media_kind(media_type: str) -> Kind:
    """Video is charged as a document of its size."""
    return "picture" if media_type.startswith("image") else "audio" if media_type.startswith("audio") else "document"
