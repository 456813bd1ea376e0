"""Puts real values back into each provider's replies, whole or streamed.

Only speech and the arguments of the caller's own tools are restored: they are what gets masked again when the reply
comes back as history. Reasoning and a provider's own tools stay as the model wrote them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from typing import Any

from turnfold.formats import ANTHROPIC, CHAT, RESPONSES
from turnfold.messages import Raw
from turnfold.privacy.masks import Masker, StreamRestorer

Run = tuple[Hashable, ...]
"""Names one text, or one call's arguments, across the events that carry its pieces."""


class Replies(ABC):
    """Serves one reply."""

    def __init__(self, masker: Masker) -> None:
        self._masker = masker
        self._runs: dict[Run, tuple[StreamRestorer, Callable[[str], Raw]]] = {}

    @abstractmethod
    def whole(self, reply: Raw) -> Raw: ...

    @abstractmethod
    def events(self, event: Raw) -> list[Raw]:
        """The event, edited in place, after any that are needed to deliver text that was held back."""

    def end(self, ends: Callable[[Run], bool] = bool) -> list[Raw]:
        """Close some runs, by default all, and give events for what they still held."""
        closed = [self._runs.pop(run) for run in list(self._runs) if ends(run)]
        return [event_for(held) for restorer, event_for in closed if (held := restorer.flush())]

    def _feed(self, run: Run, holder: Raw, key: str, event_for: Callable[[str], Raw]) -> None:
        if run not in self._runs:
            self._runs[run] = (self._masker.stream(), event_for)
        holder[key] = self._runs[run][0].feed(holder[key])


class ChatReplies(Replies):
    def whole(self, reply: Raw) -> Raw:
        for choice in reply.get("choices") or []:
            choice["message"] = self._masker.restore_message(choice["message"], CHAT)
        return reply

    def events(self, event: Raw) -> list[Raw]:
        return [*(late for choice in event.get("choices") or [] for late in self._choice(event, choice)), event]

    def _choice(self, event: Raw, choice: Raw) -> list[Raw]:
        index, delta = choice.get("index"), choice.get("delta") or {}
        envelope = {key: value for key, value in event.items() if key != "usage"}

        def event_of(delta_for: Callable[[str], Raw]) -> Callable[[str], Raw]:
            return lambda text: (
                envelope | {"choices": [{"index": index, "delta": delta_for(text), "finish_reason": None}]}
            )

        fed = set()
        for name, holder, key, delta_for in _chat_pieces(delta):
            fed.add(run := (index, name))
            self._feed(run, holder, key, event_of(delta_for))
            if choice.get("finish_reason"):
                holder[key] += self._runs[run][0].flush()
        if choice.get("finish_reason"):
            return self.end(lambda run: run[0] == index)
        # Clients take the first call as the end of the text.
        return self.end(lambda run: run == (index, "content") and run not in fed) if delta.get("tool_calls") else []


def _chat_pieces(delta: Raw) -> Iterator[tuple[Hashable, Raw, str, Callable[[str], Raw]]]:
    """Each piece's run, where it stands, and how to write another delta of that run."""
    if _has_text(delta, "content"):
        yield "content", delta, "content", lambda text: {"content": text}
    if _has_text(delta.get("function_call"), "arguments"):
        yield "function_call", delta["function_call"], "arguments", lambda text: {"function_call": {"arguments": text}}
    for call in delta.get("tool_calls") or []:
        kind, key = ("custom", "input") if call.get("custom") else ("function", "arguments")
        if _has_text(call.get(kind), key):
            yield call.get("index"), call[kind], key, _call_delta(call.get("index"), kind, key)


def _call_delta(index: int, kind: str, key: str) -> Callable[[str], Raw]:
    return lambda text: {"tool_calls": [{"index": index, kind: {key: text}}]}


class ResponsesReplies(Replies):
    _WHOLE_TEXTS = (
        ("output_text", "text"),
        ("function_call_arguments", "arguments"),
        ("custom_tool_call_input", "input"),
    )

    def __init__(self, masker: Masker) -> None:
        super().__init__(masker)
        self._inserted = 0

    def whole(self, reply: Raw) -> Raw:
        if reply.get("output"):
            reply["output"] = [self._masker.restore_message(item, RESPONSES) for item in reply["output"]]
        return reply

    def events(self, event: Raw) -> list[Raw]:
        kind, item = str(event.get("type")), (event.get("output_index"), event.get("item_id"))
        late: list[Raw] = []
        for name, key in self._WHOLE_TEXTS:
            if kind == f"response.{name}.delta":
                self._feed((*item, event.get("content_index")), event, "delta", lambda text: event | {"delta": text})
            elif kind == f"response.{name}.done":
                late = self.end(lambda run: run[:2] == item)
                event[key] = self._masker.restore(event[key])
        if _has_text(event.get("part"), "text") and event["part"].get("type") == "output_text":
            event["part"]["text"] = self._masker.restore(event["part"]["text"])
        if kind == "response.output_item.done":
            late = self.end(lambda run: run[1] == event["item"].get("id"))
            event["item"] = self._masker.restore_message(event["item"], RESPONSES)
        if "response" in event:
            late = self.end()
            self.whole(event["response"])
        return self._numbered([*late, event])

    def _numbered(self, events: list[Raw]) -> list[Raw]:
        if isinstance(number := events[-1].get("sequence_number"), int):
            for offset, event in enumerate(events):
                event["sequence_number"] = number + self._inserted + offset
        self._inserted += len(events) - 1
        return events


class AnthropicReplies(Replies):
    def __init__(self, masker: Masker) -> None:
        super().__init__(masker)
        self._calls: set[int] = set()

    def whole(self, reply: Raw) -> Raw:
        return self._masker.restore_message(reply, ANTHROPIC)

    def events(self, event: Raw) -> list[Raw]:
        kind, index = event.get("type"), event.get("index", 0)
        if kind == "content_block_start":
            self._start(index, event["content_block"])
        elif kind == "content_block_delta":
            delta = event["delta"]
            key = "partial_json" if index in self._calls else "text"
            if _has_text(delta, key):
                self._feed((index,), delta, key, _block_delta(index, delta["type"], key))
        elif kind == "content_block_stop":
            return [*self.end(lambda run: run == (index,)), event]
        elif kind in ("message_delta", "message_stop", "error"):
            return [*self.end(), event]
        return [event]

    def _start(self, index: int, block: Raw) -> None:
        if block.get("type") == "tool_use":
            self._calls.add(index)
            if block.get("input"):
                block["input"] = self._masker.restore_data(block["input"])
        elif block.get("type") == "text" and _has_text(block, "text"):
            self._feed((index,), block, "text", _block_delta(index, "text_delta", "text"))


def _block_delta(index: int, kind: str, key: str) -> Callable[[str], Raw]:
    return lambda text: {"type": "content_block_delta", "index": index, "delta": {"type": kind, key: text}}


def _has_text(holder: Any, key: str) -> bool:
    return isinstance(holder, dict) and isinstance(holder.get(key), str) and bool(holder[key])
