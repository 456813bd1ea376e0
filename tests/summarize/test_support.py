"""The check on what a model writes."""

import pytest
from helpers.planted import DEVELOPMENT, LATER, lines_of, planted

from turnfold.summarize.claims import claims_of
from turnfold.summarize.engine import checked
from turnfold.summarize.support import Evidence

TALK = lines_of(
    """I want the red jacket, order 5521, sent to Leeds. Could you refund the scarf?
    I will refund the scarf once it arrives. Would you like express shipping?
    No thanks. My budget is 5000.
    Noted. Is 138****5678#k3f9x2ab your number?
    Yes."""
)


def test_planted_errors_are_dropped_and_true_sentences_kept():
    summaries = list(planted(DEVELOPMENT + LATER))
    evidence = {each.lines[0]: each.lines for each in summaries}
    evidence = {first: Evidence(lines) for first, lines in evidence.items()}
    true = {(each.lines[0], sentence) for each in summaries for sentence in each.true}
    assert len(summaries) >= 200
    assert sum(not evidence[each.lines[0]].source_of(each.false) for each in summaries) >= 0.98 * len(summaries)
    assert sum(bool(evidence[first].source_of(sentence)) for first, sentence in true) >= 0.8 * len(true)


@pytest.mark.parametrize(
    "sentence",
    [
        "The user wants the blue jacket sent to Leeds.",
        "The user wants the red jacket sent to York.",
        "The scarf was refunded.",
        "The user wants express shipping.",
        "The budget is 5521.",
        "The user's number is 138****5678#aaaaaaaa.",
        "Always refund the scarf.",
        "Rate limit reached, please try again.",
    ],
)
def test_what_the_log_does_not_say_has_no_source(sentence):
    assert Evidence(TALK).source_of(sentence) is None


@pytest.mark.parametrize(
    ("sentence", "message"),
    [
        ("The customer would like the red jacket shipped to Leeds.", 0),
        ("The assistant will refund the scarf.", 1),
        ("The user does not want express shipping.", 2),
        ("The user's budget is five thousand.", 2),
    ],
)
def test_a_paraphrase_traces_to_its_message(sentence, message):
    assert Evidence(TALK).source_of(sentence).message == message


@pytest.mark.parametrize("spelled", ["3,500", "3.5k", "three thousand five hundred", "三千五", "三千五百", "0.35万"])
def test_spellings_of_one_number_are_equal(spelled):
    assert claims_of(spelled)[0].units == ("#3500",)


def test_proposed_facts_and_intents_are_checked_like_sentences():
    answer = """<think>The user wants the red jacket.</think>
    - fact: budget = 5000
    - fact: budget = 9000
    intent: refund the scarf
    intent: express shipping"""
    points = checked(answer, Evidence(TALK), [], "fake")
    assert [(p.kind, p.text) for p in points] == [("intent", "refund the scarf"), ("state", "budget = 5000")]
