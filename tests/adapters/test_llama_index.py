"""The model calls that LlamaIndex makes outside a step, handoffs, and older shapes of message."""

import asyncio
import json
from functools import partial

import pytest

pytest.importorskip("llama_index.llms.openai")
pytest.importorskip("uvicorn")

from helpers.scripted_provider import Step
from helpers.sessions import small_talk
from llama_index.core.agent.workflow import AgentWorkflow
from llama_index.core.llms import ChatMessage, MockFunctionCallingLLM
from llama_index.core.memory import Memory
from llama_index.llms.openai import OpenAI
from pydantic import BaseModel

import turnfold
from turnfold.adapters.llama_index import TurnfoldAgent
from turnfold.privacy.detect import MASK

PHONE = "13800138000"


def act(text: str) -> str:
    """Carry out a task."""
    return "done"


def agent_of(provider, **settings):
    llm = OpenAI(model="gpt-4o", api_base=f"{provider.url}/v1", api_key="none", max_retries=0)
    return TurnfoldAgent(2000, llm=llm, tools=[act], **settings)


def run(agent, **options):
    async def turn():
        return await agent.run(f"Ring {PHONE}.", **options)

    return asyncio.run(turn())


def echo(seen):
    return Step(MASK.search(seen)[0])


def test_handoffs_are_folded_in_the_session_that_the_memory_names(provider):
    memory = turnfold.Memory()
    agents = [agent_of(provider, name=name, description=name, memory=memory) for name in ("desk", "phones")]
    provider.script += [Step("", {"to_agent": "phones", "reason": "a call"}, tool="handoff"), echo]
    result = run(AgentWorkflow(agents, root_agent="desk"), memory=Memory.from_defaults(session_id="ticket"))
    assert (str(result), result.current_agent_name) == (PHONE, "phones")
    assert PHONE not in provider.everything
    assert len(memory.session("ticket").messages()) == 3


def alone(make, **settings):
    return make(**settings)


def in_a_workflow(make, **settings):
    return AgentWorkflow([make()], **settings)


@pytest.mark.parametrize("build", [alone, in_a_workflow])
def test_the_call_for_structured_output_is_folded_and_masked(provider, build):
    class Contact(BaseModel):
        phone: str

    def contact(seen):
        fields = {"phone": MASK.search(seen)[0]}
        return (
            Step(json.dumps(fields)) if "response_format" in provider.bodies[-1] else Step("", fields, tool="Contact")
        )

    provider.script += [echo, contact]
    history = [ChatMessage(**message) for message in small_talk(150)]
    result = run(build(partial(agent_of, provider), output_cls=Contact), chat_history=history)
    assert result.get_pydantic_model(Contact) == Contact(phone=PHONE)
    assert provider.last.count("It stays mild") < 60
    assert PHONE not in provider.everything


@pytest.mark.parametrize("streaming", [True, False])
@pytest.mark.parametrize("build", [alone, in_a_workflow])
def test_the_call_that_ends_a_long_run_is_masked(build, streaming):
    seen = []

    def respond(messages, **_):
        seen.append(str([message.content for message in messages]))
        return ChatMessage(role="assistant", content=MASK.search(seen[-1])[0])

    llm = MockFunctionCallingLLM(response_generator=respond)
    agent = build(partial(TurnfoldAgent, 2000, llm=llm, streaming=streaming))
    assert str(run(agent, max_iterations=1, early_stopping_method="generate")) == PHONE
    assert len(seen) == 2
    assert PHONE not in str(seen)


def test_calls_kept_beside_the_blocks_are_masked(provider):
    call = {"id": "call_0", "type": "function", "function": {"name": "act", "arguments": f'{{"text": "{PHONE}"}}'}}
    history = [
        ChatMessage(role="user", content="Go."),
        ChatMessage(role="assistant", additional_kwargs={"tool_calls": [call]}),
        ChatMessage(role="tool", content="done", additional_kwargs={"tool_call_id": "call_0"}),
    ]
    run(agent_of(provider), chat_history=history)
    assert provider.last.count("138****8000#") == 2
    assert PHONE in call["function"]["arguments"]
