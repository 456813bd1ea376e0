"""The inputs of the benchmarks. Those made here are the same on every run, and nothing was tuned to them."""

import gzip
import json
import random
import re
import sysconfig
from collections.abc import Iterator
from functools import cache
from itertools import count, cycle, islice
from pathlib import Path

from helpers.histories import output

from benchmarks import ROOT
from turnfold.languages import language_of

SYSTEM = {"role": "system", "content": "Be helpful."}
TASK = {"role": "user", "content": "Find out why closing the connection raises a TimeoutError, and fix it."}
_LANGUAGES = {"Chinese": ("zh",), "English": ("en",), "chat": ("zh", "en")}
_LIBRARY = Path(sysconfig.get_path("stdlib"))
_PAGE = 2500


def history(kind: str, length: int, seed: int = 0) -> list[dict]:
    """A prompt and `length` or one more messages, so that the model is to speak next. Seeds share no cached work."""
    rng, turns = random.Random(seed), length // 2
    # Chats of every length end alike, so that the turns that are timed differ only in what lies behind them.
    messages = _coding(rng) if kind == "coding" else _chat(rng, _LANGUAGES[kind], start=-2 * turns)
    return [SYSTEM, *islice(messages, 2 * turns + 1)]


def parallel_calls(calls: int) -> list[dict]:
    rng = random.Random(0)
    return [SYSTEM, TASK, *output("chat", "all", calls=[_call(rng) for _ in range(calls)])]


def tool_result(kind: str, size: int) -> list[dict]:
    return [SYSTEM, TASK, *output("chat", "large", calls=[("fetch", {"name": kind}, text(kind, size))])]


def pasted(size: int) -> list[dict]:
    return [SYSTEM, {"role": "user", "content": text("prose", size)}]


def text(kind: str, size: int) -> str:
    """Just under `size` bytes of UTF-8."""
    pieces, opening, joint, closing = _TEXTS[kind]
    taken = []
    for piece in pieces(random.Random(0)):
        if (size := size - len((piece + joint).encode())) <= 0 and taken:
            break
        taken.append(piece)
    return opening + joint.join(taken) + closing


def conversations(folder: Path, name: str) -> list[list[dict]]:
    """Those of a set outside the project, with a {"messages": [...]} a line."""
    with gzip.open(folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line)["messages"] for line in lines]


def recast(messages: list[dict], format: str) -> tuple[dict, list[dict]]:
    """A Chat Completions history as (its request fields, its history) in a format."""
    if format == "chat":
        return {}, messages
    fields, items = {}, []
    for at, message in enumerate(messages):
        if message["role"] == "system":
            fields["system" if format == "anthropic" else "instructions"] = message["content"]
        elif message["role"] == "user":
            items.append({"role": "user", "content": message["content"]})
        elif message["role"] == "assistant":
            calls = [call["function"] for call in message.get("tool_calls") or []]
            results = messages[at + 1 : at + 1 + len(calls)]
            steps = [
                (c["name"], json.loads(c["arguments"]), r["content"]) for c, r in zip(calls, results, strict=False)
            ]
            items += output(format, str(at), (message.get("content") or "").strip(), steps, thought=f"Step {at}.")
    return fields, items


def _chat(rng: random.Random, languages: tuple[str, ...], start: int = 0) -> Iterator[dict]:
    """The held-out service chats, over and over. Every digit is drawn anew, and a number ends each message."""
    messages = [message for language, talk in _chats() if language in languages for message in talk]
    for message in (messages[at % len(messages)] for at in count(start)):
        text = re.sub("[1-9]", lambda _: str(rng.randint(1, 9)), message["content"])
        yield message | {"content": f"{text} ({rng.randrange(10**6)})"}


def _coding(rng: random.Random) -> Iterator[dict]:
    """One task, then an agent that reads, searches and lists Python's standard library, a call a step."""
    yield TASK | {"content": f"{TASK['content']} ({rng.randrange(10**6)})"}
    for step in count():
        yield from output("chat", str(step), calls=[_call(rng)])


@cache
def _chats() -> list[tuple[str, list[dict]]]:
    lines = (ROOT / "benchmarks/cases/support-more.jsonl").read_text(encoding="utf-8").splitlines()
    talks = [json.loads(line)["messages"] for line in lines]
    return [(language_of([message["content"] for message in talk]), talk) for talk in talks]


@cache
def _sources() -> list[tuple[str, str]]:
    paths = sorted(path for folder in ("", "asyncio", "email", "http") for path in (_LIBRARY / folder).glob("*.py"))
    sources = [(path.relative_to(_LIBRARY).as_posix(), path.read_text(encoding="utf-8")) for path in paths]
    return [(name, source) for name, source in sources if len(source) > 2 * _PAGE]


def _call(rng: random.Random) -> tuple[str, dict, str]:
    name, source = rng.choice(_sources())
    start = source.find("\n", rng.randrange(len(source) - 2 * _PAGE)) + 1
    line, page = source.count("\n", 0, start) + 1, source[start : start + _PAGE]
    match rng.choice(("read", "read", "search", "list")):
        case "read":
            return "read_file", {"path": name, "line": line}, page
        case "search":
            found = [f"{name}:{at}:{each}" for at, each in enumerate(page.split("\n"), line) if "(" in each]
            return "bash", {"command": f"grep -Hn '(' {name} | tail -n +{line}"}, "\n".join(found)
    return "list_files", {"near": name}, "[" + ", ".join(islice(_records(rng), 12)) + "]"


def _records(rng: random.Random) -> Iterator[str]:
    while True:
        name, source = rng.choice(_sources())
        yield json.dumps({"id": f"{rng.getrandbits(48):x}", "path": name, "size": len(source), "status": "clean"})


def _log(rng: random.Random) -> Iterator[str]:
    for job in count():
        outcome = "ERROR TimeoutError in" if rng.random() < 0.001 else "INFO finished"
        clock = f"{job // 3600 % 24:02}:{job // 60 % 60:02}:{job % 60:02}"
        yield f"2025-03-01 {clock} worker-{rng.randrange(8)} {outcome} job {job} after {rng.randrange(999)} ms"


def _code(rng: random.Random) -> Iterator[str]:
    return (line for _, source in cycle(_sources()) for line in source.split("\n"))


def _prose(rng: random.Random) -> Iterator[str]:
    return (message["content"] for message in _chat(rng, _LANGUAGES["chat"]))


def _hex(rng: random.Random) -> Iterator[str]:
    return (rng.randbytes(500).hex() for _ in count())


_TEXTS = {
    "log": (_log, "", "\n", ""),
    "code": (_code, "", "\n", ""),
    "prose": (_prose, "", "\n", ""),
    "JSON on one line": (_records, "[", ",", "]"),
    "one unbroken word": (_hex, "", "", ""),
}
TEXT_KINDS = tuple(_TEXTS)
