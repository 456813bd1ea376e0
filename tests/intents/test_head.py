"""The regression and its thresholds, on made-up vectors."""

import numpy as np
import pytest

pytest.importorskip("onnxruntime")
pytest.importorskip("onnx")
pytest.importorskip("scipy")

from turnfold.intents import head
from turnfold.semantic.runtime import open_session, unit

LABELS = np.arange(60) % 3
FEATURES = unit(np.random.default_rng(0).normal(np.eye(3, 32)[LABELS] * 3).astype(np.float32))


def test_left_out_scores_are_those_of_training_without_the_example():
    _, left_out = head._solve(FEATURES @ FEATURES.T, LABELS)
    kernel = np.exp(head._SHARPNESS * (FEATURES @ FEATURES.T - 1))
    weights = np.linalg.solve(kernel[1:, 1:] + head._RIDGE * np.eye(59), np.eye(3)[LABELS[1:]])
    assert np.allclose(left_out[0], kernel[0, 1:] @ weights, atol=1e-3)


def test_the_onnx_head_gives_the_fitted_scores():
    weights, _ = head._solve(FEATURES[1:] @ FEATURES[1:].T, LABELS[1:])
    similarities = FEATURES[1:] @ FEATURES[0]
    scores, nearest, _ = open_session(head.fit(FEATURES[1:], LABELS[1:]).onnx).run(None, {"features": FEATURES[:1]})
    assert np.allclose(scores[0], (np.exp(head._SHARPNESS * (similarities - 1)) @ weights).clip(0, 1), atol=0.03)
    assert nearest[0] == pytest.approx(similarities.max(), abs=0.02)


def test_doubt_falls_where_labels_overlap():
    mixed = np.where(LABELS == 0, 0, np.random.default_rng(1).integers(1, 3, len(LABELS)))
    session = open_session(head.fit(FEATURES, mixed).onnx)
    doubts = np.array([session.run(["doubt"], {"features": row[None]})[0][0] for row in FEATURES])
    assert doubts[LABELS != 0].mean() > 2 * doubts[LABELS == 0].mean()


def test_the_margin_sits_where_errors_begin_within_its_range():
    margins = np.linspace(0, 1, 1000, dtype=np.float32)
    assert head.safe_margin(margins, margins < 0.6) == pytest.approx(0.6, abs=0.005)
    assert head.safe_margin(margins, margins < 0) == pytest.approx(0.4)
    assert head.safe_margin(margins, margins > 0.9) == pytest.approx(0.8)
