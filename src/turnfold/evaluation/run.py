"""Runs an evaluation: chooses budgets, measures each method at each, and searches for the budget that keeps a share."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from statistics import fmean, median
from typing import Any

from turnfold import container
from turnfold.errors import BudgetError
from turnfold.evaluation.cases import Budget, Case, Probe
from turnfold.evaluation.fidelity import BertScore
from turnfold.evaluation.methods import METHODS, Method, Prompt
from turnfold.evaluation.replay import Tally
from turnfold.evaluation.results import LATENCY_LIMIT_MS, MEMORY_LIMIT_SHARE, Evaluation, Keep, Row, SetResult
from turnfold.pipeline.stateless import compress
from turnfold.pipeline.summaries import release_models
from turnfold.summarize.local import require_models

Track = Callable[[Sequence[Any], str], Iterable[Any]]
"""Shows progress through a list, under a title."""

_SCALES = (0.5, 1.0, 2.0)
_SHARES = (0.15, 0.3, 0.6)
_LEAST_ROOM = 100
_PRECISION = 1.03
_MEGABYTE = 2**20


def evaluate(
    sets: Mapping[str, Sequence[Case]],
    budgets: Sequence[int] = (),
    *,
    keep: float | None = None,
    fidelity_model: str | None = None,
    track: Track = lambda items, _: items,
) -> Evaluation:
    if fidelity_model:
        require_models()
    # Loading the vocabulary and the weights is no call's latency.
    compress([{"role": role, "content": "Order 4471, 订单。" * 9} for role in ("user", "assistant") * 9], 400)
    results, plans = [], []
    for name, cases in sets.items():
        chosen = [Budget(tokens) for tokens in sorted(set(budgets))] or _default_budgets(cases)
        plan = [(budget, method) for budget in chosen for method in METHODS]
        rows = [_row(track(cases, f"{name}: {method} at {budget}"), method, budget) for budget, method in plan]
        probes = sum(len(case.probes) for case in cases)
        results.append(SetResult(name, len(cases), probes, "labels" if cases[0].is_labelled else "reuse", rows))
        if keep and probes:
            results[-1].keep = Keep(keep, {method: _least_budget(cases, method, keep, track) for method in METHODS})
        plans.append((cases, list(zip(plan, rows, strict=True))))
    policy = next(iter(sets.values()))[0].codec.policy
    if has_workers := bool(policy.small_model or policy.large_model):
        release_models(policy)
    # Read before BERT is loaded, which is no part of what is measured.
    peak, limit = peak_memory(with_children=has_workers), container.memory_limit()
    if fidelity_model:
        score = BertScore(fidelity_model)
        for cases, planned in plans:
            pairs = [(budget, METHODS[method]) for (budget, method), _ in planned]
            scores = [[fidelity(case, *pair, score) for pair in pairs] for case in track(cases, "BERTScore")]
            for (_, row), column in zip(planned, zip(*scores, strict=True), strict=True):
                row.fidelity = round(fmean(column), 4)
    is_within = not (peak and limit) or peak <= MEMORY_LIMIT_SHARE * limit
    return Evaluation(results, peak and peak // _MEGABYTE, limit and limit // _MEGABYTE, is_within, fidelity_model)


def fidelity(case: Case, budget: Budget, method: Method, score: BertScore) -> float:
    """Of the view at the last probe."""
    probes: list[Probe] = case.probes[-1:]
    history = case.history(probes[0]) if probes else case.messages
    with suppress(BudgetError):
        return score(method(case, history, budget.of(probes)).texts(case), Prompt(history, 0).texts(case))
    return 0.0


def peak_memory(*, with_children: bool) -> int | None:
    """In bytes. A child process counts once it has ended."""
    if sys.platform == "win32":
        return None
    import resource

    whose = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)[: 1 + with_children]
    return sum(resource.getrusage(who).ru_maxrss for who in whose) * (1 if sys.platform == "darwin" else 1024)


def _default_budgets(cases: Sequence[Case]) -> list[Budget]:
    if all(case.probes and all(probe.budget for probe in case.probes) for case in cases):
        return [Budget(scale=scale) for scale in _SCALES]
    fixed, size = max(case.fixed for case in cases), median(case.tokens - case.fixed for case in cases)
    rounded = {int(round(fixed + max(share * size, _LEAST_ROOM), -2)) for share in _SHARES}
    return [Budget(tokens) for tokens in sorted(rounded)]


def _row(cases: Iterable[Case], method: str, budget: Budget) -> Row:
    tally = Tally()
    for case in cases:
        # The replay goes first, so that its latency includes the analysis of each new message.
        tally.replay(case, METHODS[method], budget.of(case.probes))
        tally.probe(case, METHODS[method], budget)
    times = sorted(tally.seconds)
    p99 = round(1000 * times[int(0.99 * len(times))], 2) if times else None
    return Row(
        method=method,
        budget=str(budget),
        tokens=budget.tokens or round(fmean(tally.budgets)),
        completeness=round(100 * fmean(tally.shares), 1) if tally.shares else None,
        bill=round(100 * tally.paid / tally.paid_whole, 1) if tally.paid_whole else None,
        p99_ms=p99,
        latency_ok=(p99 or 0) <= LATENCY_LIMIT_MS,
        refused=tally.refused,
        lost=tally.losses,
    )


def _least_budget(cases: Sequence[Case], method: str, share: float, track: Track) -> int | None:
    """By bisection, to within 3%. Completeness does not rise strictly, so a smaller budget may happen to do."""

    def keeps(tokens: int) -> bool:
        tally = Tally()
        for case in track(cases, f"Keeping {share:.0%}: {method} at {tokens:,}"):
            tally.probe(case, METHODS[method], Budget(tokens))
        return fmean(tally.shares) >= share

    low = min(case.fixed for case in cases)
    high = max(case.tokens + max((case.codec.count(p.ask or "") for p in case.probes), default=0) + 8 for case in cases)
    if not keeps(high):
        return None
    while high > _PRECISION * low + 2:
        middle = max(round((low * high) ** 0.5), low + 1)
        low, high = (low, middle) if keeps(middle) else (middle, high)
    return high
