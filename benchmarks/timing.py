"""How every time is taken and written down."""

import json
import os
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from math import ceil
from multiprocessing import get_context
from statistics import fmean, median

CPU_SWITCH = "BENCHMARK_CPU_TIME"
"""In the environment, so that child processes inherit it."""
_FEWEST = 5
_PATIENCE_MS = 2000

Row = dict[str, str | int | float | None]
"""A float is a time in milliseconds."""


def timed(work: Callable[..., object], *arguments: object, elsewhere: bool = False) -> float:
    """Milliseconds. Work that is done `elsewhere`, by a server, can only be timed by the clock."""
    clock = _cpu_seconds if os.environ.get(CPU_SWITCH) and not elsewhere else time.perf_counter
    start = clock()
    work(*arguments)
    return 1000 * (clock() - start)


def _cpu_seconds() -> float:
    used = os.times()
    return time.process_time() + used.children_user + used.children_system


def sampled(times: Iterable[float]) -> list[float]:
    """All of a lazy series of times, or of a slow one as many as two seconds hold."""
    taken: list[float] = []
    for each in times:
        taken.append(each)
        if len(taken) >= _FEWEST and sum(taken) > _PATIENCE_MS:
            break
    return taken


def percentile(times: Sequence[float], share: int) -> float:
    """By nearest rank: of fewer than 100 times, the 99th is the slowest."""
    return sorted(times)[ceil(len(times) * share / 100) - 1]


def percentiles(times: Sequence[float]) -> dict[str, float]:
    return {f"p{share}_ms": round(percentile(times, share), 1) for share in (50, 90, 99, 100)}


def spread(times: Sequence[float]) -> Row:
    return {"Median": median(times), "Mean": fmean(times), "p99": percentile(times, 99)}


def peak() -> Row:
    """Of this whole process, with its libraries and its input."""
    from turnfold.evaluation.run import peak_memory

    return {"Peak MB": (peak_memory(with_children=False) or 0) // 10**6 or None}


def alone(work: Callable[..., object], *arguments: object):
    """What `work` returns in a fresh process, where the caches are cold and the peak of memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def show(**figures: object) -> None:
    print(json.dumps(figures), flush=True)


def written(value: str | int | float | None) -> str:
    if not isinstance(value, float):
        return f"{value:,}" if isinstance(value, int) else value or ""
    amount, unit = (value, "ms") if value < 999.5 else (value / 1000, "s")
    decimals = sum(amount < bound for bound in (0.0995, 0.995, 9.95))
    return f"{amount:.{decimals}f} {unit}"
