"""Anthropic caches only where a request says so. These marks go on requests whose caller set none."""

from typing import Any

from turnfold.messages import Raw

_MARK = {"cache_control": {"type": "ephemeral"}}
_UNMARKABLE = ("thinking", "redacted_thinking")


def with_cache_marks(body: Raw, has_memory: bool) -> Raw:
    """A copy that marks the end of the system prompt, the memory and the last block."""
    if _has_mark([body, body.get("tools"), body.get("system"), body["messages"]]):
        return body
    marked = body | {"messages": list(body["messages"])}
    if body.get("system"):
        marked["system"] = _marked(body["system"], -1)
    if messages := marked["messages"]:
        if has_memory:
            messages[0] = messages[0] | {"content": _marked(messages[0].get("content"), 0)}
        messages[-1] = messages[-1] | {"content": _marked(messages[-1].get("content"), -1)}
    return marked


def _has_mark(item: Any) -> bool:
    if isinstance(item, list):
        return any(map(_has_mark, item))
    return isinstance(item, dict) and (bool(item.get("cache_control")) or _has_mark(item.get("content")))


def _marked(content: Any, which: int) -> Any:
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else list(content or [])
    places = [at for at, block in enumerate(blocks) if _can_carry_mark(block)]
    if not places:
        return content
    blocks[places[which]] = blocks[places[which]] | _MARK
    return blocks


def _can_carry_mark(block: Raw) -> bool:
    is_blank = block.get("type") == "text" and not str(block.get("text")).strip()
    return not is_blank and block.get("type") not in _UNMARKABLE
