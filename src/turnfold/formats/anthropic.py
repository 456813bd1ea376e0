"""Anthropic Messages."""

from collections.abc import Collection, Iterator

from turnfold.errors import InputError
from turnfold.formats import media
from turnfold.formats.base import (
    NO_RESULT,
    Format,
    Part,
    as_text,
    block_types,
    content_parts,
    known_role,
    sealed,
    slot,
)
from turnfold.messages import Raw, Role

_ROLES: dict[str, Role] = {"system": "system", "user": "user", "assistant": "assistant"}
_THINKING = {"thinking", "redacted_thinking"}
_TOOL_BLOCK = {"assistant": "tool_use", "user": "tool_result"}
_SERVER_CALLS = ("server_tool_use", "mcp_tool_use")
_OWN_BLOCKS = {"tool_use", "tool_result", "image", "document", *_SERVER_CALLS, *_THINKING}


class Anthropic(Format):
    name = "anthropic"

    def claims(self, raw: Raw) -> bool:
        return bool(block_types(raw) & _OWN_BLOCKS)

    def uses_tools(self, raw: Raw) -> bool:
        return bool(block_types(raw) & {"tool_use", "tool_result"})

    def role(self, raw: Raw) -> Role:
        role, types = known_role(raw, _ROLES), block_types(raw)
        if misplaced := types & {"tool_use", "tool_result"} - {_TOOL_BLOCK.get(role)}:
            raise InputError(f"a {min(misplaced)} block cannot stand in a message of the {role}")
        return "tool" if role == "user" and "tool_result" in types and "text" not in types else role

    def parts(self, raw: Raw) -> Iterator[Part]:
        return content_parts("text", raw, "content", _block)

    def answered(self, step: list[Raw], missing: Collection[str]) -> list[Raw]:
        blocks = [{"type": "tool_result", "tool_use_id": call_id, "content": NO_RESULT} for call_id in missing]
        if step[-1]["role"] == "user":
            return [*step[:-1], step[-1] | {"content": blocks + step[-1]["content"]}]
        return [*step, {"role": "user", "content": blocks}]

    def disowned(self, raw: Raw, orphans: Collection[str], label: str) -> Raw:
        kept = [b for b in raw["content"] if b.get("type") != "tool_result" or _answered_id(b) not in orphans]
        results = [block for block in kept if block.get("type") == "tool_result"]
        return raw | {"content": [*results, {"type": "text", "text": label}, *(b for b in kept if b not in results)]}

    def server_calls_after(self, raw: Raw, pending: frozenset[str]) -> frozenset[str]:
        if raw["role"] != "assistant" or not isinstance(raw.get("content"), list):
            return pending
        made = {str(block.get("id")) for block in raw["content"] if block.get("type") in _SERVER_CALLS}
        return (pending | made) - set(map(_answered_id, raw["content"]))

    def without_thinking(self, raw: Raw) -> Raw | None:
        if not block_types(raw) & _THINKING:
            return raw
        content = [block for block in raw["content"] if str(block.get("type")) not in _THINKING]
        return raw | {"content": content} if content else None


def _answered_id(block: Raw) -> str:
    return str(block.get("tool_use_id") or "")


def _block(block: Raw) -> Iterator[Part]:
    kind = str(block.get("type"))
    source = block["source"] if isinstance(block.get("source"), dict) else {}
    if kind == "tool_use":
        yield slot("call", block, "input", id=str(block.get("id") or ""), name=str(block.get("name") or ""))
    elif kind == "tool_result":
        failed = bool(block.get("is_error"))
        yield from content_parts("result", block, "content", _block, id=_answered_id(block), failed=failed)
    elif kind in _THINKING:
        yield sealed(block.get("thinking"), block.get("signature") or block.get("data"))
    elif kind == "image":
        yield Part("fixed", least_tokens=media.anthropic_picture(source.get("data")))
    elif kind == "document" and source.get("type") == "text":
        yield slot("document", source, "data")
    elif kind == "document" and source.get("type") != "content":
        yield Part("fixed", least_tokens=media.document(source.get("data")))
    else:
        yield Part("fixed", as_text(block))
