"""Each framework's adapter as a caller, around a model that answers at once."""

import asyncio
import json
from contextlib import closing, contextmanager
from functools import partial

import turnfold
from benchmarks.timed import BUDGET
from benchmarks.timed.turns import Turn, converter


def langchain_messages():
    from langchain_core.messages import convert_to_messages

    return converter(lambda message: convert_to_messages([message]))


def through_middleware(middleware) -> Turn:
    """Any LangChain middleware. The call returns the messages that reached the model."""
    from langchain.agents.middleware import ModelRequest, ModelResponse
    from langchain_core.language_models import FakeListChatModel
    from langchain_core.messages import AIMessage

    model, reply, converted = (
        FakeListChatModel(responses=["ok"]),
        ModelResponse([AIMessage("ok")]),
        langchain_messages(),
    )

    def call(messages):
        received = []
        request = ModelRequest(model=model, messages=messages, tools=list(getattr(middleware, "tools", ())))
        middleware.wrap_model_call(request, lambda request: received.append(request.messages) or reply)
        return received[0]

    return lambda messages: partial(call, converted(messages))


@contextmanager
def langchain(memory):
    yield through_middleware(turnfold.adapters.langchain.TurnfoldMiddleware(BUDGET, memory=memory, recall=True))


def llama_index(memory):
    from llama_index.core.base.llms.types import ChatMessage, TextBlock, ToolCallBlock
    from llama_index.core.llms import MockFunctionCallingLLM

    def native(message):
        calls = [
            ToolCallBlock(tool_call_id=id, tool_name=name, tool_kwargs=given) for id, name, given in _calls(message)
        ]
        extras = {"tool_call_id": message["tool_call_id"]} if message["role"] == "tool" else {}
        blocks = [TextBlock(text=message["content"] or ""), *calls]
        return [ChatMessage(role=message["role"], blocks=blocks, additional_kwargs=extras)]

    agent = turnfold.adapters.llama_index.TurnfoldAgent(BUDGET, memory=memory, llm=MockFunctionCallingLLM())
    # The rest of a step is the framework's own work, which cannot be run without a workflow.
    return _awaiting(native, lambda messages: agent._folded(messages, None))


def openai_agents(memory):
    from agents import ModelResponse, ModelSettings, Usage

    class Stub:
        async def get_response(self, **request):
            return ModelResponse([], Usage(), None)

    def native(message):
        if message["role"] == "tool":
            return [{"type": "function_call_output", "call_id": message["tool_call_id"], "output": message["content"]}]
        calls = message.get("tool_calls", ())
        return [{"type": "function_call", "call_id": call["id"], **call["function"]} for call in calls] or [message]

    model = turnfold.adapters.openai_agents.TurnfoldModel(Stub(), BUDGET, memory=memory)
    return _awaiting(native, lambda items: model.get_response(None, items, ModelSettings(), [], None, [], None))


def pydantic_ai(memory):
    from pydantic_ai import messages as kinds
    from pydantic_ai.models import ModelRequestParameters
    from pydantic_ai.models.test import TestModel

    class Stub(TestModel):
        async def request(self, *request):
            return kinds.ModelResponse([kinds.TextPart("ok")])

    def native(message):
        role, text = message["role"], message["content"]
        if role == "assistant":
            calls = [kinds.ToolCallPart(name, given, id) for id, name, given in _calls(message)]
            return [kinds.ModelResponse(calls or [kinds.TextPart(text)])]
        if role == "tool":
            return [kinds.ModelRequest([kinds.ToolReturnPart("tool", text, message["tool_call_id"])])]
        return [kinds.ModelRequest([(kinds.UserPromptPart if role == "user" else kinds.SystemPromptPart)(text)])]

    model = turnfold.adapters.pydantic_ai.TurnfoldCapability(BUDGET, memory=memory).get_wrapper_model(Stub())
    return _awaiting(native, lambda messages: model.request(messages, None, ModelRequestParameters()))


@contextmanager
def _awaiting(native, call):
    converted = converter(native)
    with closing(asyncio.new_event_loop()) as loop:
        yield lambda messages: partial(loop.run_until_complete, call(converted(messages)))


def _calls(message):
    calls = ((call["id"], call["function"]) for call in message.get("tool_calls", ()))
    return [(id, function["name"], json.loads(function["arguments"])) for id, function in calls]
