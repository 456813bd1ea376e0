"""The promises of `compress`, over generated histories in all three formats."""

import json
import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from itertools import pairwise

import pytest
from helpers.histories import PROMPT, history, requests, user
from helpers.providers import FORMATS, assert_untouched_reasoning, assert_valid, recount, text_of

from turnfold import Policy, compress
from turnfold.pipeline.stateless import CACHE

pytestmark = pytest.mark.parametrize("format", FORMATS)
SEEDS = range(int(os.environ.get("TURNFOLD_TEST_SEEDS", "1")))


def cold(messages, budget, **options):
    """A policy that no other call has used finds nothing in the cache."""
    policy = options.pop("policy", Policy())
    marked = Policy(**vars(policy) | {"rule_patterns": (f"never matches {random.random()}",)})
    return compress(messages, budget, policy=marked, **options)


def same(one, other):
    return json.dumps(one) == json.dumps(other) and one.report == other.report


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("budget", [450, 1500, 5000])
def test_every_view_fits_is_valid_and_leaves_the_input_alone(format, budget, seed):
    messages = history(seed + budget, format, turns=12, pictures=budget > 2000, timestamps=seed % 2 == 0)
    before, system = deepcopy(messages), PROMPT if format == "anthropic" else None
    for request in requests(messages):
        view = compress(request, budget, format=format, system=system)
        assert recount(view, format, system=system) <= view.report.tokens_after <= budget
        assert_valid(view, format)
        assert_untouched_reasoning(view, request, format)
        assert "Privately weighing" not in view.report.memory
        if isinstance(request[-1].get("content"), str) and request[-1]["role"] == "user":
            assert view[-1]["content"].endswith(request[-1]["content"])
    assert view.report.folded
    assert messages == before


def test_a_history_that_fits_comes_back_as_it_was_less_timestamps(format):
    messages = history(1, format, turns=5, pictures=True)
    size = compress(messages, 10**6, format=format).report.tokens_before
    assert compress(history(1, format, turns=5, pictures=True, timestamps=True), size, format=format) == messages
    assert compress(messages, size - 1, format=format) != messages


def test_editing_a_view_changes_neither_the_history_nor_the_next_view(format):
    messages = history(2, format, turns=8)
    before, first = deepcopy(messages), deepcopy(compress(messages, 1500, format=format))
    for message in compress(messages, 1500, format=format):
        for value in message.values():
            for inner in value if isinstance(value, list) else ():
                inner.clear()
        message.clear()
    assert messages == before
    assert compress(messages, 1500, format=format) == first


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("budget", "policy"), [(700, Policy()), (3000, Policy()), (3000, Policy(fold_every=3))])
def test_a_cold_start_gives_what_a_running_process_gives(format, budget, policy, seed):
    rng = random.Random(seed)
    for request in requests(history(seed + budget, format, turns=12, timestamps=True)):
        warm = compress(request, budget, format=format, policy=policy)
        if rng.random() < 0.2:
            assert same(warm, cold(request, budget, format=format, policy=policy))


@pytest.mark.parametrize("seed", SEEDS)
def test_rewinds_edits_in_place_and_other_budgets_leave_no_trace(format, seed):
    rng, script = random.Random(seed), history(seed + 3, format, turns=14, tools=seed % 2 == 0)
    messages = script[:20]
    for round in range(25):
        if rng.random() < 0.3:
            del messages[-rng.randint(1, 5) :]
        elif rng.random() < 0.4:
            spoken = [m for m in messages if m.get("role") == "user" and isinstance(m["content"], str)]
            for message in rng.choice((spoken[-1:], spoken[-2:-1], spoken[:1])):
                message["content"] += f" Actually my budget is {round}00 dollars."
        messages += deepcopy(script[len(messages) : len(messages) + rng.randint(1, 4)])
        budget = rng.choice((900, 900, 2400))
        warm = compress(messages, budget)
        if round % 2:
            assert same(warm, cold(messages, budget))


def test_threads_get_what_one_thread_gets(format):
    calls = [request for seed in (4, 5) for request in requests(history(seed, format, turns=6))]
    expected = [compress(request, 900, format=format) for request in calls]
    CACHE.clear()
    order = [*range(len(calls)), *reversed(range(len(calls)))]
    with ThreadPoolExecutor(6) as pool:
        views = list(pool.map(lambda at: compress(calls[at], 900, format=format), order))
    assert all(same(view, expected[at]) for at, view in zip(order, views, strict=True))


def test_another_process_gives_the_same_bytes(format):
    messages = history(6, format, turns=16, timestamps=True)
    program = (
        "import json, sys, turnfold; h = json.load(sys.stdin); print([turnfold.compress(h, b) for b in (700, 2500)])"
    )
    environment = os.environ | {"PYTHONHASHSEED": str(1 + FORMATS.index(format)), "PYTHONIOENCODING": "utf-8"}
    command = [sys.executable, "-c", program]
    done = subprocess.run(
        command, input=json.dumps(messages).encode(), env=environment, capture_output=True, check=True
    )
    for request in requests(messages):
        compress(request, 2500)
    warm = compress(messages, 2500)
    assert done.stdout.decode().strip() == str([compress(messages, 700), warm])


@pytest.mark.parametrize("seed", SEEDS)
def test_between_rare_folds_each_request_extends_the_last(format, seed):
    views = [compress(request, 8000, format=format) for request in requests(history(seed + 7, format, turns=25))]
    folds = 0
    for last, view in pairwise(views):
        folds += view.report.fresh_fold
        assert view.report.fresh_fold or json.dumps(view[: len(last)]) == json.dumps(last)
    assert 0 < folds <= len(views) / 5


def test_the_call_that_first_overflows_is_the_one_that_folds(format):
    messages = history(8, format, turns=60, tools=False)
    calls = list(requests(messages))
    exact = compress(calls[-3], 10**6, format=format).report.tokens_before
    for budget in (exact, exact + 1, exact + 17):
        assert compress(calls[-3], budget, format=format) == calls[-3]
        assert compress(calls[-2], budget, format=format).report.fresh_fold


def test_fold_every_folds_on_time_though_the_budget_is_ample(format):
    calls = requests(history(9, format, turns=20, tools=False))
    views = [compress(request, 50_000, format=format, policy=Policy(fold_every=5)) for request in calls]
    assert [turn for turn, view in enumerate(views, 1) if view.report.fresh_fold] == [6, 11, 16, 21]
    assert views[-1].report.tokens_after < views[-1].report.tokens_before
    for last, view in pairwise(views):
        assert_valid(view, format)
        assert view.report.fresh_fold or view[: len(last)] == last


@pytest.mark.parametrize("seed", SEEDS)
def test_a_damaged_history_is_mended_once_it_is_folded(format, seed):
    rng = random.Random(seed)
    for _ in range(4):
        messages = history(rng.randrange(1000), format, turns=8, thinking=False)
        for _ in range(8):
            at = rng.randrange(2, len(messages) - 1)
            messages[at : at + 1] = rng.choice(([], [], [messages[at]] * 2))
        messages.append(user(format, "Go on."))
        view = compress(messages, compress(messages, 10**6, format=format).report.tokens_before // 2, format=format)
        assert recount(view, format) <= view.report.budget
        assert_valid(view, format, alternates=False)
        assert text_of(view).endswith("Go on.")
