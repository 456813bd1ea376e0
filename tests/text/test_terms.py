"""Search terms."""

import pytest

from turnfold.text import terms as module
from turnfold.text.terms import terms


@pytest.mark.parametrize(
    ("said", "asked"),
    [
        ("We bought two tickets", "buying a ticket"),
        ("the children were swimming", "child swims"),
        ("def parse_config(path)", "parseConfig"),
        ("class HTTPServerError", "server error"),
        ("用PostgreSQL存订单", "postgresql"),
        ("我们下周把订单库迁到杭州机房", "订单库"),
        ("订单号ＪＤ２０２４０８", "jd202408"),
        ("Das Café in München", "munchen cafe"),
        ("Я потерял паспорта", "паспорт"),
        ("パスポートをなくした", "パスポート"),
        ("여권을 잃어버렸어요", "여권"),
        ("मेरा पासपोर्ट खो गया", "पासपोर्ट"),
    ],
)
def test_two_ways_to_say_a_thing_share_their_terms(said, asked):
    assert terms(asked)
    assert set(terms(asked)) <= set(terms(said))


@pytest.mark.parametrize("text", ["", "What was it?", "那是什么呢？", "___ … 🙂", "\ud800"])
def test_a_text_without_content_has_no_terms(text):
    assert terms(text) == []


def test_a_hash_is_one_term_and_a_huge_word_is_cut():
    assert terms("9f86d081884c7d659a2feaa0") == ["9f86d081884c7d659a2feaa0"]
    assert [len(term) for term in terms("x" * 1_000_000)] == [64]


def test_numbers_and_keys_are_not_cached():
    module._cached_terms.cache_clear()
    terms("13800138000 sk4f9Zq81 hunter2")
    assert module._cached_terms.cache_info().currsize == 0
