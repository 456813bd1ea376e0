"""What a fresh process pays: imports, the command line, and each tool's first small call."""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from statistics import median

from benchmarks import ROOT
from benchmarks.timed import Settings, rivals
from benchmarks.timing import Row, timed

_RUNS = 3
_COMMANDS = (
    "--help",
    "explain examples/support-zh.json --budget 900",
    "explain examples/agent-en.json --budget 2500",
    "compress examples/agent-en.json --budget 2500",
    "eval examples/support-zh.json",
)
_FIRST_CALL = """
import json
from benchmarks.timed.rivals import TOOLS
with TOOLS[{tool!r}]() as turn:
    turn(json.load(open("examples/agent-en.json", encoding="utf-8"))["messages"])()
"""


def rows(_: Settings) -> Iterator[Row]:
    programs = {"Python alone": [""], "`import turnfold`": ["import turnfold"]}
    for command in _COMMANDS:
        programs[f"`turnfold {command}`"] = ["from turnfold.cli.main import main; main()", *command.split()]
    for tool in rivals.installed():
        programs[f"Import and a first call: {tool}"] = [_FIRST_CALL.format(tool=tool)]
    run = partial(subprocess.run, cwd=ROOT, env=os.environ | rivals.OFFLINE, capture_output=True, check=True)
    for name, program in programs.items():
        times = [timed(run, [sys.executable, "-c", *program]) for _ in range(_RUNS)]
        yield {"Command": name, "Median": median(times)}
