"""The proxy's figures. All traffic stays on loopback; the stand-ins and clients are the tests' own.

python benchmarks/proxy.py overhead FOLDER   time added at 1,000 messages, and beside one huge request
python benchmarks/proxy.py replay FOLDER     agents' runs, through the strict fake of each provider
python benchmarks/proxy.py llama             a 100-turn chat with a real model (source .ci/services/llama.sh first)

FOLDER holds NAME.jsonl.gz files with a {"messages": [...]} a line, in the Chat Completions format: chats in recall-en
and recall-zh, and agents' runs in tools and coding.
"""

import argparse
import gzip
import json
import re
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, product
from pathlib import Path
from statistics import median

import anthropic
import httpx
import openai
from starlette.responses import JSONResponse

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from helpers.fake_provider import PATHS, FakeProvider, request_body, serving
from helpers.histories import history, output, requests
from helpers.providers import FORMATS
from helpers.sdks import ask, said
from helpers.serve import turnfold_serve
from llama import llama_server

TURNS = 100
CHATS = ("recall-en", "recall-zh")


def show(**figures):
    print(json.dumps(figures), flush=True)


def spread(milliseconds):
    ordered = sorted(milliseconds)
    picks = {"median_ms": median(ordered), "p99_ms": ordered[int(0.99 * (len(ordered) - 1))], "max_ms": ordered[-1]}
    return {name: round(value, 1) for name, value in picks.items()}


def timed_post(client, url, content, headers=None):
    started = time.perf_counter()
    client.post(url, content=content, headers=headers).raise_for_status()
    return 1000 * (time.perf_counter() - started)


def conversations(folder, name):
    with gzip.open(folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line)["messages"] for line in lines]


def one_chat(folder, names, length):
    """The chats' texts, end to end, as one conversation that ends with a user message."""
    texts = cycle(message["content"] for name in names for chat in conversations(folder, name) for message in chat)
    return [said("chat", ("user", "assistant")[at % 2], next(texts)) for at in range(length + 1)]


def cpu_seconds(client, proxy):
    return float(re.search(r"^process_cpu_seconds_total (.*)", client.get(f"{proxy}/metrics").text, re.M)[1])


def overhead(arguments):
    provider = FakeProvider(respond=JSONResponse({}))
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(provider) as direct,
        turnfold_serve("--upstream", f"{direct}/v1", "--budget", 4000, "--store", f"{folder}/chat.db") as proxy,
        httpx.Client(trust_env=False, timeout=600) as client,
    ):
        for name, format, in_session in product(CHATS, FORMATS, (False, True)):
            chat = one_chat(arguments.folder, [name], 1000 + 2 * TURNS)
            headers, added = {"X-Turnfold-Session": f"{name}-{format}"} if in_session else {}, []
            for messages in list(requests(chat))[500:]:
                content = json.dumps(request_body(format, messages)).encode()
                through = timed_post(client, proxy + PATHS[format], content, headers)
                added.append(through - timed_post(client, direct + PATHS[format], content))
                if len(added) == 1:
                    warm = cpu_seconds(client, proxy)
            figures = spread(added[1:]) | {"mean_cpu_ms": round(1000 * (cpu_seconds(client, proxy) - warm) / TURNS, 1)}
            show(chat=name, format=format, session=in_session, first_ms=round(added[0]), **figures)
        beside_huge_requests(client, proxy + PATHS["chat"], arguments.folder)


def beside_huge_requests(client, url, folder):
    small = json.dumps(request_body("chat", history(0, turns=10))).encode()
    log = "".join(
        f"2025-03-01 09:{n % 60:02} worker-{n % 7} finished job {n} in {n % 997} ms\n" for n in range(150_000)
    )
    huge = {
        "20,000 messages": one_chat(folder, CHATS, 20_000),
        "one tool result": [said("chat", "user", "Read the log."), *output("chat", "1", calls=[("read", {}, log)])],
    }
    show(beside="nothing", **spread(timed_post(client, url, small) for _ in range(200)))
    for name, messages in huge.items():
        content, times = json.dumps(request_body("chat", messages)).encode(), []
        with ThreadPoolExecutor() as pool:
            slow = pool.submit(timed_post, client, url, content)
            while not slow.done():
                times.append(timed_post(client, url, small))
                time.sleep(0.02)
        show(beside=name, megabytes=round(len(content) / 2**20, 1), its_ms=round(slow.result()), **spread(times))


def recast(messages, format):
    """A Chat Completions run as (its request fields, its history) in a format."""
    if format == "chat":
        return {}, messages
    fields, items = {}, []
    for at, message in enumerate(messages):
        if message["role"] == "system":
            fields["system" if format == "anthropic" else "instructions"] = message["content"]
        elif message["role"] == "user":
            items.append({"role": "user", "content": message["content"]})
        elif message["role"] == "assistant":
            calls = [call["function"] for call in message.get("tool_calls") or []]
            results = messages[at + 1 : at + 1 + len(calls)]
            steps = [
                (c["name"], json.loads(c["arguments"]), r["content"]) for c, r in zip(calls, results, strict=False)
            ]
            items += output(format, str(at), (message.get("content") or "").strip(), steps, thought=f"Step {at}.")
    return fields, items


def replay(arguments):
    for suite, budget in (("tools", 2500), ("coding", 8000)):
        runs = conversations(arguments.folder, suite)
        with (
            serving(FakeProvider(context=budget)) as direct,
            turnfold_serve("--upstream", f"{direct}/v1", "--budget", budget) as proxy,
            httpx.Client(base_url=proxy, trust_env=False, timeout=600) as client,
        ):
            for format in FORMATS:
                counts = Counter()
                for number, run in enumerate(runs):
                    fields, whole = recast(run, format)
                    headers = {"X-Turnfold-Session": f"{format}-{number}"} if number % 2 else {}
                    for messages in requests(whole):
                        reply = client.post(
                            PATHS[format], json=request_body(format, messages, **fields), headers=headers
                        )
                        counts[reply.headers["x-turnfold-status"] if reply.is_success else reply.text[:200]] += 1
                show(suite=suite, format=format, budget=budget, runs=len(runs), requests=counts.total(), **counts)


def user_turn(turn):
    towns = ("Leeds", "Porto", "Graz", "Lyon", "Turku", "Ghent", "Bari")
    return (
        f"Next is the parcel for our shop in {towns[turn % len(towns)]}. It holds {turn + 3} boxes of mugs, and the "
        "manager there would like it before the weekend, since the shelves are nearly empty. The loading bay is "
        "behind the building, and the driver should ring at the side door. Can you note that down?"
    )


def chat_with_model(format, url):
    """Each turn's time, and each first token's, until the chat ends or overflows. Every other reply is streamed."""
    messages, turns, waits = [], [], []
    for turn in range(TURNS):
        messages.append(said(format, "user", user_turn(turn)))
        started, arrivals = time.perf_counter(), []
        try:
            answer = ask(
                format,
                url,
                messages,
                stream=turn % 2 == 0,
                max_tokens=2,
                on_text=lambda _, arrivals=arrivals: arrivals.append(time.perf_counter()),
            )
        except (openai.BadRequestError, anthropic.BadRequestError) as error:
            if "context" not in str(error):
                raise
            break
        turns.append(1000 * (time.perf_counter() - started))
        waits += [1000 * (first - started) for first in arrivals[:1]]
        messages.append(said(format, "assistant", answer.text.strip() or "Noted."))
    return turns, waits


def llama(arguments):
    every_run = [("chat", False), *product(FORMATS, [True])]
    for format, through_proxy in [(arguments.only, True)] if arguments.only else every_run:
        with llama_server() as model, turnfold_serve("--upstream", model, "--budget", 2400) as proxy:
            turns, waits = chat_with_model(format, proxy if through_proxy else model.removesuffix("/v1"))
        show(format=format, proxy=through_proxy, turns=len(turns), first_token=spread(waits), whole_turn=spread(turns))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    for command in (overhead, replay, llama):
        commands.add_parser(command.__name__).set_defaults(run=command)
    for name in ("overhead", "replay"):
        commands.choices[name].add_argument("folder", type=Path)
    commands.choices["llama"].add_argument("--only", choices=FORMATS, help="one run, through the proxy")
    parsed = parser.parse_args()
    parsed.run(parsed)
