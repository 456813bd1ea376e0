"""The log: messages in order, numbered by turn, and grouped into the steps that a cut may not split."""

from bisect import bisect_left
from dataclasses import dataclass, field, replace

from turnfold.formats.base import Format
from turnfold.messages import Call, Message


@dataclass(slots=True)
class Step:
    """A user or system message, or one model output with all of its results."""

    start: int
    end: int = 0
    tokens: int = 0
    rigid: int = 0
    waiting: list[Call] = field(default_factory=list)
    """Calls that have no result."""
    awaits_model: bool = False
    """A caller would send the history to the model after this step."""
    leans: bool = False
    """It cannot be shown without the step before it."""
    used_tools: bool = False
    server_calls: frozenset[str] = frozenset()
    """Made in this step or before it, and still to be answered by the provider."""


class Log:
    def __init__(self, wire: Format) -> None:
        self._wire = wire
        self.messages: list[Message] = []
        self.steps: list[Step] = []
        self.requests: list[int] = []
        """The steps in which a user said something."""
        self.tokens = 0

    def latest_requests(self, end: int, most: int) -> list[int]:
        """Among the first `end` steps, newest first."""
        stop = bisect_left(self.requests, end)
        return self.requests[max(stop - most, 0) : stop][::-1]

    def of(self, step: Step) -> list[Message]:
        return self.messages[step.start : step.end]

    def append(self, message: Message) -> None:
        message.index = len(self.messages)
        message.turn = self.messages[-1].turn if self.messages else 0
        if not self._continues_step(message):
            self.requests += [len(self.steps)] if _asks(message) else []
            self.steps.append(self._step_from(message))
        step = self.steps[-1]
        if message.role == "user" or (message.calls and not step.used_tools) or not message.turn:
            message.turn += 1
        if message.results:
            message.results = tuple(replace(r, call=_take(step.waiting, r.call_id)) for r in message.results)
        step.waiting += message.calls
        step.used_tools |= bool(message.calls)
        step.server_calls = self._wire.server_calls_after(message.raw, step.server_calls)
        step.awaits_model |= message.role == "user" or (message.role == "tool" and not step.waiting)
        step.end = message.index + 1
        step.tokens += message.tokens
        step.rigid += message.rigid
        self.tokens += message.tokens
        self.messages.append(message)

    def truncate(self, length: int) -> None:
        """Keep the first `length` messages."""
        split: list[Message] = []
        while self.steps and self.steps[-1].end > length:
            step = self.steps.pop()
            split = self.messages[step.start : length]
            del self.messages[step.start :]
            self.tokens -= step.tokens
        del self.requests[bisect_left(self.requests, len(self.steps)) :]
        for message in split:
            self.append(message)

    def _step_from(self, message: Message) -> Step:
        if message.role == "user" or not self.steps:
            return Step(message.index)
        before = self.steps[-1]
        # A system message after a request or a result is a reminder that goes out with it.
        reminds = message.role == "system" and before.awaits_model
        leans = reminds or bool(before.server_calls)
        return Step(message.index, awaits_model=reminds, leans=leans, server_calls=before.server_calls)

    def _continues_step(self, message: Message) -> bool:
        if not self.steps or self.steps[-1].awaits_model:
            return False
        if message.results:
            answered = {result.call_id for result in message.results}
            return any(call.id in answered for call in self.steps[-1].waiting)
        return self._wire.joins_outputs and message.role == self.messages[-1].role == "assistant"


def _take(waiting: list[Call], call_id: str) -> Call | None:
    for at, call in enumerate(waiting):
        if call.id == call_id:
            return waiting.pop(at)
    return None


def _asks(message: Message) -> bool:
    """A view that is fed back in may hold a user message that is nothing but turnfold's own block."""
    content = message.raw.get("content")
    return message.role == "user" and bool(message.text or not content or not isinstance(content, str))
