"""Whether the proxy's requests are valid. All traffic stays on loopback; the stand-ins and clients are the tests' own.

python -m benchmarks.proxy replay FOLDER   agents' runs, through the strict fake of each provider
python -m benchmarks.proxy llama           a 100-turn chat with a real model (source .ci/services/llama.sh first)

FOLDER holds tools.jsonl.gz and coding.jsonl.gz, with a {"messages": [...]} a line, in the Chat Completions format.
"""

import argparse
import time
from collections import Counter
from itertools import product
from pathlib import Path

import anthropic
import httpx
import openai
from helpers.fake_provider import PATHS, FakeProvider, request_body, serving
from helpers.histories import requests
from helpers.providers import FORMATS
from helpers.sdks import ask, said
from helpers.serve import turnfold_serve
from llama import llama_server

from benchmarks.histories import conversations, recast
from benchmarks.timing import percentiles, show

TURNS = 100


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
        show(
            format=format,
            proxy=through_proxy,
            turns=len(turns),
            first_token=percentiles(waits),
            whole_turn=percentiles(turns),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    for command in (replay, llama):
        commands.add_parser(command.__name__).set_defaults(run=command)
    commands.choices["replay"].add_argument("folder", type=Path)
    commands.choices["llama"].add_argument("--only", choices=FORMATS, help="one run, through the proxy")
    parsed = parser.parse_args()
    parsed.run(parsed)
