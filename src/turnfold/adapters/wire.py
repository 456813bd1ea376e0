"""Writes a parcel as a Chat or an Anthropic message for the core, and reads back what the core did to it."""

import json
from contextlib import suppress

from turnfold.adapters.parcels import Parcel, Piece
from turnfold.formats import ANTHROPIC
from turnfold.formats.base import Format, as_text
from turnfold.messages import Raw

_MEDIA = ("picture", "document", "audio")


def encode(parcel: Parcel, wire: Format) -> Raw:
    blocks = [_block(piece, parcel, wire) for piece in parcel.pieces if _is_content(piece, wire)]
    content = blocks[0]["text"] if [block["type"] for block in blocks] == ["text"] else blocks or ""
    if wire is ANTHROPIC:
        if parcel.role != "tool":
            return {"role": parcel.role, "content": content}
        result = {"type": "tool_result", "tool_use_id": parcel.call_id, "content": content}
        return {"role": "user", "content": [result | {"is_error": True} if parcel.failed else result]}
    raw: Raw = {"role": parcel.role, "content": content}
    if parcel.role == "tool":
        raw["tool_call_id"] = parcel.call_id
    elif parcel.name:
        raw["name"] = parcel.name
    if calls := [piece for piece in parcel.pieces if piece.kind == "call"]:
        raw["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.text}}
            for call in calls
        ]
    if thoughts := [piece for piece in parcel.pieces if piece.kind == "thinking"]:
        # Base64 counts as a token every 1.5 characters, where what it hides takes 4 or more: half is still safe.
        raw["reasoning_content"] = "".join(
            max(each.text, each.seal[: len(each.seal) // 2], key=len) for each in thoughts
        )
    return raw


def edited_pieces(parcel: Parcel, sent: Raw, wire: Format) -> list[Piece]:
    """The parcel's pieces as `sent` has them: masked, excerpted, less their thinking, or after a block of memory."""
    blocks = blocks_of(result_in(sent) or sent)
    pieces = parcel.pieces
    if wire is ANTHROPIC and not any(block["type"] == "thinking" for block in blocks):
        pieces = [piece for piece in pieces if piece.kind != "thinking"]
    calls, edited = list(sent.get("tool_calls") or []), []
    # Blocks are only ever added to the front or taken from it, so they pair up from the back.
    for piece in reversed(pieces):
        if not _is_content(piece, wire):
            edited.append(piece.saying(calls.pop()["function"]["arguments"]) if piece.kind == "call" else piece)
        elif blocks:
            block = blocks.pop()
            edited.append(piece if block == _block(piece, parcel, wire) else _as_in(block, piece))
    return [*(Piece("text", block["text"]) for block in blocks), *reversed(edited)]


def blocks_of(holder: Raw) -> list[Raw]:
    content = holder.get("content") or []
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)


def result_in(raw: Raw) -> Raw | None:
    if raw["role"] == "tool":
        return raw
    content = raw["content"]
    return content[0] if content and isinstance(content, list) and content[0]["type"] == "tool_result" else None


def one_result_each(raw: Raw) -> list[Raw]:
    """The core puts its stand-in for a missing Anthropic result into the message of another result."""
    if raw["role"] == "user" and result_in(raw) and len(raw["content"]) > 1:
        return [raw | {"content": [block]} for block in raw["content"]]
    return [raw]


def _is_content(piece: Piece, wire: Format) -> bool:
    """Empty text is left out: a framework may hang a signature or a cache mark on it."""
    if piece.kind in ("call", "thinking"):
        return wire is ANTHROPIC
    return piece.kind != "text" or bool(piece.text)


def _as_in(block: Raw, piece: Piece) -> Piece:
    if piece.kind in _MEDIA:
        return Piece("text", block["text"])
    if piece.kind == "call":
        return piece.saying(as_text(block["input"]) if _object_in(piece.text) is not None else block["input"]["text"])
    return piece.saying(block["text"] if "text" in block else block["content"][0]["text"])


def _block(piece: Piece, parcel: Parcel, wire: Format) -> Raw:
    if piece.kind == "text" or (piece.kind == "data" and parcel.role == "tool"):
        return {"type": "text", "text": piece.text}
    if piece.kind == "data":
        # In this shape it is masked, but never taken for the user's own words.
        return {"type": "search_result", "content": [{"type": "text", "text": piece.text}]}
    if piece.kind == "call":
        given = _object_in(piece.text)
        arguments = {"text": piece.text} if given is None else given
        return {"type": "tool_use", "id": piece.id, "name": piece.name, "input": arguments}
    if piece.kind == "thinking":
        return {"type": "thinking", "thinking": piece.text, "signature": piece.seal}
    if piece.kind == "opaque":
        return _opaque(piece)
    if wire is ANTHROPIC:
        return {"type": "image" if piece.kind == "picture" else "document", "source": {"data": piece.text}}
    if piece.kind == "picture":
        return {"type": "image_url", "image_url": {"url": piece.text}}
    if piece.kind == "audio":
        return {"type": "input_audio", "input_audio": {"data": piece.text}}
    return {"type": "file", "file": {"file_data": piece.text}}


def _opaque(piece: Piece) -> Raw:
    """A provider's own call is named so that the core keeps it with a result that comes in a later message."""
    if piece.id and piece.name == "call":
        return {"type": "server_tool_use", "id": piece.id, "data": piece.text}
    return {"type": "opaque", "data": piece.text} | ({"tool_use_id": piece.id} if piece.id else {})


def _object_in(arguments: str) -> Raw | None:
    with suppress(ValueError):
        if isinstance(parsed := json.loads(arguments), dict):
            return parsed
    return None
