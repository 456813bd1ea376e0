import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from turnfold.recognize.tagger import tag
from turnfold.recognize.values import typed
from turnfold.recognize.words import GAP, Utterance, batch, split


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(st.sampled_from("ab 1.,:-/\n，。订单号是白色 @#*$%é’")))
def test_words_join_back_into_their_text(text):
    assert "".join(word.text for word in split(text)).rstrip() == text.rstrip()


def test_a_masked_value_is_one_word():
    assert "138****5678#k3f9x2ab" in [word.text for word in split("电话138****5678#k3f9x2ab请回拨")]


def test_a_message_gets_the_same_tags_alone_and_in_a_batch():
    texts = ["预算改成8000元，别打电话", "Book a table for two on Friday.", "好的，已为您提交。" * 20]
    utterances = [Utterance(split(text), True, ()) for text in texts]
    together, offset, gists = tag(batch(utterances)), GAP, []
    for utterance in utterances:
        alone, end = tag(batch([utterance]), gists), offset + len(utterance.words)
        assert np.array_equal(alone.roles[:, GAP:-GAP], together.roles[:, offset:end])
        assert np.array_equal(alone.slots[GAP:-GAP], together.slots[offset:end])
        offset, gists = end + GAP, [*gists, alone.gists[0].tobytes()]


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        ("JD20240801123456", "order"),
        ("TB123456789012", "order"),
        ("TB12345", "id"),
        ("TP-LINK", "text"),
        ("13800138000", "phone"),
        ("ann@mail.example", "email"),
        ("5000元", "money"),
        ("$1,200", "money"),
        ("下周三", "date"),
        ("March 3rd", "date"),
        ("7:30 pm", "time"),
        ("三台", "number"),
        ("3单元", "number"),
        ("three", "number"),
    ],
)
def test_typed_values_are_strict(value, kind):
    assert typed(value)[0] == kind
