"""`TurnfoldMiddleware`: folds every model call of a LangChain agent, or of a model in a hand-built graph."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import fields, is_dataclass, replace
from functools import lru_cache
from typing import Any, TypeVar, cast

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain.tools import ToolRuntime
from langchain_core.messages import BaseMessage, HumanMessage, convert_to_messages
from langchain_core.prompt_values import PromptValue
from langchain_core.runnables import Runnable, RunnableLambda, ensure_config
from langchain_core.tools import BaseTool, StructuredTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import BaseModel

from turnfold.adapters.bridge import RECALL, Bridge
from turnfold.adapters.langchain.messages import DIALECT
from turnfold.adapters.langchain.streams import restoring_streams
from turnfold.adapters.naming import current_identity
from turnfold.policy import Policy
from turnfold.privacy import Masker
from turnfold.sessions import Memory
from turnfold.sessions.callers import Identity
from turnfold.sessions.gateway import Gateway
from turnfold.sessions.twins import twin

_Output = TypeVar("_Output")


class TurnfoldMiddleware(AgentMiddleware[Any, Any, Any]):
    """List it last, after any middleware that adds to the request. One object serves any number of users.

    With a `memory`, each `thread_id` is a session. `recall` gives the agent a tool that searches what was folded.
    """

    def __init__(
        self, budget: int, *, memory: Memory | None = None, policy: Policy | None = None, recall: bool = False
    ) -> None:
        self._bridge = Bridge(DIALECT, Gateway(budget, memory=memory, policy=policy))
        self.tools = [self._recall_tool()] if recall else []

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        folded, masker = self._folded_request(request)
        with restoring_streams(masker):
            return _restored(handler(folded), masker)

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ModelResponse[Any]:
        folded, masker = await twin(self._folded_request)(request)
        with restoring_streams(masker):
            return _restored(await handler(folded), masker)

    def around(self, model: Runnable[Any, Any]) -> Runnable[Any, Any]:
        """For a graph's own model node. Bind the model's tools first, so that they are counted."""
        tools = getattr(model, "kwargs", {}).get("tools", ())

        def folded(history: Any) -> tuple[list[Any], Masker]:
            return self._folded(_as_messages(history), getattr(model, "bound", model), tools)

        def call(history: Any) -> Any:
            messages, masker = folded(history)
            with restoring_streams(masker):
                return _restored(model.invoke(messages), masker)

        async def acall(history: Any) -> Any:
            messages, masker = await twin(folded)(history)
            with restoring_streams(masker):
                return _restored(await model.ainvoke(messages), masker)

        return RunnableLambda(call, acall, name="turnfold")

    def _folded(self, history: Sequence[BaseMessage], model: Any, tools: Sequence[Any]) -> tuple[list[Any], Masker]:
        names = (getattr(model, field, "") for field in ("model", "model_name", "model_id"))
        name = " ".join([type(model).__name__, *(each for each in names if isinstance(each, str))])
        messages, prepared = self._bridge.prepare(history, _identity(), model=name, tools=list(map(_schema, tools)))
        return messages, prepared.masker

    def _folded_request(self, request: ModelRequest[Any]) -> tuple[ModelRequest[Any], Masker]:
        prompt = [request.system_message] if request.system_message else []
        tools = [*request.tools, *_output_schemas(request.response_format)]
        messages, masker = self._folded([*prompt, *request.messages], request.model, tools)
        system = messages.pop(0) if prompt else None
        return request.override(messages=messages, system_message=system), masker

    def _recall_tool(self) -> BaseTool:
        def recall(runtime: ToolRuntime[Any, Any], **arguments: Any) -> str:
            state = runtime.state
            history = state["messages"] if isinstance(state, dict) else getattr(state, "messages", state)
            return self._bridge.recall(arguments, history, _identity())

        return StructuredTool(
            name=RECALL["name"], description=RECALL["description"], args_schema=RECALL["parameters"], func=recall
        )


def _identity() -> Identity:
    settings = ensure_config()["configurable"]
    return current_identity(settings.get("thread_id"), settings.get("turnfold_user"))


def _as_messages(history: Any) -> list[BaseMessage]:
    """Whatever a chat model accepts."""
    if isinstance(history, PromptValue):
        return history.to_messages()
    return [HumanMessage(history)] if isinstance(history, str) else convert_to_messages(history)


def _schema(tool: Any) -> Any:
    if isinstance(tool, BaseTool) and isinstance(tool.args_schema, type):
        return _derived_schema(_Described(tool))
    return tool if isinstance(tool, dict) else convert_to_openai_tool(tool)


class _Described:
    """A tool, equal to any other that a model would be shown alike."""

    def __init__(self, tool: BaseTool) -> None:
        self.tool, self._key = tool, (tool.name, tool.description, tool.args_schema)

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Described) and self._key == other._key


@lru_cache(maxsize=1024)
def _derived_schema(described: _Described) -> dict[str, Any]:
    return convert_to_openai_tool(described.tool)


def _output_schemas(response_format: Any) -> list[Any]:
    """Structured output reaches the model as one more schema, whichever strategy is chosen for it."""
    if specs := getattr(response_format, "schema_specs", None):
        return [spec.json_schema for spec in specs]
    if spec := getattr(response_format, "schema_spec", None):
        return [spec.json_schema]
    return [] if response_format is None else [getattr(response_format, "schema", response_format)]


def _restored(output: _Output, masker: Masker) -> _Output:
    return cast(_Output, _with_values(output, masker)) if masker.values else output


def _with_values(output: Any, masker: Masker) -> Any:
    """A response holds messages, and structured output in the application's own classes."""
    if isinstance(output, BaseMessage):
        return DIALECT.restored(output, masker)
    if isinstance(output, BaseModel):
        return output.model_copy(update={name: _with_values(value, masker) for name, value in output})
    if is_dataclass(output) and not isinstance(output, type):
        values = {field.name: getattr(output, field.name) for field in fields(output) if field.init}
        return replace(output, **_with_values(values, masker))
    if isinstance(output, dict):
        return {_with_values(key, masker): _with_values(value, masker) for key, value in output.items()}
    if type(output) in (list, tuple, set):
        return type(output)(_with_values(value, masker) for value in output)
    return masker.restore(output) if type(output) is str else output
