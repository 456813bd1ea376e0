"""`turnfold compress` and `turnfold explain`, on histories as people save them."""

import io
import json
import sys
from pathlib import Path

import pytest
from helpers.histories import PROMPT, history
from helpers.providers import assert_valid, recount

import turnfold
from turnfold.cli import history as reader
from turnfold.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"
CHAT = history(1, turns=6)
LIST = json.dumps(CHAT, ensure_ascii=False, indent=2)
LINES = "\n".join(json.dumps(message, ensure_ascii=False) for message in CHAT)


@pytest.fixture
def turnfold_(monkeypatch, capsys, tmp_path):
    """Runs the command on `saved`, which is a file named in.json and standard input too: (status, output, errors)."""

    def run(*arguments, saved=b""):
        data = saved if isinstance(saved, bytes) else (saved if isinstance(saved, str) else json.dumps(saved)).encode()
        (tmp_path / "in.json").write_bytes(data)
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("COLUMNS", "120")
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        monkeypatch.setattr(sys, "argv", ["turnfold", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main.run()
        return stopped.value.code, *capsys.readouterr()

    return run


SAVED = {
    "list": LIST,
    "lines": LINES,
    "windows lines": "\ufeff" + LINES.replace("\n", "\r\n\r\n") + "\r\n",
    "utf-16": LIST.encode("utf-16"),
    "one object after another": "\n".join(json.dumps(message, indent=2) for message in CHAT),
    "request body": {"model": "any", "messages": CHAT, "tools": None},
}


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize("file", [["in.json"], ["-"], []])
def test_every_way_of_saving_gives_the_same_view(turnfold_, name, file):
    status, out, _ = turnfold_("compress", *file, "--budget", 600, saved=SAVED[name])
    assert (status, json.loads(out)) == (0, turnfold.compress(CHAT, 600))


@pytest.mark.parametrize(
    ("format", "prompt", "key"), [("anthropic", "system", "messages"), ("responses", "instructions", "input")]
)
def test_a_request_bodys_prompt_and_tools_are_counted(turnfold_, format, prompt, key):
    messages, tools = history(2, format, turns=6), [{"name": "search", "description": "Finds things. " * 60}]
    messages = [message for message in messages if message.get("role") != "system"]
    _, out, _ = turnfold_("compress", "--budget", 900, saved={prompt: PROMPT * 8, "tools": tools, key: messages})
    assert_valid(json.loads(out), format)
    assert recount(json.loads(out), format, system=PROMPT * 8, tools=tools) <= 900


def test_format_and_policy_are_passed_on(turnfold_, tmp_path):
    (tmp_path / "policy.toml").write_text('language = "en"\nanthropic_margin = 1.0\n')
    plain = [{"role": ("user", "assistant")[n % 2], "content": f"第{n}个订单号是JD2024{n:010d}"} for n in range(41)]
    options = ("--budget", 300, "--format", "anthropic", "--policy", "policy.toml")
    view = json.loads(turnfold_("compress", *options, saved=plain)[1])
    assert view[0]["content"].startswith("[Notes to turn")
    assert view == turnfold.compress(plain, 300, format="anthropic", policy=turnfold.Policy.load("policy.toml"))


FAULTS = {
    "in.json is empty": " \n",
    "in.json, line 3, column 1: not valid JSON": '{"role": "user", "content": "a"}\n\nnonsense\n',
    "in.json, line 2 (noticed at line 3": '{"role": "user"}\n{"role": "user", "content": "a"\n{"role": "user"}',
    "in.json, line 2: a message must be an object": '{"role": "user", "content": "a"}\n"b"',
    "in.json, line 1: this is one of several conversations": '{"messages": []}\n{"messages": []}',
    "in.json, line 2: not UTF-8": '[\n{"role": "user", "content": "你好"}]'.encode("gb18030"),
    "in.json, line 1: it is nested too deeply": "[" * 200_000,
    "in.json: expected a list of messages or a request body, not 42": "42",
    'in.json: expected a list of messages under "messages" or "input"': '{"conversations": []}',
    "previous_response_id the provider holds the history": {"input": "Hi", "previous_response_id": "resp_1"},
    r"message 0: its role 'bot\x1b[2J' is unknown": [{"role": "bot\x1b[2J", "content": "Hi"}],
    "the budget is 100 tokens, but at least": [{"role": "system", "content": PROMPT * 20}],
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_fault_is_one_line_that_names_the_place_and_the_cause(turnfold_, cause):
    status, out, err = turnfold_("explain", "in.json", "--budget", 100, saved=FAULTS[cause])
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert cause in err


def test_missing_files_large_files_and_bad_budgets_are_refused(turnfold_, monkeypatch):
    assert "gone.json: No such file" in turnfold_("compress", "gone.json", "--budget", 100)[2]
    assert "gone.toml: No such file" in turnfold_("compress", "--budget", 9, "--policy", "gone.toml", saved=[])[2]
    assert "above zero, not -5" in turnfold_("compress", "--budget", -5, saved=LIST)[2]
    monkeypatch.setattr(reader, "MAX_BYTES", 1_000_000)
    assert "limit of 1 MB" in turnfold_("compress", "--budget", 100, saved=" " * 1_000_001)[2]


@pytest.mark.parametrize(
    ("example", "budget", "shown"),
    [
        ("support-zh.json", 700, ["folded", "【要求】", "别给我打电话", "TB20250908773412"]),
        ("agent-en.json", 1500, ["tool schemas", "the request that the agent", "migrations/", "inv_51003"]),
    ],
)
def test_explain_shows_the_sizes_the_fates_and_the_memory(turnfold_, example, budget, shown):
    given = reader.read_history(EXAMPLES / example)
    report = turnfold.compress(given.messages, budget, tools=given.tools).report
    status, out, _ = turnfold_("explain", EXAMPLES / example, "--budget", budget)
    assert status == 0
    for expected in (f"{report.tokens_before:,} tokens", f"{report.tokens_after:,} tokens", "Memory", *shown):
        assert expected in out


@pytest.mark.parametrize("messages", [[], CHAT])
def test_explain_says_so_when_all_fits(turnfold_, messages):
    status, out, _ = turnfold_("explain", "--budget", 10**6, saved=messages)
    assert status == 0
    assert "unchanged" in out
    assert "Memory" not in out


def test_peoples_text_is_neither_markup_nor_an_escape(turnfold_):
    odd = "Never use [bold]this[/red] :smile: \x1b[2J\x9b31m\x07 \u202e \ud83d"
    messages = [{"role": "user", "content": odd}, *CHAT[1:], {"role": "user", "content": odd}]
    explained = turnfold_("explain", "--budget", 600, saved=messages)[1]
    compressed = turnfold_("compress", "--budget", 600, saved=messages)[1]
    assert "[bold]this[/red] :smile:" in explained
    assert not set("\x1b\x9b\x07\u202e") & set(explained + compressed)
    assert json.loads(compressed)[-1]["content"].endswith(odd)
