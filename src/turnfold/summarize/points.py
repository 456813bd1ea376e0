"""Points, the lines of a summary, and the built-in rolling summary, which picks them from recognised facts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from turnfold.languages import LABELS, language_of
from turnfold.records import Fact
from turnfold.text.sentences import one_line
from turnfold.text.tokens import count_o200k

RING_TURNS = 10
ROLLING_TURNS = 30
"""The rolling summary reaches this far back, but for standing rules. What is older stands in the topic tree."""
_ROLLING_TOKENS = 400
_LONGEST_POINT = 160
_SPEAKERS = ("user", "assistant")
_WORTH = {"rule": 3.0, "intent": 2.0, "action": 1.5, "state": 1.0}


@dataclass(frozen=True, slots=True)
class Point:
    text: str
    kind: str
    """That of its fact, or "summary" for a model's sentence."""
    source: str
    """"user", "assistant", or the name of a tool."""
    turn: int
    date: str
    message: int
    """The index in the log of the message that it rests on."""
    status: str = ""
    model: str = ""
    """The model that worded it, if one did."""


def rolling_summary(facts: Sequence[Fact]) -> list[Point]:
    """The points that matter most, oldest first."""
    points, kept, room = [point for _, point in points_of(facts)], set(), _ROLLING_TOKENS
    newest = points[-1].turn if points else 0

    def worth(point: Point) -> float:
        return _WORTH[point.kind] + (point.source == "user") / 2 - min((newest - point.turn) / ROLLING_TURNS, 1)

    for point in sorted(points, key=worth, reverse=True):
        if (size := count_o200k(point.text)) <= room:
            room -= size
            kept.add(point)
    return [point for point in points if point in kept]


def points_of(facts: Iterable[Fact]) -> Iterator[tuple[Fact, Point]]:
    """One point for each current clause and each tool call. A result's many values are left to `facts`."""
    seen: set[tuple[int, str]] = set()
    for fact in facts:
        is_spoken = fact.source in _SPEAKERS
        if fact.replaced_at is not None or not (is_spoken or fact.kind == "action"):
            continue
        text = fact.text if is_spoken else one_line(fact.key, _LONGEST_POINT) + _outcome(fact)
        if text and (fact.message, text) not in seen:
            seen.add((fact.message, text))
            yield fact, Point(text, fact.kind, fact.source, fact.turn, fact.date, fact.message, fact.status)


def _outcome(action: Fact) -> str:
    said = one_line(action.value, _LONGEST_POINT)
    return said and LABELS[language_of([said])]["arrow"] + said
