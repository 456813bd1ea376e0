"""Takes Pydantic AI's messages apart and puts them together. A request's parts each count as a message."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic_ai.messages import (
    BinaryContent,
    CachePoint,
    FileUrl,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    TextContent,
    TextPart,
    ToolReturnPart,
    UploadedFile,
    UserPromptPart,
)
from pydantic_core import to_json

from turnfold.adapters.parcels import Dialect, Parcel, Piece, arguments_like, media_kind
from turnfold.formats.base import as_text

_SPOKEN = ("system-prompt", "user-prompt", "tool-return", "retry-prompt", "retry-feedback", "capability")
"""The kinds of a request's parts that a model reads. The others record changes to tools and settings."""


def units_of(messages: Sequence[ModelMessage]) -> list[Any]:
    """Each response, and each spoken part of each request."""
    units: list[Any] = []
    for message in messages:
        if message.kind == "response":
            units.append(message)
        else:
            for part in message.parts:
                if part.part_kind in _SPOKEN:
                    units.append(part)
    return units


def messages_of(units: list[Any], history: Sequence[ModelMessage]) -> list[ModelMessage]:
    """Units as messages again. A request whose parts are all unchanged is the object that it was."""
    runs: list[Any] = []
    for unit in units:
        if isinstance(unit, ModelResponse):
            runs.append(unit)
        elif runs and isinstance(runs[-1], list):
            runs[-1].append(unit)
        else:
            runs.append([unit])
    # A view is the end of its history, so they pair up from the back; its first request stands for all the rest.
    messages: list[ModelMessage] = []
    end = len(history)
    for at in range(len(runs) - 1, -1, -1):
        if isinstance(runs[at], ModelResponse):
            messages.append(runs[at])
            end -= end > 0 and history[end - 1].kind == "response"
            continue
        start = end if at else 0
        while start and history[start - 1].kind == "request":
            start -= 1
        messages.append(_request(runs[at], history[start:end]))
        end = start
    return messages[::-1]


def _request(parts: list[Any], stands_for: Sequence[ModelMessage]) -> ModelRequest:
    if not (last := next((message for message in reversed(stands_for) if message.kind == "request"), None)):
        return ModelRequest(parts)
    records = [
        part for each in stands_for if each.kind == "request" for part in each.parts if part.part_kind not in _SPOKEN
    ]
    spoken = [id(part) for part in last.parts if part.part_kind in _SPOKEN]
    if list(map(id, parts)) == spoken and len(parts) + len(records) == len(last.parts):
        return last
    return replace(last, parts=[*parts, *records])


class PydanticDialect(Dialect[Any]):
    def state(self, message: Any) -> Any:
        if type(message) is UserPromptPart and type(message.content) is str:
            return message.content
        if type(message) is ModelResponse:
            return [part.content if type(part) is TextPart else vars(part) for part in message.parts]
        return type(message), message.content, getattr(message, "tool_call_id", ""), getattr(message, "outcome", "")

    def read(self, message: Any) -> Parcel:
        if isinstance(message, ModelResponse):
            return Parcel("assistant", list(map(_output, message.parts)))
        if isinstance(message, ToolReturnPart):
            pieces = [Piece("text", message.model_response_str(wrap_if_error=False)), *map(_input, message.files)]
            return Parcel("tool", pieces, call_id=message.tool_call_id, failed=message.outcome != "success")
        kind, content = message.part_kind, message.content
        if kind.startswith("retry"):
            feedback = content if isinstance(content, str) else _json(content)
            if getattr(message, "tool_name", None):
                return Parcel("tool", [Piece("text", feedback)], call_id=message.tool_call_id, failed=True)
            return Parcel("user", [Piece("data", feedback)])
        pieces = list(map(_input, content if isinstance(content, list | tuple) else [content]))
        if kind == "capability":
            pieces = [replace(piece, kind="data") if piece.kind == "text" and piece.text else piece for piece in pieces]
        return Parcel("system" if kind == "system-prompt" else "user", pieces)

    def rebuilt(self, message: Any, pieces: list[Piece], *, excerpted: bool = False) -> Any:
        if isinstance(message, ModelResponse):
            parts = list(map(_output_part, pieces))
            return replace(message, parts=_without_item_ids(parts) if excerpted else parts)
        items = list(map(_input_item, pieces))
        is_text = all(isinstance(item, str) for item in items)
        keeps_list = isinstance(message, UserPromptPart) and not isinstance(message.content, str)
        return replace(message, content="\n\n".join(filter(None, items)) if is_text and not keeps_list else items)

    def user_message(self, text: str) -> Any:
        return UserPromptPart(text)

    def result(self, call_id: str, tool_name: str, text: str) -> Any:
        return ToolReturnPart(tool_name, text, call_id)


DIALECT = PydanticDialect()


def _input(item: Any) -> Piece:
    if isinstance(item, BinaryContent):
        return Piece(media_kind(item.media_type), b64encode(item.data).decode(), item)
    if isinstance(item, FileUrl | UploadedFile):
        return Piece(media_kind(getattr(item, "kind", "")), getattr(item, "url", ""), item)
    if isinstance(item, str | TextContent | CachePoint):
        return Piece("text", item if isinstance(item, str) else getattr(item, "content", ""), item)
    return Piece("data", _json(item), item)


def _input_item(piece: Piece) -> Any:
    return piece.text if piece.edited or piece.source is None else piece.source


def _output(part: Any) -> Piece:
    kind = part.part_kind
    if kind == "text":
        return Piece("text", part.content, part)
    if kind == "tool-call":
        return Piece("call", as_text(part.args or {}), part, id=part.tool_call_id, name=part.tool_name)
    if kind == "thinking":
        return Piece("thinking", part.content, part, seal=part.signature or "")
    if kind == "file":
        return replace(_input(part.content), source=part)
    is_call = kind == "builtin-tool-call"
    body = _json(part.args if is_call else getattr(part, "content", None))
    return Piece("opaque", body, part, id=getattr(part, "tool_call_id", ""), name="call" if is_call else "")


def _output_part(piece: Piece) -> Any:
    part = piece.source
    if part is None:
        return TextPart(piece.text)
    if not piece.edited:
        return part
    if piece.kind == "call":
        return replace(part, args=arguments_like(part.args, piece.text))
    return replace(part, content=piece.text)


def _without_item_ids(parts: list[Any]) -> list[Any]:
    """The Responses API replays its own copy of an item that keeps its id, and reasoning cannot stand without it."""
    kept = [part for part in parts if not (part.part_kind == "thinking" and (part.id or "").startswith("rs_"))]
    return [replace(part, id=None) if part.part_kind in ("text", "tool-call") else part for part in kept]


def _json(value: Any) -> str:
    return to_json(value, fallback=str, bytes_mode="base64").decode()
