"""The regular folds. They depend on sizes alone, so a cold start finds the last one without rendering the others."""

from typing import NamedTuple

from turnfold.memory.log import Log, Step
from turnfold.recall.tool import is_recalled
from turnfold.view.shares import Shares


def step_limit(log: Log, step: Step, shares: Shares) -> int:
    """The size above which a step is excerpted. A user's own message is cut only if it could never fit."""
    if is_request(log, step):
        return step.tokens if step.tokens <= shares.room else (step.rigid + 3 * shares.room) // 4
    if step.used_tools and is_recalled(log.messages[step.end - 1]):
        # The agent asked for this page in order to read it whole.
        return int(0.75 * shares.room)
    return min(max(shares.step, step.rigid + shares.step // 2), shares.largest_step)


def is_request(log: Log, step: Step) -> bool:
    return log.messages[step.start].role == "user"


def planned_size(log: Log, step: Step, shares: Shares) -> int:
    return min(step.tokens, step_limit(log, step, shares))


def tail_start(log: Log, end: int, limit: int, shares: Shares) -> int:
    """The first step of the longest legal tail that ends before step `end` and fits `limit`. It is never empty."""
    best, size = None, 0
    for at in range(end - 1, -1, -1):
        size += planned_size(log, log.steps[at], shares)
        if best is not None and size > limit:
            break
        if not log.steps[at].leans:
            best = at
    return best or 0


def usual_tail_start(log: Log, end: int, shares: Shares) -> int:
    """A short reply means little without the message that it answers, so that one stays if it can."""
    exchange = sum(planned_size(log, step, shares) for step in log.steps[max(end - 2, 0) : end])
    keeps_exchange = is_request(log, log.steps[end - 1]) and exchange <= shares.exchange
    return tail_start(log, end, max(shares.tail, exchange if keeps_exchange else 0), shares)


class _State(NamedTuple):
    steps: int = 0
    fold: int = 0
    turn: int = 0
    """That of the last fold."""
    load: int = 0
    request: int | None = None
    reserved: bool = False
    """Whether the load includes the allowance."""


class Schedule:
    """Follows a growing log and notes where it folds."""

    def __init__(self, log: Log, shares: Shares, fold_every: int | None) -> None:
        self._log, self._shares, self._fold_every = log, shares, fold_every
        self._now = _State()
        self._folds = [self._now]
        """The states to go back to. One for every step would set off a full garbage collection in a long log."""

    def truncate(self, steps: int) -> None:
        while self._folds[-1].steps > steps:
            self._folds.pop()
        if self._now.steps > steps:
            self._now = self._folds[-1]

    def last_fold(self, end: int) -> int:
        """The number of steps that the log had at its last regular fold, among the first `end`; 0 before any."""
        self.truncate(end)
        log, shares = self._log, self._shares
        done, fold, turn, load, request, reserved = self._now
        for at in range(done, end):
            step = log.steps[at]
            load += planned_size(log, step, shares) if fold else step.tokens
            if is_request(log, step):
                request = at
                if fold and not reserved:
                    load, reserved = load + shares.allowance, True
            now = log.messages[step.end - 1].turn
            if step.awaits_model and (load > shares.room or (self._fold_every and now - turn > self._fold_every)):
                fold, turn, load, reserved = at + 1, now - 1, self._load_after_fold(at + 1, request), False
                self._folds.append(_State(fold, fold, turn, load, request))
        self._now = _State(end, fold, turn, load, request, reserved)
        return fold

    def _load_after_fold(self, end: int, request: int | None) -> int:
        log, shares = self._log, self._shares
        start = usual_tail_start(log, end, shares)
        held = min(log.steps[request].tokens, shares.request) if request is not None and request < start else 0
        return shares.memory + held + sum(planned_size(log, step, shares) for step in log.steps[start:end])
