"""Decides how far to step down, from failures, latency and memory pressure, and when to step back up."""

import logging
import time
from collections import deque
from collections.abc import Callable
from threading import Lock
from typing import NamedTuple

from turnfold import container

NO_CONSOLIDATION, NO_MODELS = 1, 2

_MEMORY_STEPS = (0.8, 0.9, 0.97)
_MEMORY_MARGIN = 0.03
"""Use must fall this far below a step's threshold to leave the step, or views would flap and lose the cache."""
_MEMORY_SECONDS = 1.0
_LATENCY_STEPS = (0.3, 1.0, 3.0)
_VIEWS_TIMED = 20
_LATENCY_SECONDS = 60.0
_FIRST_REST, _LONGEST_REST = 10.0, 300.0
_EFFECTS = ("", "no deep consolidation", "rules and templates only", "the last three turns alone")

_log = logging.getLogger("turnfold")


class Step(NamedTuple):
    level: int = 0
    reason: str = ""


class Governor:
    """Safe across threads. Each cause asks for a level, and the deepest holds."""

    def __init__(self, watches_load: bool, clock: Callable[[], float] = time.monotonic) -> None:
        self._watches_load, self._clock = watches_load, clock
        self._lock = Lock()
        self._step = self._memory = self._latency = Step()
        self._next_memory_check = self._latency_until = self._rest_until = 0.0
        self._seconds: deque[float] = deque(maxlen=_VIEWS_TIMED)
        self._failures, self._cause = 0, ""

    def step(self) -> Step:
        with self._lock:
            now = self._clock()
            if self._watches_load and now >= self._next_memory_check:
                self._next_memory_check, self._memory = now + _MEMORY_SECONDS, self._memory_step()
            # Views at the lowest step are quick, so only time tells whether the load is gone.
            latency = self._latency if now < self._latency_until else Step()
            resting = NO_MODELS if now < self._rest_until else NO_CONSOLIDATION
            failure = Step(resting, self._cause) if self._failures else Step()
            step = max(failure, self._memory, latency, key=lambda step: step.level)
            before, self._step = self._step, step
        if step.level > before.level:
            _log.warning("stepped down to level %d (%s): %s", step.level, _EFFECTS[step.level], step.reason)
        elif step.level < before.level:
            _log.warning("stepped back up to level %d", step.level)
        return step

    def timed(self, seconds: float) -> None:
        """Note how long a view took. One slow view, such as a cold start, changes nothing."""
        with self._lock:
            self._seconds.append(seconds)
            if not self._watches_load or len(self._seconds) < _VIEWS_TIMED:
                return
            usual = sorted(self._seconds)[_VIEWS_TIMED // 4]
            if level := sum(usual > limit for limit in _LATENCY_STEPS):
                self._latency = Step(level, f"most views took over {_LATENCY_STEPS[level - 1]:g} s")
                self._latency_until = self._clock() + _LATENCY_SECONDS
                self._seconds.clear()

    def failed(self, cause: str) -> None:
        """A second failure in a row rests the models, for twice as long each time."""
        with self._lock:
            self._failures, self._cause = self._failures + 1, cause
            if self._failures > 1:
                self._rest_until = self._clock() + min(_FIRST_REST * 2 ** min(self._failures - 2, 10), _LONGEST_REST)
        self.step()

    def succeeded(self) -> None:
        with self._lock:
            self._failures, self._rest_until = 0, 0.0

    def _memory_step(self) -> Step:
        if not (limit := container.memory_limit()):
            return Step()
        share = (container.memory_usage() or 0) / limit
        margins = (_MEMORY_MARGIN * (at < self._memory.level) for at in range(len(_MEMORY_STEPS)))
        level = sum(share >= threshold - margin for threshold, margin in zip(_MEMORY_STEPS, margins, strict=True))
        return Step(level, f"memory is at {share:.0%} of the container's limit") if level else Step()
