"""The selector, the LLM's client, and the real models."""

import os

import pytest
from helpers.fake_llm import DRIP, HANG, fake_llm
from helpers.planted import DEVELOPMENT, lines_of
from llama import llama_url  # noqa: F401

from turnfold import InputError, MissingExtraError, Policy
from turnfold.errors import SummaryError
from turnfold.summarize import local
from turnfold.summarize.engine import Engine
from turnfold.summarize.llm import Llm
from turnfold.summarize.selector import Selector

SIMPLE = lines_of("Hello, is the shop open?\nIt is open until the evening.")
MIDDLING, CHINESE = lines_of(DEVELOPMENT[1][1]), lines_of(DEVELOPMENT[4][1])
HARD = lines_of("\n".join(" ".join(conversation.split()) for _, conversation, _ in DEVELOPMENT[:4]))
GERMAN = lines_of("Ich möchte meine Bestellung stornieren.\nGerne, wie lautet Ihre Bestellnummer?")
ALL = {"small_model": "t5", "large_model": "bart", "llm_url": "http://127.0.0.1/v1", "llm_model": "llm"}
needs_models = pytest.mark.skipif("TURNFOLD_TEST_MODELS" not in os.environ, reason="source .ci/services/models.sh")


@pytest.mark.parametrize(
    ("left_out", "names"),
    [
        ((), ["t5", "bart", "llm", "llm", "llm"]),
        (("llm_url", "llm_model"), ["t5", "bart", "bart", None, None]),
        (("large_model",), ["t5", "llm", "llm", "llm", "llm"]),
        (("small_model", "large_model"), ["llm"] * 5),
    ],
)
def test_routing_by_complexity_and_language(left_out, names, monkeypatch):
    monkeypatch.setattr(local, "find_spec", bool)
    selector = Selector(Policy(**{name: value for name, value in ALL.items() if name not in left_out}))
    chosen = [selector.choose(lines) for lines in (SIMPLE, MIDDLING, HARD, CHINESE, GERMAN)]
    assert [backend and backend.name for backend in chosen] == names


def test_a_missing_extra_is_named_at_once(monkeypatch):
    monkeypatch.setattr(local, "find_spec", lambda _: None)
    with pytest.raises(MissingExtraError, match=r"\[models\]"):
        Engine(Policy(small_model="t5"))


@pytest.mark.parametrize("settings", [{"llm_model": "m"}, {"llm_url": "x", "llm_model": "m"}, {"summary_timeout": 0}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError):
        Policy(**settings)


@pytest.mark.parametrize(
    ("answer", "cause", "calls"),
    [
        (429, "status 429", 3),
        (401, "status 401", 1),
        (b"<html>", "chat completion", 1),
        (b'{"choices": [{"message": {"content": null}}]}', "chat completion", 1),
        (b" " * 1_100_000, "more than", 1),
    ],
    ids=["busy", "refused", "html", "null", "huge"],
)
def test_retries_are_bounded_and_errors_quote_nothing(answer, cause, calls):
    with fake_llm(answer) as llm, pytest.raises(SummaryError, match=cause) as error:
        Llm(llm.url, "fake").write([], SIMPLE, "en", 30)
    assert len(llm.prompts) == calls
    assert "Rate limit" not in str(error.value)


@pytest.mark.parametrize("answer", [HANG, DRIP], ids=["hangs", "drips"])
def test_the_deadline_holds(answer):
    with fake_llm(answer) as llm, pytest.raises(SummaryError, match=r"within 0\.2 s"):
        Llm(llm.url, "fake").write([], SIMPLE, "en", 0.2)


def test_the_key_is_sent_and_a_cut_sentence_is_dropped(monkeypatch):
    monkeypatch.setenv("TURNFOLD_LLM_API_KEY", "k")
    with fake_llm(b'{"choices": [{"message": {"content": "Open. Not on"}, "finish_reason": "length"}]}') as llm:
        assert Llm(llm.url, "fake").write([], SIMPLE, "en", 30) == "Open."
    assert llm.headers[0]["Authorization"] == "Bearer k"


@needs_models
def test_t5_writes_sentences_that_the_log_supports():
    engine = Engine(Policy(small_model="google-t5/t5-small", summary_timeout=300, step_down=False))
    try:
        result = engine.round(MIDDLING, 0, len(MIDDLING), [])
    finally:
        engine.release()
    assert result.end == len(MIDDLING)
    assert {point.model for point in result.points} == {"google-t5/t5-small"}


@needs_models
def test_a_model_that_cannot_be_loaded_is_a_reported_failure(tmp_path):
    engine = Engine(Policy(small_model=str(tmp_path), step_down=False))
    assert engine.round(SIMPLE, 0, 2, []) is None
    assert f"{tmp_path} failed" in engine.governor.step().reason


def test_a_real_llama_server_answers(llama_url):  # noqa: F811
    assert Llm(llama_url, "smol").write([], MIDDLING, "en", 300).strip()
