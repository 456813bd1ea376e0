"""The READMEs and docs, run as a reader would run them: each page from the top, in a folder with the examples."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)
COMMAND = re.compile(r"^(?:\$ )?(?:uv run )?turnfold ((?:compress|explain|eval) examples/.*)", re.M)
LINK = re.compile(r"\]\((?!\w+:)([^)#\s]+)[^)]*\)")


def text_of(page):
    return page.read_text(encoding="utf-8")


def program_of(page):
    """Its Python blocks, with blank lines for all else, so that a traceback gives the page's own line numbers."""
    text, program = text_of(page), ""
    for block in FENCE.finditer(text):
        if block[1] == "python":
            program += "\n" * (text.count("\n", 0, block.start(2)) - program.count("\n")) + block[2]
    return program


def commands():
    """Those that need a model's server are left to that feature's own tests."""
    blocks = (
        code for page in PAGES for kind, code in FENCE.findall(text_of(page)) if kind in ("sh", "bash", "console")
    )
    lines = (line for code in blocks for line in COMMAND.findall(code.replace("\\\n", " ")))
    return sorted({re.split(r" [#|>]", line)[0].strip() for line in lines if "--llm-url" not in line})


@pytest.fixture
def run(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")

    def python(*arguments):
        command = [sys.executable, "-X", "utf8", *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=600)
        last = done.stderr.strip().rpartition("\n")[2]
        if done.returncode and ("ModuleNotFoundError" in last or "is not installed" in last):
            pytest.skip(last)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return python


@pytest.mark.parametrize("page", list(filter(program_of, PAGES)), ids=lambda page: page.name)
def test_the_python_blocks_run(page, run, tmp_path):
    (tmp_path / "page.py").write_text(program_of(page), encoding="utf-8")
    run("page.py")


@pytest.mark.parametrize("command", commands())
def test_the_commands_run(command, run):
    assert run("-c", "from turnfold.cli.main import main; main()", *shlex.split(command)).strip()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = LINK.findall(FENCE.sub("", text_of(page)))
    assert [target for target in targets if not (page.parent / target).exists()] == []
