"""Each feature of a session, timed alone, on a chat in both languages that is stored in SQLite."""

import logging
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median

import turnfold
from benchmarks.histories import history
from benchmarks.timed import BUDGET, Settings
from benchmarks.timed.interfaces import function, scratch_memory
from benchmarks.timed.turns import warm_up
from benchmarks.timing import Row, alone, peak, percentile, sampled, timed

Times = Iterator[tuple[str, list[float]]]
_PHONE = "13800138000"


def rows(settings: Settings, scales: tuple[int, ...] = (1, 10)) -> Iterator[Row]:
    sized = [replace(settings, messages=scale * settings.messages) for scale in scales]
    columns = {each.messages: alone(measure, each) for each in sized}
    for feature in columns[sized[0].messages]:
        row: Row = {"Feature": feature}
        for length, column in columns.items():
            times = column[feature]
            row[f"Median at {length:,}"] = median(times) if times else None
            row[f"p99 at {length:,}"] = percentile(times, 99) if len(times) > 1 else None
        yield row


def measure(settings: Settings) -> dict[str, list[float]]:
    warm_up(function)
    with tempfile.TemporaryDirectory() as folder:
        stored = _in_a_session(Path(folder) / "chat.db", settings)
        return dict([*_a_message(settings), *stored, *_with_a_model_that_hangs(settings)])


def _each(work: Callable[..., object], inputs: Iterable[object]) -> list[float]:
    return sampled(timed(work, given) for given in inputs)


def _a_message(settings: Settings) -> Times:
    """Work whose cost is by the message, with that much history behind it or none."""
    from turnfold.privacy.masks import Masker

    for language in ("Chinese", "English"):
        texts = [message["content"] for message in history(language, 2 * settings.turns, seed=1)[1:]]
        yield f"Masking a message, {language}", _each(Masker(b"key").mask, texts)
    if settings.intents:
        from turnfold.intents import load_classifier

        yield "Classifying an intent", _each(load_classifier(settings.intents).predict, texts[::2])


def _turns(session: "turnfold.Session", messages: list[dict]) -> tuple[list[float], list[float]]:
    """The times of all turns, and of those that fold."""
    views = []

    def turn(at: int) -> None:
        session.add(messages[at : at + 2])
        views.append(session.context(BUDGET))

    times = _each(turn, range(0, len(messages), 2))
    return times, [each for each, view in zip(times, views, strict=True) if view.report.fresh_fold]


def _split(settings: Settings, seed: int) -> tuple[list[dict], list[dict]]:
    """A history, and the turns that follow it."""
    messages = history("chat", settings.messages + 2 * settings.turns, seed)
    return messages[: -2 * settings.turns], messages[-2 * settings.turns :]


def _in_a_session(path: Path, settings: Settings) -> Times:
    past, coming = _split(settings, 2)
    with turnfold.Memory(path) as memory:
        session = memory.session("long", "ann")
        yield "`add` of the whole history", [timed(session.add, past)]
        yield "The first `context`", [timed(session.context, BUDGET)]
        yield from zip(("A turn: `add` and `context`", "A turn that folds"), _turns(session, coming), strict=True)
        yield from _readings(session, [message["content"] for message in coming[1::2]])
        yield "Reopening it in another process, with a turn", [alone(_reopened, path, coming[:2])]

        other, (past, coming) = memory.session("other", "ann"), _split(settings, 3)
        other.compress(past, BUDGET)
        yield "A turn, beside the user's other session", _turns(other, coming)[0]
        other.add([coming[0], {"role": "user", "content": f"My phone is {_PHONE}."}])
        yield "Erasing a fact", [timed(lambda: memory.forget(user="ann", fact=_PHONE))]
        yield "Erasing the user", [timed(lambda: memory.forget(user="ann"))]


def _readings(session: "turnfold.Session", questions: list[str]) -> Times:
    def recognised(text: str) -> None:
        session.add([{"role": "assistant", "content": "OK."}, {"role": "user", "content": text}])
        session.summary()

    tool, memory = turnfold.recall_tool(), session.context(BUDGET).report.memory
    yield "`recall`", _each(session.recall, questions)
    yield "The recall tool", _each(lambda question: tool.run({"query": question}, session), questions)
    yield "`reveal` of memory", _each(session.reveal, [memory] * len(questions))
    for name in ("facts", "versions", "topics"):
        yield f"`{name}`", sampled(timed(getattr(session, name)) for _ in questions[:10])
    yield "`add` and `summary`", _each(recognised, questions)


def _reopened(path: Path, turn: list[dict]) -> float:
    with scratch_memory() as memory:
        warm_up(function, memory)
    return timed(lambda: _turns(turnfold.Memory(path).session("long", "ann"), turn))


def _with_a_model_that_hangs(settings: Settings) -> Times:
    from helpers.fake_llm import HANG, fake_llm

    logging.disable(logging.WARNING)  # It steps down when the stand-in goes away at the end.
    past, coming = _split(settings, 4)
    with fake_llm(HANG) as llm:
        session = turnfold.Memory(policy=llm.policy(summary_timeout=600)).session("long")
        session.compress(past, BUDGET)
        yield "A turn, while a summariser hangs", _turns(session, coming)[0]


def crowd(settings: Settings) -> Iterator[Row]:
    yield alone(_many_sessions, 10 * settings.messages)


def _many_sessions(sessions: int) -> Row:
    messages = history("chat", 20 * sessions)[1:]
    with scratch_memory() as memory:

        def first_turn(number: int) -> None:
            # Short ones fill the process's cache by their number, and then longer ones by their size.
            chat = messages[20 * number :][: 3 if number < 0.9 * sessions else 19]
            memory.session(f"chat {number}", f"user {number // 5}").compress(chat, BUDGET)

        times = [timed(first_turn, number) for number in range(sessions)]
        erasing = timed(lambda: memory.forget(user="user 0"))
    return {"Sessions": sessions, "A new one, median": median(times), "Erasing one user": erasing} | peak()
