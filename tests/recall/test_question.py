"""How a message's wording is read."""

import random
from datetime import datetime

import pytest

from turnfold import Policy
from turnfold.memory.focus import Focus
from turnfold.messages import Message
from turnfold.recall import Recall
from turnfold.recall.question import Kind, read_questions


def read(text, *names):
    recall = Recall(Policy())
    recall.extend([Message("assistant", {}, 0, "Hello.", name) for name in names])
    return read_questions(text, recall.index, None)[0]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("", Kind.VAGUE),
        ("Right, what's the next step?", Kind.VAGUE),
        ("Give me a quick summary of the key points.", Kind.VAGUE),
        ("然后呢？", Kind.VAGUE),
        ("The roof leaks.", Kind.REMARK),
        ("Can you suggest a name for my boat?", Kind.TASK),
        ("帮我推荐一家火锅店好吗？", Kind.TASK),
        ("How deep is Lake Baikal?", Kind.QUESTION),
        ("开花店的那位多大？", Kind.HINT),
        ("Summarise what we said about the lease last time.", Kind.HINT),
        ("how much did i pay for the tiles", Kind.PAST),
        ("You sent me a list of hotels. Which was second?", Kind.PAST),
        ("把上次的合同发我", Kind.PAST),
    ],
)
def test_wording_tells_how_likely_a_message_is_about_the_past(text, kind):
    assert read(text).kind == kind


def test_the_request_outweighs_the_rambling_before_it():
    question = read("The bus was late and my lunch was cold. Anyway, what is my locker code?")
    assert question.topic == ["locker", "code"]
    assert question.weights["lunch"] < 0.5


@pytest.mark.parametrize(
    ("name", "text", "is_named"),
    [
        ("Ines Duarte", "Where does Ines live?", True),
        ("阿哲", "阿哲住在哪儿？", True),
        ("code_reviewer", "What does the code reviewer want?", True),
        ("code_reviewer", "What does this code print?", False),
        ("user", "How do I delete a user?", False),
    ],
)
def test_a_speaker_is_named_by_name_and_not_by_an_ordinary_word(name, text, is_named):
    assert bool(read(text, name).speakers) == is_named


def test_an_embedder_is_asked_in_the_named_speakers_voice():
    assert read("Where did Ines park Ines's van?", "Ines Duarte").text == "Where did I park my van?"
    assert read("阿哲住在哪儿？", "阿哲").text == "我住在哪儿？"


def test_any_jumble_can_be_indexed_weighed_and_searched():
    bits = [
        "what ",
        "did I ",
        "上次",
        "?",
        "？",
        ". ",
        "\n",
        "999 years ago ",
        "May 99 ",
        "9999年",
        "²月",
        "٣",
        "Ada ",
        "_",
    ]
    bits += ["contract ", "合同", "ß", "İ", "\u0301", "🙂", "last week ", "\\u12", " "]
    rng, recall, found = random.Random(0), Recall(Policy()), 0
    for at in range(400):
        text = "".join(rng.choices(bits, k=rng.randint(0, 9)))
        time = rng.choice([None, datetime.min, datetime(2024, 2, 29), datetime.max])
        message = Message(
            rng.choice(["user", "assistant"]), {}, 0, text, rng.choice(["", "Ada", " "]), time=time, index=at
        )
        recall.extend([message])
        focus = Focus(rng.randint(0, at), [message], "en", len, Policy())
        lines, _ = recall.find(message, lambda index: []).render(120, focus, ())
        assert len(lines) <= 120
        found += bool(lines) + len(recall.search(text, lambda index: [], limit=1))
    assert found > 200
