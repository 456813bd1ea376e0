"""What the providers demand of a request, and what it costs. Written apart from the package, so as to check it."""

import base64
import json
import math
import struct
from itertools import groupby

from turnfold.text.tokens import encoding

FORMATS = ("chat", "responses", "anthropic")
THINKING = ("thinking", "redacted_thinking")


def problems(messages, format="chat"):
    """Every rule that this request breaks. It must end where a model would be called."""
    messages = [_as_dict(message) for message in messages]
    found = [f"{at}: a timestamp is left" for at, message in enumerate(messages) if "timestamp" in message]
    body = _after_prompt(messages)
    if not body or body[0].get("role") != "user":
        found.append("it does not open with a user message")
    return found + list({"chat": _chat, "responses": _responses, "anthropic": _anthropic}[format](body))


def assert_valid(messages, format="chat", *, alternates=True):
    """Only some local templates need the speakers to alternate, which a damaged history cannot be made to do."""
    found = [problem for problem in problems(messages, format) if alternates or "twice in a row" not in problem]
    assert not found, found


def assert_untouched_reasoning(view, history, format):
    """Signed or encrypted blocks are the history's own, in order, with no gap; reasoning keeps the item after it."""
    given, kept = _sealed(history), _sealed(view)
    assert all(block in given for block in kept), "a signed block was edited"
    if format == "anthropic":
        assert kept == given[len(given) - len(kept) :], "thinking was removed from the middle"
    if format == "responses":
        ids = [item.get("id") for item in history]
        kept_ids = [item.get("id") for item in view]
        for at, item in enumerate(history):
            if item.get("type") == "reasoning":
                assert (item["id"] in kept_ids) == (ids[at + 1] in kept_ids), "reasoning lost its item, or the reverse"
        for item in view:
            if item.get("id"):
                original = {key: value for key, value in history[ids.index(item["id"])].items() if key != "timestamp"}
                assert item == original, "an edited item kept its id, so the server would replay the original"


def recount(messages, format="chat", *, system=None, tools=None):
    """The o200k size of a request, by the stated rule, with no margin. It knows the pictures of `histories`."""
    total = 3 + (_tokens(json.dumps(tools, ensure_ascii=False)) if tools else 0)
    for message in [*([{"content": system}] if system else []), *map(_as_dict, messages)]:
        total += 4 + _tokens(message.get("name")) + _tokens(message.get("reasoning_content"))
        for key in ("content", "output", "summary", "arguments"):
            total += _content(message.get(key), format)
        for call in message.get("tool_calls") or []:
            total += _tokens(call["function"]["name"]) + _tokens(call["function"]["arguments"])
    return total


def text_of(messages):
    """All of a request as one string, to search in."""
    return "\n".join(_strings([_as_dict(message) for message in messages]))


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)


def _as_dict(message):
    return message if isinstance(message, dict) else message.model_dump(mode="json", exclude_unset=True)


def _after_prompt(messages):
    start = next((at for at, m in enumerate(messages) if m.get("role") not in ("system", "developer")), len(messages))
    return messages[start:]


def _blocks(message):
    content = message.get("content")
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def _sealed(messages):
    blocks = (block for message in messages for block in (message, *_blocks(message)))
    kept = (block for block in blocks if block.get("type") in (*THINKING, "reasoning"))
    return [{key: value for key, value in block.items() if key != "timestamp"} for block in kept]


def _chat(messages):
    waiting, speaker = [], None
    for at, message in enumerate(messages):
        role = message["role"]
        if role == "tool":
            if message.get("tool_call_id") in waiting:
                waiting.remove(message["tool_call_id"])
            else:
                yield f"{at}: a result without its call"
            continue
        if waiting:
            yield f"{at}: calls without a result: {waiting}"
        waiting = [call["id"] for call in message.get("tool_calls") or []]
        if message.get("tool_calls") == []:
            yield f"{at}: tool_calls is empty"
        if not waiting and message.get("content") is None:
            yield f"{at}: no content"
        if role == "system":
            yield f"{at}: a second system message"
        if not waiting:
            if role == speaker:
                yield f"{at}: {role} speaks twice in a row"
            speaker = role
    if waiting:
        yield f"calls without a result at the end: {waiting}"


def _responses(items):
    waiting = []
    for at, item in enumerate(items):
        kind = item.get("type", "message")
        if kind.endswith("_output"):
            if item["call_id"] in waiting:
                waiting.remove(item["call_id"])
            else:
                yield f"{at}: an output without its call"
        elif "call_id" in item:
            waiting.append(item["call_id"])
        elif kind == "reasoning":
            following = items[at + 1] if at + 1 < len(items) else {}
            if not following.get("id") or following.get("role") == "user":
                yield f"{at}: reasoning without the item that followed it"
            if "summary" not in item:
                yield f"{at}: reasoning without its summary"
        elif kind == "message" and isinstance(item["content"], list):
            wanted = "output_text" if item["role"] == "assistant" else "input_text"
            if any("text" in block and block["type"] != wanted for block in item["content"]):
                yield f"{at}: text blocks must be {wanted}"
    if waiting:
        yield f"calls without an output: {waiting}"


def _anthropic(messages):
    waiting, server_calls, marks = [], [], 0
    for at, (role, neighbours) in enumerate(groupby(messages, lambda message: message["role"])):
        merged = list(neighbours)
        blocks = [block for message in merged for block in _blocks(message)]
        kinds = [block["type"] for block in blocks]
        answers = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        if role not in ("user", "assistant", "system") or any(set(m) != {"role", "content"} for m in merged):
            yield f"{at}: an unknown role or field"
        if not all(map(_blocks, merged)) or any(b["type"] == "text" and not b["text"].strip() for b in blocks):
            yield f"{at}: empty content"
        if sorted(answers) != sorted(waiting):
            yield f"{at}: results {answers} for calls {waiting}"
        if kinds[: len(answers)] != ["tool_result"] * len(answers):
            yield f"{at}: results must come first"
        waiting = [block["id"] for block in blocks if block["type"] == "tool_use"]
        for block in blocks:
            marks += "cache_control" in block
            if block["type"] == "tool_use" and not isinstance(block["input"], dict):
                yield f"{at}: a call's input must be an object"
            if block["type"] == "server_tool_use":
                server_calls.append(block["id"])
            elif block["type"].endswith("_tool_result") and block["tool_use_id"] not in server_calls:
                yield f"{at}: a server tool's result without its call"
    if waiting:
        yield f"calls without a result at the end: {waiting}"
    if marks > 4:
        yield "more than four cache_control marks"
    if messages and messages[-1]["role"] == "assistant":
        yield "it ends with a prefill"


def _tokens(text):
    return len(encoding().encode_ordinary(text)) if text else 0


def _content(content, format):
    if not isinstance(content, list):
        return _tokens(content)
    total = 0
    for block in content:
        total += _tokens(block.get("text")) + _tokens(block.get("thinking")) + _tokens(block.get("name"))
        if "input" in block:
            total += _tokens(json.dumps(block["input"], ensure_ascii=False))
        if block["type"] == "tool_result":
            total += _content(block.get("content"), format)
        if "image" in block["type"]:
            total += _picture(block, format)
    return total


def _picture(block, format):
    data = next(text for text in _strings(block) if "iVBOR" in text)
    width, height = struct.unpack(">II", base64.b64decode(data[data.index("iVBOR") :])[16:24])
    patch = 28 if format == "anthropic" else 32
    return math.ceil(width / patch) * math.ceil(height / patch)
