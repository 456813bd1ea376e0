"""What sessions cost: `python benchmarks/sessions.py [turns] [reopen] [many]`.

The talk is the project's training conversations, in both languages, with a number that makes each message new.
Each figure is given by the clock, and in processor time, which other load on the machine does not change.
"""

import multiprocessing
import re
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import turnfold

CONVERSATIONS = Path(__file__).parents[1] / "training" / "conversations"
BUDGET = 4000
LONG = 10_000
TURNS = 1000
SESSIONS = 10_000
_LABEL = re.compile(r"\[\w+ |[\]<>{}]")

Timing = tuple[float, float]


def talk() -> Iterator[dict[str, str]]:
    files = sorted(CONVERSATIONS.glob("*.txt"), key=lambda path: path.stem[-2:] + path.stem)
    text = "\n".join(path.read_text(encoding="utf-8") for path in files)
    for number, pair in enumerate(cycle(re.findall(r"^U: (.*)\nA: (.*)", text, re.MULTILINE))):
        for role, line in zip(("user", "assistant"), pair, strict=True):
            yield {"role": role, "content": f"{_LABEL.sub('', line)} ({number})"}


def timed(work: Callable[[], object]) -> Timing:
    wall, processor = time.perf_counter(), time.process_time()
    work()
    return 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - processor)


def spread(timings: list[Timing]) -> str:
    wall, processor = (statistics.quantiles(column, n=100) for column in zip(*timings, strict=True))
    return f"median {wall[49]:.1f} ms, p99 {wall[98]:.1f} ms (processor {processor[49]:.1f}, {processor[98]:.1f})"


def turns(path: Path) -> None:
    for name, user in (("no user", None), ("a user", "ann"), ("a user with another session of that size", "ann")):
        messages, session = talk(), turnfold.Memory(path).session(name, user)
        session.add(list(islice(messages, LONG + 1)))
        session.context(BUDGET)

        def turn(session: turnfold.Session = session, messages: Iterator[dict[str, str]] = messages) -> None:
            session.add([next(messages), next(messages)])
            session.context(BUDGET)

        print(f"add + context at {LONG:,} messages, {name}: {spread([timed(turn) for _ in range(TURNS)])}")


def reopen(path: Path) -> None:
    """At its worst: just before the next checkpoint, in a process that has served only another session."""
    messages, session = talk(), turnfold.Memory(path).session("long", "ann")
    session.add(list(islice(messages, LONG + 1)))
    for name, more in (("just after a checkpoint", 0), ("250 messages after one", 250)):
        session.add(list(islice(messages, more)))
        session.context(BUDGET)
        turn = [next(messages), next(messages)]
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            wall, processor = process.submit(_reopened, path, turn).result()
        print(f"reopen, add and context, {name}: {wall:.0f} ms (processor {processor:.0f})")


def _reopened(path: Path, turn: list[dict[str, str]]) -> Timing:
    other = turnfold.Memory().session("other", "bob")
    other.add(list(islice(talk(), 201)))
    other.context(BUDGET)

    def work() -> None:
        session = turnfold.Memory(path).session("long", "ann")
        session.add(turn)
        session.context(BUDGET)

    return timed(work)


def many(path: Path) -> None:
    memory, messages = turnfold.Memory(path), talk()
    for number in range(SESSIONS):
        # Short ones fill the process's cache by their number, and then longer ones by their size.
        history = list(islice(messages, 4 if number < 0.9 * SESSIONS else 20))[:-1]
        memory.session(f"chat {number}", f"user {number // 5}").compress(history, BUDGET)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{SESSIONS:,} sessions of 3 to 19 messages: peak {peak:.0f} MB, file {path.stat().st_size / 1e6:.0f} MB")
    wall, processor = timed(lambda: memory.forget(user="user 0"))
    print(f"erasing one user from that file: {wall:.0f} ms (processor {processor:.0f})")


if __name__ == "__main__":
    # The peak of memory is the process's, so `many` goes first.
    for benchmark in (many, turns, reopen):
        if benchmark.__name__ in sys.argv or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as folder:
                benchmark(Path(folder) / "chat.db")
