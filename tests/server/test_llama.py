"""The official SDKs, through the proxy, to a real llama-server."""

import anthropic
import openai
import pytest
from helpers.providers import FORMATS
from helpers.sdks import ask, said
from llama import llama_url  # noqa: F401


@pytest.mark.parametrize("format", FORMATS)
def test_a_chat_that_overflows_the_model_is_answered_through_the_proxy(start, llama_url, format):  # noqa: F811
    proxy, messages = start(upstream=llama_url, budget=400).base_url, []
    for turn in range(100):
        messages.append(said(format, "user", f"Please check parcel {7000 + turn}, which should have come by Friday."))
        messages.append(said(format, "assistant", f"Parcel {7000 + turn} has left the depot, and is due in two days."))
    messages.append(said(format, "user", "Thanks. Please text me on 13800138000 when they come."))
    with pytest.raises((openai.BadRequestError, anthropic.BadRequestError), match="context"):
        ask(format, llama_url.removesuffix("/v1"), messages)
    for stream in (False, True):
        assert ask(format, proxy, messages, stream=stream, max_tokens=8).text
