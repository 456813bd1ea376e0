"""Turns messages into the clauses that matter, each with its kind and its values."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from turnfold.policy import Policy
from turnfold.recognize import lexicon
from turnfold.recognize.clause import Clause
from turnfold.recognize.kinds import FIX, MATTERS, NEEDED, binds, kind_of, might_bind
from turnfold.recognize.marking import Guesses, Marker
from turnfold.recognize.tagger import CLAUSE_COLUMNS, KINDS, MESSAGES_SEEN, tag
from turnfold.recognize.words import GAP, SENTENCE_ENDS, Utterance, Word, batch

_BATCH_WORDS = 800
"""Larger batches fall out of the processor's cache."""
_WORTH_A_LOOK = {True: 0.04, False: 0.15}
"""For a user's clause and for the assistant's. What users say is short, and costly to lose."""
_MAY_SAY = np.array(
    [
        [name not in ("want", "rule", "yes", "no", "feel") for name in CLAUSE_COLUMNS],
        [name not in ("offer", "done", "fail") for name in CLAUSE_COLUMNS],
    ]
)
"""The assistant, and a user."""
_WORTH_A_GUESS = 0.2
_PLAIN_CHANGE = 0.7
_MAY_GO_ON = 0.4
"""After a clause this likely to be a rule, the rest of its sentence is kept too."""
_BARE_PRICE, _OPENING_WORDS, _SHORT_MESSAGE = 5, 8, 30
"""In words."""
_LONGEST_SENTENCE = 70


class Reading(NamedTuple):
    clauses: list[Clause]
    gist: bytes
    """The tagger needs it to read the next messages."""


def read(utterances: Sequence[Utterance], gists_before: Sequence[bytes], policy: Policy) -> list[Reading]:
    """The utterances follow one another. None may be empty of words."""
    readings: list[Reading] = []
    start = size = 0
    for end, utterance in enumerate(utterances, 1):
        size += len(utterance.words) + GAP
        if size >= _BATCH_WORDS or end == len(utterances):
            gists = [*gists_before[-MESSAGES_SEEN:], *(reading.gist for reading in readings[-MESSAGES_SEEN:])]
            readings += _read_batch(utterances[start:end], gists, policy)
            start, size = end, 0
    return readings


def read_whole(words: Sequence[Word], by_user: bool, policy: Policy) -> Clause:
    """Text that was once chosen for memory, as one clause."""
    places = batch([Utterance(words, by_user, ())])
    tags = tag(places)
    best = tags.clauses[1:-1].max(axis=0).tolist()
    clause = Marker(words, Guesses.of(tags, places), GAP, policy).clause(0, len(words))
    clause.matters, clause.needed, clause.sentence = max(best[MATTERS], 0.5), best[NEEDED], clause.text
    return clause


def _read_batch(utterances: Sequence[Utterance], gists_before: Sequence[bytes], policy: Policy) -> Iterator[Reading]:
    places = batch(utterances)
    tags = tag(places, gists_before)
    guesses, starts = Guesses.of(tags, places), places.clause_starts.tolist()
    clause, offset = 1, GAP
    for (words, by_user, _), gist in zip(utterances, tags.gists, strict=True):
        first, clause = clause, starts.index(offset + len(words), clause)
        bounds = [start - offset for start in starts[first : clause + 1]]
        chances = (tags.clauses[first:clause] * _MAY_SAY[int(by_user)]).tolist()
        reader = _Reader(Marker(words, guesses, offset, policy), by_user, policy)
        yield Reading(reader.clauses(bounds, chances), gist.tobytes())
        clause, offset = clause + 1, offset + len(words) + GAP


class _Reader:
    """Decides which of one message's clauses matter, and what each does."""

    def __init__(self, marker: Marker, by_user: bool, policy: Policy) -> None:
        self._marker, self._by_user, self._policy = marker, by_user, policy

    def clauses(self, bounds: list[int], chances: list[list[float]]) -> list[Clause]:
        matters = [row[MATTERS] for row in chances]
        for at in self._companions(bounds, matters):
            chances[at][MATTERS] = max(matters[at], _WORTH_A_LOOK[self._by_user])
        found: list[Clause] = []
        last_end, first = -1, 0
        for at, (start, end) in enumerate(pairwise(bounds)):
            if self._marker.runs_on(end) and max(matters[first : at + 2]) > _WORTH_A_LOOK[False]:
                continue
            if (
                self._by_user
                and max(matters[at + 1 : at + 2], default=0) > _WORTH_A_GUESS
                and self._sets_condition(start, end)
            ):
                continue
            start, best = bounds[first], at if at == first else max(range(first, at + 1), key=matters.__getitem__)
            if clause := self._clause(start, end, chances[best], found[-1] if last_end == start else None):
                found.append(clause)
                last_end = end
            first = at + 1
        return found

    def _companions(self, bounds: list[int], matters: list[float]) -> Sequence[int]:
        """The clauses that are worth a look for the sake of another."""
        if self._by_user:
            # In a short message that matters, a clause that seems not to is more often misread than idle.
            return range(len(matters)) if max(matters) > _WORTH_A_GUESS and bounds[-1] <= _SHORT_MESSAGE else ()
        # A bare price is that of whatever the clause before it named.
        likely = (at for at in range(1, len(matters)) if matters[at] > _WORTH_A_GUESS)
        return [at - 1 for at in likely if self._is_bare_price(bounds[at], bounds[at + 1])]

    def _is_bare_price(self, start: int, end: int) -> bool:
        return end - start <= _BARE_PRICE and bool(lexicon.MONEY.search("".join(self._marker.texts[start:end])))

    def _sets_condition(self, start: int, end: int) -> bool:
        """What follows it would mislead alone, so the two are read as one."""
        words = self._marker.words
        return words[start].key in lexicon.CONDITIONS and words[end - 1].key not in SENTENCE_ENDS

    def _clause(self, start: int, end: int, chances: list[float], before: Clause | None) -> Clause | None:
        marker, by_user, policy = self._marker, self._by_user, self._policy
        matters = max(chances[MATTERS], marker.least_importance(start, end, by_user))
        if not by_user and start < _OPENING_WORDS and lexicon.REFUSAL.search("".join(marker.texts[start:end])):
            matters = max(matters, _WORTH_A_GUESS)
        follows_rule = before is not None and before.binds > _MAY_GO_ON
        is_suspect = by_user and (follows_rule or might_bind(chances, policy))
        if matters < _WORTH_A_LOOK[by_user] and not is_suspect:
            return None
        text, rule_chance = "".join(marker.texts[start:end]), 0.0
        sentence = _sentence(marker, start, end) if by_user else ""
        if is_suspect:
            begun = before.binds if follows_rule and before and before.sentence == sentence else 0.0
            rule_chance = binds(text, sentence, chances, policy, begun)
        if (matters := max(matters, rule_chance)) < _WORTH_A_LOOK[by_user]:
            return None
        if by_user and matters > _WORTH_A_GUESS and marker.guess_value(start, end, text):
            chances[FIX] = max(chances[FIX], _PLAIN_CHANGE)
        clause = marker.clause(start, end)
        clause.kind, clause.matters = kind_of(text, chances, rule_chance), matters
        clause.needed, clause.fixes, clause.binds = chances[NEEDED], chances[FIX], rule_chance
        clause.kind_chance = max(chances[: len(KINDS)]) / max(chances[MATTERS], 0.5)
        clause.sentence, clause.follows = sentence, before is not None
        return clause


def _sentence(marker: Marker, start: int, end: int) -> str:
    words, left, right = marker.words, start, end
    while left and words[left - 1].key not in SENTENCE_ENDS and right - left <= _LONGEST_SENTENCE:
        left -= 1
    while right < len(words) and words[right - 1].key not in SENTENCE_ENDS and right - left <= _LONGEST_SENTENCE:
        right += 1
    if right - left > _LONGEST_SENTENCE:
        left, right = start, end
    return "".join(marker.texts[left:right]).strip()
