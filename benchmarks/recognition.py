"""Measures corrections, standing rules, references and the time that recognition takes.

    python benchmarks/recognition.py DATA

DATA holds rewrite-zh.jsonl.gz and canard-dev.jsonl.gz. The other cases are in benchmarks/cases, and are held out:
nothing is trained or tuned on them.
"""

import gzip
import json
import statistics
import sys
import time
from itertools import cycle
from pathlib import Path

import turnfold
from turnfold.formats import CHAT
from turnfold.formats.decode import Codec
from turnfold.languages import language_of
from turnfold.memory.talk import Talk
from turnfold.text.terms import terms

CASES = Path(__file__).parent / "cases"
BUDGET, TURNS = 600, 50
CHATTER = {
    "en": ("Tell me a fact about {}.", "People have studied {} for a long time, and there is a great deal to read."),
    "zh": ("随便聊聊{}吧。", "关于{}，人们研究了很久，可以读的东西非常多。"),
}
SUBJECTS = {
    "en": ["volcanoes", "glaciers", "comets", "coral", "deserts", "fossils", "tides"],
    "zh": ["火山", "冰川", "彗星", "珊瑚", "沙漠", "化石", "潮汐"],
}
VAGUE = {"en": "Okay, go on.", "zh": "好，继续。"}


def rows(path: Path) -> list[dict]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def chat(texts: list[str]) -> list[dict]:
    return [{"role": role, "content": text} for role, text in zip(cycle(("user", "assistant")), texts)]


def exchange(texts: list[str]) -> list[str]:
    return texts + ["OK."] * (len(texts) % 2)


def chatter(language: str, turns: int) -> list[str]:
    subjects = cycle(SUBJECTS[language])
    return [
        line.format(subject) for _, subject in zip(range(turns), subjects, strict=False) for line in CHATTER[language]
    ]


def memory_after(texts: list[str]) -> str:
    language = language_of(texts)
    history = chat([*texts, *chatter(language, TURNS), VAGUE[language]])
    return turnfold.compress(history, budget=BUDGET).report.memory.lower()


def corrections() -> dict[str, float]:
    """A replaced value counts as current when memory shows it and does not show its successor after it."""
    stale = both = missing = 0
    cases = rows(CASES / "corrections.jsonl")
    for case in cases:
        memory = memory_after(exchange(case["messages"]) + exchange(case["later"])).partition("\n")[2]
        old, new = memory.find(case["old"].lower()), memory.rfind(case["new"].lower())
        stale += old >= 0 and new < old
        both += 0 <= old <= new
        missing += new < 0
    counts = {"shown as current": stale, "both shown, in order": both, "new value missing": missing}
    return {"cases": len(cases)} | {name: round(100 * count / len(cases), 1) for name, count in counts.items()}


def constraints() -> dict[str, float]:
    cases = rows(CASES / "constraints.jsonl")
    memories = [(case["rule"].lower().rstrip(".。!！"), memory_after([case["message"], "OK."])) for case in cases]
    reworded = sum(rule not in memory for rule, memory in memories)
    missing = sum(not set(terms(rule)) <= set(terms(memory)) for rule, memory in memories)
    counts = {"not word for word": reworded, "a content word missing": missing}
    return {"cases": len(cases)} | {name: round(100 * count / len(cases), 1) for name, count in counts.items()}


def references(path: Path) -> dict[str, float]:
    """The share of questions whose view has the words that a person added when spelling the question out."""
    found = []
    for case in rows(path):
        added = set(terms(case["rewrite"])) - set(terms(case["text"]))
        wanted = added & set(terms(" ".join(case["context"])))
        history = chat([*chatter(language_of([case["text"]]), 10), *exchange(case["context"]), case["text"]])
        view = turnfold.compress(history, budget=150)
        found += [wanted <= set(terms(" ".join(message["content"] for message in view)))] if wanted else []
    return {"cases": len(found), "referent in view": round(100 * statistics.mean(found), 1)}


def milliseconds_a_message() -> float:
    codec, times = Codec(CHAT, turnfold.Policy()), []
    for case in rows(CASES / "support-more.jsonl"):
        talk = Talk(codec.policy)
        for at, raw in enumerate(case["messages"]):
            message = codec.decode(raw, at)
            message.index, message.turn = at, at // 2
            start = time.perf_counter()
            talk.extend([message])
            times.append(1000 * (time.perf_counter() - start))
    return round(statistics.median(times), 2)


if __name__ == "__main__":
    print("corrections", corrections())
    print("constraints", constraints())
    print("recognition, median ms", milliseconds_a_message())
    for name in ("rewrite-zh", "canard-dev") if sys.argv[1:] else ():
        print(name, references(Path(sys.argv[1]) / f"{name}.jsonl.gz"))
