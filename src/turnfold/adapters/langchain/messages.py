"""Takes LangChain's messages apart and puts them together, in its standard blocks and in the providers' own."""

from collections.abc import Iterator
from operator import itemgetter
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from turnfold.adapters.parcels import Dialect, Kind, Parcel, Piece, arguments_like, media_kind
from turnfold.formats.base import as_text
from turnfold.messages import Role

_CALL_BLOCKS = {"tool_use": "input", "tool_call": "args", "invalid_tool_call": "args", "function_call": "arguments"}
"""Blocks that repeat one of the message's calls, with the key of their arguments."""
_THINKING = ("thinking", "redacted_thinking", "reasoning", "reasoning_content")
_MEDIA = ("image", "image_url", "input_image", "audio", "input_audio", "video", "media", "file", "input_file")
_MEDIA_KEYS = ("base64", "data", "file_data", "url", "image_url", "input_audio", "file", "source")
_SEALS = ("signature", "encrypted_content", "data")
_REASONING_FIELDS = ("reasoning_content", "reasoning", "reasoning_details")
_AI_STATE = itemgetter("content", "name", "additional_kwargs", "tool_calls", "invalid_tool_calls")
_ROLES: dict[str, Role] = {"system": "system", "developer": "system", "assistant": "assistant", "ai": "assistant"}


class LangChainDialect(Dialect[BaseMessage]):
    def state(self, message: BaseMessage) -> Any:
        fields = message.__dict__
        kind = fields["type"]
        if kind == "ai":
            return _AI_STATE(fields)
        if kind == "tool":
            return fields["content"], fields["tool_call_id"], fields["status"]
        return (fields["content"], fields["name"]) if kind == "human" else fields

    def read(self, message: BaseMessage) -> Parcel:
        role = _role(message)
        beside = list(_beside_content(message)) if isinstance(message, AIMessage) else []
        calls = {piece.id for piece in beside if piece.kind == "call"}
        blocks = [message.content] if isinstance(message.content, str) else message.content
        pieces = [_piece(block, role, calls) for block in blocks]
        if isinstance(message, ToolMessage):
            return Parcel(role, pieces, call_id=message.tool_call_id, failed=message.status == "error")
        return Parcel(role, pieces + beside, name=message.name or "")

    def rebuilt(self, message: BaseMessage, pieces: list[Piece], *, excerpted: bool = False) -> BaseMessage:
        edited = {piece.id: piece.text for piece in pieces if piece.kind == "call" and piece.edited}
        inside = [piece for piece in pieces if piece.kind != "call" and piece.name != "field"]
        blocks = [_block(piece, edited, excerpted) for piece in inside]
        update: dict[str, Any] = {"content": blocks}
        if isinstance(message.content, str):
            update["content"] = "\n\n".join(piece.text for piece in inside if piece.text)
        elif excerpted and message.response_metadata.get("model_provider") == "openai":
            update["content"] = list(_without_item_ids(blocks))
        if isinstance(message, AIMessage) and edited:
            calls = iter(piece for piece in pieces if piece.kind == "call")
            for field in ("tool_calls", "invalid_tool_calls"):
                update[field] = [_call(next(calls)) for _ in getattr(message, field)]
        return message.model_copy(update=update)

    def renamed(self, message: BaseMessage, name: str) -> BaseMessage:
        return message.model_copy(update={"name": name})

    def user_message(self, text: str) -> BaseMessage:
        return HumanMessage(text)

    def result(self, call_id: str, tool_name: str, text: str) -> BaseMessage:
        return ToolMessage(text, tool_call_id=call_id, name=tool_name)


DIALECT = LangChainDialect()


def _role(message: BaseMessage) -> Role:
    if isinstance(message, ToolMessage):
        return "tool"
    if isinstance(message, AIMessage):
        return "assistant"
    return "system" if isinstance(message, SystemMessage) else _ROLES.get(getattr(message, "role", ""), "user")


def _beside_content(message: AIMessage) -> Iterator[Piece]:
    for call in (*message.tool_calls, *message.invalid_tool_calls):
        arguments = as_text("" if call["args"] is None else call["args"])
        yield Piece("call", arguments, call, id=str(call["id"] or ""), name=call["name"] or "")
    for field in _REASONING_FIELDS:
        if reasoning := message.additional_kwargs.get(field):
            yield Piece("opaque", as_text(reasoning), name="field")


def _piece(block: Any, role: Role, calls: set[str]) -> Piece:
    if isinstance(block, str):
        return Piece("text", block, block)
    kind = str(block.get("type"))
    if kind in ("text", "input_text", "output_text"):
        return Piece("text", block.get("text") or "", block)
    if kind in _CALL_BLOCKS and _call_id(block) in calls:
        return Piece("text", "", block)
    if kind in _THINKING:
        text = block.get("thinking") or block.get("reasoning") or block.get("summary") or block.get(kind) or ""
        fields = block | (block.get("extras") or {})
        return Piece("thinking", as_text(text), block, seal=next((str(fields[k]) for k in _SEALS if k in fields), ""))
    source = block.get("source")
    is_text = "text" in block or (isinstance(source, dict) and source.get("type") in ("text", "content"))
    if (kind in _MEDIA or kind == "document") and not is_text:
        media: Kind = media_kind(str(block.get("mime_type") or kind.removeprefix("input_")))
        return Piece(media, _media_data(block), block)
    if role != "assistant":
        return Piece("data", as_text(block), block)
    if kind in ("server_tool_use", "mcp_tool_use", "server_tool_call"):
        return Piece("opaque", as_text(block), block, id=str(block.get("id") or ""), name="call")
    return Piece("opaque", as_text(block), block, id=str(block.get("tool_use_id") or block.get("tool_call_id") or ""))


def _media_data(holder: Any) -> str:
    if not isinstance(holder, dict):
        return holder if isinstance(holder, str) else ""
    return next((_media_data(holder[key]) for key in _MEDIA_KEYS if holder.get(key)), "")


def _call_id(block: dict[str, Any]) -> str:
    return str(block.get("call_id") or block.get("id") or "")


def _block(piece: Piece, edited_calls: dict[str, str], excerpted: bool) -> Any:
    block = piece.source
    if isinstance(block, dict) and block.get("type") in _CALL_BLOCKS and _call_id(block) in edited_calls:
        key = _CALL_BLOCKS[block["type"]]
        whole = {name: value for name, value in block.items() if name != "partial_json"}
        return whole | {key: arguments_like(block.get(key), edited_calls[_call_id(block)])}
    if block is not None and not piece.edited:
        return block
    if isinstance(block, str):
        return piece.text
    if piece.kind == "data" and not excerpted:
        return arguments_like(block, piece.text)
    return block | {"text": piece.text} if piece.kind == "text" and block else {"type": "text", "text": piece.text}


def _call(piece: Piece) -> Any:
    return piece.source | {"args": arguments_like(piece.source["args"], piece.text)} if piece.edited else piece.source


def _without_item_ids(blocks: list[Any]) -> Iterator[Any]:
    """The Responses API replays its own copy of an item that keeps its id, and reasoning cannot stand without it."""
    for block in blocks:
        kind = block.get("type") if isinstance(block, dict) else None
        if kind in ("text", "function_call"):
            yield {key: value for key, value in block.items() if key != "id"}
        elif kind == "tool_call":
            yield {key: value for key, value in block.items() if key != "extras"}
        elif kind != "reasoning":
            yield block
