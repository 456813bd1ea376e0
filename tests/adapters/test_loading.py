"""Adapters load on first use, name their extra, and come with an example that runs."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
PACKAGES = {
    "langchain": "langchain",
    "llama_index": "llama_index",
    "openai_agents": "agents",
    "pydantic_ai": "pydantic_ai",
}


def python(*arguments):
    return subprocess.run(
        [sys.executable, "-X", "utf8", *arguments], capture_output=True, encoding="utf-8", timeout=300
    )


@pytest.mark.parametrize(("adapter", "package"), PACKAGES.items())
def test_a_missing_framework_names_its_extra(adapter, package):
    done = python("-c", f"import sys, turnfold; sys.modules['{package}'] = None; turnfold.adapters.{adapter}")
    assert f'pip install ".[{adapter.replace("_", "-")}]"' in done.stderr


@pytest.mark.parametrize(("adapter", "package"), PACKAGES.items())
def test_the_example_folds_and_restores(adapter, package, capsys):
    pytest.importorskip(package)
    runpy.run_path(str(EXAMPLES / f"with_{adapter}.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert "The tool texted 13800138000" in printed
    assert "Reply: I have texted 13800138000." in printed
    assert int(re.search(r"The model saw (\d+) of 161 messages", printed)[1]) < 80
