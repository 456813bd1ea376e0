"""Times `compress` beside LangChain's trimming, turn by turn, in one run. Needs the `langchain` extra.

python benchmarks/speed.py [LENGTH ...]
"""

import json
import os
import statistics
import subprocess
import sys
import time
from itertools import count, cycle, islice
from pathlib import Path

from langchain_core.messages import trim_messages
from langchain_core.messages.utils import count_tokens_approximately

import turnfold

ROOT = Path(__file__).parents[1]
BUDGET, TURNS = 4000, 100
os.environ["LANGSMITH_TRACING"] = "false"


def chat():
    """The held-out chats, Chinese and English, over and over. A number makes each message new."""
    lines = (ROOT / "benchmarks/cases/support-more.jsonl").read_text(encoding="utf-8").splitlines()
    messages = [message for line in lines for message in json.loads(line)["messages"]]
    for at, message in enumerate(cycle(messages)):
        yield message | {"content": f"{message['content']} ({at})"}


def agent():
    """One request, then this project's own source, read a file a step."""
    yield {"role": "user", "content": "Find out why the second fold loses a rule, and fix it."}
    for at, path in zip(count(), cycle(sorted((ROOT / "src").rglob("*.py")))):
        function = {"name": "read_file", "arguments": json.dumps({"path": str(path.relative_to(ROOT))})}
        yield {
            "role": "assistant",
            "tool_calls": [{"id": f"call_{at}", "type": "function", "function": function}],
            "content": "",
        }
        yield {"role": "tool", "tool_call_id": f"call_{at}", "content": path.read_text(encoding="utf-8")[:2500]}


def trimmed(messages, budget):
    return trim_messages(messages, max_tokens=budget, token_counter=count_tokens_approximately, strategy="last")


def timed(work, *arguments, **options) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return 1000 * (time.perf_counter() - start)


def main(lengths: list[int]) -> None:
    turnfold.compress(list(islice(chat(), 41)), 500)
    print("| history | messages | first call | median | p99 | trim_messages, median | ratio |\n" + "|---" * 7 + "|")
    for kind in (chat, agent):
        for length in lengths:
            history = [{"role": "system", "content": "Be helpful."}, *islice(kind(), length + 2 * TURNS + 1)]
            calls = [history[:end] for end in range(length + 2, len(history) + 1, 2)]
            first, *ours = [timed(turnfold.compress, messages, BUDGET) for messages in calls]
            theirs = statistics.median(timed(trimmed, messages, BUDGET) for messages in calls[::5])
            median, p99 = statistics.median(ours), sorted(ours)[-2]
            cells = (kind.__name__, f"{length:,}", f"{first:.0f} ms", *(f"{ms:.2f} ms" for ms in (median, p99, theirs)))
            print("|", " | ".join(cells), f"| {theirs / median:.1f}x |")
    explain = [
        "-c",
        "from turnfold.cli.main import main; main()",
        "explain",
        ROOT / "examples/support-zh.json",
        "--budget=900",
    ]
    for name, command in (("python alone", ["-c", ""]), ("import", ["-c", "import turnfold"]), ("explain", explain)):
        runs = [timed(subprocess.run, [sys.executable, *command], capture_output=True, check=True) for _ in range(5)]
        print(f"{name}: {statistics.median(runs):.0f} ms")


if __name__ == "__main__":
    main([int(length) for length in sys.argv[1:]] or [100, 1000, 10_000])
