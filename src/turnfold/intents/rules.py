"""Rules that adjust the model's top three for what embeddings barely see: refusal, time and reference.

Labels are opaque names, so each rule learns what a label means from that label's examples.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from turnfold.intents.folder import Label, Time
from turnfold.languages import HAN
from turnfold.languages.en import intents as en
from turnfold.languages.zh import intents as zh

Scores = dict[Label, float]

_DEMOTION = 0.5
# A label is about the past, or the future, when this share of its examples says so and none says otherwise.
_TIME_SHARE = 0.25
_MAX_REFUSED = 50


def _any_of(words: Iterable[str]) -> str:
    ordered = sorted(words, key=len, reverse=True)
    patterns = (rf"(?<![a-z]){re.escape(word)}(?![a-z])" if word.isascii() else word for word in ordered)
    return "(?:" + "|".join(patterns).replace("'", "['’]") + ")"


def _compile(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_CUES = "|".join([_any_of(en.REFUSALS + en.CONTRASTS + zh.REFUSALS), en.REFUSAL_PATTERN, zh.REFUSAL_PATTERN])
_FILLERS = rf"(?:\s*{_any_of(en.FILLERS + zh.FILLERS)})"
_REFUSAL = _compile(
    rf"{_any_of(zh.LOOKALIKES)}|(?P<cue>{_CUES})"
    rf"(?!(?: really| even)? {_any_of(en.NOT_REFUSED)}){_FILLERS}*+\s*(?=(?P<head>[{HAN}]{{1,2}}|\w{{1,30}})?)"
)
_CLAUSE_END = _compile(
    rf"[,.;!?，。；！？\n]|(?<=[{HAN}]) (?=[{HAN}])|{_any_of(en.CLAUSE_OPENERS + zh.CLAUSE_OPENERS)}"
)
_TIMES: dict[Time, re.Pattern[str]] = {
    "past": _compile(_any_of(en.PAST + zh.PAST)),
    "future": _compile(_any_of(en.FUTURE + zh.FUTURE)),
}
_REFERENCE = _compile(_any_of(en.REFERENCES + zh.REFERENCES))


@dataclass(frozen=True)
class Case:
    """What a rule may look at. `score` asks the model about another text."""

    text: str
    previous: str | None
    score: Callable[[str], Scores]


@dataclass(frozen=True)
class Ranking:
    """The top three, and those of them that may not be answered with confidence."""

    scores: Scores
    doubted: frozenset[Label] = frozenset()


Rule = Callable[[Case, Ranking], Ranking]


def describe(name: str, texts: Sequence[str]) -> Label:
    refused = Counter(head for text in texts for head in sorted(_refusals(text)[0]))
    times = Counter(time for text in texts if (time := _time_of(text)))
    leaning = len(times) == 1 and times.total() >= _TIME_SHARE * len(texts)
    return Label(
        name=name,
        refused=tuple(head for head, _ in refused.most_common(_MAX_REFUSED)),
        time=next(iter(times)) if leaning else None,
    )


def references(case: Case, ranking: Ranking) -> Ranking:
    """In "cancel it", the previous message chooses among the candidates, but cannot bring in its own intent."""
    if not (case.previous and _REFERENCE.search(case.text)):
        return ranking
    together = case.score(f"{case.previous[-300:]} {case.text}")
    blended = {label: (score * together[label]) ** 0.5 for label, score in ranking.scores.items()}
    return Ranking(blended, ranking.doubted)


def negation(case: Case, ranking: Ranking) -> Ranking:
    """Beside "don't cancel", a label needs the rest of the text, unless its own examples refuse the same thing."""
    heads, rest = _refusals(case.text)
    suspects = [label for label in ranking.scores if heads and heads.isdisjoint(label.refused)]
    if not suspects:
        return ranking
    support = case.score(rest) if any(map(str.isalnum, rest)) else {}
    scores, doubted = dict(ranking.scores), set(ranking.doubted)
    for label in suspects:
        demoted = _DEMOTION * scores[label]
        scores[label] = max(support.get(label, 0.0), demoted)
        if scores[label] == demoted:
            doubted.add(label)
    return Ranking(scores, frozenset(doubted))


def time_words(case: Case, ranking: Ranking) -> Ranking:
    """For "yesterday's trip", a label about the future gives way, if one about the past is in the running."""
    time = _time_of(case.text)
    if time is None or all(label.time != time for label in ranking.scores):
        return ranking
    opposed = {label for label in ranking.scores if label.time not in (None, time)}
    scores = {label: score * (_DEMOTION if label in opposed else 1) for label, score in ranking.scores.items()}
    return Ranking(scores, ranking.doubted | opposed)


RULES: tuple[Rule, ...] = (references, negation, time_words)


def _refusals(text: str) -> tuple[set[str], str]:
    """The first word of each thing refused, and the text without the clauses that refuse."""
    heads, kept, start = set(), [], 0
    for match in _REFUSAL.finditer(text):
        if match["cue"] and match.start() >= start:
            heads.add((match["head"] or "").casefold())
            # The whole clause goes, since Chinese often puts the refused thing first: 退货就不用了.
            opening = max((end.end() for end in _CLAUSE_END.finditer(text, start, match.start())), default=start)
            contrast = match["cue"].casefold() in en.CONTRASTS
            kept.append(text[start : match.start() if contrast else opening])
            closing = _CLAUSE_END.search(text, match.end())
            start = closing.start() if closing else len(text)
    return heads, " ".join([*kept, text[start:]]).strip(" ,.;，。；")


def _time_of(text: str) -> Time | None:
    found = [time for time, words in _TIMES.items() if words.search(text)]
    return found[0] if len(found) == 1 else None
