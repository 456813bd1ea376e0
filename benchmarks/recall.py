"""Times recall's index on a long chat made of the training conversations, and on one very large tool result.

python benchmarks/recall.py
"""

import json
import pickle
import random
import statistics
import sys
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

from turnfold import Policy
from turnfold.memory.focus import Focus
from turnfold.messages import Call, Message, Result
from turnfold.recall import Recall
from turnfold.text.tokens import count_o200k

sys.path.insert(0, str(Path(__file__).parents[1] / "training/recall"))
from conversations import stories, unrelated_talk

ROOM = 1000


def milliseconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return 1000 * (time.process_time() - start)


def chat(length: int) -> list[Message]:
    talks = unrelated_talk("en") + unrelated_talk("zh")
    talks += [[line.message.text for line in sitting] for story in stories() for sitting in story.sittings]
    random.Random(0).shuffle(talks)
    texts = islice(cycle(text for talk in talks for text in talk), length)
    return [
        Message(("user", "assistant")[at % 2], {}, 0, text, index=at, turn=at // 2 + 1) for at, text in enumerate(texts)
    ]


def nothing_replaced(index: int) -> list[str]:
    return []


def turn(recall: Recall, message: Message, length: int, room: int = 0) -> None:
    """What a live call does: index the message and weigh it, and with `room`, write its passages."""
    recall.extend([message])
    findings = recall.find(message, nothing_replaced)
    if findings.strength(length) and room:
        findings.render(room, Focus(length, [message], "en", count_o200k, Policy()), ())
    recall.truncate(length)


def spread(times: list[float]) -> str:
    return f"{statistics.median(times):.2f} ms (p99 {statistics.quantiles(times, n=100)[-1]:.2f})"


def long_chat(length: int) -> None:
    messages, recall = chat(length), Recall(Policy())
    print(f"{length:,} messages: indexed in {milliseconds(recall.extend, messages):.0f} ms")
    questions = [Message("user", {}, 0, text) for story in stories() for text, _ in story.questions]
    turn(recall, questions[0], length, ROOM)
    print("  ordinary turn", spread([milliseconds(turn, recall, each, length) for each in messages[:1000:2]]))
    print("  search", spread([milliseconds(recall.search, each.text, nothing_replaced) for each in questions]))
    print(
        f"  question, {ROOM:,} tokens", spread([milliseconds(turn, recall, each, length, ROOM) for each in questions])
    )
    stored = pickle.dumps(recall)
    print(
        f"  pickled with its messages: {len(stored) / 1e6:.1f} MB, loads in {milliseconds(pickle.loads, stored):.0f} ms"
    )


def large_result() -> None:
    rng = random.Random(0)
    rows = [{"id": f"{rng.getrandbits(48):x}", "path": f"src/part_{at}.py", "size": at * 7} for at in range(31_000)]
    result = Result("1", json.dumps(rows), call=Call("1", "list_files", "{}"))
    took = milliseconds(Recall(Policy()).extend, [Message("tool", {}, 0, results=(result,))])
    print(f"a tool result of {len(result.text) / 1e6:.1f} MB: indexed in {took:.0f} ms")


if __name__ == "__main__":
    long_chat(10_000)
    long_chat(100_000)
    large_result()
