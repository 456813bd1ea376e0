"""Two replicas under load, with Redis, OpenSearch and a worker, all on loopback. It stops by itself.

source .ci/services/opensearch.sh
python -m benchmarks.load FOLDER --seconds 600 --rate 100 --then 125 150 175 200

A turn is one request to either replica with a session's whole history: it stores the last reply and the new question,
and returns the view. Turns arrive at random, whether or not earlier ones are done, and are timed from when they were
due. A session that has had its turns gives way to a new one, and two sessions share each user.

FOLDER holds recall-en, recall-zh, state-en and state-zh, as NAME.jsonl.gz with a {"messages": [...]} a line.
"""

import argparse
import asyncio
import gc
import os
import random
import time
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from itertools import count, permutations
from pathlib import Path

import aiohttp
import psutil

from benchmarks.fleet import Chats, fleet
from benchmarks.timing import percentiles, show
from turnfold.stores import open_store

MEGABYTE = 1 << 20
WINDOW_SECONDS = 60
STEP_SECONDS = 15
WARM_UP_SECONDS = 10
HIGHEST_P99_MS = 300
MOST_IN_FLIGHT = 500
"""Past this the servers are swamped, and the run ends."""


@dataclass
class Chat:
    number: int
    messages: list
    turn: int


class Load:
    def __init__(self, client, servers, arguments):
        self._client, self._servers, self._turns = client, servers, arguments.turns
        self._replicas = [servers[name].url for name in ("replica 1", "replica 2")]
        self._chats, self._numbers, self._random = Chats(arguments.folder), count(), random.Random(0)
        self._idle = [self._new(self._random.randrange(self._turns)) for _ in range(arguments.sessions)]

    async def fill(self):
        """The sessions begin at all ages and known to both replicas, as they would be at any later time."""

        async def open_on(replica, chats):
            for chat in chats:
                await self._send(chat, replica)

        for halves in permutations([self._idle[::2], self._idle[1::2]]):
            await asyncio.gather(*map(open_on, self._replicas, halves))

    async def run(self, rate, seconds):
        """The milliseconds of each turn, and what became of them."""
        times, outcomes, running = [], Counter(), set()

        async def turn(due):
            chat = self._idle.pop(self._random.randrange(len(self._idle)))
            chat = self._new(0) if chat.turn == self._turns - 1 else Chat(chat.number, chat.messages, chat.turn + 1)
            try:
                report = await self._send(chat, self._random.choice(self._replicas))
                outcomes.update(folds=report["fresh_fold"], stepped_down=bool(report["step_down_reason"]))
            except (aiohttp.ClientError, TimeoutError):
                outcomes["errors"] += 1
            times.append(1000 * (time.monotonic() - due))
            self._idle.append(chat)

        due = started = time.monotonic()
        while (due := due + self._random.expovariate(rate)) < started + seconds:
            await asyncio.sleep(due - time.monotonic())
            if len(running) >= MOST_IN_FLIGHT or not self._idle:
                outcomes["swamped"] = 1
                break
            running.add(task := asyncio.create_task(turn(due)))
            task.add_done_callback(running.discard)
        await asyncio.gather(*running)
        return times, outcomes

    async def measured(self, rate, seconds):
        processes = {name: psutil.Process(server.process.pid) for name, server in self._servers.items()}
        processes["load"] = psutil.Process()
        before = {name: cpu_seconds(process) for name, process in processes.items()}
        psutil.cpu_percent()
        started = time.monotonic()
        times, outcomes = await self.run(rate, seconds)
        elapsed = time.monotonic() - started
        cores = {name: (cpu_seconds(process) - before[name]) / elapsed for name, process in processes.items()}
        cores["all else"] = psutil.cpu_percent() / 100 * os.cpu_count() - sum(cores.values())
        show(
            rate=round(len(times) / elapsed),
            **percentiles(times),
            **outcomes,
            cores={name: round(share, 2) for name, share in cores.items()},
            megabytes={name: process.memory_info().rss // MEGABYTE for name, process in processes.items()},
        )
        return times, not outcomes["errors"] and not outcomes["swamped"]

    def _new(self, turn):
        return Chat(next(self._numbers), self._chats.new(self._turns), turn)

    async def _send(self, chat, replica):
        url = f"{replica}/api/sessions/chat-{chat.number}/compress?user=user-{chat.number // 2}"
        async with self._client.post(url, json={"messages": chat.messages[: 2 * chat.turn + 1]}) as reply:
            return (await reply.json())["report"]


def cpu_seconds(process):
    return sum(process.cpu_times()[:4])


def peak_megabytes(server):
    [line] = (line for line in Path(f"/proc/{server.process.pid}/status").read_text().split("\n") if "VmHWM" in line)
    return int(line.split()[1]) // 1024


async def measure(servers, arguments):
    async with aiohttp.ClientSession(raise_for_status=True, timeout=aiohttp.ClientTimeout(30)) as client:
        load, times = Load(client, servers, arguments), []
        await load.fill()
        gc.freeze()
        await load.run(arguments.rate / 2, WARM_UP_SECONDS)
        for start in range(0, arguments.seconds, WINDOW_SECONDS):
            times += (await load.measured(arguments.rate, min(WINDOW_SECONDS, arguments.seconds - start)))[0]
        peaks = [peak_megabytes(servers[name]) for name in ("replica 1", "replica 2")]
        with closing(open_store(servers["redis"].url, servers["opensearch"].url)) as store:
            stored = {"sessions": len(store.sessions()), "waiting_for_the_archive": len(store.archiver.queue)}
        stored["warm"] = len(servers["redis"].client.keys("*:log"))
        stored["redis_megabytes"] = servers["redis"].client.info("memory")["used_memory"] // MEGABYTE
        show(turns=len(times), **percentiles(times), peak_megabytes=peaks, **stored)
        highest = None
        for rate in arguments.then:
            times, is_whole = await load.measured(rate, STEP_SECONDS)
            if not is_whole or percentiles(times)["p99_ms"] > HIGHEST_P99_MS:
                break
            highest = rate
        show(highest_further_rate=highest)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rate", type=int, default=100, help="turns a second")
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--sessions", type=int, default=1000, help="live at any time")
    parser.add_argument("--turns", type=int, default=40, help="of each session")
    parser.add_argument("--budget", type=int, default=2500)
    parser.add_argument("--idle-seconds", type=int, default=120, help="short, so that sessions do leave Redis")
    parser.add_argument("--then", type=int, nargs="*", default=[], help="further rates, until the p99 passes 300 ms")
    arguments = parser.parse_args()
    with fleet(arguments.budget, arguments.idle_seconds) as servers:
        asyncio.run(measure(servers, arguments))


if __name__ == "__main__":
    main()
