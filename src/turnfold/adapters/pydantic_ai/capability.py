"""`TurnfoldCapability`: folds every model request of a Pydantic AI agent.

It wraps the model, and so sees a history after the framework has rendered its own records into it, and the reply
before any tool or validator does. The run's stored history is never touched.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from copy import copy
from dataclasses import replace
from typing import Any

from pydantic_ai import FunctionToolset, RunContext, Tool
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.models.batch import BatchRequest, BatchResult, EncodedBatchRequest
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.settings import ModelSettings

from turnfold.adapters.bridge import RECALL, RECALL_AGAIN, Bridge, recalled
from turnfold.adapters.naming import current_identity
from turnfold.adapters.pydantic_ai.messages import DIALECT, messages_of, units_of
from turnfold.adapters.pydantic_ai.streams import RestoredStream
from turnfold.errors import InputError
from turnfold.policy import Policy
from turnfold.privacy import Masker
from turnfold.sessions import Memory
from turnfold.sessions.callers import Identity
from turnfold.sessions.gateway import Gateway, Prepared
from turnfold.sessions.twins import twin

_Folded = tuple[list[ModelMessage], ModelRequestParameters, Masker]


class TurnfoldCapability(AbstractCapability[Any]):
    """One object serves any number of users. With a `memory`, each `conversation_id` is a session."""

    def __init__(
        self, budget: int, *, memory: Memory | None = None, policy: Policy | None = None, recall: bool = False
    ) -> None:
        self._bridge = Bridge(DIALECT, Gateway(budget, memory=memory, policy=policy))
        self._offers_recall = recall
        self._identity: Identity | None = None
        """Set on the copy that serves one run, as is the request that it last prepared."""
        self._prepared: Prepared | None = None

    async def for_run(self, ctx: RunContext[Any]) -> "TurnfoldCapability":
        own = copy(self)
        own._identity = current_identity(ctx.conversation_id)
        return own

    async def before_run(self, ctx: RunContext[Any]) -> None:
        if self._bridge.gateway.policy.mask and ctx.root_capability and ctx.root_capability._has_compact_history:
            raise InputError(
                "a compaction capability sends the history to a model past turnfold, with no masks; "
                "remove it, since turnfold keeps the budget, or set Policy(mask=False)"
            )

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="innermost")

    def get_wrapper_model(self, model: Model) -> Model:
        return _FoldingModel(model, self)

    def get_toolset(self) -> FunctionToolset[Any] | None:
        async def recall(**arguments: Any) -> str:
            return await asyncio.to_thread(recalled, self._prepared, arguments) if self._prepared else RECALL_AGAIN

        if not self._offers_recall:
            return None
        return FunctionToolset([Tool.from_schema(recall, RECALL["name"], RECALL["description"], RECALL["parameters"])])

    def _folded(self, history: list[ModelMessage], parameters: ModelRequestParameters, model: str) -> _Folded:
        instructions = parameters.instruction_parts or []
        units, prepared = self._bridge.prepare(
            units_of(history),
            self._identity or current_identity(),
            model=model,
            system=[{"type": "text", "text": part.content} for part in instructions],
            tools=_schemas(parameters),
        )
        if self._identity:
            self._prepared = prepared
        if any(part.content != block["text"] for part, block in zip(instructions, prepared.system, strict=True)):
            pairs = zip(instructions, prepared.system, strict=True)
            masked = [replace(part, content=block["text"]) for part, block in pairs]
            parameters = replace(parameters, instruction_parts=masked)
        return messages_of(units, history), parameters, prepared.masker


class _FoldingModel(WrapperModel):
    def __init__(self, wrapped: Model, capability: TurnfoldCapability) -> None:
        super().__init__(wrapped)
        self._capability = capability

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        view, parameters, masker = await self._folded(messages, model_request_parameters)
        response: ModelResponse = DIALECT.restored(await super().request(view, model_settings, parameters), masker)
        return response

    @asynccontextmanager
    async def request_stream(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
        run_context: RunContext[Any] | None = None,
    ) -> AsyncIterator[Any]:
        view, parameters, masker = await self._folded(messages, model_request_parameters)
        async with super().request_stream(view, model_settings, parameters, run_context) as stream:
            yield RestoredStream(stream, masker) if masker.values else stream

    async def count_tokens(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> Any:
        """Counting sends the history to the provider too."""
        view, parameters, _ = await self._folded(messages, model_request_parameters)
        return await super().count_tokens(view, model_settings, parameters)

    async def batch_encode(self, request: BatchRequest) -> EncodedBatchRequest:
        """A batch is sent without a call to `request`."""
        view, parameters, _ = await self._folded(request.messages, request.model_request_parameters)
        return await super().batch_encode(replace(request, messages=view, model_request_parameters=parameters))

    def batch_decode(self, result: BatchResult, request: BatchRequest) -> ModelResponse:
        """Hours may have passed, so the masks are worked out again."""
        *_, masker = self._fold(request.messages, request.model_request_parameters)
        response: ModelResponse = DIALECT.restored(super().batch_decode(result, request), masker)
        return response

    def _fold(self, messages: list[ModelMessage], parameters: ModelRequestParameters) -> _Folded:
        return self._capability._folded(messages, parameters, f"{self.system} {self.model_name}")

    _folded = twin(_fold)


def _schemas(parameters: ModelRequestParameters) -> list[dict[str, Any]]:
    functions = [
        {"name": tool.name, "description": tool.description or "", "parameters": tool.parameters_json_schema}
        for tool in (*parameters.function_tools, *parameters.output_tools)
    ]
    schemas = [{"type": "function", "function": function | {"strict": True}} for function in functions]
    output = parameters.output_object
    return [*schemas, output.json_schema] if output and parameters.output_mode != "tool" else schemas
