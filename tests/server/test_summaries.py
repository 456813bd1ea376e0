"""Pitfall 24: nothing of a summary reaches a user's stream."""

import threading

import pytest
from helpers.fake_provider import FakeProvider, Reply, serving
from helpers.histories import history, requests
from helpers.providers import FORMATS
from helpers.sdks import ask

from turnfold import Memory, Policy


@pytest.mark.parametrize("format", FORMATS)
def test_a_stream_is_untouched_while_a_summary_is_written(start, provider, format):
    summariser = FakeProvider(reply=Reply("A SUMMARY of the orders."), gate=threading.Event())
    provider.reply = Reply("These are the model's own words.")
    with serving(summariser) as url, Memory(policy=Policy(llm_url=f"{url}/v1", llm_model="fake")) as memory:
        proxy, options = start(memory).base_url, {"stream": True, "extra_headers": {"X-Turnfold-Session": "s1"}}
        for messages in requests(history(1, format, turns=40, tools=False)):
            assert ask(format, proxy, messages, **options).text == provider.reply.text
            if summariser.received:
                break
        assert summariser.received, "no summary was asked for"
        answer = ask(format, proxy, messages, on_text=lambda _: summariser.gate.set(), **options)
    assert answer.text == provider.reply.text
    assert "sk-test" not in str(summariser.received[0].headers)
