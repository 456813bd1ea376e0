"""What each adapter adds to a model call as a chat grows. The model is a stub that answers at once.

python benchmarks/adapters.py [--messages 1000] [--turns 60] [--budget 4000] [--session]
"""

import argparse
import asyncio
import json
import os
import sys
import time
from pathlib import Path
from statistics import median, quantiles

import turnfold
from turnfold.adapters import identity

os.environ.update(LANGSMITH_TRACING="false", OPENAI_AGENTS_DISABLE_TRACING="1")
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from helpers.histories import history, requests


def core(chat, budget, memory):
    """No framework: masks and compression alone, which every adapter's figure includes."""
    from turnfold.sessions.gateway import Gateway

    gateway = Gateway(budget, memory=memory)

    async def call(messages):
        gateway.prepare(messages, session="chat")

    return chat, call


def langchain(chat, budget, memory):
    from langchain.agents.middleware import ModelRequest, ModelResponse
    from langchain_core.language_models import FakeListChatModel
    from langchain_core.messages import AIMessage, convert_to_messages

    middleware = turnfold.adapters.langchain.TurnfoldMiddleware(budget, memory=memory, recall=True)
    model, reply = FakeListChatModel(responses=["ok"]), ModelResponse([AIMessage("ok")])

    async def call(messages):
        request = ModelRequest(model=model, messages=messages, tools=list(middleware.tools))
        middleware.wrap_model_call(request, lambda _: reply)

    return convert_to_messages(chat), call


def llama_index(chat, budget, memory):
    from llama_index.core.base.llms.types import ChatMessage, TextBlock, ToolCallBlock
    from llama_index.core.llms import MockFunctionCallingLLM

    def native(message):
        calls = [
            ToolCallBlock(tool_call_id=call["id"], tool_name=call["function"]["name"], tool_kwargs=arguments_of(call))
            for call in message.get("tool_calls", ())
        ]
        extras = {"tool_call_id": message["tool_call_id"]} if message["role"] == "tool" else {}
        blocks = [TextBlock(text=text_of(message)), *calls]
        return ChatMessage(role=message["role"], blocks=blocks, additional_kwargs=extras)

    agent = turnfold.adapters.llama_index.TurnfoldAgent(budget, memory=memory, llm=MockFunctionCallingLLM())
    # The rest of a step is the framework's own work, which cannot be run without a workflow.
    return list(map(native, chat)), lambda messages: agent._folded(messages, None)


def openai_agents(chat, budget, memory):
    from agents import ModelResponse, ModelSettings, Usage

    class Stub:
        async def get_response(self, **request):
            return ModelResponse([], Usage(), None)

    def native(message):
        if message["role"] == "tool":
            return [{"type": "function_call_output", "call_id": message["tool_call_id"], "output": text_of(message)}]
        calls = message.get("tool_calls", ())
        said = [{"role": message["role"], "content": text_of(message)}] if text_of(message) else []
        return said + [{"type": "function_call", "call_id": call["id"], **call["function"]} for call in calls]

    model = turnfold.adapters.openai_agents.TurnfoldModel(Stub(), budget, memory=memory)

    async def call(groups):
        items = [item for group in groups for item in group]
        await model.get_response(None, items, ModelSettings(), [], None, [], None)

    return list(map(native, chat)), call


def pydantic_ai(chat, budget, memory):
    from pydantic_ai import messages as kinds
    from pydantic_ai.models import ModelRequestParameters
    from pydantic_ai.models.test import TestModel

    class Stub(TestModel):
        async def request(self, *request):
            return kinds.ModelResponse([kinds.TextPart("ok")])

    def native(message):
        role, text = message["role"], text_of(message)
        if role == "assistant":
            calls = message.get("tool_calls", ())
            parts = [kinds.ToolCallPart(call["function"]["name"], arguments_of(call), call["id"]) for call in calls]
            return kinds.ModelResponse([kinds.TextPart(text), *parts])
        if role == "tool":
            return kinds.ModelRequest([kinds.ToolReturnPart("tool", text, message["tool_call_id"])])
        return kinds.ModelRequest([(kinds.UserPromptPart if role == "user" else kinds.SystemPromptPart)(text)])

    model = turnfold.adapters.pydantic_ai.TurnfoldCapability(budget, memory=memory).get_wrapper_model(Stub())
    return list(map(native, chat)), lambda messages: model.request(messages, None, ModelRequestParameters())


def text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else content[0]["text"]


def arguments_of(call):
    return json.loads(call["function"]["arguments"])


async def measure(adapter, chat, options):
    """Milliseconds of CPU for each call. The first, which reads the whole history, is left out."""
    natives, call = adapter(chat, options.budget, turnfold.Memory() if options.session else None)
    ends = [len(request) for request in requests(chat) if len(request) >= options.messages][: options.turns + 1]
    costs = []
    with identity(session="chat"):
        for end in ends:
            messages, start = natives[:end], time.process_time()
            await call(messages)
            costs.append((time.process_time() - start) * 1000)
    return costs[1:]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=1000)
    parser.add_argument("--turns", type=int, default=60)
    parser.add_argument("--budget", type=int, default=4000)
    parser.add_argument("--session", action="store_true", help="store the chat in a Memory")
    options = parser.parse_args()
    for label, tools in (("chat", False), ("with tools", True)):
        for adapter in (core, langchain, llama_index, openai_agents, pydantic_ai):
            # An erasure empties the caches, so that no adapter finds its work done by the one before.
            memory = turnfold.Memory()
            memory.session("any").add({"role": "user", "content": "hello"})
            memory.forget(session="any")
            chat = history(1, turns=options.messages // 2 + options.turns + 1, tools=tools, thinking=False)
            costs = asyncio.run(measure(adapter, chat[: options.messages + 8 * options.turns], options))
            p90 = quantiles(costs, n=10)[-1]
            print(f"{label:11}{adapter.__name__:15}median {median(costs):5.2f} ms   p90 {p90:6.2f} ms")


if __name__ == "__main__":
    main()
