"""turnfold for the OpenAI Agents SDK, whose items are already in the Responses format."""

import asyncio
import weakref
from collections.abc import AsyncIterator, Iterable
from copy import copy
from functools import cached_property
from typing import Any

from pydantic import BaseModel

from turnfold.adapters.bridge import RECALL, RECALL_AGAIN, recalled
from turnfold.adapters.naming import current_identity
from turnfold.errors import InputError
from turnfold.extras import require
from turnfold.formats import RESPONSES
from turnfold.formats.base import copied
from turnfold.messages import Raw
from turnfold.policy import Policy
from turnfold.privacy.replies import ResponsesReplies
from turnfold.sessions import Memory
from turnfold.sessions.gateway import Gateway, Prepared

with require("openai-agents"):
    from agents import FunctionTool, Model, ModelResponse, ModelSettings, MultiProvider
    from agents.tool_context import ToolContext

__all__ = ["TurnfoldModel", "recall_history"]

_POSITIONAL = ("system_instructions", "input", "model_settings", "tools", "output_schema", "handoffs", "tracing")

_asked_in: dict[int, Prepared] = {}
"""The request that each living call to the recall tool came from, by the call's `id()`: call ids may repeat."""


class TurnfoldModel(Model):
    """Wraps a model, or the name of one. One object serves any number of agents and users.

    A model sees all that goes out, MCP tools and handoffs included, and all that comes back; an input filter does not.
    """

    def __init__(
        self, model: Model | str, budget: int, *, memory: Memory | None = None, policy: Policy | None = None
    ) -> None:
        self._given, self._gateway = model, Gateway(budget, memory=memory, policy=policy)

    @cached_property
    def wrapped(self) -> Model:
        """A name is resolved on first use, as the SDK does it, since that needs the API key."""
        return MultiProvider().get_model(self._given) if isinstance(self._given, str) else self._given

    async def get_response(self, *args: Any, **kwargs: Any) -> ModelResponse:
        request, prepared = await self._folded(args, kwargs)
        response = copy(await self.wrapped.get_response(**request))
        if prepared.masker.values:
            response.output = [
                _patched(item, raw := item.model_dump(), prepared.masker.restore_message(raw, RESPONSES))
                for item in response.output
            ]
        _note_recall_calls(response.output, prepared)
        return response

    async def stream_response(self, *args: Any, **kwargs: Any) -> AsyncIterator[Any]:
        request, prepared = await self._folded(args, kwargs)
        replies, last_of_type = ResponsesReplies(prepared.masker), dict[str, tuple[Any, Raw]]()
        events: Any = self.wrapped.stream_response(**request)
        try:
            async for event in events:
                restored = [event]
                if prepared.masker.values:
                    last_of_type[event.type] = event, (raw := event.model_dump())
                    restored = [_patched(*last_of_type[each["type"]], each) for each in replies.events(copied(raw))]
                for each in restored:
                    _note_recall_calls(each.response.output or () if hasattr(each, "response") else (), prepared)
                    yield each
        finally:
            if hasattr(events, "aclose"):
                await events.aclose()

    async def _folded(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[dict[str, Any], Prepared]:
        request = dict(zip(_POSITIONAL, args, strict=False)) | kwargs
        if request.get("previous_response_id") or request.get("conversation_id"):
            raise InputError(
                "with previous_response_id or conversation_id OpenAI holds the history, so no budget can be kept; "
                "pass the history as input, or use one of the SDK's sessions"
            )
        given, named = request["input"], current_identity()
        prepared = await self._gateway.aprepare(
            [RESPONSES.user_message(given)] if isinstance(given, str) else given,
            session=named.session,
            user=named.user,
            system=request["system_instructions"],
            tools=_schemas(request["tools"], request["handoffs"], request["output_schema"]),
            format=RESPONSES.name,
        )
        return request | {"input": list(prepared.view), "system_instructions": prepared.system}, prepared

    def get_default_model_settings(self) -> ModelSettings | None:
        return self.wrapped.get_default_model_settings()

    def get_live_input_mode(self) -> Any:
        return self.wrapped.get_live_input_mode()

    def get_retry_advice(self, request: Any) -> Any:
        return self.wrapped.get_retry_advice(request)

    async def close(self) -> None:
        await self.wrapped.close()

    def _get_request_settings(self, settings: ModelSettings, **about: Any) -> ModelSettings:
        return self.wrapped._get_request_settings(settings, **about)

    async def _cleanup_on_run_end(self, owner: object) -> None:
        await self.wrapped._cleanup_on_run_end(owner)

    def _supports_default_prompt_cache_key(self) -> bool:
        return bool(getattr(self.wrapped, "_supports_default_prompt_cache_key", bool)())


def _schemas(tools: list[Any], handoffs: list[Any], output: Any) -> list[Raw]:
    schemas = [
        _function(tool.name, tool.description, tool.params_json_schema)
        if isinstance(tool, FunctionTool)
        else {"type": tool.name} | dict(getattr(tool, "tool_config", None) or {})
        for tool in tools
    ]
    schemas += [_function(each.tool_name, each.tool_description, each.input_json_schema) for each in handoffs]
    return [*schemas, output.json_schema()] if output and not output.is_plain_text() else schemas


def _function(name: str, description: str, parameters: Raw) -> Raw:
    return {"name": name, "parameters": parameters, "strict": False, "type": "function", "description": description}


def _patched(value: Any, old: Any, new: Any) -> Any:
    """A copy of an SDK object with the differences between two of its dumps. The SDK's private notes stay on it."""
    if old == new:
        return value
    if isinstance(value, BaseModel):
        changed = [name for name in new if new[name] != old.get(name)]
        return value.model_copy(update={name: _patched(getattr(value, name), old[name], new[name]) for name in changed})
    return list(map(_patched, value, old, new)) if isinstance(value, list) else new


def _note_recall_calls(output: Iterable[Any], prepared: Prepared) -> None:
    for item in output:
        if item.type == "function_call" and item.name == RECALL["name"]:
            _asked_in[id(item)] = prepared
            weakref.finalize(item, _asked_in.pop, id(item), None)


async def _recall(context: ToolContext[Any], arguments: str) -> str:
    prepared = _asked_in.pop(id(context.tool_call), None)
    return await asyncio.to_thread(recalled, prepared, arguments) if prepared else RECALL_AGAIN


recall_history = FunctionTool(
    RECALL["name"], RECALL["description"], RECALL["parameters"], _recall, strict_json_schema=False
)
"""Add it to the tools of an agent whose model is a `TurnfoldModel`."""
