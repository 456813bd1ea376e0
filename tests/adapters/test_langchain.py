"""LangChain's own shapes and streams, and through them the way from a view back to a framework's objects."""

import asyncio
import json
import random
from copy import deepcopy

import pytest

pytest.importorskip("langchain")
pytest.importorskip("uvicorn")

from helpers.frameworks import langchain_model
from helpers.histories import history, png, requests
from helpers.providers import assert_valid, recount
from helpers.scripted_provider import Step
from langchain.agents import create_agent
from langchain.agents.structured_output import ToolStrategy
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import (
    AIMessage,
    HumanMessage,
    ToolMessage,
    convert_to_messages,
    convert_to_openai_messages,
)
from pydantic import BaseModel

import turnfold
from turnfold.adapters.langchain import TurnfoldMiddleware
from turnfold.privacy.detect import MASK

PHONE = "13800138000"


class Recorder(GenericFakeChatModel):
    model: str = "fake"
    seen: list = []  # noqa: RUF012

    def _generate(self, messages, *args, **kwargs):
        self.seen, self.messages = messages, iter(["ok"])
        return super()._generate(messages, *args, **kwargs)


def sent(messages, budget, model="fake", **settings):
    recorder = Recorder(messages=iter(()), model=model)
    TurnfoldMiddleware(budget, **settings).around(recorder).invoke(messages)
    return recorder.seen


def test_a_history_that_fits_goes_out_as_the_same_objects():
    messages = convert_to_messages(history(3, turns=5, thinking=False, pictures=True))
    view = sent(messages, 100_000, policy=turnfold.Policy(mask=False))
    assert list(map(id, view)) == list(map(id, messages))


@pytest.mark.parametrize("model", ["fake", "claude-fake"])
@pytest.mark.parametrize("seed", range(6))
def test_views_of_damaged_histories_are_valid_and_fit(seed, model):
    rng = random.Random(seed)
    chat = history(seed, turns=10, thinking=False, pictures=True)
    chat = [message for message in chat if message["role"] in ("system", "user") or rng.random() > seed % 2 * 0.15]
    messages, budget = convert_to_messages(chat), rng.choice((1200, 2500, 4000))
    before = deepcopy(messages)
    for request in requests(chat):
        natives = sent(given := messages[: len(request)], budget, model)
        view = convert_to_openai_messages(natives)
        # A history that fits goes out as it is, damage included.
        if request[-1]["role"] == "user" and natives[1] is not given[1]:
            assert_valid(view, alternates=False)
        assert recount([{k: v for k, v in each.items() if k != "name"} for each in view]) <= budget
    assert messages == before


def test_a_picture_stays_beside_memory_and_a_masked_text():
    picture = {"type": "image", "base64": png(64, 64), "mime_type": "image/png"}
    question = HumanMessage([{"type": "text", "text": f"Is this {PHONE}?"}, picture], id="last", name="ann")
    last = sent([*convert_to_messages(history(1, turns=30, tools=False))[:-1], question], 900)[-1]
    assert (last.id, last.name) == ("last", "ann")
    assert last.content[-1] == picture
    assert last.content[-2]["text"].startswith("Is this 138****8000#")


def test_claudes_thinking_is_stripped_by_a_fold_and_kept_after_it():
    messages, signatures = [HumanMessage("Survey the depots.")], []
    for n in range(12):
        thinking = {"type": "thinking", "thinking": f"Ring {PHONE}.", "signature": f"sig{n}"}
        call = {"name": "act", "args": {"depot": n}, "id": f"toolu_{n}"}
        messages += [AIMessage([thinking], tool_calls=[call]), ToolMessage("No delays. " * 90, tool_call_id=call["id"])]
        view = sent(messages, 2500, "claude-fake")
        blocks = [block for message in view if message.type == "ai" for block in message.content]
        assert all(block["thinking"] == f"Ring {PHONE}." for block in blocks)
        signatures.append([block["signature"] for block in blocks])
    fold = signatures.index([])
    assert signatures[fold - 1] == [f"sig{n}" for n in range(fold)]
    assert signatures[fold + 1] == [f"sig{fold + 1}"]


def test_documents_and_search_results_are_masked_in_their_own_shape():
    result = {"type": "search_result", "title": "Staff", "content": [{"type": "text", "text": f"Ann: {PHONE}"}]}
    result["source"] = "staff.txt"
    note = {"type": "text-plain", "text": f"Ring {PHONE}.", "mime_type": "text/plain"}
    [message] = sent([HumanMessage([result, note, "Who is it?"])], 2000)
    assert PHONE not in str(message)
    assert [block["type"] for block in message.content[:2]] == ["search_result", "text-plain"]


def test_a_message_edited_in_place_is_read_again():
    call = {"name": "act", "args": {"rows": ["one"]}, "id": "call_1"}
    messages = [HumanMessage("Go."), AIMessage("", tool_calls=[call]), ToolMessage("done", tool_call_id="call_1")]
    sent(messages, 1000)
    messages[1].tool_calls[0]["args"]["rows"].append(PHONE)
    messages[2].content = f"done for {PHONE}"
    assert str(sent(messages, 1000)).count("138****8000#") == 2


def test_an_erasure_reaches_the_cache_of_converted_messages():
    from turnfold.adapters.encoded import _histories

    memory = turnfold.Memory()
    with turnfold.adapters.identity(session="s", user="ann"):
        sent([HumanMessage("I am Quentin Marsh.")], 1000, memory=memory)
    assert "Quentin" in str(_histories.entries)
    memory.forget(user="ann")
    assert "Quentin" not in str(_histories.entries)


def test_the_config_names_the_session_and_the_user():
    memory = turnfold.Memory()
    agent = create_agent(Recorder(messages=iter(())), middleware=[TurnfoldMiddleware(1000, memory=memory)])
    agent.invoke({"messages": ["No thread."]})
    assert not memory.sessions()
    agent.invoke({"messages": ["Hello."]}, {"configurable": {"thread_id": 7, "turnfold_user": "ann"}})
    assert memory.session("7", user="ann").messages() == [{"role": "user", "content": "Hello."}]


def act(text: str) -> str:
    """Carry out a task."""
    return "done"


def echoing_agent(provider, format="chat"):
    provider.script += [
        lambda seen: Step("", {"text": MASK.search(seen)[0]}),
        lambda seen: Step(f"{MASK.search(seen)[0]} at 13"),
    ]
    return create_agent(langchain_model(provider.url, format), [act], middleware=[TurnfoldMiddleware(2000)])


@pytest.mark.parametrize("format", ["chat", "anthropic"])
def test_a_blocking_stream_restores_text_and_arguments(provider, format):
    stream = echoing_agent(provider, format).stream({"messages": [f"Ring {PHONE}."]}, stream_mode="messages")
    chunks = [chunk for chunk, _ in stream if chunk.type != "tool"]
    assert "".join(chunk.text for chunk in chunks) == f"{PHONE} at 13"
    assert json.loads("".join(call["args"] for chunk in chunks for call in chunk.tool_call_chunks)) == {"text": PHONE}


def test_event_streams_are_restored(provider):
    async def tokens():
        events = echoing_agent(provider).astream_events({"messages": [f"Ring {PHONE}."]}, version="v2")
        return [event["data"]["chunk"].text async for event in events if event["event"] == "on_chat_model_stream"]

    assert "".join(asyncio.run(tokens())) == f"{PHONE} at 13"
    run = echoing_agent(provider).stream_events({"messages": [f"Ring {PHONE}."]}, version="v3")
    assert "".join(delta for message in run.messages for delta in message.text) == f"{PHONE} at 13"


def test_structured_output_is_restored(provider):
    class Contact(BaseModel):
        phones: list[str]

    provider.script.append(lambda seen: Step("", {"phones": MASK.findall(seen)}, tool="Contact"))
    model, middleware = langchain_model(provider.url, "chat"), [TurnfoldMiddleware(2000)]
    agent = create_agent(model, middleware=middleware, response_format=ToolStrategy(Contact))
    assert agent.invoke({"messages": [f"Ring {PHONE}."]})["structured_response"] == Contact(phones=[PHONE])


def test_around_restores_structured_output(provider):
    provider.script.append(lambda seen: Step(json.dumps({"phone": MASK.search(seen)[0]})))
    model = langchain_model(provider.url, "chat").with_structured_output(method="json_mode")
    assert TurnfoldMiddleware(2000).around(model).invoke(f"Ring {PHONE}.") == {"phone": PHONE}


def test_a_speaker_who_is_named_by_a_phone_number_is_masked(provider):
    echoing_agent(provider).invoke({"messages": [HumanMessage(f"Ring {PHONE}.", name=PHONE)]})
    assert PHONE not in provider.everything
    assert provider.bodies[-1]["messages"][0]["name"].startswith("138____8000_")
