"""The REST API, the probes and MCP, and who may reach them."""

import asyncio
import json

import httpx2
import mcp
import pytest
from helpers.fake_provider import PATHS, request_body
from helpers.histories import history
from helpers.office_move import office_move
from helpers.serve import TURNFOLD
from mcp.client.streamable_http import streamable_http_client

import turnfold
from turnfold.errors import StoreError

PHONE = "13800138000"
CHAT = [
    {"role": "user", "content": f"别打电话，只发短信。我的手机号是{PHONE}，我们下周把订单库迁到杭州机房"},
    {"role": "assistant", "content": "好的"},
    {"role": "user", "content": "谢谢"},
]
KEY_A, KEY_B = {"Authorization": "Bearer sk-a"}, {"x-api-key": "sk-b"}


def through_proxy(client, headers, session="s1", user="u1"):
    names = {"X-Turnfold-Session": session} | ({"X-Turnfold-User": user} if user else {})
    return client.post(PATHS["chat"], json=request_body("chat", CHAT), headers=headers | names)


def listed(client, headers=None, **params):
    return [
        (each["session"], each["user"]) for each in client.get("/api/sessions", headers=headers, params=params).json()
    ]


def test_compress_gives_what_the_function_gives(client, memory):
    messages = history(4)
    reply = client.post("/api/compress", json={"messages": messages, "budget": 900}).json()
    view = turnfold.compress(messages, budget=900)
    assert reply["messages"] == view
    assert reply["report"]["folded"] == [view.report.folded.start, view.report.folded.stop]
    assert not memory.sessions()


def test_a_session_from_its_first_message_to_its_erasure(client, memory):
    url, user = "/api/sessions/工单%2F42", {"user": "王磊"}
    assert client.get(f"{url}/facts", params=user).status_code == 404
    assert client.post(f"{url}/messages", json={"messages": CHAT}, params=user).status_code == 204
    assert (
        memory.session("工单/42", "王磊").messages()
        == client.get(f"{url}/messages", params=user).json()["messages"]
        == CHAT
    )
    assert listed(client, containing="王") == [("工单/42", "王磊")]
    assert listed(client, containing="李") == listed(client, offset=1) == []

    shown = client.post(f"{url}/context", json={}, params=user).json()["messages"]
    assert client.post(f"{url}/compress", json={"messages": CHAT}, params=user).json()["messages"] == shown
    assert PHONE not in shown[0]["content"]
    assert (
        client.post(f"{url}/reveal", json={"text": shown[0]["content"]}, params=user).json()["text"]
        == CHAT[0]["content"]
    )
    assert any("别打电话" in fact["text"] for fact in client.get(f"{url}/facts", params=user).json())
    assert "杭州机房" in client.post(f"{url}/recall", json={"query": "订单库"}, params=user).json()[0]["text"]

    assert client.post(f"{url}/forget", json={"fact": "杭州机房"}, params=user).json() == {"erased": 1}
    assert "杭州机房" not in client.get(f"{url}/messages", params=user).text
    assert client.delete(url).status_code == 404
    assert client.delete(url, params=user).json() == {"erased": 3}
    assert not memory.sessions()


def test_a_credential_reaches_its_own_sessions_and_the_owner_all(client):
    for headers in (KEY_A, KEY_B):
        through_proxy(client, headers, "%E5%B7%A5%E5%8D%95")
    through_proxy(client, KEY_A, user=None)
    through_proxy(client, KEY_B, user="u10")
    assert set(listed(client, KEY_A)) == {("工单", "u1"), ("s1", None)}
    assert client.get("/api/sessions/s1/messages", headers=KEY_A).json()["messages"] == CHAT
    assert client.get("/api/sessions/s1/messages", headers=KEY_B).status_code == 404
    assert len(listed(client)) == 4

    assert client.delete("/api/users/u1", headers=KEY_A).json() == {"erased": 3}
    assert listed(client, KEY_B, user="u1") == [("工单", "u1")]
    client.delete("/api/users/u1")
    assert listed(client, KEY_B) == [("s1", "u10")]


def test_mistakes_are_named(client):
    reply = client.post("/api/compress", json={"messages": CHAT, "budgt": 5})
    assert reply.status_code == 400 and "budgt" in reply.json()["error"]["message"]
    reply = client.post("/api/sessions/s1/messages", json={"messages": [CHAT[0], {"role": "robot"}]})
    assert reply.status_code == 400 and "message 1" in reply.json()["error"]["message"]


GUARDED = ["/api/sessions", "/inspector/", "/inspector/main.js", "/openapi.json"]


@pytest.mark.parametrize("token", [None, "s3cret"])
def test_another_address_needs_the_token(start, token):
    client = start(host="0.0.0.0", token=token)  # Only the setting: the test's socket is on loopback.
    for path in GUARDED:
        for headers in ({}, {"Authorization": "Bearer wrong"}, {"X-Turnfold-Token": ""}, {"Authorization": "Basic ?"}):
            assert client.get(path, headers=headers).status_code == 401
        for right in ({"headers": {"Authorization": "Bearer s3cret"}}, {"auth": ("anyone", "s3cret")}):
            assert client.get(path, **right).status_code == (200 if token else 401)
    assert client.post("/mcp", json={}).status_code == 401
    assert [client.get(path).status_code for path in ("/healthz", "/readyz", "/metrics")] == [200] * 3
    assert through_proxy(client, KEY_A).status_code == 200
    assert through_proxy(client, {}).status_code == 401


def test_the_token_never_goes_upstream(start, provider):
    client = start(token="s3cret")
    for headers in ({"Authorization": "Bearer s3cret"}, {"X-Turnfold-Token": "s3cret"}):
        assert through_proxy(client, headers).status_code == 200
        assert "s3cret" not in str(provider.received[-1].headers)


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://example.com"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors"},
        {"Host": "example.com", "Origin": "http://example.com"},
    ],
)
def test_other_web_origins_are_refused(client, headers):
    assert {client.get(path, headers=headers).status_code for path in GUARDED} == {403}
    assert client.post("/mcp", json={}, headers=headers).status_code == 403
    assert through_proxy(client, KEY_A | headers).status_code == 403
    assert client.get(GUARDED[0], headers={"Origin": str(client.base_url).rstrip("/")}).status_code == 200


def test_with_the_store_down_whole_histories_are_still_served(client, memory, provider, monkeypatch):
    def fail(*_):
        raise StoreError("redis://:password@store is down")

    for method in ("secret", "read", "commit"):
        monkeypatch.setattr(memory.store, method, fail)
    assert (client.get("/healthz").status_code, client.get("/readyz").status_code) == (200, 503)
    refusal = client.post("/api/sessions/s1/messages", json={"messages": CHAT})
    assert refusal.status_code == 503 and "password" not in refusal.text
    for session in ("s1", ""):
        reply = through_proxy(client, KEY_A, session)
        assert reply.status_code == 200 and PHONE not in provider.received[-1].content.decode()
        assert reply.headers.get("x-turnfold-reason") == ("store-down" if session else None)


def test_metrics_count_requests_by_route_and_hold_no_names(client):
    through_proxy(client, KEY_A, "ticket-42")
    client.get("/api/sessions/ticket-42/facts")
    client.get("/ticket-42")
    metrics = client.get("/metrics").text
    assert 'turnfold_requests_total{route="/v1/chat/completions",status="200"} 1.0' in metrics
    assert 'turnfold_requests_total{route="/api/sessions/{session:path}/facts",status="404"} 1.0' in metrics
    assert "turnfold_prepare_seconds_count 1.0" in metrics and "ticket-42" not in metrics


async def ask_mcp(server):
    async with mcp.Client(server) as client:
        assert {tool.name for tool in (await client.list_tools()).tools} == {"recall_history", "facts"}
        results = [await client.call_tool("recall_history", {"query": "订单库"}), await client.call_tool("facts", {})]
    return ["".join(block.text for block in result.content) for result in results]


def test_mcp_over_http_serves_the_session_that_the_headers_name(client):
    async def ask_as(headers):
        async with httpx2.AsyncClient(headers=headers, trust_env=False) as http:
            return await ask_mcp(streamable_http_client(str(client.base_url.join("/mcp")), http_client=http))

    through_proxy(client, KEY_A)
    names = {"X-Turnfold-Session": "s1", "X-Turnfold-User": "u1"}
    recalled, facts = asyncio.run(ask_as(KEY_A | names))
    assert "杭州机房" in recalled and "别打电话" in facts and PHONE not in recalled + facts
    recalled, facts = asyncio.run(ask_as(KEY_B | names))
    assert "杭州机房" not in recalled and "别打电话" not in facts
    assert all("X-Turnfold-Session" in text for text in asyncio.run(ask_as(KEY_A)))


def test_mcp_over_stdio_keeps_the_users_rule_among_hundreds_of_values(tmp_path):
    with turnfold.Memory(tmp_path / "chat.db") as memory:
        memory.session("s1").add([*CHAT[:2], *office_move()[1:]])
    options = ["mcp", "--store", str(tmp_path / "chat.db"), "--session", "s1"]
    server = mcp.StdioServerParameters(command=TURNFOLD[0], args=[*TURNFOLD[1:], *options])
    recalled, facts = asyncio.run(ask_mcp(server))
    assert "杭州机房" in recalled and "别打电话" in facts and len(json.loads(facts)["facts"]) <= 100
