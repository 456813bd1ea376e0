"""What load.py and failures.py share: two replicas, a worker, Redis and OpenSearch on loopback, and chats to send."""

import random
import re
import tempfile
from collections import Counter
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import pairwise

from helpers.serve import TURNFOLD
from helpers.servers import Server, answers, opensearch_server, redis_server
from llama import free_port

from benchmarks.histories import conversations
from benchmarks.timing import show

CHATS = ("recall-en", "recall-zh", "state-en", "state-zh")


@contextmanager
def fleet(budget, idle_seconds, lease_seconds=30):
    """The servers, by name."""
    with ExitStack() as stack:
        log = stack.enter_context(tempfile.TemporaryFile("a+"))
        stack.callback(_show_warnings, log)
        servers = {"redis": stack.enter_context(redis_server()), "opensearch": stack.enter_context(opensearch_server())}
        stores = ["--store", servers["redis"].url, "--archive", servers["opensearch"].url]
        command = [*TURNFOLD, "worker", *stores, "--idle-seconds", idle_seconds, "--lease-seconds", lease_seconds]
        servers["worker"] = stack.enter_context(Server(command, stderr=log))
        for name in ("replica 1", "replica 2"):
            url = f"http://127.0.0.1:{(port := free_port())}"
            command = [*TURNFOLD, "serve", *stores, "--port", port, "--budget", budget]
            servers[name] = stack.enter_context(Server(command, url, partial(answers, f"{url}/healthz"), stderr=log))
        yield servers


def _show_warnings(log):
    log.seek(0)
    warnings = Counter(re.sub(r"\d+", "N", line)[:200] for line in re.findall(r" (?:WARNING|ERROR) (.*)", log.read()))
    show(logged=dict(warnings.most_common(8)))


class Chats:
    """Stretches of real dialogue, half of them English and half Chinese."""

    def __init__(self, folder):
        self._random, self._exchanges = random.Random(0), []
        for name in CHATS:
            pairs = (pair for messages in conversations(folder, name) for pair in pairwise(messages))
            self._exchanges.append(
                [
                    [{"role": message["role"], "content": message["content"]} for message in pair]
                    for pair in pairs
                    if [message["role"] for message in pair] == ["user", "assistant"]
                ]
            )

    def new(self, turns):
        exchanges = self._random.choice(self._exchanges)
        start = self._random.randrange(len(exchanges) - turns)
        return [message for exchange in exchanges[start : start + turns] for message in exchange]
