"""OpenAI Chat Completions, and the many APIs that copy it."""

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
    objects,
    slot,
)
from turnfold.messages import Raw, Role

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
    "tool": "tool",
    "function": "tool",
}
_FIXED_FIELDS = ("reasoning_content", "reasoning", "reasoning_details", "refusal")
_OWN_FIELDS = ("tool_calls", "function_call", *_FIXED_FIELDS)
_OWN_BLOCKS = {"image_url", "input_audio", "file"}


class Chat(Format):
    name = "chat"
    joins_outputs = False

    def claims(self, raw: Raw) -> bool:
        return self.uses_tools(raw) or any(map(raw.__contains__, _OWN_FIELDS)) or bool(block_types(raw) & _OWN_BLOCKS)

    def uses_tools(self, raw: Raw) -> bool:
        return bool(raw.get("tool_calls")) or raw.get("role") in ("tool", "function")

    def role(self, raw: Raw) -> Role:
        return known_role(raw, _ROLES)

    def parts(self, raw: Raw) -> Iterator[Part]:
        if raw["role"] in ("tool", "function"):
            # The older function calls have no id: their results name the function.
            call_id = raw.get("tool_call_id" if raw["role"] == "tool" else "name")
            yield from content_parts("result", raw, "content", _block, id=str(call_id or ""))
            return
        yield from content_parts("text", raw, "content", _block)
        if raw["role"] != "assistant":
            return
        for field in _FIXED_FIELDS:
            if raw.get(field):
                yield Part("fixed", as_text(raw[field]))
        if function := raw.get("function_call"):
            yield _call(function, None)
        for call in objects(raw.get("tool_calls") or [], "tool_calls"):
            yield _call(call.get("function") or call.get("custom"), str(call.get("id") or ""))

    def takes_two_user_messages(self, call_id: str) -> bool:
        """The large hosted APIs do. A template such as Mistral's does not, and its servers make other ids."""
        return call_id.startswith(("call_", "toolu_"))

    def answered(self, step: list[Raw], missing: Collection[str]) -> list[Raw]:
        if step[0].get("function_call"):
            return step
        return step + [{"role": "tool", "tool_call_id": call_id, "content": NO_RESULT} for call_id in missing]


def _call(function: object, call_id: str | None) -> Part:
    if not isinstance(function, dict):
        raise InputError("a tool call has no function")
    name = str(function.get("name") or "")
    key = "input" if "input" in function else "arguments"
    return slot("call", function, key, id=name if call_id is None else call_id, name=name)


def _block(block: Raw) -> Iterator[Part]:
    kind = str(block.get("type"))
    body = block.get(kind)
    fields = body if isinstance(body, dict) else {"url": body}
    if kind == "image_url":
        yield Part("fixed", least_tokens=media.openai_picture(fields.get("url"), fields.get("detail")))
    elif kind == "file":
        yield Part("fixed", least_tokens=media.document(fields.get("file_data")))
    elif kind == "input_audio":
        yield Part("fixed", least_tokens=media.audio(fields.get("data")))
    else:
        yield Part("fixed", as_text(block))
