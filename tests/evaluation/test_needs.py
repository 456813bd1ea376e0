"""What counts as kept, and BERTScore."""

import os

import pytest

from turnfold.evaluation.fidelity import BertScore
from turnfold.evaluation.needs import Haystack, Need

VIEW = Haystack("[State] order: ＡＢ-1234\\nbudget 15000; 订单库迁到杭州机房; Ann does eat shellfish at the harbour")


@pytest.mark.parametrize(
    ("need", "is_met"),
    [
        (Need(("ab 1234",)), True),
        (Need(("5000",)), False),
        (Need(("5000", "budget")), True),
        (Need(("杭州",), ("我们把订单库迁到杭州机房",)), True),
        (Need(("上海",), ("订单库迁到杭州机房",)), False),
        (Need(passages=("Ann does eat the shellfish at a harbour.",)), True),
        (Need(passages=("Ann does not eat shellfish at the harbour.",)), False),
        (Need(passages=("order harbour",)), False),
    ],
)
def test_a_need_is_met_by_whole_words_that_stand_together(need, is_met):
    assert VIEW.meets(need) is is_met


@pytest.mark.skipif("TURNFOLD_TEST_MODELS" not in os.environ, reason="source .ci/services/models.sh")
def test_bertscore_ranks_a_paraphrase_above_an_unrelated_text():
    score, history = BertScore("sentence-transformers/all-MiniLM-L6-v2"), ["Please send the piano to Leeds."]
    assert score(history, history) == pytest.approx(1, abs=1e-4)
    assert score(["Ship a piano to Leeds."], history) > score(["Tomatoes need sun."], history) > score([], history)
