"""The vocabulary that ships, and counting long texts in pieces."""

import gzip
from hashlib import sha256
from importlib.resources import files

import pytest
from helpers.histories import history
from helpers.providers import text_of
from tiktoken_ext import openai_public

from turnfold.text.tokens import count_o200k, encoding


def test_the_vocabulary_and_the_splitting_rule_are_tiktokens_own(monkeypatch):
    wanted = {}
    monkeypatch.setattr(openai_public, "load_tiktoken_bpe", lambda _, expected_hash: wanted.update(hash=expected_hash))
    assert encoding()._pat_str == openai_public.o200k_base()["pat_str"]
    shipped = gzip.decompress(files("turnfold").joinpath("data/o200k_base.tiktoken.gz").read_bytes())
    assert sha256(shipped).hexdigest() == wanted["hash"]
    assert encoding().encode_ordinary("Hello world") == [13225, 2375]


def test_a_long_text_counts_as_it_would_whole():
    text = text_of(history(0, turns=80))
    assert len(text) > 150_000
    assert count_o200k(text) == len(encoding().encode_ordinary(text))


@pytest.mark.parametrize("run", ["a", "好", "=", "7", "\n"])
def test_a_long_run_is_never_counted_short(run):
    exact = len(encoding().encode_ordinary(run * 120_000))
    assert exact <= count_o200k(run * 120_000) <= exact + 10
