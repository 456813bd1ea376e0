"""Each message is analysed once, in a cache of bounded size."""

import pytest
from helpers.histories import history, output, user

from turnfold import Policy, compress
from turnfold.pipeline import cache
from turnfold.pipeline.stateless import CACHE


def test_a_turn_counts_only_what_is_new_though_conversations_interleave():
    counted = []
    policy = Policy(tokenizer=lambda text: counted.append(text) or len(text))
    opening = [{"role": "system", "content": "Be brief."}, user("chat", "Hi"), *output("chat", "a", "Hello.")]
    chats = [[*opening, *history(seed, turns=4)[1:]] for seed in range(80)]
    for messages in chats:
        compress(messages, 10**6, tools=[{"name": "look"}], policy=policy)
    counted.clear()
    for messages in chats:
        compress([*messages, user("chat", "New")], 10**6, tools=[{"name": "look"}], policy=policy)
    assert counted == ["New"] * len(chats)


@pytest.mark.parametrize(("limit", "most"), [("MAX_CONVERSATIONS", 3), ("MAX_TOKENS", 20), ("MAX_CHARACTERS", 3500)])
def test_the_least_recently_used_conversations_leave(monkeypatch, limit, most):
    monkeypatch.setattr(cache, limit, most)
    CACHE.clear()
    for n in range(10):
        compress([user("chat", f"Hi{n}") | {"attachment": "x" * 1000}], 100)
    assert len(CACHE) == 3
