"""Restores masked values in LangChain's token streams.

Tokens reach the application through callback handlers, past any middleware. For the length of one model call, each
handler that feeds a stream is replaced by a twin that is given restored tokens. Tracers keep seeing masks.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from copy import copy
from inspect import iscoroutinefunction
from typing import Any

from langchain_core.callbacks import BaseCallbackManager
from langchain_core.messages import AIMessageChunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, LLMResult
from langchain_core.runnables.config import var_child_runnable_config

from turnfold.adapters.langchain.messages import DIALECT
from turnfold.privacy import Masker, StreamRestorer

_Calls = Iterator[tuple[Any, dict[str, Any]]]
"""What to call a handler with: its first argument, and the others."""
_DELTA_KEYS = {"text-delta": "text", "tool-call-delta": "args"}


@contextmanager
def restoring_streams(masker: Masker) -> Iterator[None]:
    config = var_child_runnable_config.get()
    if not (masker.values and config and isinstance(manager := config.get("callbacks"), BaseCallbackManager)):
        yield
        return
    manager = manager.copy()
    # Only the handlers behind `stream` and `astream_events` can tap an output.
    twins = {id(each): _twin(each, masker) for each in manager.handlers if hasattr(each, "tap_output_aiter")}
    manager.handlers = [twins.get(id(each), each) for each in manager.handlers]
    manager.inheritable_handlers = [twins.get(id(each), each) for each in manager.inheritable_handlers]
    token = var_child_runnable_config.set({**config, "callbacks": manager})
    try:
        yield
    finally:
        var_child_runnable_config.reset(token)


def _twin(handler: Any, masker: Masker) -> Any:
    twin, restorer = copy(handler), _Restorer(masker)
    for name in ("on_llm_new_token", "on_stream_event", "on_llm_end"):
        setattr(twin, name, _relay(getattr(handler, name), getattr(restorer, name)))
    return twin


def _relay(method: Callable[..., Any], restore: Callable[..., _Calls]) -> Callable[..., Any]:
    def relay(*args: Any, **kwargs: Any) -> None:
        for first, others in restore(*args, **kwargs):
            method(first, **others)

    async def arelay(*args: Any, **kwargs: Any) -> None:
        for first, others in restore(*args, **kwargs):
            await method(first, **others)

    return arelay if iscoroutinefunction(method) else relay


class _Restorer:
    def __init__(self, masker: Masker) -> None:
        self._masker = masker
        self._runs: dict[tuple[Hashable, str, Any], StreamRestorer] = {}
        """By the model's run, the kind of delta, and the index of its block or call."""

    def on_llm_new_token(self, token: Any, *, chunk: Any = None, **others: Any) -> _Calls:
        message, run = getattr(chunk, "message", None), others["run_id"]
        if not isinstance(message, AIMessageChunk):
            yield token, others | {"chunk": chunk}
            return
        content = message.content
        if isinstance(content, str):
            content = self._feed((run, "content", None), content)
        else:
            content = [self._block(run, block) for block in content]
        calls = [
            call | {"args": self._feed((run, "call", call["index"]), call["args"])} if call["args"] else call
            for call in message.tool_call_chunks
        ]
        chunks = [_chunk(message, content=content, tool_call_chunks=calls)]
        if message.chunk_position == "last":
            chunks[0].chunk_position = None
            chunks += [_late(message.id, kind, index, held) for kind, index, held in self._flush(run)]
            chunks[-1].chunk_position = "last"
        for each in chunks:
            yield (
                each.content,
                others | {"chunk": ChatGenerationChunk(message=each, generation_info=chunk.generation_info)},
            )

    def on_stream_event(self, event: dict[str, Any], **others: Any) -> _Calls:
        run, index, delta = others["run_id"], event.get("index"), event.get("delta") or {}
        if key := _DELTA_KEYS.get(delta.get("type", "")):
            event = event | {"delta": delta | {key: self._feed((run, delta["type"], index), delta[key])}}
        elif event["event"] == "content-block-finish":
            for kind, _, held in self._flush(run, index):
                late = {"type": kind, _DELTA_KEYS[kind]: held}
                yield {"event": "content-block-delta", "index": index, "delta": late}, others
            if event["content"].get("type") in ("text", "tool_call"):
                event = event | {"content": self._masker.restore_data(event["content"])}
        yield event, others

    def on_llm_end(self, response: LLMResult, **others: Any) -> _Calls:
        generations = [[self._generation(each) for each in choices] for choices in response.generations]
        yield response.model_copy(update={"generations": generations}), others

    def _generation(self, generation: Any) -> Any:
        if not isinstance(generation, ChatGeneration):
            return generation
        message = DIALECT.restored(generation.message, self._masker)
        return generation.model_copy(update={"message": message, "text": self._masker.restore(generation.text)})

    def _block(self, run: Hashable, block: Any) -> Any:
        if isinstance(block, dict) and block.get("type") == "text" and block.get("text"):
            return block | {"text": self._feed((run, "block", block.get("index")), block["text"])}
        return block

    def _feed(self, name: tuple[Hashable, str, Any], text: str) -> str:
        if name not in self._runs:
            self._runs[name] = self._masker.stream()
        return self._runs[name].feed(text)

    def _flush(self, run: Hashable, index: int | None = None) -> list[tuple[str, Any, str]]:
        ended = [name for name in self._runs if name[0] == run and index in (None, name[2])]
        return [(name[1], name[2], held) for name in ended if (held := self._runs.pop(name).flush())]


def _chunk(message: AIMessageChunk, **update: Any) -> AIMessageChunk:
    """Built anew, since its parsed calls derive from its chunks of calls."""
    fields: dict[str, Any] = dict(message) | {"tool_calls": [], "invalid_tool_calls": []} | update
    return type(message)(**fields)


def _late(message_id: str | None, kind: str, index: Any, text: str) -> AIMessageChunk:
    if kind == "call":
        call: Any = {"name": None, "args": text, "id": None, "index": index}
        return AIMessageChunk(content="", id=message_id, tool_call_chunks=[call])
    content: Any = text if kind == "content" else [{"type": "text", "text": text, "index": index}]
    return AIMessageChunk(content=content, id=message_id)
