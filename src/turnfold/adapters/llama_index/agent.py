"""`TurnfoldAgent`: a `FunctionAgent` whose every model call is folded."""

import asyncio
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Any, cast

from llama_index.core.agent.workflow import AgentOutput, AgentStream, FunctionAgent
from llama_index.core.llms import LLM, ChatMessage
from llama_index.core.memory import BaseMemory, ChatMemoryBuffer
from llama_index.core.tools import AsyncBaseTool, FunctionTool, ToolMetadata
from llama_index.core.workflow import Context
from pydantic import BaseModel, Field, PrivateAttr, create_model

from turnfold.adapters.bridge import RECALL, RECALL_AGAIN, Bridge, recalled
from turnfold.adapters.llama_index.llm import GuardedLLM, name_of
from turnfold.adapters.llama_index.messages import LlamaIndexDialect
from turnfold.adapters.naming import current_identity
from turnfold.policy import Policy
from turnfold.privacy import Masker
from turnfold.sessions import Memory
from turnfold.sessions.gateway import Gateway, Prepared

_ANSWERS = "turnfold_recalled"
"""The key, in a run's store, of the answers to the last reply's calls to the recall tool."""


class TurnfoldAgent(FunctionAgent):
    """Takes `FunctionAgent`'s arguments too, and works in an `AgentWorkflow`. One object serves any number of users.

    With a `memory`, the `session_id` of the run's LlamaIndex `Memory` names the session.
    """

    _bridge: Bridge[ChatMessage] = PrivateAttr()

    def __init__(
        self,
        budget: int,
        *,
        memory: Memory | None = None,
        policy: Policy | None = None,
        recall: bool = False,
        **settings: Any,
    ) -> None:
        if recall:
            settings["tools"] = [*(settings.get("tools") or []), _recall_tool()]
        super().__init__(**settings)
        self._bridge = Bridge(LlamaIndexDialect(), Gateway(budget, memory=memory, policy=policy))

    async def take_step(
        self, ctx: Any, llm_input: list[ChatMessage], tools: Sequence[AsyncBaseTool], memory: BaseMemory
    ) -> AgentOutput:
        # A run's other calls all follow a step, so this also covers an `llm` that was set after the agent was made.
        if not isinstance(cast(object, self.llm), GuardedLLM):
            self.llm = cast(LLM, GuardedLLM(self.llm, self._bridge))
        scratchpad = await ctx.store.get(self.scratchpad_key, default=[])
        schemas = [_schema(meta.name, meta.description, meta.fn_schema) for meta in (tool.metadata for tool in tools)]
        messages, prepared = await self._folded([*await _untrimmed(llm_input, memory), *scratchpad], memory, schemas)
        masker = prepared.masker
        with _StepContext(ctx, masker) as step:
            output = await super().take_step(step, messages, tools, memory)
        output.response = self._bridge.dialect.restored(output.response, masker)
        output.tool_calls = _restored_calls(output.tool_calls, masker)
        await ctx.store.set(self.scratchpad_key, [*scratchpad, output.response])
        if asked := [call.tool_kwargs for call in output.tool_calls if call.tool_name == RECALL["name"]]:
            answers = {_question(each): await asyncio.to_thread(recalled, prepared, each) for each in asked}
            await ctx.store.set(_ANSWERS, answers)
        return output

    async def _folded(
        self, history: list[ChatMessage], memory: BaseMemory | None, schemas: Sequence[Any] = ()
    ) -> tuple[list[ChatMessage], Prepared]:
        named = current_identity(getattr(memory, "session_id", None))
        return await self._bridge.aprepare(history, named, model=name_of(self.llm), tools=schemas)


class _StepContext:
    """A run's context as the parent's step sees it: the view holds the scratchpad already, and streams are restored."""

    def __init__(self, ctx: Any, masker: Masker) -> None:
        self._ctx, self._masker, self._text = ctx, masker, masker.stream()
        self._last: AgentStream | None = None
        self._said = ""
        self.store = self

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *error: object) -> None:
        if self._last and (held := self._text.flush()):
            late = {"delta": held, "response": self._said + held, "thinking_delta": None}
            self._ctx.write_event_to_stream(self._last.model_copy(update=late))

    async def get(self, key: str, default: Any = None) -> Any:
        return default

    async def set(self, key: str, value: Any) -> None:
        """The reply is stored once it has been restored."""

    def write_event_to_stream(self, event: Any) -> None:
        if isinstance(event, AgentStream) and self._masker.values:
            self._said += (delta := self._text.feed(event.delta))
            calls = _restored_calls(event.tool_calls, self._masker)
            self._last = event = event.model_copy(update={"delta": delta, "response": self._said, "tool_calls": calls})
        self._ctx.write_event_to_stream(event)


async def _untrimmed(llm_input: list[ChatMessage], memory: BaseMemory) -> list[ChatMessage]:
    """The default memory drops the oldest messages before any agent sees them."""
    if not isinstance(memory, ChatMemoryBuffer):
        return llm_input
    whole = await memory.aget_all()
    prompt = list(takewhile(lambda message: message.role == "system", llm_input))
    kept = llm_input[len(prompt) :]
    dropped = whole[: max(len(whole) - len(kept), 0)]
    if not kept or not dropped or whole[len(dropped)] != kept[0]:
        return llm_input
    return [*prompt, *(message for message in dropped if message not in prompt), *kept]


def _restored_calls(calls: list[Any], masker: Masker) -> list[Any]:
    return [call.model_copy(update={"tool_kwargs": masker.restore_data(call.tool_kwargs)}) for call in calls]


@lru_cache(maxsize=1024)
def _schema(name: str | None, description: str, parameters: type[BaseModel] | None) -> dict[str, Any]:
    return ToolMetadata(description, name, parameters).to_openai_tool(skip_length_check=True)


def _question(arguments: dict[str, Any]) -> str:
    return repr([arguments.get(name) for name in RECALL["parameters"]["properties"]])


def _recall_tool() -> FunctionTool:
    async def recall(ctx: Context, **arguments: Any) -> str:
        return str((await ctx.store.get(_ANSWERS, default={})).get(_question(arguments), RECALL_AGAIN))

    parameters: dict[str, Any] = {
        name: (int if about["type"] == "integer" else str, Field(default=None, description=about["description"]))
        for name, about in RECALL["parameters"]["properties"].items()
    }
    metadata = ToolMetadata(RECALL["description"], RECALL["name"], create_model(RECALL["name"], **parameters))
    return FunctionTool(async_fn=recall, metadata=metadata)
