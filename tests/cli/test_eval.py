"""`turnfold eval`, and the summary options of `compress` and `explain`."""

import json
from pathlib import Path

import pytest
from helpers.fake_llm import fake_llm
from helpers.histories import history
from typer.testing import CliRunner

from turnfold import InputError
from turnfold.cli.main import app

EXAMPLES = Path(__file__).parents[2] / "examples"
FILLER = [{"role": role, "content": "Well, so it goes on and on. " * 6} for role in ("assistant", "user") * 8]
CHAT = [
    {"role": "user", "content": "My order number is ZX90417."},
    *FILLER,
    {"role": "assistant", "content": "ZX90417"},
]
NEEDS = [{"values": ["ZX90417"]}, {"values": ["<script>never said"]}]
LABELLED = {"id": "<b>one", "messages": CHAT[:-2], "probes": [{"ask": "Go on.", "budget": 200, "needs": NEEDS}]}


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def saved(folder, *values):
    (file := folder / "in.jsonl").write_text("\r\n\r\n".join(map(json.dumps, values)), encoding="utf-8-sig")
    return file


def results(*arguments):
    return json.loads(run("eval", "--json", *arguments).stdout)["sets"][0]


def test_labels_give_the_needs_and_the_budgets(tmp_path):
    result = results(saved(tmp_path, LABELLED), "--html", tmp_path / "report.html")
    rows = {(row["method"], row["tokens"]): row for row in result["rows"]}
    assert {tokens for _, tokens in rows} == {100, 200, 400}
    assert (rows["turnfold", 200]["completeness"], rows["window", 200]["completeness"]) == (50, 0)
    assert rows["turnfold", 200]["lost"][0]["needs"] == ["<script>never said"]
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count("<polyline") == 4 and "&lt;script&gt;never" in page and "<script" not in page


@pytest.mark.parametrize("values", [[CHAT], CHAT, [{"messages": CHAT}], [[{"messages": CHAT}]], [CHAT, CHAT]])
def test_without_labels_needs_are_what_later_messages_reuse(tmp_path, values):
    ours, window = results(saved(tmp_path, *values), "--budget", 200)["rows"]
    assert (ours["completeness"], window["completeness"], window["lost"][0]["needs"]) == (100, 0, ["ZX90417"])


@pytest.mark.parametrize("format", ["chat", "responses", "anthropic"])
def test_an_ample_budget_costs_what_the_whole_history_does(tmp_path, format):
    rows = results(saved(tmp_path, history(3, format=format, turns=8)), "--budget", 10**6)["rows"]
    assert [(row["bill"], row["lost"]) for row in rows] == [(100, [])] * 2


def test_keep_finds_a_budget_that_keeps_the_share(tmp_path):
    budgets = results(file := saved(tmp_path, CHAT), "--keep", 0.6, "--budget", 200)["keep"]["budgets"]
    assert budgets["turnfold"] < budgets["window"]
    assert results(file, "--budget", budgets["turnfold"])["rows"][0]["completeness"] == 100
    assert "turnfold never does" in run("eval", saved(tmp_path, LABELLED), "--keep", 0.9).stdout


def test_an_impossible_budget_is_counted_and_progress_is_shown(tmp_path):
    done = run("eval", saved(tmp_path, CHAT), "--budget", 5)
    assert "refused" in done.stdout and "turnfold at 5" in done.stderr


@pytest.mark.parametrize(
    ("values", "options", "cause"),
    [
        ([CHAT, {"chat": []}], [], "line 3: expected a list of messages"),
        ([LABELLED | {"probes": [{"needs": []}]}], [], "probes.0.needs"),
        ([LABELLED | {"probes": [{"needs": [{"value": "x"}]}]}], [], "each need must have"),
        ([LABELLED | {"probes": [{"needs": NEEDS, "upto": 99}]}], [], "upto is 99"),
        ([[]], [], "no messages"),
        ([CHAT], ["--keep", 60], "such as 0.6"),
    ],
)
def test_bad_input_names_the_place(tmp_path, values, options, cause):
    with pytest.raises(InputError, match=cause):
        run("eval", saved(tmp_path, *values), *options)


def test_compress_uses_a_named_llm(tmp_path):
    with fake_llm("The user's order is ZX90417. The user wants a refund.") as llm:
        done = run("compress", saved(tmp_path, CHAT[:-1]), "--budget", 300, "--llm-url", llm.url, "--llm-model", "fake")
    assert "The user's order is ZX90417." in done.stdout and "refund" not in done.stdout


def test_explain_shows_the_topic_tree():
    assert "2025-09-15" in run("explain", EXAMPLES / "support-zh.json", "--budget", 900).stdout.partition("Topics")[2]
