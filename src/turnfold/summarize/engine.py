"""One round of a model's rolling summary: choose a model, give it the new turns, and keep what the log supports."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from turnfold.errors import SummaryError
from turnfold.languages import language_of
from turnfold.policy import Policy
from turnfold.records import Fact
from turnfold.summarize.backend import Backend
from turnfold.summarize.claims import claims_of
from turnfold.summarize.points import Point
from turnfold.summarize.selector import Selector
from turnfold.summarize.steps import NO_MODELS, Governor
from turnfold.summarize.support import Evidence, Line
from turnfold.text.sentences import is_question, sentences
from turnfold.text.tokens import count_o200k

_ROUTED_LINES = 12
_PREVIOUS_POINTS = 6
_SENTENCES_READ = 40
_POINTS_A_ROUND = 6
_LONGEST_POINT = 300
_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_LEAD = re.compile(r"(?:[-*•]\s+|\d{1,2}[.)]\s+|\d{1,2}、)?(?:(fact|intent|summary)\s?[:：]\s*)?", re.IGNORECASE)
_KINDS = {"fact": "state", "intent": "intent"}


@dataclass(frozen=True, slots=True)
class Round:
    end: int
    """The summary now covers this many messages of the log."""
    points: tuple[Point, ...] = ()


class Engine:
    """Safe across threads."""

    def __init__(self, policy: Policy) -> None:
        self.governor, self._selector = Governor(policy.step_down), Selector(policy)
        self.seconds = policy.summary_timeout

    def release(self) -> None:
        self._selector.release()

    def round(self, lines: Sequence[Line], start: int, stop: int, previous: Sequence[Point]) -> Round | None:
        """Summarise the messages from `start` towards `stop`, as far as the model reads. None if it failed or rests."""
        if self.governor.step().level >= NO_MODELS:
            return None
        new = [line for line in lines if line.message >= start]
        backend, given = self._route(new)
        end = new[len(given)].message if len(given) < len(new) else stop
        if not backend:
            return Round(end)
        language = language_of(line.text for line in lines if line.speaker == "user")
        try:
            text = backend.write([p.text for p in previous[-_PREVIOUS_POINTS:]], given, language, self.seconds)
        except SummaryError as error:
            self.governor.failed(f"the summary model {error}")
            return None
        self.governor.succeeded()
        evidence = Evidence([line for line in lines if line.message < end])
        return Round(end, tuple(checked(text, evidence, previous, backend.name)))

    def _route(self, lines: list[Line]) -> tuple[Backend | None, list[Line]]:
        if not lines or not (backend := self._selector.choose(lines[:_ROUTED_LINES])):
            return None, lines[:_ROUTED_LINES]
        room, given = backend.input_tokens, list[Line]()
        for line in lines:
            if (room := room - count_o200k(line.text) - 3) < 0 and given:
                break
            given.append(line)
        # The language may change after the lines that chose the model.
        return backend, given[:_ROUTED_LINES] if backend.english_only else given


def checked(text: str, evidence: Evidence, previous: Sequence[Point], model: str) -> list[Point]:
    """The supported sentences of a model's answer that say something new."""
    points: list[Point] = []
    seen = [_gist(point.text) for point in previous]
    for (kind, sentence), _ in zip(_sentences(text), range(_SENTENCES_READ), strict=False):
        if len(sentence) > _LONGEST_POINT or is_question(sentence) or len(gist := _gist(sentence)) < 2:
            continue
        if gist not in seen and (line := evidence.source_of(sentence, is_request=kind == "intent")):
            seen.append(gist)
            points.append(Point(sentence, kind, line.speaker, line.turn, line.date, line.message, model=model))
    return sorted(points[:_POINTS_A_ROUND], key=lambda point: point.message)


def still_true(points: Iterable[Point], facts: Sequence[Fact]) -> list[Point]:
    """Less those that hold a value that has since been corrected, or repeat what was withdrawn."""
    current = {fact.value for fact in facts if not _has_ended(fact)}
    ended = [gist for fact in facts if _has_ended(fact) and fact.value not in current and (gist := _gist(fact.value))]
    return [
        point
        for point in points
        if not any(3 * len(old & ours) >= 2 * len(old) for ours in [_gist(point.text)] for old in ended)
    ]


def _has_ended(fact: Fact) -> bool:
    return fact.replaced_at is not None or fact.status == "withdrawn"


def _gist(text: str) -> frozenset[str]:
    return frozenset(unit for claim in claims_of(text) for unit in claim.units)


def _sentences(text: str) -> Iterator[tuple[str, str]]:
    for line in _THINKING.sub("", text).encode(errors="replace").decode().splitlines():
        lead = _LEAD.match(line := line.strip())
        kind, line = (_KINDS.get((lead[1] or "").lower(), "summary"), line[lead.end() :]) if lead else ("summary", line)
        yield from ((kind, line[start:end].strip()) for start, end in sentences(line))
