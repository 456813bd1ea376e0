"""What is particular to Pydantic AI: its ways to stream, retries, typed results, and requests of many parts."""

import asyncio
from base64 import b64decode

import pytest

pytest.importorskip("pydantic_ai")
pytest.importorskip("uvicorn")

from helpers.frameworks import pydantic_model
from helpers.histories import png
from helpers.scripted_provider import Step
from pydantic import BaseModel
from pydantic_ai import Agent, BinaryContent, ModelRetry
from pydantic_ai.capabilities import NativeCompaction
from pydantic_ai.messages import ModelRequest, ModelResponse, TextPart, ThinkingPart
from pydantic_ai.models.batch import BatchRequest
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.function import FunctionModel

from turnfold import InputError
from turnfold.adapters.pydantic_ai import TurnfoldCapability
from turnfold.privacy.detect import MASK

PHONE = "13800138000"


class Contact(BaseModel):
    phone: str


def agent_of(provider, **settings):
    return Agent(pydantic_model(provider.url, "chat"), capabilities=[TurnfoldCapability(2000)], **settings)


@pytest.mark.parametrize("way", ["stream_text", "stream_output"])
def test_no_part_of_a_mask_is_streamed(provider, way):
    async def snapshots():
        async with agent_of(provider).run_stream(f"Ring {PHONE}.") as run:
            return [text async for text in getattr(run, way)(debounce_by=None)], await run.get_output()

    provider.script.append(lambda seen: Step(f"I rang {MASK.search(seen)[0]} at 13"))
    shown, output = asyncio.run(snapshots())
    assert shown[-1] == output == f"I rang {PHONE} at 13"
    assert all(output.startswith(text) for text in shown)


def test_typed_results_and_retries_are_masked_and_typed_output_is_restored(provider):
    def act(text: str) -> Contact:
        if text == "first":
            raise ModelRetry(f"Try {PHONE}.")
        return Contact(phone=PHONE)

    provider.script += [
        Step("", {"text": "first"}),
        Step("", {"text": "second"}),
        lambda seen: Step("", {"phone": [MASK.search(seen)[0]]}, tool="final_result"),
        lambda seen: Step("", {"phone": MASK.search(seen)[0]}, tool="final_result"),
    ]
    assert asyncio.run(agent_of(provider, tools=[act], output_type=Contact).run("Who?")).output == Contact(phone=PHONE)
    assert PHONE not in provider.everything


@pytest.mark.parametrize("wrap", [lambda model: model, FallbackModel], ids=["plain", "fallback"])
def test_pictures_and_thinking_go_back_as_the_objects_that_they_were(wrap):
    seen, thinking = [], ThinkingPart(f"It is {PHONE}.", signature="sig")

    def respond(messages, info):
        seen[:] = messages
        return ModelResponse([thinking, TextPart("A square.")])

    agent = Agent(wrap(FunctionModel(respond)), capabilities=[TurnfoldCapability(2000)])
    picture = BinaryContent(b64decode(png(64, 64)), media_type="image/png")
    first = asyncio.run(agent.run([f"Is this {PHONE}?", picture]))
    asyncio.run(agent.run("And now?", message_history=first.all_messages()))
    text, kept = seen[0].parts[0].content
    assert text.startswith("Is this 138****8000#")
    assert kept is picture
    assert seen[1].parts[0] is thinking
    assert first.all_messages()[0].parts[0].content[0] == f"Is this {PHONE}?"


def test_compaction_is_refused_before_it_can_send_the_history_in_clear(provider):
    agent = Agent(pydantic_model(provider.url, "chat"), capabilities=[NativeCompaction(), TurnfoldCapability(2000)])
    with pytest.raises(InputError, match="compaction"):
        agent.run_sync(f"Ring {PHONE}.")
    assert not provider.bodies


def test_a_request_that_goes_in_a_batch_is_masked_and_its_reply_restored():
    class Batching(FunctionModel):
        async def batch_encode(self, request):
            self.sent = str(request.messages)

        def batch_decode(self, result, request):
            return ModelResponse([TextPart(MASK.search(self.sent)[0])])

    inner = Batching(lambda *_: None)
    model = TurnfoldCapability(2000).get_wrapper_model(inner)
    request = BatchRequest(custom_id="1", messages=[ModelRequest.user_text_prompt(f"Ring {PHONE}.")])
    asyncio.run(model.batch_encode(request))
    assert PHONE not in inner.sent
    assert model.batch_decode(None, request).text == PHONE
