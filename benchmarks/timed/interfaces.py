"""The same turns through every way in: the function, a session, each adapter, the proxy and the HTTP API."""

import json
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import product
from pathlib import Path

import turnfold
from benchmarks.histories import history, recast, tool_result
from benchmarks.timed import BUDGET, Settings, adapters
from benchmarks.timed.turns import replay, warm_up
from benchmarks.timing import Row, alone, sampled, spread, timed

_KINDS = ("chat", "coding")


@contextmanager
def function(memory=None, budget=BUDGET):
    """`compress`, or with a memory a session's."""
    compress = memory.session("chat").compress if memory else turnfold.compress
    yield lambda messages: partial(compress, messages, budget)


@contextmanager
def masking(memory):
    """Masks and compression alone, which every adapter and the proxy include."""
    from turnfold.sessions.gateway import Gateway

    yield lambda messages: partial(Gateway(BUDGET, memory=memory).prepare, messages, session="chat")


IN_PROCESS = {
    "`compress`": function,
    "Masks, no framework": masking,
    "LangChain": adapters.langchain,
    "LlamaIndex": adapters.llama_index,
    "OpenAI Agents": adapters.openai_agents,
    "Pydantic AI": adapters.pydantic_ai,
}


@contextmanager
def scratch_memory():
    with tempfile.TemporaryDirectory() as folder, turnfold.Memory(Path(folder) / "chat.db") as memory:
        yield memory


def rows(settings: Settings) -> Iterator[Row]:
    for name in IN_PROCESS:
        yield from alone(in_process, name, settings)
    yield from alone(over_http, settings)


def in_process(name: str, settings: Settings) -> list[Row]:
    warm_up(caller := IN_PROCESS[name], None)
    found = []
    for seed, (kind, is_stored) in enumerate(product(_KINDS, (False, True))):
        messages = history(kind, settings.messages + 2 * settings.turns, seed)
        identity = turnfold.adapters.identity(session="chat")
        with scratch_memory() as memory, identity, caller(memory if is_stored else None) as turn:
            found.append(_labels(name, kind, is_stored) | replay(turn, messages, settings.turns)[0])
    return found


def over_http(settings: Settings) -> list[Row]:
    from helpers.fake_provider import PATHS

    with _servers() as (client, provider, proxy):
        # Each is a name, a format, a URL, and whether the history is stored.
        ways = [("The stand-in provider alone", "chat", provider + PATHS["chat"], False)]
        ways += [(f"Proxy, {format}", format, proxy + path, False) for format, path in PATHS.items()]
        ways += [("Proxy, chat", "chat", proxy + PATHS["chat"], True)]
        ways += [("HTTP API", None, proxy + "/api/sessions/{seed}/compress", True)]
        warm_up(_posting, client, proxy + PATHS["chat"], "chat")
        found = []
        for seed, ((name, format, url, is_stored), kind) in enumerate(product(ways, _KINDS)):
            messages = history(kind, settings.messages + 2 * settings.turns, seed)
            headers = {"X-Turnfold-Session": str(seed)} if is_stored else {}
            with _posting(client, url.format(seed=seed), format, headers) as turn:
                found.append(_labels(name, kind, is_stored) | replay(turn, messages, settings.turns, elsewhere=True)[0])
    return found


def beside_huge_requests(settings: Settings) -> list[Row]:
    """What one caller's huge request does to another's small ones."""
    length, size = 20 * settings.messages, 10_000 * settings.messages
    huge = {
        f"{length:,} new messages": history("chat", length),
        f"A log of {size / 1e6:g} MB": tool_result("log", size),
    }
    with _servers() as (client, _, proxy), _posting(client, f"{proxy}/v1/chat/completions", "chat") as turn:
        (small := turn(history("chat", 200, seed=1)))()
        times = sampled(timed(small, elsewhere=True) for _ in range(settings.turns))
        found = [{"Beside": "Nothing", "Which takes": None} | spread(times)]
        for name, messages in huge.items():
            with ThreadPoolExecutor() as pool:
                slow, times = pool.submit(timed, turn(messages), elsewhere=True), []
                while not (times and slow.done()):
                    times.append(timed(small, elsewhere=True))
                    time.sleep(0.02)
            found.append({"Beside": name, "Which takes": slow.result()} | spread(times))
    return found


def _labels(name: str, kind: str, is_stored: bool) -> Row:
    return {"Through": name, "History": kind, "Session": "SQLite" if is_stored else None}


@contextmanager
def _servers():
    """A client, a provider that answers at once, and `turnfold serve` before it, all on loopback."""
    import httpx
    from helpers.fake_provider import FakeProvider, serving
    from helpers.serve import turnfold_serve
    from starlette.responses import JSONResponse

    with (
        tempfile.TemporaryDirectory() as folder,
        serving(FakeProvider(respond=JSONResponse({}))) as provider,
        turnfold_serve("--upstream", f"{provider}/v1", "--budget", BUDGET, "--store", f"{folder}/chat.db") as proxy,
        httpx.Client(headers={"Content-Type": "application/json"}, trust_env=False, timeout=600) as client,
    ):
        yield client, provider, proxy


@contextmanager
def _posting(client, url, format, headers=None):
    """With no format, the body is the HTTP API's."""
    from helpers.fake_provider import request_body

    def post(content):
        reply = client.post(url, content=content, headers=headers).raise_for_status()
        if reply.headers.get("x-turnfold-status", "compressed") not in ("compressed", "fits"):
            raise RuntimeError(f"the proxy did not compress: {reply.headers}")

    def turn(messages):
        fields, items = recast(messages, format or "chat")
        body = request_body(format, items, **fields) if format else {"messages": items}
        return partial(post, json.dumps(body, ensure_ascii=False).encode())

    yield turn
