"""The proxy as a pipe: what it changes, what it leaves alone, and how it fails."""

import gzip
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import anthropic
import httpx
import openai
import pytest
from helpers.fake_provider import PATHS, Reply, history_in, request_body
from helpers.histories import PROMPT, history, requests
from helpers.providers import FORMATS, assert_untouched_reasoning, text_of
from helpers.sdks import ask
from llama import free_port
from starlette.responses import RedirectResponse, Response, StreamingResponse

from turnfold import Memory, Policy

HELLO = [{"role": "user", "content": "hello"}]
CHAT, SESSION = PATHS["chat"], {"X-Turnfold-Session": "s1"}


@pytest.mark.parametrize("headers", [{}, SESSION], ids=["alone", "session"])
@pytest.mark.parametrize("format", FORMATS)
def test_the_strict_provider_accepts_every_request_of_a_long_run(client, provider, format, headers):
    provider.context, whole = 1500, history(3, format, turns=14)
    fields = {"system": PROMPT} if format == "anthropic" else {}
    for messages in requests(whole):
        reply = client.post(PATHS[format], json=request_body(format, messages, **fields), headers=headers)
        assert reply.status_code == 200, reply.text
        assert_untouched_reasoning(history_in(provider.received[-1].body), messages, format)
    assert reply.headers["x-turnfold-status"] == "compressed"
    assert int(reply.headers["x-turnfold-tokens-after"]) <= 1500 < int(reply.headers["x-turnfold-tokens-before"])
    assert httpx.post(provider.url + PATHS[format][3:], json=request_body(format, whole)).status_code == 400


def test_unknown_fields_the_credential_and_the_query_pass_through(client, provider):
    body = request_body("chat", [HELLO[0] | {"vendor": [1]}], seed=2**70, future={"half": "\ud83d", "zh": "中"})
    headers = {"Authorization": "Bearer sk-1", "OpenAI-Project": "p1", "X-Turnfold-User": "u1"}
    reply = client.post(CHAT + "?api-version=1%2F2", content=json.dumps(body), headers=headers)
    got = provider.received[-1]
    assert (got.body, got.target) == (body, CHAT + "?api-version=1%2F2")
    assert (got.headers["authorization"], got.headers["openai-project"]) == ("Bearer sk-1", "p1")
    assert "x-turnfold-user" not in got.headers
    assert reply.headers["x-turnfold-status"] == "fits"


def test_other_routes_pass_through(client, provider):
    assert client.get("/v1/models/org%2Fname").json() == {"object": "list", "data": []}
    assert provider.received[-1].target == "/v1/models/org%2Fname"
    client.post("/v1/files", content=b"\x00\xff not JSON")
    assert provider.received[-1].content == b"\x00\xff not JSON"
    assert client.get("/v1/%2e%2e/admin").status_code == 400


def test_upstream_errors_pass_through_and_cookies_are_not_kept(start, provider):
    client = start(upstream=provider.url.replace("127.0.0.1", "localhost"))
    headers = {"Retry-After": "7", "Content-Encoding": "gzip", "Set-Cookie": "who=a"}
    provider.respond = Response(gzip.compress(b"slow down"), 429, headers)
    reply = client.post(CHAT, json=request_body("chat", HELLO))
    assert (reply.status_code, reply.text, reply.headers["retry-after"]) == (429, "slow down", "7")
    client.cookies.clear()
    provider.respond = RedirectResponse("/elsewhere")
    assert client.get("/v1/models").status_code == 307
    assert "cookie" not in provider.received[-1].headers


def test_a_plain_connection_is_not_reused_since_a_local_server_may_have_dropped_it(client, provider):
    client.get("/v1/models")
    assert provider.received[-1].headers["connection"] == "close"


def test_an_upstream_that_is_down_is_a_502(start):
    with pytest.raises(openai.InternalServerError, match="upstream did not answer") as raised:
        ask("chat", start(upstream=f"http://127.0.0.1:{free_port()}/v1").base_url, HELLO)
    assert raised.value.status_code == 502


def test_a_stream_that_breaks_upstream_does_not_look_complete(client, provider):
    async def broken():
        yield "data: {}\n\n"
        raise ConnectionError

    provider.respond = StreamingResponse(broken(), media_type="text/event-stream")
    with pytest.raises(httpx.RemoteProtocolError):
        client.post(CHAT, json=request_body("chat", HELLO, stream=True))


@pytest.mark.parametrize("said", ["hello", "call 13800138000"], ids=["plain", "masked"])
@pytest.mark.parametrize("format", FORMATS)
def test_words_arrive_while_the_model_is_still_writing(client, provider, format, said):
    provider.gate, provider.reply = threading.Event(), Reply("word " * 20)
    messages = [{"role": "user", "content": said}]
    answer = ask(format, client.base_url, messages, stream=True, timeout=10, on_text=lambda _: provider.gate.set())
    assert answer.text == "word " * 20


@pytest.mark.parametrize("stream", [False, True])
def test_upstream_is_cancelled_when_the_client_leaves(client, provider, stream):
    provider.gate = threading.Event()
    with pytest.raises(httpx.ReadTimeout):
        client.post(CHAT, json=request_body("chat", HELLO, stream=stream), timeout=0.5)
    assert provider.abandoned.wait(10)


def test_a_slow_request_does_not_stall_the_others(start):
    entered, release = threading.Event(), threading.Event()

    def tokenizer(text):
        if text == "slow":
            entered.set()
            release.wait(20)
        return len(text)

    client = start(Memory(policy=Policy(tokenizer=tokenizer)))
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(client.post, CHAT, json=request_body("chat", [{"role": "user", "content": "slow"}]))
        assert entered.wait(10)
        assert client.post(CHAT, json=request_body("chat", HELLO)).status_code == 200
        assert not slow.done()
        release.set()
        assert slow.result().status_code == 200


def marks_in(body):
    blocks = [*body.get("system", []), *(block for message in body["messages"] for block in message["content"])]
    return [block for block in blocks if isinstance(block, dict) and "cache_control" in block]


def test_cache_marks_go_on_the_prompt_the_memory_and_the_last_block(client, provider):
    messages = history(1, "anthropic", turns=40, tools=False)
    for _ in range(2):  # The second time, anything that was marked in place would show.
        ask("anthropic", client.base_url, messages, system=PROMPT)
        prompt, memory, last = marks_in(provider.received[-1].body)
        assert prompt["text"] == PROMPT
        assert memory is not last and "9 am" in memory["text"]
        assert last["text"].endswith(text_of(messages[-1:]).split("\n")[-1])


def test_a_callers_own_cache_marks_are_left_alone(client, provider):
    marked = [{"type": "text", "text": PROMPT, "cache_control": {"type": "ephemeral", "ttl": "1h"}}]
    for fields in ({"system": marked}, {"cache_control": {"type": "ephemeral"}}):
        client.post(PATHS["anthropic"], json=(body := request_body("anthropic", HELLO, **fields)))
        assert provider.received[-1].body == body


def test_shadow_mode_forwards_the_same_bytes_and_reports_the_saving(start, provider, memory):
    client = start(shadow=True)
    messages = [*history(2, turns=30)[:-1], {"role": "user", "content": "call 13800138000"}]
    sent = json.dumps(request_body("chat", messages), indent=1).encode()
    reply = client.post(CHAT, content=sent, headers=SESSION)
    assert provider.received[-1].content == sent
    assert reply.headers["x-turnfold-status"] == "shadow"
    assert int(reply.headers["x-turnfold-tokens-after"]) <= 1500 < int(reply.headers["x-turnfold-tokens-before"])
    assert 'turnfold_tokens_total{mode="shadow",stage="after"}' in client.get("/metrics").text
    assert not memory.sessions()

    provider.respond = Response("the provider's own verdict", 400)
    assert client.post(CHAT, content=b"{").text == "the provider's own verdict"


def test_history_that_the_provider_holds_is_forwarded_and_reported(client, provider):
    items = [{"type": "function_call_output", "call_id": "c1", "output": "long " * 5000}]
    body = request_body("responses", items, previous_response_id="resp_0")
    reply = client.post(PATHS["responses"], json=body)
    assert provider.received[-1].body == body
    assert reply.headers["x-turnfold-status"] == "not-compressed"
    assert reply.headers["x-turnfold-reason"] == "provider-held-history"


def test_input_that_is_a_string_stays_one(client, provider):
    client.post(PATHS["responses"], json=(body := request_body("responses", "hello", instructions=PROMPT)))
    assert provider.received[-1].body == body


BAD_BODIES = [b"", b"{", b"[]", b"\xff\xfe{", b"[" * 100_000, b'{"messages": 1, "input": 1}']
BAD_BODIES += [b'{"messages": [], "input": [], "x": %s}' % number for number in (b"NaN", b"1e999")]
BAD_BODIES += [
    json.dumps({"messages": given, "input": given}).encode()
    for given in ([1], [{}], [{"role": ["user"]}], [{"role": "user", "content": 5}], [{"role": "user", "content": [1]}])
]


@pytest.mark.parametrize("format", FORMATS)
def test_malformed_requests_get_the_providers_error_shape(client, provider, format):
    for body in BAD_BODIES:
        for headers in ({}, SESSION):
            reply = client.post(PATHS[format], content=body, headers=headers)
            assert (reply.status_code, reply.json()["error"]["type"]) == (400, "invalid_request_error"), body[:80]
            assert (reply.json().get("type") == "error") == (format == "anthropic")
    assert not provider.received


def test_oversized_requests_are_refused_with_or_without_a_length(start, provider):
    client = start(max_body_bytes=1000)
    for content in (b" " * 1001, iter([b" " * 600] * 2)):
        reply = client.post(PATHS["anthropic"], content=content)
        assert (reply.status_code, reply.json()["error"]["type"]) == (413, "request_too_large")
    assert client.post("/api/compress", content=iter([b" " * 600] * 2)).status_code == 413
    assert client.post(CHAT, content=gzip.compress(b"{}"), headers={"Content-Encoding": "gzip"}).status_code == 415
    assert not provider.received


def test_an_impossible_budget_is_the_sdks_bad_request(client):
    with pytest.raises(anthropic.BadRequestError, match="the budget is 1500 tokens"):
        ask("anthropic", client.base_url, HELLO, system="rule " * 2000)
    with pytest.raises(openai.BadRequestError) as raised:
        ask("responses", client.base_url, HELLO, instructions="rule " * 2000)
    assert raised.value.code == "context_length_exceeded"


@pytest.mark.parametrize("path", [CHAT, "/v1/messages/count_tokens"])
def test_nothing_is_stored_for_a_credential_that_the_provider_refuses(client, provider, memory, path):
    def post(key, session):
        headers = {"Authorization": f"Bearer {key}", "X-Turnfold-Session": session}
        return client.post(path, json=request_body("chat", said), headers=headers)

    said = [{"role": "user", "content": "call 13800138000"}]
    provider.respond = Response("{}")
    assert client.get("/v1/models", headers={"Authorization": "Bearer made-up"}).status_code == 200
    post("real", "first")
    for status in (401, 400, 307):
        provider.respond = Response("{}", status)
        assert post("made-up", "junk").status_code == status
    assert b"13800138000" not in provider.received[-1].content
    assert [each.id.partition("@")[0] for each in memory.sessions()] == ["first"]

    provider.respond = Response("{}", 401)
    post("real", "first")
    post("real", "after it was revoked")
    assert len(memory.sessions()) == 1


def test_the_request_after_a_new_credentials_first_extends_it(client, provider):
    messages = history(2, turns=30, tools=False)
    for sent in (messages, [*messages, {"role": "assistant", "content": "OK"}, *HELLO]):
        client.post(CHAT, json=request_body("chat", sent), headers=SESSION)
    first, second = (each.body["messages"] for each in provider.received)
    assert len(first) < len(messages) and second[: len(first)] == first


@pytest.mark.parametrize(("format", "sdk"), [("chat", openai), ("anthropic", anthropic)])
def test_past_the_rate_limit_a_request_gets_the_sdks_own_error(start, provider, format, sdk):
    client = start(rate_limit=2)
    for _ in range(2):
        ask(format, client.base_url, HELLO)
    with pytest.raises(sdk.RateLimitError, match="2 requests a minute") as raised:
        ask(format, client.base_url, HELLO)
    assert 0 < int(raised.value.response.headers["retry-after"]) <= 60
    assert len(provider.received) == 2
    assert (client.get("/api/sessions").status_code, client.get("/readyz").status_code) == (429, 200)
