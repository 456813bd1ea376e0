"""OpenAI Responses items."""

from collections.abc import Collection, Iterator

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
    sealed,
    slot,
)
from turnfold.messages import Raw, Role

_ROLES: dict[str, Role] = {"system": "system", "developer": "system", "user": "user", "assistant": "assistant"}
_BLOCKS = {"input_text", "output_text", "input_image", "input_file"}
_ARGUMENT_KEYS = {"function_call": "arguments", "custom_tool_call": "input"}
_TEXT_OUTPUTS = ("function_call_output", "custom_tool_call_output", "apply_patch_call_output")


class Responses(Format):
    name = "responses"
    text_type = "input_text"

    def claims(self, raw: Raw) -> bool:
        return ("type" in raw and "role" not in raw) or bool(block_types(raw) & _BLOCKS)

    def uses_tools(self, raw: Raw) -> bool:
        return "call_id" in raw and "role" not in raw

    def role(self, raw: Raw) -> Role:
        # Only a message has text for its content, whatever type it gives itself.
        if _kind(raw) == "message" or isinstance(raw.get("content"), str):
            return known_role(raw, _ROLES)
        return "tool" if _answers(raw) else "assistant"

    def parts(self, raw: Raw) -> Iterator[Part]:
        kind, call_id = _kind(raw), str(raw.get("call_id") or "")
        if kind == "message":
            yield from content_parts("text", raw, "content", _block)
        elif kind in ("reasoning", "compaction"):
            blocks = [block for key in ("summary", "content") for block in objects(raw.get(key) or [], key)]
            yield sealed("\n".join(as_text(block.get("text")) for block in blocks), raw.get("encrypted_content"))
        elif kind in _ARGUMENT_KEYS:
            yield slot("call", raw, _ARGUMENT_KEYS[kind], id=call_id, name=str(raw.get("name") or ""))
        elif kind in _TEXT_OUTPUTS:
            yield from content_parts("result", raw, "output", _block, id=call_id)
        elif answered := _answers(raw):
            yield from _typed_output(raw, answered)
        elif call_id or kind == "mcp_approval_request":
            action = raw.get("action") or raw.get("operation") or raw
            yield Part("call", as_text(action), id=call_id or str(raw.get("id")), name=kind.removesuffix("_call"))
        elif kind == "image_generation_call":
            yield Part("fixed", least_tokens=media.openai_picture(raw.get("result"), None))
        else:
            yield Part("fixed", as_text(raw))

    def answered(self, step: list[Raw], missing: Collection[str]) -> list[Raw]:
        calls = {str(raw.get("call_id") or raw.get("id") or ""): raw for raw in step if not _answers(raw)}
        unanswered = [calls[call_id] for call_id in missing if call_id in calls]
        placeholders = [
            {"type": f"{_kind(raw)}_output", "call_id": raw.get("call_id"), "output": NO_RESULT}
            for raw in unanswered
            if _kind(raw) in _ARGUMENT_KEYS
        ]
        # Other tools' outputs have shapes that no placeholder can honestly fill, so their calls go.
        dropped = [raw for raw in unanswered if _kind(raw) not in _ARGUMENT_KEYS]
        kept = self.after_edit([raw for raw in step if raw not in dropped]) if dropped else step
        return kept + placeholders

    def after_edit(self, step: list[Raw]) -> list[Raw]:
        """The server replays its own copy of an item that keeps its id, and reasoning cannot stand without that id."""
        editable = ("message", "shell_call", "apply_patch_call", *_ARGUMENT_KEYS)
        return [
            {key: raw[key] for key in raw if key != "id"} if "id" in raw and _kind(raw) in editable else raw
            for raw in step
            if _kind(raw) in editable or raw.get("call_id") or _answers(raw)
        ]


def _kind(raw: Raw) -> str:
    return "message" if "role" in raw and "content" in raw else str(raw.get("type") or "message")


def _answers(raw: Raw) -> str:
    """The id of the call that this item answers, if it is a result."""
    if _kind(raw).endswith("_output"):
        return str(raw.get("call_id") or raw.get("id") or "?")
    return str(raw.get("approval_request_id") or "") if _kind(raw) == "mcp_approval_response" else ""


def _typed_output(raw: Raw, call_id: str) -> Iterator[Part]:
    """Shell and computer results have fixed fields, of which only the streams may be cut."""
    output = raw.get("output")
    if isinstance(output, str):
        yield slot("result", raw, "output", id=call_id)
    elif isinstance(output, dict) and "image_url" in output:
        yield Part("result", id=call_id, least_tokens=media.openai_picture(output["image_url"], None))
    elif isinstance(output, list) and output and all(isinstance(run, dict) and "stdout" in run for run in output):
        for run in output:
            yield from (slot("result", run, stream, id=call_id) for stream in ("stdout", "stderr"))
            yield Part("fixed", as_text(run.get("outcome")))
    else:
        yield Part("result", as_text(raw), id=call_id)


def _block(block: Raw) -> Iterator[Part]:
    if block.get("type") == "input_image":
        yield Part("fixed", least_tokens=media.openai_picture(block.get("image_url"), block.get("detail")))
    elif block.get("type") == "input_file":
        yield Part("fixed", least_tokens=media.document(block.get("file_data")))
    else:
        yield Part("fixed", as_text(block))
