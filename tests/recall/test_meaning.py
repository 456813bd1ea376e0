"""Recall with a real embedder."""

import pickle

import pytest

pytest.importorskip("onnxruntime")
pytest.importorskip("onnx")

from turnfold import Policy
from turnfold.messages import Message
from turnfold.recall import Recall
from turnfold.semantic import ENGLISH, MULTILINGUAL

SAID = ["The invoice is overdue.", "Peanuts make my throat swell up.", "We land in Oslo at noon.", "The printer jams."]


def holding(texts, embedder):
    recall = Recall(Policy(embedder=embedder))
    recall.extend([Message("user", {}, 0, text, index=at) for at, text in enumerate(texts)])
    return recall


def search(recall, query):
    return recall.search(query, lambda at: [])


def test_the_embedder_finds_what_shares_no_word_or_language():
    assert search(holding(SAID, None), "我对什么食物过敏？") == []
    assert search(holding(SAID, MULTILINGUAL), "我对什么食物过敏？")[0].text == SAID[1]


def test_vectors_follow_truncation_and_pickling():
    recall = holding([*SAID[:2], "Something that is taken back."], ENGLISH)
    recall.truncate(2)
    recall.extend([Message("user", {}, 0, text, index=at) for at, text in enumerate(SAID[2:], 2)])
    found = search(pickle.loads(pickle.dumps(recall)), "When does the flight arrive?")
    assert found == search(holding(SAID, ENGLISH), "When does the flight arrive?")
    assert found[0].text == SAID[2]


def test_an_archive_without_vectors_finds_nothing():
    assert search(holding(["OK."], ENGLISH), "flight") == []
