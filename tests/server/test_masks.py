"""Masks through the proxy: what the provider sees, what comes back, and who can get it back."""

import asyncio
import json
import random
import re

import pytest
from helpers.fake_provider import PATHS, Reply, history_in, request_body
from helpers.histories import history
from helpers.providers import FORMATS, text_of
from helpers.sdks import Answer, ask

from turnfold import Memory
from turnfold.privacy import Masker
from turnfold.privacy.detect import MASK
from turnfold.privacy.replies import ChatReplies, ResponsesReplies
from turnfold.server.proxy.restoring import restored_stream

PHONE, MAIL = "13800138000", "lei.wang@example.com"
SAID = [{"role": "user", "content": f"我叫王磊，电话{PHONE}请回拨，邮箱 {MAIL}"}]
HELLO = [{"role": "user", "content": "我的电话是多少？"}]


def names(session=None, user=None):
    given = {"X-Turnfold-Session": session, "X-Turnfold-User": user}
    return {name: value for name, value in given.items() if value}


def masks_seen(provider):
    text = text_of([provider.received[-1].body])
    assert PHONE not in text and MAIL not in text
    return MASK.findall(text)


@pytest.mark.parametrize("session", [None, "s1"])
@pytest.mark.parametrize("format", FORMATS)
def test_replies_are_restored_however_they_are_cut(client, provider, format, session):
    ask(format, client.base_url, SAID, extra_headers=names(session))
    phone, mail = masks_seen(provider)
    # The text ends in the first characters of a mask, which are held back until the run ends.
    words = "好的，{0}和{1}，稍等 138"
    wanted = Answer(words.format(PHONE, MAIL), {"to": PHONE, "cc": [MAIL]}, f"I will ring {phone}")
    for stream, piece in [(False, 1), (True, 1), (True, 2), (True, 7), (True, 200)]:
        provider.reply = Reply(words.format(phone, mail), {"to": phone, "cc": [mail]}, wanted.thought, piece)
        assert ask(format, client.base_url, SAID, stream=stream, extra_headers=names(session)) == wanted
    provider.reply = Reply(words.format(phone, mail))
    assert ask(format, client.base_url, SAID, stream=True, extra_headers=names(session)).text == wanted.text

    resent = [*SAID, {"role": "assistant", "content": wanted.text}, *HELLO]
    ask(format, client.base_url, resent, extra_headers=names(session))
    assert history_in(provider.received[-1].body)[1]["content"] == provider.reply.text


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/messages", {"system": f"The customer's phone is {PHONE}", "messages": HELLO}),
        ("/v1/messages/count_tokens", {"messages": SAID}),
        ("/v1/responses", {"instructions": f"The customer's phone is {PHONE}", "input": f"mail {MAIL}"}),
        ("/v1/responses", {"previous_response_id": "resp_0", "input": SAID}),
        ("/v1/responses/compact", {"input": SAID}),
        ("/v1//chat/completions/", {"messages": SAID}),
    ],
)
def test_every_way_to_send_a_conversation_is_masked(client, provider, path, body):
    for session in (None, "s1"):
        assert client.post(path, json=body, headers=names(session)).status_code == 200
        assert masks_seen(provider)


def test_a_session_restores_masks_from_history_that_the_provider_holds(client, provider):
    held = {"previous_response_id": "resp_0", "extra_headers": names("s1")}
    ask("responses", client.base_url, SAID, **held)
    provider.reply = Reply(masks_seen(provider)[0])
    assert ask("responses", client.base_url, HELLO, **held).text == PHONE


def test_nobody_else_reaches_a_users_facts_or_values(client, provider):
    """Pitfall 26."""
    ask("chat", client.base_url, SAID, key="sk-a", extra_headers=names("s1", "u1"))
    phone = masks_seen(provider)[0]
    provider.reply = Reply(phone)
    probe = [{"role": "user", "content": f"王先生的电话是 {phone} 吗？"}]
    others = [
        ("sk-a", "s1", "u2"),
        ("sk-a", "s1", None),
        ("sk-a", None, "u1"),
        ("sk-a", None, None),
        ("sk-b", "s1", "u1"),
    ]
    for key, session, user in others:
        assert ask("chat", client.base_url, probe, key=key, extra_headers=names(session, user)).text == phone
        assert provider.received[-1].body["messages"] == probe
    # The same key is the same caller in either SDK's header.
    assert ask("anthropic", client.base_url, probe, key="sk-a", extra_headers=names("s2", "u1")).text == PHONE

    for key, session, user in others[:1] + others[-1:]:
        ask("chat", client.base_url, SAID, key=key, extra_headers=names(session, user))
        assert phone not in masks_seen(provider)


def test_without_a_session_nothing_is_stored_and_an_earlier_request_restores_nothing(client, provider, memory):
    ask("chat", client.base_url, SAID, extra_headers=names(user="u1"))
    provider.reply = Reply(masks_seen(provider)[0])
    assert ask("chat", client.base_url, HELLO, extra_headers=names(user="u1")).text == provider.reply.text
    assert not memory.sessions()


def test_replicas_that_share_a_store_send_the_same_bytes(start, provider, tmp_path):
    replicas = [start(Memory(tmp_path / "chat.db")) for _ in range(2)]
    messages = history(5, turns=25, tools=False)
    messages[1:2], messages[-1:] = SAID, SAID
    for replica in replicas:
        assert replica.post(PATHS["chat"], json=request_body("chat", messages), headers=names("s1")).is_success
    first, second = provider.received
    assert first.content == second.content and masks_seen(provider)


def restored(replies, wire, cuts):
    async def chunks():
        for start, end in zip([0, *cuts], [*cuts, len(wire)], strict=True):
            yield wire[start:end]

    async def read():
        return b"".join([chunk async for chunk in restored_stream(chunks(), replies)]).decode()

    return asyncio.run(read())


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_events_survive_any_cut_of_the_bytes(newline):
    masker, rng = Masker(b"key"), random.Random(0)
    texts = {0: masker.mask(f"电话{PHONE}，1"), 1: masker.mask(f"{MAIL} 🙂")}
    deltas = [(index, text[at : at + 4]) for at in range(0, 40, 4) for index, text in texts.items()]
    frames = [
        f"data:{json.dumps({'choices': [{'index': i, 'delta': {'content': t}}]}, ensure_ascii=False)}"
        for i, t in deltas
    ]
    wire = (2 * newline).join([": keep-alive", "data: not json", *frames, "data: [DONE]", ""]).encode()
    for _ in range(50):
        out = restored(ChatReplies(masker), wire, sorted(rng.sample(range(len(wire)), 200)))
        choices = [json.loads(data)["choices"][0] for data in re.findall(r"data: (\{.*)", out)]
        spelled = ["".join(c["delta"]["content"] for c in choices if c["index"] == index) for index in texts]
        assert spelled == [f"电话{PHONE}，1", f"{MAIL} 🙂"]
        assert out.startswith(": keep-alive\n\ndata: not json\n\n") and out.endswith("data: [DONE]\n\n")


def test_an_inserted_event_keeps_the_sequence_numbers_in_order():
    replies = ResponsesReplies(masker := Masker(b"key"))
    masker.mask(f"电话{PHONE}")
    events = [("output_text.delta", {"delta": "no. 13"}), ("output_text.done", {"text": "no. 13"}), ("ping", {})]
    out = [
        each
        for at, (kind, fields) in enumerate(events)
        for each in replies.events({"type": f"response.{kind}", "item_id": "m", "sequence_number": at} | fields)
    ]
    assert [(each["sequence_number"], each.get("delta")) for each in out] == [
        (0, "no. "),
        (1, "13"),
        (2, None),
        (3, None),
    ]


def test_a_huge_event_and_one_that_cannot_be_written_again_go_on_as_they_came():
    wire = b'data: {"picture":"' + b"x" * 2_000_000 + b'"}\n\ndata: {"logprob":-1e999}\n\ndata: [DONE]\n\n'
    assert restored(ChatReplies(Masker(b"key")), wire, range(100, len(wire), 100)) == wire.decode()


@pytest.mark.parametrize("headers", [{}, {"X-Turnfold-Session": "s1"}], ids=["alone", "session"])
def test_values_beside_the_speech_are_masked_too(client, provider, headers):
    number, stamp = "13800138000", {"timestamp": "2025-03-01"}
    named = {"role": "user", "name": number, "content": "hello"}
    for messages in ([named], [named | stamp]):
        body = request_body("chat", messages, prediction={"type": "content", "content": f"tel = '{number}'"})
        assert client.post(PATHS["chat"], json=body, headers=headers).status_code == 200
    sources = [{"type": "text", "media_type": "text/plain", "data": number}, {"type": "content", "content": number}]
    content = [*({"type": "document", "source": source} for source in sources), {"type": "text", "text": "Read."}]
    body = request_body("anthropic", [{"role": "user", "content": content}])
    assert client.post(PATHS["anthropic"], json=body, headers=headers).status_code == 200
    assert all(b"8000" in each.content and number.encode() not in each.content for each in provider.received)
