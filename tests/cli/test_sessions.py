import io
import json
import stat
import sys

import pytest
from helpers.sessions import replied, said

from turnfold import Memory
from turnfold.cli.main import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with Memory("chat.db") as memory:
        session = memory.session("t1", user="ann")
        session.add(
            [said("我的预算是5000元，我的电话是13800138000"), replied("[red]合同\x1b[2J"), said("预算改成8000元")]
        )
        session.pin("Gold customer")
        memory.session("t2").add(said("Hello"))

    def run(command, code=0):
        monkeypatch.setattr(sys, "argv", ["turnfold", "sessions", *command.split()])
        with pytest.raises(SystemExit) as stopped:
            main()
        captured = capsys.readouterr()
        assert stopped.value.code == code, captured.err
        return captured.err if code else captured.out

    return run


def test_list(run):
    assert [json.loads(line)["id"] for line in run("list chat.db --json").splitlines()] == ["t2", "t1"]
    assert "t2" not in run("list chat.db --user ann")


def test_facts_are_masked_and_current_unless_asked(run):
    now = run("facts chat.db t1")
    assert "8000元" in now
    assert "5000" not in now
    assert "13800138000" not in now
    assert all(value in run("facts chat.db t1 --history --reveal --json") for value in ("5000", "13800138000"))
    assert "8000元" not in run("facts chat.db t1 --as-of 1")


def test_search_prints_text_as_text(run):
    assert "[red]合同\\u001b[2J" in run("search chat.db 合同 --user ann")


def test_export_and_import_move_everything_once(run, tmp_path):
    run("export chat.db --out all.jsonl")
    exported = tmp_path / "all.jsonl"
    assert stat.S_IMODE(exported.stat().st_mode) == 0o600
    assert "exists" in run("export chat.db --out chat.db", 1)
    (tmp_path / "saved.jsonl").write_bytes(b"\xef\xbb\xbf" + exported.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert "imported: 2" in run("import new.db saved.jsonl")
    assert "imported: 0" in run("import new.db all.jsonl")
    assert run("export new.db") == exported.read_text(encoding="utf-8")
    old, new = (Memory(name).session("t1", user="ann") for name in ("chat.db", "new.db"))
    assert (new.context(500), new.facts()) == (old.context(500), old.facts())
    later = Memory("new.db").session("later", user="ann")
    assert "13800138000" in later.reveal(later.recall("电话")[0].text)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:200], "line 2: it is not JSON"),
        (lambda text: text.replace('"version":1', '"version":9'), "its format is 9"),
        (lambda text: text.replace('"parent":0', '"parent":77'), "line 2: record 1"),
        (lambda text: text.replace('"role":"user"', '"role":"robot"'), "line 2"),
        (lambda text: text.replace('"values":{', '"values":{"x":5,'), "line 2"),
        (lambda text: "[]", "not an export"),
        (lambda text: "", "empty"),
    ],
)
def test_a_bad_export_is_refused(run, tmp_path, damage, cause):
    (tmp_path / "bad.jsonl").write_text(damage(run("export chat.db")), encoding="utf-8")
    assert cause in run("import new.db bad.jsonl", 1)
    assert Memory("new.db").sessions() == []


def test_import_never_overwrites(run):
    run("export chat.db --out all.jsonl")
    Memory("new.db").session("t1", user="ann").add(said("Another chat"))
    assert "another log" in run("import new.db all.jsonl", 1)


def test_erase(run):
    run("erase chat.db --user ann --fact 13800138000 --yes")
    assert "13800138000" not in run("export chat.db")
    run("erase chat.db --user ann --yes")
    assert "t1" not in run("list chat.db")
    assert "holds no user 'ann'" in run("erase chat.db --user ann --yes", 1)


def test_mistakes_are_clear_and_create_nothing(run, tmp_path):
    assert "no such store" in run("list typo.db", 1)
    assert not (tmp_path / "typo.db").exists()
    assert "no session 't9'" in run("facts chat.db t9", 1)
    assert "--user" in run("erase chat.db --yes", 1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_export_that_a_windows_shell_saved_is_imported(run, tmp_path, encoding):
    exported = run("export chat.db")
    (tmp_path / "saved.jsonl").write_text(exported, encoding=encoding, newline="\r\n")
    run("import new.db saved.jsonl")
    assert run("export new.db") == exported


@pytest.mark.parametrize("option", ["", "--json"])
def test_chinese_is_written_whatever_the_locale(run, monkeypatch, option):
    monkeypatch.setattr(sys, "stdout", pipe := io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    run(f"facts chat.db t1 {option}")
    assert "8000元" in pipe.buffer.getvalue().decode()
