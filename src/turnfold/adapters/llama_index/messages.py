"""Takes LlamaIndex's messages apart and puts them together."""

from collections.abc import Iterator
from typing import Any

from llama_index.core.base.llms.types import ChatMessage, MessageRole, TextBlock

from turnfold.adapters.parcels import Dialect, Parcel, Piece, arguments_like, media_kind
from turnfold.formats.base import as_text
from turnfold.formats.decode import plain
from turnfold.messages import Role

_ROLES: dict[MessageRole, Role] = {
    MessageRole.SYSTEM: "system",
    MessageRole.DEVELOPER: "system",
    MessageRole.USER: "user",
    MessageRole.TOOL: "tool",
    MessageRole.FUNCTION: "tool",
}
_MEDIA_FIELDS = {"image": "image", "audio": "audio", "video": "video", "document": "data"}


class LlamaIndexDialect(Dialect[ChatMessage]):
    def state(self, message: ChatMessage) -> Any:
        fields = message.__dict__
        blocks, extras = fields["blocks"], fields["additional_kwargs"]
        content = blocks[0].__dict__ if len(blocks) == 1 else [block.__dict__ for block in blocks]
        if not extras:
            return fields["role"], content
        calls = _calls_without_blocks(message) if "tool_calls" in extras else ()
        return fields["role"], content, extras.get("tool_call_id"), calls

    def read(self, message: ChatMessage) -> Parcel:
        role = _ROLES.get(message.role, "assistant")
        pieces = [*(_piece(block, role) for block in message.blocks), *_older_calls(message)]
        return Parcel(role, pieces, call_id=str(message.additional_kwargs.get("tool_call_id") or ""))

    def rebuilt(self, message: ChatMessage, pieces: list[Piece], *, excerpted: bool = False) -> ChatMessage:
        older = [piece for piece in pieces if isinstance(piece.source, dict)]
        blocks = [_block(piece, excerpted) for piece in pieces if not isinstance(piece.source, dict)]
        extras = dict(message.additional_kwargs)
        if any(piece.edited for piece in older):
            extras["tool_calls"] = [
                piece.source | {"function": piece.source["function"] | {"arguments": piece.text}} for piece in older
            ]
        return message.model_copy(update={"blocks": blocks, "additional_kwargs": extras})

    def user_message(self, text: str) -> ChatMessage:
        return ChatMessage(role="user", content=text)

    def result(self, call_id: str, tool_name: str, text: str) -> ChatMessage:
        return ChatMessage(role="tool", content=text, additional_kwargs={"tool_call_id": call_id})


def _calls_without_blocks(message: ChatMessage) -> Any:
    """Histories and integrations from before `ToolCallBlock` keep calls here alone, in OpenAI's shape."""
    calls = message.additional_kwargs.get("tool_calls")
    return () if not calls or any(block.block_type == "tool_call" for block in message.blocks) else plain(calls)


def _older_calls(message: ChatMessage) -> Iterator[Piece]:
    for call in _calls_without_blocks(message):
        if function := call.get("function"):
            arguments = as_text(function.get("arguments") or "")
            yield Piece("call", arguments, call, id=str(call.get("id") or ""), name=function.get("name") or "")


def _piece(block: Any, role: Role) -> Piece:
    kind = block.block_type
    if kind in ("text", "cache"):
        return Piece("text", getattr(block, "text", ""), block)
    if kind == "tool_call":
        return Piece("call", as_text(block.tool_kwargs), block, id=block.tool_call_id or "", name=block.tool_name)
    if kind == "thinking":
        extras = block.additional_information
        seal = extras.get("signature") or extras.get("encrypted_content") or ""
        return Piece("thinking", block.content or "", block, seal=str(seal))
    if kind in _MEDIA_FIELDS:
        # These blocks hold their bytes as base64.
        data = getattr(block, _MEDIA_FIELDS[kind])
        return Piece(media_kind(kind), data.decode() if isinstance(data, bytes) else str(block.url or ""), block)
    return Piece("opaque" if role == "assistant" else "data", block.model_dump_json(), block)


def _block(piece: Piece, excerpted: bool) -> Any:
    block = piece.source
    if block is not None and not piece.edited:
        return block
    if piece.kind == "call":
        return block.model_copy(update={"tool_kwargs": arguments_like(block.tool_kwargs, piece.text)})
    if piece.kind == "data" and not excerpted:
        return block.model_validate_json(piece.text)
    return TextBlock(text=piece.text)
