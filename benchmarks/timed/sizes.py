"""Whether time and memory grow faster than the input: each input at one size, and at ten times that."""

from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.histories import TEXT_KINDS, history, parallel_calls, pasted, tool_result
from benchmarks.timed import BUDGET, Settings
from benchmarks.timed.interfaces import function
from benchmarks.timed.turns import replay, warm_up
from benchmarks.timing import Row, alone, peak

Make = Callable[[], list[dict]]
_TEXTS = {f"A result, {kind}": partial(tool_result, kind) for kind in TEXT_KINDS} | {"A user's paste": pasted}
_TOKENS_A_CALL = 100
"""Every call of a step has to be shown, so the budget grows with their number."""


def large(settings: Settings) -> Iterator[Row]:
    yield from _texts(settings, 1000 * settings.messages, 10_000 * settings.messages)
    for calls in (settings.messages // 2, 5 * settings.messages):
        budget = BUDGET + _TOKENS_A_CALL * calls
        figures = alone(_measure, partial(parallel_calls, calls), settings.turns, budget)
        yield {"Input": "Parallel calls", "Size": f"{calls:,} calls"} | figures


def huge(settings: Settings) -> Iterator[Row]:
    for kind in ("Chinese", "English", "coding"):
        for length in (10 * settings.messages, 100 * settings.messages):
            figures = alone(_measure, partial(history, kind, length), settings.turns, BUDGET, kind)
            yield {"Input": f"A history, {kind}", "Size": f"{length:,} messages"} | figures
    yield from _texts(settings, 50_000 * settings.messages)


def _texts(settings: Settings, *sizes: int) -> Iterator[Row]:
    for name, make in _TEXTS.items():
        for size in sizes:
            yield {"Input": name, "Size": f"{size / 1e6:g} MB"} | alone(_measure, partial(make, size), settings.turns)


def _measure(make: Make, turns: int, budget: int = BUDGET, then: str = "coding") -> Row:
    """The call that meets the input, and the ordinary turns after it, one of which folds it away."""
    warm_up(function)
    with function(budget=budget) as turn:
        figures, _ = replay(turn, make() + history(then, 2 * turns, seed=1)[2:], turns)
    return figures | peak()
