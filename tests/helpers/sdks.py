"""One question through an official SDK, in each format, streamed or not."""

from dataclasses import dataclass
from functools import cache
from json import loads

import anthropic
import openai


@dataclass
class Answer:
    text: str
    arguments: dict | None = None
    thought: str = ""


@cache
def _sdk(kind, url, key):
    return kind(base_url=url, api_key=key, max_retries=0)


def said(format, role, text):
    """llama-server's Responses route wants each item's type."""
    return {"role": role, "content": text} | ({"type": "message"} if format == "responses" else {})


def ask(format, url, messages, *, stream=False, key="sk-test", max_tokens=100, on_text=lambda text: None, **fields):
    """`url` is the server's root. A streamed answer's text is what its deltas spelled."""
    url, fields, pieces = str(url).rstrip("/"), {"model": "fake"} | fields, []
    sdk = _sdk(anthropic.Anthropic, url, key) if format == "anthropic" else _sdk(openai.OpenAI, f"{url}/v1", key)
    if format == "chat":
        resource, fields = sdk.chat.completions, fields | {"messages": messages, "max_tokens": max_tokens}
    elif format == "responses":
        resource, fields = sdk.responses, fields | {"input": messages, "max_output_tokens": max_tokens}
    else:
        resource, fields = sdk.messages, fields | {"messages": messages, "max_tokens": max_tokens}
    if not stream:
        return _READERS[format](resource.create(**fields))
    # The Responses helper needs indexes that llama-server's events lack.
    with resource.create(**fields, stream=True) if format == "responses" else resource.stream(**fields) as events:
        for event in events:
            if event.type in ("content.delta", "response.output_text.delta", "text"):
                pieces.append(event.text if format == "anthropic" else event.delta)
                on_text(pieces[-1])
        if format == "chat":
            whole = events.current_completion_snapshot  # The final one raises when max_tokens cut the reply.
        else:
            whole = events.get_final_message() if format == "anthropic" else event.response
    answer = _READERS[format](whole)
    assert "".join(pieces) == answer.text, "the deltas and the final text differ"
    return answer


def _chat(reply):
    message = reply.choices[0].message
    arguments = loads(message.tool_calls[0].function.arguments) if message.tool_calls else None
    return Answer(message.content or "", arguments, getattr(message, "reasoning_content", ""))


def _responses(reply):
    items = {item.type: item for item in reply.output}
    arguments = loads(items["function_call"].arguments) if "function_call" in items else None
    return Answer(reply.output_text, arguments, items["reasoning"].summary[0].text if "reasoning" in items else "")


def _anthropic(reply):
    blocks = {block.type: block for block in reply.content}
    text, call, thinking = (blocks.get(kind) for kind in ("text", "tool_use", "thinking"))
    return Answer(text.text if text else "", call and call.input, thinking.thinking if thinking else "")


_READERS = {"chat": _chat, "responses": _responses, "anthropic": _anthropic}
