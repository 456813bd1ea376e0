"""What every adapter promises, shown with the real framework and client against a provider that refuses faults."""

import re
import threading
from itertools import pairwise

import pytest

pytest.importorskip("uvicorn")

from helpers.fake_provider import FakeProvider as Summariser
from helpers.fake_provider import Reply, serving
from helpers.frameworks import DRIVERS
from helpers.scripted_provider import Step

import turnfold
from turnfold.privacy.detect import MASK

PHONE, OTHER_PHONE = "13800138000", "13912345678"
FILLER = "The warehouse reports light traffic, dry weather and no delays on the usual northern route today. "
ONE_OF_EACH = ["langchain-chat", "llama_index-chat", "agents-responses", "pydantic-chat"]

every_client = pytest.mark.parametrize("start", DRIVERS, indirect=True)
every_framework = pytest.mark.parametrize("start", ONE_OF_EACH, indirect=True)
streamed_or_not = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])


@pytest.fixture
def start(request, provider):
    started = []

    def driver(budget, **settings):
        provider.context = budget
        started.append(DRIVERS[request.param](provider.url, request.param.split("-")[1], budget, **settings))
        return started[-1]

    yield driver
    for each in started:
        each.loop.close()


def phone_mask(text):
    return next(mask for mask in MASK.findall(text) if "@" not in mask)


@every_client
def test_a_tool_loop_folds_and_the_stored_history_stays_whole(start, provider):
    agent = start(2400)
    agent.result = FILLER * 15
    provider.script += [Step("Checking.", {"text": f"depot {n}"}, thought="Next depot.", piece=50) for n in range(10)]
    assert agent.say("Check every depot for order JD20240801123456.")[0] == "ok"

    assert agent.acted == [f"depot {n}" for n in range(10)]
    assert str(agent.stored()).count(agent.result) >= 10 > provider.last.count(agent.result)
    assert "JD20240801123456" in provider.last
    assert "the shop's assistant" in provider.last
    rewrites = [new for old, new in pairwise(provider.histories) if new[: len(old)] != old]
    assert 1 <= len(rewrites) <= 2


@every_client
@streamed_or_not
def test_the_model_sees_masks_and_tools_and_users_see_values(start, provider, stream):
    agent = start(3000)
    provider.script += [
        lambda seen: Step("Wait. ", {"text": f"ring {phone_mask(seen)}"}),
        # It ends as a mask would begin, so the last characters are held back until the stream ends.
        lambda seen: Step(f"I rang {phone_mask(seen)} at 13"),
    ]
    reply, streamed = agent.say(f"电话{PHONE}请回拨", stream=stream)
    assert agent.acted == [f"ring {PHONE}"]
    assert reply == f"I rang {PHONE} at 13"
    assert streamed == (f"Wait. {reply}" if stream else "")

    agent.say("Thanks.")
    assert PHONE not in provider.everything
    assert "desk@example.com" not in provider.everything
    assert f"I rang {phone_mask(provider.last)} at 13" in provider.last
    assert f"ring {phone_mask(provider.last)}" in provider.last


@every_client
def test_oversized_arguments_are_excerpted_in_every_copy(start, provider):
    agent = start(1500)
    provider.script += [Step("Writing.", {"text": FILLER * 200}, thought="A long one.")]
    assert agent.say("Write the report.")[0] == "ok"
    assert agent.acted == [FILLER * 200]
    # An item that kept its id would be replayed whole by the server.
    assert not re.search(r"\b(fc|rs|msg)_\d", provider.last)


@pytest.mark.parametrize("start", [*ONE_OF_EACH, "langgraph-chat", "langchain-anthropic"], indirect=True)
@pytest.mark.parametrize("stored", [False, True], ids=["stateless", "session"])
def test_the_recall_tool_reads_what_an_excerpt_left_out(start, provider, stored):
    agent = start(2500, recall=True, memory=turnfold.Memory() if stored else None)
    lines = [f"Row {n}: {FILLER}" for n in range(400)]
    agent.result = "\n".join([*lines[:217], f"Row 217: the walrus keeper is on {PHONE}. {FILLER}", *lines[218:]])

    def ask(seen):
        ref = re.search(r'ref=\\?"(m[0-9a-f]{10})', seen)[1]
        return Step("Reading.", {"ref": ref, "query": "walrus keeper"}, tool="recall_history", piece=50)

    provider.script += [Step("Fetching.", {"text": "rows"}), ask]
    agent.say("Fetch the rows.", stream=stored)
    assert re.search(r"\[Page \d+ of \d+.*the walrus keeper is on 138\*\*\*\*8000#", provider.last, re.S)


@every_framework
@pytest.mark.parametrize("stored", [False, True], ids=["stateless", "session"])
def test_pitfall_26_one_adapter_keeps_its_users_apart(start, provider, stored):
    agent = start(2500, recall=True, memory=turnfold.Memory() if stored else None)
    agent.say(f"My name is Quentin Marsh and my phone number is {PHONE}.", thread="a", user="ann")
    mask = phone_mask(provider.last)
    provider.bodies.clear()

    provider.script += [
        Step("Looking.", {"query": "name phone number"}, tool="recall_history"),
        Step("Trying.", {"text": mask}),
        Step(mask),
    ]
    reply, streamed = agent.say(f"Use {OTHER_PHONE}. Who was here before?", thread="b", user="bob", stream=True)
    assert agent.acted == [mask]
    assert reply == mask
    assert PHONE not in streamed + str(agent.stored("b"))
    assert "Quentin" not in provider.everything

    agent.say(f"My phone number is {PHONE}.", thread="c", user="bob")
    assert mask not in provider.last


@every_framework
def test_a_session_is_stored_and_carries_over_to_its_user(start, provider):
    memory = turnfold.Memory()
    agent = start(2500, memory=memory)
    agent.say("Never ring me before 9 am; send a text instead.", thread="monday", user="ann")
    agent.say("Where is my parcel?", thread="monday", user="ann")
    log = memory.session("monday", user="ann").messages()
    assert [message["role"] for message in log if message["role"] != "system"] == ["user", "assistant", "user"]

    agent.say("Hello again.", thread="friday", user="ann")
    assert "Never ring me before 9 am" in provider.last


@every_framework
def test_pitfall_24_no_summary_reaches_the_stream(start, provider):
    summariser = Summariser(reply=Reply("SUMMARY: the depots were checked."), gate=threading.Event())
    with serving(summariser) as url:
        memory = turnfold.Memory(policy=turnfold.Policy(llm_url=f"{url}/v1", llm_model="fake"))
        agent = start(1000, memory=memory)
        for turn in range(8):
            # The summariser is held up until it has been asked, so that its answer comes during a later stream.
            provider.script.append(lambda _: (summariser.received and summariser.gate.set()) or Step("All is well."))
            assert agent.say(f"Depot {turn}: {FILLER * 8}", stream=True) == ("All is well.", "All is well.")
        summariser.gate.set()
        memory.wait_for_summaries()
    assert summariser.received
    assert "SUMMARY" not in str(agent.stored())


@every_framework
def test_an_impossible_budget_is_one_clear_error(start, provider):
    with pytest.raises(turnfold.BudgetError, match="20"):
        start(20).say("Hello.")
    assert not provider.bodies
