"""Replays a live history, turn by turn, to one caller of turnfold or of a rival."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager

from benchmarks.histories import history
from benchmarks.timing import Row, sampled, spread, timed

Turn = Callable[[list[dict]], Callable[[], object]]
"""Given the history so far, it does what an application would have done already, and returns the call to time."""
Caller = Callable[..., AbstractContextManager[Turn]]

_WARM_UP_MESSAGES = 120


def warm_up(caller: Caller, *options: object) -> None:
    """Other conversations come first, so that a first call leaves out imports and the loading of models."""
    for kind in ("chat", "coding"):
        with caller(*options) as turn:
            turn(history(kind, _WARM_UP_MESSAGES, seed=10**6))()


def replay(turn: Turn, messages: list[dict], turns: int, *, elsewhere: bool = False) -> tuple[Row, object]:
    """The first call on all but the last `turns` turns, then each of those. Also gives what the last call returned."""
    results = [None]

    def times() -> Iterator[float]:
        for end in range(len(messages) - 2 * turns, len(messages) + 1, 2):
            yield timed(keep, turn(messages[:end]), elsewhere=elsewhere)

    def keep(call: Callable[[], object]) -> None:
        results[0] = call()

    series = times()
    first, later = next(series), sampled(series)
    return {"First call": first, **spread(later), "Turns": len(later)}, results[0]


def converter(native: Callable[[dict], list]) -> Callable[[list[dict]], list]:
    """Keeps a growing history as a framework's own objects, the same ones on every turn."""
    natives, done = [], 0

    def converted(messages: list[dict]) -> list:
        nonlocal done
        natives.extend(each for message in messages[done:] for each in native(message))
        done = len(messages)
        return list(natives)

    return converted
