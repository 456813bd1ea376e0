"""Measures one method at one budget: completeness at the probes, and bill and latency call by call."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from turnfold.errors import BudgetError
from turnfold.evaluation.cases import Budget, Case
from turnfold.evaluation.methods import Method, Prompt
from turnfold.evaluation.needs import Haystack
from turnfold.formats.decode import LIST_TOKENS
from turnfold.pipeline.prices import price

MOST_CALLS = 300


@dataclass(frozen=True)
class Loss:
    conversation: str
    messages: int
    """How many had been sent."""
    ask: str
    needs: list[str]
    error: str = ""


@dataclass
class Tally:
    shares: list[float] = field(default_factory=list)
    budgets: list[int] = field(default_factory=list)
    losses: list[Loss] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    paid: float = 0
    paid_whole: float = 0
    refused: int = 0

    def probe(self, case: Case, method: Method, budget: Budget) -> None:
        for probe in case.probes:
            history, tokens, error = case.history(probe), budget.of([probe]), ""
            try:
                always = [case.system_text, *(message.text for message in case.decoded[: case.prompts])]
                view = Haystack("\n".join(always + method(case, history, tokens).texts(case)))
                lost = [need for need in probe.needs if not view.meets(need)]
            except BudgetError as refusal:
                lost, error, self.refused = probe.needs, str(refusal), self.refused + 1
            self.shares.append(1 - len(lost) / len(probe.needs))
            self.budgets.append(tokens)
            if lost:
                self.losses.append(Loss(case.name, len(history), probe.ask or "", list(map(str, lost)), error))

    def replay(self, case: Case, method: Method, budget: int) -> None:
        calls = case.calls[:MOST_CALLS]
        try:
            paid = _bill(case, (self._timed(case, method, case.messages[:end], budget) for end in calls))
        except BudgetError:
            self.refused += 1
            return
        self.paid += paid
        self.paid_whole += _bill(case, _whole(case, calls))

    def _timed(self, case: Case, method: Method, history: list[Any], budget: int) -> Prompt:
        started = time.perf_counter()
        prompt = method(case, history, budget)
        self.seconds.append(time.perf_counter() - started)
        return prompt


def _whole(case: Case, calls: Iterable[int]) -> Iterator[Prompt]:
    for end in calls:
        yield Prompt(case.messages[:end], case.outside + sum(message.tokens for message in case.decoded[:end]))


def _bill(case: Case, prompts: Iterable[Prompt]) -> float:
    """A call reads from the cache the leading messages that it shares with the call before."""
    paid, before, sizes = 0.0, list[Any](), list[int]()
    for prompt in prompts:
        pairs = enumerate(zip(before, prompt.messages, strict=False))
        shared = next((at for at, (old, new) in pairs if old != new), min(len(before), len(prompt.messages)))
        # Only the messages that are ever read from the cache need counting.
        sizes[shared:] = []
        sizes += map(case.codec.size, prompt.messages[len(sizes) : shared])
        paid += price(prompt.tokens, sum(sizes) + case.outside - LIST_TOKENS if before else 0)
        before = prompt.messages
    return paid
