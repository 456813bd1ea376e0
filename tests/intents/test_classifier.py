"""Training and prediction on the real encoders, from files of five labels and eight rows each."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("onnxruntime")
pytest.importorskip("onnx")
pytest.importorskip("scipy")

from helpers.sessions import replied, said, small_talk
from typer.testing import CliRunner

from turnfold import Memory, Policy, compress
from turnfold.cli.intents import app
from turnfold.errors import InputError
from turnfold.intents import load_classifier, training
from turnfold.intents.examples import Example, read_examples
from turnfold.intents.training import train

DATA = Path(__file__).parent / "data"
SHOP = read_examples(DATA / "shop-en.csv")


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    root = tmp_path_factory.mktemp("models")
    for language in ("en", "zh"):
        train(read_examples(DATA / f"shop-{language}.csv"), root / language)
    return root


@pytest.fixture
def copy(models, tmp_path):
    return shutil.copytree(models / "en", tmp_path / "model")


def answer(folder, text, *context, **options):
    prediction = load_classifier(folder).predict(text, *context, **options)
    return prediction.label if prediction.confident else None


@pytest.mark.parametrize(
    ("language", "text", "label"),
    [
        ("en", "please cancel the order", "cancel_order"),
        ("en", "I can't cancel my order", "cancel_order"),
        ("en", "I don't know how to cancel my order", "cancel_order"),
        ("en", "I don't want the parcel, cancel my order", "cancel_order"),
        ("zh", "这双鞋我想退", "退货"),
        ("zh", "要不要开发票", "开发票"),
        ("zh", "特别想换个颜色", "换货"),
        ("zh", "东西不想要了，帮我退货", "退货"),
        *[("en", text, None) for text in ("what is the capital of Peru", "", "???", "我要退货", "\ud83d")],
        pytest.param("en", "don't " * 100_000, None, id="huge"),
        ("zh", "今天天气怎么样", None),
    ],
)
def test_it_answers_what_it_knows_and_abstains_on_the_rest(models, language, text, label):
    assert answer(models / language, text) == label


@pytest.mark.parametrize(
    ("language", "text", "label"),
    [
        ("en", "Don't cancel my order", None),
        ("en", "never cancel my order", None),
        ("en", "I did not ask to cancel my order", None),
        ("en", "Don’t cancel my order, just change the delivery address", "change_address"),
        ("en", "change the address instead of cancelling the order", "change_address"),
        ("en", "Show my deliveries for yesterday", "past_deliveries"),
        ("zh", "别退货", None),
        ("zh", "不退货了", None),
        ("zh", "地址不改了", None),
        ("zh", "发票不用开了", None),
        ("zh", "不要退货，我要换货", "换货"),
    ],
)
def test_rules_mend_what_the_model_misses(models, language, text, label):
    assert answer(models / language, text, rules=()) != label
    assert answer(models / language, text) == label


def test_a_label_that_means_a_refusal_is_still_answered(tmp_path):
    keep = ["Don't cancel my order", "Please do not cancel the order", "No need to cancel, keep it", "Keep my order"]
    train([*SHOP, *(Example(text, "keep_order") for text in keep)], tmp_path)
    assert answer(tmp_path, "please don't cancel my order") == "keep_order"


def test_the_previous_message_settles_a_reference_and_nothing_else(models):
    predict = load_classifier(models / "en").predict
    assert not predict("cancel it").confident
    assert predict("cancel it", "where is the order I placed").label == "cancel_order"
    assert predict("cancel it", "a question about my premium subscription").label == "cancel_subscription"
    assert not predict("that's great, thanks", "cancel my order").confident
    assert predict("please cancel this order", "my subscription") == predict("please cancel this order")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_model_is_at_most_50_mb(models, language):
    assert sum(file.stat().st_size for file in (models / language).iterdir()) <= 50_000_000


def test_order_and_repeats_of_rows_change_nothing(models, tmp_path):
    train(SHOP[::-1] + SHOP[:5], tmp_path)
    assert (tmp_path / "intents.json").read_bytes() == (models / "en" / "intents.json").read_bytes()


def test_past_the_size_limit_only_common_labels_lose_examples(models, tmp_path, monkeypatch):
    limit = sum(file.stat().st_size for file in (models / "en").iterdir()) + 20_000
    monkeypatch.setattr(training, "MAX_BYTES", limit)
    trained = train([*SHOP, *(Example(f"cancel order {n}", "cancel_order") for n in range(50))], tmp_path)
    assert trained.size <= limit
    assert 0 < trained.dropped < 50


def test_a_model_is_cached_until_retrained_and_survives_a_failed_run(copy, tmp_path):
    first = load_classifier(copy)
    with pytest.raises(InputError, match="a model needs"):
        train(SHOP, copy, encoder=str(tmp_path))
    assert load_classifier(str(copy)) is first
    train(SHOP[:16], copy)
    assert len(load_classifier(copy).predict("cancel").top) == 2


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("head.onnx", "x", "head.onnx is damaged"),
        ("intents.json", "{", "is damaged"),
        ("intents.json", '{"version": 9}', "format 9"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(copy, file, content, message):
    (copy / file).write_text(content)
    with pytest.raises(InputError, match=message):
        load_classifier(copy)


def test_unusable_examples_and_folders_are_refused(tmp_path):
    with pytest.raises(InputError, match="holds no intent model"):
        load_classifier(tmp_path)
    with pytest.raises(InputError, match="different labels"):
        train(SHOP[:8], tmp_path)
    with pytest.raises(InputError, match="single example"):
        train(SHOP[::8], tmp_path)
    (tmp_path / "tokenizer.json").write_text("someone's own")
    with pytest.raises(InputError, match="another model's"):
        train(SHOP, tmp_path)


def test_the_train_command_shows_progress_and_needs_no_torch(tmp_path):
    program = "import sys; sys.modules['torch'] = None; from turnfold.cli.main import main; main()"
    command = [sys.executable, "-c", program, "intents", "train", DATA / "shop-en.csv", "--out", tmp_path / "new"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Reading examples: 40 of 40" in result.stderr
    assert "5 labels, 40 examples" in result.stdout


def test_the_test_command_counts_unknown_labels_as_wrong(models, tmp_path):
    (tmp_path / "test.csv").write_text("text,label\nplease cancel the order,Cancel_Order\nhello,greet\n")
    output = CliRunner().invoke(app, ["test", str(models / "en"), str(tmp_path / "test.csv")]).stdout
    assert "accuracy: 50.00% (1 of 2)" in output
    assert "counted as wrong: greet" in output


def test_the_predict_command_answers_line_for_line(models):
    output = CliRunner().invoke(app, ["predict", str(models / "zh")], input="\ufeff我要退货\r\n\n我要开发票").stdout
    first, blank, last = map(json.loads, output.splitlines())
    assert (first["label"], first["confident"], blank["confident"], last["label"]) == ("退货", True, False, "开发票")
    assert len(first["top"]) == 3
    assert first["top"][0]["label"] == "退货"


def test_a_policy_s_classifier_labels_requests_in_memory_and_in_facts(models):
    messages = [said("Please cancel my order"), replied("One moment."), *small_talk(20), said("Go on")]
    policy = Policy(intents=models / "en")
    assert "#cancel_order" in compress(messages, 500, policy=policy).report.memory
    assert "#cancel_order" not in compress(messages, 500).report.memory
    session = Memory(policy=policy).session("chat")
    session.add(messages)
    assert [fact.key for fact in session.facts() if fact.kind == "intent" and fact.turn == 1] == ["cancel_order"]


def test_a_policy_that_names_no_model_s_folder_says_so(tmp_path):
    with pytest.raises(InputError, match=tmp_path.name):
        compress([*small_talk(20), said("Go on")], 500, policy=Policy(intents=tmp_path))
