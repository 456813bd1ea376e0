"""Restores masked values in a response that Pydantic AI streams."""

from collections.abc import AsyncIterator, Iterator
from dataclasses import replace
from typing import Any

from pydantic_ai.messages import (
    ModelResponse,
    PartDeltaEvent,
    PartEndEvent,
    PartStartEvent,
    TextPart,
    TextPartDelta,
    ToolCallPart,
    ToolCallPartDelta,
)
from pydantic_ai.models import StreamedResponse

from turnfold.adapters.pydantic_ai.messages import DIALECT
from turnfold.privacy import Masker, StreamRestorer


class RestoredStream:
    """Stands in for a `StreamedResponse`, to which it passes all but its events and its content."""

    _stream: StreamedResponse
    _masker: Masker
    _runs: dict[int, tuple[StreamRestorer, Any]]
    """For each open text or call, its restorer and the part as it began."""
    _events: AsyncIterator[Any]

    def __init__(self, stream: StreamedResponse, masker: Masker) -> None:
        vars(self).update(_stream=stream, _masker=masker, _runs={}, _events=self._restored_events())

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._stream, name, value)

    def __aiter__(self) -> AsyncIterator[Any]:
        return self._events

    def get(self) -> ModelResponse:
        response = self._stream.get()
        if response.state == "incomplete" and response.parts and isinstance(last := response.parts[-1], TextPart):
            # Text so far may only grow, so half a mask is not shown.
            so_far = replace(last, content=self._masker.stream().feed(last.content))
            response = replace(response, parts=[*response.parts[:-1], so_far]) if self._runs else response
        restored: ModelResponse = DIALECT.restored(response, self._masker)
        return restored

    async def _restored_events(self) -> AsyncIterator[Any]:
        async for event in self._stream:
            for restored in self._restored(event):
                yield restored
        for index in list(self._runs):
            for late in self._flush(index):
                yield late

    def _restored(self, event: Any) -> Iterator[Any]:
        if isinstance(event, PartStartEvent) and isinstance(event.part, TextPart | ToolCallPart):
            self._runs[event.index] = self._masker.stream(), event.part
            event = replace(event, part=self._fed(event.index, event.part, "content", "args"))
        elif isinstance(event, PartDeltaEvent) and event.index in self._runs:
            event = replace(event, delta=self._fed(event.index, event.delta, "content_delta", "args_delta"))
        elif isinstance(event, PartEndEvent) and event.index in self._runs:
            # The arguments of parallel calls may go on after another part has begun.
            if isinstance(event.part, TextPart):
                yield from self._flush(event.index)
            event = replace(event, part=DIALECT.restored(ModelResponse([event.part]), self._masker).parts[0])
        yield event

    def _fed(self, index: int, holder: Any, text_field: str, arguments_field: str) -> Any:
        field = text_field if hasattr(holder, text_field) else arguments_field
        value = getattr(holder, field)
        restored = self._runs[index][0].feed(value) if isinstance(value, str) else self._masker.restore_data(value)
        return replace(holder, **{field: restored})

    def _flush(self, index: int) -> Iterator[PartDeltaEvent]:
        restorer, part = self._runs.pop(index)
        if held := restorer.flush():
            delta = TextPartDelta(held) if isinstance(part, TextPart) else ToolCallPartDelta(args_delta=held)
            yield PartDeltaEvent(index=index, delta=delta)
