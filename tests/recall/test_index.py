"""The index depends on the messages that it holds, and on nothing else."""

import json
import pickle
import random

import pytest
from helpers.histories import history

from turnfold import Policy
from turnfold.formats import CHAT
from turnfold.formats.decode import Codec
from turnfold.memory.log import Log
from turnfold.messages import Call, Message, Result
from turnfold.recall import Recall
from turnfold.recall.pieces import Part, spans_of

QUERIES = ("工单号是多少", "Which file did the tests fail in?", "What did Ada say about the price on 2 March?")


def logged(seed):
    codec, log = Codec(CHAT, Policy()), Log(CHAT)
    for at, raw in enumerate(history(seed, turns=25, timestamps=True)[1:]):
        log.append(codec.decode(raw | {"name": f"Ada{at // 30}"} if raw["role"] == "user" else raw, at))
    return log.messages


def built(messages):
    recall = Recall(Policy())
    recall.extend(messages)
    return recall


def answers(recall):
    return [recall.search(query, lambda at: []) for query in QUERIES]


@pytest.mark.parametrize("seed", range(4))
def test_batches_detours_and_pickling_leave_no_trace(seed):
    messages, other, rng = logged(seed), logged(seed + 100), random.Random(seed)
    recall, length = Recall(Policy()), 0
    while length < len(messages):
        batch = messages[length : length + rng.randint(1, 9)]
        recall.extend([*batch, *rng.sample(other, 3)])
        answers(recall)
        length += rng.randint(len(batch) // 2, len(batch))
        recall.truncate(length)
        recall = pickle.loads(pickle.dumps(recall))
    direct = built(messages)
    assert vars(recall.index) == vars(direct.index)
    assert answers(recall) == answers(direct)
    assert all(answers(direct))


def test_truncating_to_nothing_keeps_no_word():
    recall = built(logged(0))
    recall.truncate(0)
    assert vars(recall.index) == vars(Recall(Policy()).index)
    assert answers(recall) == [[], [], []]


@pytest.mark.parametrize("kind", ["speech", "result"])
@pytest.mark.parametrize("unit", ["a", " ", "\n", ". ", "字", "。", "Mr. ", '{"a": 1}, ', "?!"])
def test_pieces_cover_any_text_and_stay_short(kind, unit):
    text = "start " + unit * 3000 + " end"
    spans = spans_of(Part(Message("user", {}, 0), kind, text))
    assert "".join(text[start:end] for start, end in spans) == text
    assert max(end - start for start, end in spans) <= 320


def test_a_sentence_does_not_end_at_a_title_a_number_or_an_address():
    text = "Dr. Lee paid 3.50 to a@b.com, e.g. by card. Then she left!\n1. First item"
    found = [text[start:end].strip() for start, end in spans_of(Part(Message("user", {}, 0), "speech", text))]
    assert found == ["Dr. Lee paid 3.50 to a@b.com, e.g. by card.", "Then she left!", "1. First item"]


def test_chinese_is_found_in_json_that_escapes_it():
    result = Result("1", json.dumps({"note": "第一行\n仓库在宁波", "face": "🙂"}), call=Call("1", "lookup", "{}"))
    recall = built([Message("tool", {}, 0, results=(result,))])
    assert [passage.source for passage in recall.search("宁波", lambda at: [])] == ["lookup"]


def test_a_term_of_many_pieces_is_truncated_like_a_rare_one():
    messages = [Message("user", {}, 0, f"Parcel 包裹 number {at}", index=at) for at in range(200)]
    recall = built(messages)
    assert recall.index.holding("parcel").tolist() == list(range(200))
    for length in (150, 10):
        recall.truncate(length)
        assert vars(recall.index) == vars(built(messages[:length]).index)
