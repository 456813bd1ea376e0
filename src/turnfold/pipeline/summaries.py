"""A conversation's summaries: the built-in one, a model's points that still hold, and models called from `compress`."""

import time
from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from weakref import WeakKeyDictionary

from turnfold.messages import Message
from turnfold.pipeline.conversation import Conversation, Frame
from turnfold.policy import Policy
from turnfold.privacy.credentials import secret_words, strike_secrets
from turnfold.summarize.engine import Engine, Round, still_true
from turnfold.summarize.points import ROLLING_TURNS, Point, rolling_summary
from turnfold.summarize.steps import NO_MODELS
from turnfold.summarize.support import Line
from turnfold.summarize.topics import TREE_FROM_TURN
from turnfold.text.sentences import sentences
from turnfold.view.window import Surroundings, Window

CONTEXT_MESSAGES = 200
"""How far back a round of a model's summary reads, for its input and its evidence."""
_LONGEST_LINE = 1200
_ECHO_MESSAGES = 20
"""A point may rest on the echo of a value that was first stated this many messages earlier."""
_ROLLING_POINTS = 8
_CONSOLIDATED_POINTS = 30

_engine_for = lru_cache(maxsize=8)(Engine)
_rounds: WeakKeyDictionary[Conversation, list[tuple[Message, Round]]] = WeakKeyDictionary()
"""Each with its last message. They go when their conversation leaves the cache."""


def turns_of(conversation: Conversation) -> int:
    messages = conversation.log.messages
    return messages[-1].turn if messages else 0


def turn_start(conversation: Conversation, turns: int) -> int:
    """The index in the log at which the last `turns` turns begin."""
    return bisect_right(conversation.log.messages, turns_of(conversation) - turns, key=lambda message: message.turn)


def built_in(conversation: Conversation) -> list[Point]:
    since = turn_start(conversation, ROLLING_TURNS)
    return rolling_summary(conversation.rules(since) + conversation.facts(since=since))


def current(points: Sequence[Point], conversation: Conversation) -> list[Point]:
    if not points:
        return []
    return still_true(points, conversation.facts(since=min(point.message for point in points) - _ECHO_MESSAGES))


def offered(points: Sequence[Point], conversation: Conversation, upto: int, step_down: int) -> tuple[str, ...]:
    """What a fold of the messages before `upto` may show of a model's points."""
    if step_down >= NO_MODELS:
        return ()
    is_deep = not step_down and turns_of(conversation) >= TREE_FROM_TURN
    folded = [point for point in points if point.message < upto][
        -(_CONSOLIDATED_POINTS if is_deep else _ROLLING_POINTS) :
    ]
    return tuple(point.text for point in current(folded, conversation))


def lines_of(messages: Sequence[Message], secrets: Collection[str]) -> list[Line]:
    """What the user and the assistant said, less passwords and keys. A long message gives its first sentences."""
    lines = []
    for message in messages:
        if message.role in ("user", "assistant") and (text := message.text.strip()):
            text = strike_secrets(text[: 2 * _LONGEST_LINE], secrets)
            text = text[: max(end for _, end in sentences(text) if end <= _LONGEST_LINE)]
            lines.append(Line(message.index, message.turn, message.date, message.role, text.strip()))
    return lines


def summarized(conversation: Conversation, frame: Frame) -> tuple[Window, Surroundings]:
    """The window for `compress`, which has no background: the call that folds waits for the model."""
    engine = _engine_for(conversation.codec.policy)
    window = conversation.window(frame, around := Surroundings())
    if not window.upto:
        return window, around
    points, is_whole = _points_before(window.upto, conversation, engine)
    level, reason = (0, "") if is_whole else engine.governor.step()
    summary = offered(points, conversation, window.upto, 0)
    around = Surroundings(summary=summary, step_down=min(level, NO_MODELS), step_down_reason=reason)
    return conversation.window(frame, around) if summary else window, around


def release_models(policy: Policy) -> None:
    _engine_for(policy).release()


def _points_before(upto: int, conversation: Conversation, engine: Engine) -> tuple[list[Point], bool]:
    """The points, and whether the model did its part. Each fold's messages get one try, so the view stays the same."""
    messages = conversation.log.messages
    rounds = _rounds.setdefault(conversation, [])
    rounds[:] = [(last, each) for last, each in rounds if each.end <= len(messages) and messages[last.index] is last]
    points, start = [point for _, each in rounds for point in each.points], rounds[-1][1].end if rounds else 0
    if start >= upto:
        return points, True
    recent, deadline = messages[max(upto - CONTEXT_MESSAGES, 0) : upto], None
    lines, result = lines_of(recent, _secrets_in(recent)), Round(start)
    while result.end < upto and (deadline is None or time.monotonic() < deadline):
        if (following := engine.round(lines, result.end, upto, points)) is None:
            break
        # The first round may have had to load the model.
        result, deadline = following, deadline or time.monotonic() + engine.seconds
        points += result.points
        rounds.append((messages[result.end - 1], result))
    if result.end < upto:
        rounds.append((messages[upto - 1], Round(upto)))
    return points, result.end == upto


def _secrets_in(messages: Iterable[Message]) -> set[str]:
    secrets, before = set[str](), ""
    for message in messages:
        secrets.update(secret_words(message.text, before if message.role == "user" else ""))
        before = message.text
    return secrets
