"""The request that a tool loop works on stays in view from fold to fold."""

from helpers.histories import output, user

from turnfold import compress
from turnfold.pipeline.stateless import CACHE


def _run(task, steps):
    calls = (output("chat", f"s{n}", calls=[("read_log", {"part": n}, f"part {n} is fine. " * 80)]) for n in steps)
    return [message for step in ([user("chat", task)], *calls) for message in step]


def test_an_edited_request_is_not_shown_as_it_was():
    opening = _run("Hello.", range(6))
    for city in ("Lisbon", "Porto"):
        history = opening + _run(f"Audit the {city} depot. " + "Check each shelf twice. " * 500, range(10, 12))
        view = compress(history, 1000)
        assert view.report.held == len(opening)
        assert city in view[0]["content"]
    CACHE.clear()
    assert compress(history, 1000) == view
