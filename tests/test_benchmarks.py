"""The benchmarks still drive the product, at sizes that take no time. Nothing here asserts a speed."""

import json
import subprocess
import sys

import pytest

import turnfold
from benchmarks import ROOT, chart
from benchmarks.__main__ import PARTS, with_table
from benchmarks.histories import TEXT_KINDS, history, text
from benchmarks.timed import BUDGET, Settings, interfaces, rivals
from benchmarks.timed.turns import replay
from benchmarks.timing import percentile, written

SMALL = Settings(messages=80, turns=2)
NEEDS = {"LangChain": "langchain", "LlamaIndex": "llama_index", "OpenAI Agents": "agents", "Pydantic AI": "pydantic_ai"}


@pytest.fixture(autouse=True)
def _offline(monkeypatch):
    for name, value in rivals.OFFLINE.items():
        monkeypatch.setenv(name, value)


@pytest.mark.parametrize("kind", ["Chinese", "English", "chat", "coding"])
def test_a_history_is_whole_and_awaits_the_model(kind):
    messages = history(kind, 200)
    assert messages == history(kind, 200) != history(kind, 200, seed=1)
    assert messages[-1]["role"] in ("user", "tool")
    report = turnfold.compress(messages, BUDGET).report
    assert report.folded
    assert not report.repaired


@pytest.mark.parametrize("kind", TEXT_KINDS)
def test_a_text_has_its_size(kind):
    assert 48_000 < len(text(kind, 50_000).encode()) <= 50_000


@pytest.mark.parametrize("name", interfaces.IN_PROCESS)
def test_each_interface_takes_its_turns(name):
    pytest.importorskip(NEEDS.get(name, "turnfold"))
    assert [row["Turns"] for row in interfaces.in_process(name, SMALL)] == [SMALL.turns] * 4


def test_the_server_takes_its_turns():
    pytest.importorskip("fastapi")
    assert {row["Turns"] for row in interfaces.over_http(SMALL)} == {SMALL.turns}


@pytest.mark.parametrize("tool", [name for name in rivals.TOOLS if name != "Headroom"])
def test_each_tool_does_its_work(tool):
    pytest.importorskip("langchain")
    messages = history("coding", 100)
    with rivals.TOOLS[tool]() as turn:
        _, sent = replay(turn, messages, turns=2)
    assert rivals.tokens(sent) < 1.25 * BUDGET < rivals.tokens(messages) / 3


def test_the_command_prints_and_writes_the_same_table(tmp_path):
    page, rows = tmp_path / "page.md", tmp_path / "rows.json"
    page.write_text("`python -m benchmarks features`\n\n| old |\n|---|\n\nAfter.\n", encoding="utf-8")
    command = [sys.executable, "-m", "benchmarks", "features", "--messages=10", "--turns=2", "--page", page]
    printed = subprocess.run([*command, "--json", rows], cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout
    table = printed[printed.index("|") :]
    assert page.read_text(encoding="utf-8") == f"`python -m benchmarks features`\n\n{table}\nAfter.\n"
    last = json.loads(rows.read_text(encoding="utf-8"))["features"][-1]
    assert f"| {last['Feature']} | {written(last['Median at 10'])} |" in table


def test_the_page_has_a_table_for_each_part():
    page = (ROOT / "docs/speed.md").read_text(encoding="utf-8")
    for part in PARTS:
        page = with_table(page, part, [{"Part": part}])
    assert all(f"| {part} |" in page for part in PARTS)


def test_figures():
    assert [written(value) for value in (0.004, 0.996, 12.3, 1234.0, 10_000, None)] == [
        *("0.004 ms", "1.0 ms", "12 ms", "1.2 s", "10,000", "")
    ]
    assert (percentile(range(1, 101), 99), percentile([3, 1, 2], 99)) == (99, 3)


@pytest.mark.parametrize(("language", "name"), list(enumerate(chart.FILES)))
def test_the_chart_shows_the_figures_in_the_docs(language, name):
    assert (chart.DOCS / name).read_text(encoding="utf-8") == chart.drawn(language), "run `python -m benchmarks.chart`"
