"""Kills a replica, the worker, Redis and OpenSearch in turn under load, and then checks every message.

source .ci/services/opensearch.sh
python -m benchmarks.failures FOLDER

Half of the callers resend their whole history, and try the other replica if one does not answer. The others add each
exchange once, and never repeat a call that failed. Sessions leave Redis after seconds, so the archive is in play too.
It stops by itself, with status 1 if a promise was broken. FOLDER is as for load.py.
"""

import argparse
import asyncio
import random
import sys
import time
from collections import Counter
from pathlib import Path

import aiohttp
from helpers.providers import problems, recount
from helpers.servers import wait_until

import turnfold
from benchmarks.fleet import Chats, fleet
from benchmarks.timing import show

BUDGET = 1000
MOST_TURNS = 300
IDLE_SECONDS = 4
VICTIMS = ("replica 1", "worker", "redis", "opensearch")
FAULTS = ("no_view", "invalid_views", "lost", "doubled", "out_of_order")


class Caller:
    def __init__(self, number, messages, resends):
        self.session, self.user, self.resends = f"chat-{number}", f"user-{number // 2}", resends
        self.messages = [each | {"content": f"{each['content']} ({at})"} for at, each in enumerate(messages)]
        self.acknowledged = set()
        self._random = random.Random(number)

    async def talk(self, client, replicas, pause, stop, counts):
        for at in range(0, len(self.messages), 2):
            await asyncio.sleep(self._random.uniform(0, 2 * pause))
            if stop.is_set():
                return
            urls = [f"{url}/api/sessions/{self.session}" for url in self._random.sample(replicas, 2)]
            counts[await (self._resend(client, urls, at + 1) if self.resends else self._add(client, urls[0], at))] += 1

    async def _resend(self, client, urls, length):
        for url in urls:
            if reply := await self._post(client, f"{url}/compress", self.messages[:length]):
                view, reason = reply["messages"], reply["report"]["step_down_reason"]
                if problems(view) or recount(view) > BUDGET or f"({length - 1})" not in view[-1]["content"]:
                    return "invalid_views"
                if "not stored" in reason:
                    return "views_without_the_store"
                self.acknowledged.update(range(length))
                return "views"
        return "no_view"

    async def _add(self, client, url, at):
        if await self._post(client, f"{url}/messages", self.messages[at : at + 2]) is None:
            return "failed_adds"
        self.acknowledged.update((at, at + 1))
        return "adds"

    async def _post(self, client, url, messages):
        try:
            async with client.post(url, params={"user": self.user}, json={"messages": messages}) as reply:
                return await reply.json() if reply.status == 200 else {}
        except (aiohttp.ClientError, TimeoutError):
            return None

    def audit(self, memory):
        stored = [self.messages.index(each) for each in memory.session(self.session, self.user).messages()]
        return {
            "acknowledged": len(self.acknowledged),
            "lost": len(self.acknowledged - set(stored)),
            "doubled": len(stored) - len(set(stored)),
            "out_of_order": stored != sorted(stored),
        }


async def disturb(servers, callers, arguments):
    replicas, stop = [servers[name].url for name in ("replica 1", "replica 2")], asyncio.Event()
    counts, total = Counter(), Counter()
    async with aiohttp.ClientSession(raise_for_status=True, timeout=aiohttp.ClientTimeout(30)) as client:
        pause = len(callers) / arguments.rate
        talking = asyncio.gather(*(caller.talk(client, replicas, pause, stop, counts) for caller in callers))
        await asyncio.sleep(arguments.seconds)
        for name in VICTIMS:
            started = time.monotonic()
            servers[name].kill()
            await asyncio.sleep(arguments.seconds)
            await asyncio.to_thread(servers[name].start)
            down = time.monotonic() - started
            await asyncio.sleep(arguments.seconds)
            show(killed=name, down_seconds=round(down), **counts)
            total.update(counts)
            counts.clear()
        stop.set()
        await talking
    total.update(counts)
    return total


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sessions", type=int, default=200)
    parser.add_argument("--rate", type=int, default=50, help="turns a second")
    parser.add_argument("--seconds", type=int, default=8, help="between a kill, a restart and the next kill")
    arguments = parser.parse_args()
    chats = Chats(arguments.folder)
    callers = [Caller(number, chats.new(MOST_TURNS), number % 4 < 2) for number in range(arguments.sessions)]
    with fleet(BUDGET, IDLE_SECONDS, lease_seconds=5) as servers:
        total = asyncio.run(disturb(servers, callers, arguments))
        # Once no log is left in Redis, what is read back is the archive's copy.
        wait_until(lambda: not servers["redis"].client.keys("*:log"), 120)
        with turnfold.Memory(servers["redis"].url, archive=servers["opensearch"].url) as memory:
            for caller in callers:
                total.update(caller.audit(memory))
    show(**dict.fromkeys(FAULTS, 0) | total)
    sys.exit(any(total[fault] for fault in FAULTS))


if __name__ == "__main__":
    main()
