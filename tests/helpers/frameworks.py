"""Each framework's agent with its real provider client, behind one small interface.

`say` runs one turn of a named conversation, and gives the reply and the text that was streamed.
"""

import asyncio
from collections import defaultdict

import pytest

import turnfold.adapters

PROMPT = "You are the shop's assistant. Escalations go to desk@example.com."


class Driver:
    def __init__(self, url, format, budget, *, recall=False, **settings):
        self.acted, self.result, self.loop = [], "done", asyncio.Runner()
        self.histories = defaultdict(list)
        self.build(url, format, budget, recall, settings)

    def act(self, text: str) -> str:
        """Carry out a task."""
        self.acted.append(text)
        return self.result

    def say(self, text, *, stream=False, thread="one", user=None):
        async def named():
            with turnfold.adapters.identity(user=user):
                return await self.turn(text, stream, thread, user)

        return self.loop.run(named())

    def stored(self, thread="one"):
        return self.histories[thread]


def langchain_model(url, format):
    if format == "anthropic":
        client = pytest.importorskip("langchain_anthropic")
        return client.ChatAnthropic(model="claude-fake", base_url=url, api_key="none", max_tokens=100, max_retries=0)
    client = pytest.importorskip("langchain_openai")
    responses = format == "responses"
    return client.ChatOpenAI(model="fake", base_url=f"{url}/v1", api_key="none", use_responses_api=responses)


class LangChain(Driver):
    def build(self, url, format, budget, recall, settings):
        pytest.importorskip("langchain")
        from langgraph.checkpoint.memory import InMemorySaver

        middleware = turnfold.adapters.langchain.TurnfoldMiddleware(budget, recall=recall, **settings)
        self.agent = self.graph(langchain_model(url, format), middleware, InMemorySaver())

    def graph(self, model, middleware, saver):
        from langchain.agents import create_agent

        return create_agent(model, [self.act], system_prompt=PROMPT, middleware=[middleware], checkpointer=saver)

    async def turn(self, text, stream, thread, user):
        given, config = {"messages": [("user", text)]}, {"configurable": {"thread_id": thread}}
        streamed = ""
        if stream:
            async for chunk, _ in self.agent.astream(given, config, stream_mode="messages"):
                streamed += chunk.text if chunk.type != "tool" else ""
        else:
            self.agent.invoke(given, config)
        self.histories[thread] = self.agent.get_state(config).values["messages"]
        return self.histories[thread][-1].text, streamed


class LangGraph(LangChain):
    def graph(self, model, middleware, saver):
        from langchain_core.runnables import RunnableLambda
        from langgraph.graph import START, MessagesState, StateGraph
        from langgraph.prebuilt import ToolNode, tools_condition

        tools = [self.act, *middleware.tools]
        history = RunnableLambda(lambda state: [("system", PROMPT), *state["messages"]])
        graph = StateGraph(MessagesState)
        graph.add_node("model", history | middleware.around(model.bind_tools(tools)) | (lambda m: {"messages": [m]}))
        graph.add_node("tools", ToolNode(tools))
        graph.add_edge(START, "model").add_edge("tools", "model").add_conditional_edges("model", tools_condition)
        return graph.compile(checkpointer=saver)


class LlamaIndex(Driver):
    def build(self, url, format, budget, recall, settings):
        client = pytest.importorskip("llama_index.llms.openai")
        llm = client.OpenAI(model="gpt-4o", api_base=f"{url}/v1", api_key="none", max_retries=0)
        self.agent = turnfold.adapters.llama_index.TurnfoldAgent(
            budget, llm=llm, tools=[self.act], system_prompt=PROMPT, recall=recall, **settings
        )

    async def turn(self, text, stream, thread, user):
        from llama_index.core.agent.workflow import AgentStream
        from llama_index.core.memory import ChatMemoryBuffer

        self.agent.streaming = stream
        # So small a buffer drops most of the history, as the default one does in a long chat.
        memory = ChatMemoryBuffer.from_defaults(self.histories[thread], token_limit=1500, tokenizer_fn=str.split)
        with turnfold.adapters.identity(session=thread, user=user):
            run = self.agent.run(text, memory=memory, max_iterations=100)
        streamed = "".join([event.delta async for event in run.stream_events() if isinstance(event, AgentStream)])
        reply = str(await run)
        self.histories[thread] = memory.get_all()
        return reply, streamed


class OpenAIAgents(Driver):
    def build(self, url, format, budget, recall, settings):
        agents = pytest.importorskip("agents")
        from openai import AsyncOpenAI

        from turnfold.adapters.openai_agents import TurnfoldModel, recall_history

        kind = agents.OpenAIResponsesModel if format == "responses" else agents.OpenAIChatCompletionsModel
        model = TurnfoldModel(kind("fake", AsyncOpenAI(base_url=f"{url}/v1", api_key="none")), budget, **settings)
        tools = [agents.function_tool(self.act), *([recall_history] if recall else [])]
        self.agent = agents.Agent("shop", instructions=PROMPT, model=model, tools=tools)

    async def turn(self, text, stream, thread, user):
        from agents import Runner

        given, streamed = [*self.histories[thread], {"role": "user", "content": text}], ""
        with turnfold.adapters.identity(session=thread, user=user):
            if stream:
                result = Runner.run_streamed(self.agent, given, max_turns=100)
                async for event in result.stream_events():
                    if event.type == "raw_response_event" and event.data.type == "response.output_text.delta":
                        streamed += event.data.delta
            else:
                result = await Runner.run(self.agent, given, max_turns=100)
        self.histories[thread] = result.to_input_list()
        return result.final_output, streamed


def pydantic_model(url, format):
    pytest.importorskip("pydantic_ai")
    if format == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        provider = AnthropicProvider(base_url=url, api_key="none")
        return AnthropicModel("claude-fake", provider=provider, settings={"max_tokens": 100})
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.providers.openai import OpenAIProvider

    kind = OpenAIResponsesModel if format == "responses" else OpenAIChatModel
    return kind("fake", provider=OpenAIProvider(base_url=f"{url}/v1", api_key="none"))


class PydanticAI(Driver):
    def build(self, url, format, budget, recall, settings):
        model = pydantic_model(url, format)
        from pydantic_ai import Agent

        capability = turnfold.adapters.pydantic_ai.TurnfoldCapability(budget, recall=recall, **settings)
        prompt = {"system_prompt" if format == "chat" else "instructions": PROMPT}
        self.agent = Agent(model, tools=[self.act], capabilities=[capability], **prompt)

    async def turn(self, text, stream, thread, user):
        streamed = []

        async def listen(context, events):
            async for event in events:
                if event.event_kind == "part_start" and event.part.part_kind == "text":
                    streamed.append(event.part.content)
                elif event.event_kind == "part_delta" and event.delta.part_delta_kind == "text":
                    streamed.append(event.delta.content_delta)

        result = await self.agent.run(
            text,
            message_history=self.histories[thread],
            conversation_id=thread,
            event_stream_handler=listen if stream else None,
        )
        self.histories[thread] = result.all_messages()
        return result.output, "".join(streamed)


DRIVERS = {
    "langchain-chat": LangChain,
    "langchain-responses": LangChain,
    "langchain-anthropic": LangChain,
    "langgraph-chat": LangGraph,
    "llama_index-chat": LlamaIndex,
    "agents-responses": OpenAIAgents,
    "agents-chat": OpenAIAgents,
    "pydantic-chat": PydanticAI,
    "pydantic-responses": PydanticAI,
    "pydantic-anthropic": PydanticAI,
}
