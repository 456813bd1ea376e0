"""Turns messages into the clauses that matter, each with its kind and its values."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np

from turnfold.policy import Policy
from turnfold.recognize import lexicon
from turnfold.recognize.clause import BRACKETS, Clause, Span, vectors_of
from turnfold.recognize.kinds import FIX, MATTERS, NEEDED, binds, kind_of
from turnfold.recognize.tagger import ATTRIBUTE, CLAUSE_COLUMNS, KEEP, KINDS, MORE_VALUE, SKIP, VALUE, Kind, tag
from turnfold.recognize.values import normal, typed
from turnfold.recognize.words import GAP, SENTENCE_ENDS, Utterance, Word, batch
from turnfold.text.arrays import Floats

_BATCH_WORDS = 1500
"""Larger batches fall out of the processor's cache."""
_WORTH_A_LOOK = {True: 0.04, False: 0.15}
"""For a user's clause and for the assistant's. What users say is short, and costly to lose."""
_FOR_USER = np.array([name not in ("offer", "done", "fail") for name in CLAUSE_COLUMNS], np.float32)
_FOR_ASSISTANT = np.array([name not in ("want", "rule", "yes", "no", "feel") for name in CLAUSE_COLUMNS], np.float32)
_WORTH_A_GUESS = 0.2
_LONGEST_SENTENCE = 70


def read(utterances: Sequence[Utterance], policy: Policy) -> list[list[Clause]]:
    """The clauses of each utterance. None may be empty of words."""
    readings: list[list[Clause]] = []
    start = size = 0
    for end, utterance in enumerate(utterances, 1):
        size += len(utterance.words) + GAP
        if size >= _BATCH_WORDS or end == len(utterances):
            readings += _read_batch(utterances[start:end], policy)
            start, size = end, 0
    return readings


def read_whole(words: Sequence[Word], by_user: bool, policy: Policy) -> Clause:
    """Text that was once chosen for memory, as one clause."""
    utterance = Utterance(words, by_user, ())
    tags = tag(batch([utterance]))
    roles, valued = _likeliest(tags.roles[GAP:-GAP])
    best = tags.clauses[1:-1].max(axis=0).tolist()
    clause = _Reader(utterance, bytearray(roles), valued, policy).clause_at(
        0, len(words), "fact", max(best[MATTERS], 0.5)
    )
    clause.needed, clause.sentence = best[NEEDED], clause.text
    return clause


def _likeliest(roles: Floats) -> tuple[bytes, list[float]]:
    """Each word's role, and its chance of being part of a value."""
    other = np.where(roles[:, SKIP] > 0.5, SKIP, np.where(roles[:, ATTRIBUTE] > 0.35, ATTRIBUTE, KEEP))
    value = np.where(roles[:, VALUE] > roles[:, MORE_VALUE], VALUE, MORE_VALUE)
    valued = roles[:, VALUE] + roles[:, MORE_VALUE]
    return np.where(valued > 0.45, value, other).astype(np.uint8).tobytes(), valued.tolist()


def _read_batch(utterances: Sequence[Utterance], policy: Policy) -> Iterator[list[Clause]]:
    places = batch(utterances)
    tags = tag(places)
    roles, valued = _likeliest(tags.roles)
    starts = places.clause_starts.tolist()
    clause, offset = 1, GAP
    for utterance in utterances:
        first, end = clause, offset + len(utterance.words)
        while starts[clause] < end:
            clause += 1
        bounds = [start - offset for start in starts[first : clause + 1]]
        chances = tags.clauses[first:clause] * (_FOR_USER if utterance.by_user else _FOR_ASSISTANT)
        reader = _Reader(utterance, bytearray(roles[offset:end]), valued[offset:end], policy)
        yield reader.clauses(bounds, chances.tolist())
        clause, offset = clause + 1, end + GAP


class _Reader:
    """Decides, for one utterance, between what the tagger proposes and what strict patterns say."""

    def __init__(self, utterance: Utterance, roles: bytearray, valued: list[float], policy: Policy) -> None:
        self.words, self.by_user, self.roles, self.policy = utterance.words, utterance.by_user, roles, policy
        self.valued = valued
        self.texts = [word.text for word in self.words]
        self.own_types = self._own_types() if policy.types else {}

    def clauses(self, bounds: list[int], chances: list[list[float]]) -> list[Clause]:
        matters = [row[MATTERS] for row in chances]
        found: list[Clause] = []
        last_end, opened = -1, None
        for at, (start, end) in enumerate(pairwise(bounds)):
            first = at if opened is None else opened
            if end < len(self.words) and max(matters[first : at + 2]) > _WORTH_A_LOOK[False] and self._runs_on(end):
                opened = first
                continue
            opened, start = None, bounds[first]
            best = max(range(first, at + 1), key=matters.__getitem__)
            if clause := self._clause(start, end, chances[best], found[-1] if last_end == start else None):
                found.append(clause)
                last_end = end
        return found

    def _runs_on(self, end: int) -> bool:
        """The stop before `end` is inside a value, as in "Portland, OR"."""
        return self.roles[end] == MORE_VALUE == self.roles[end - 1] and self.words[end - 1].key != "\n"

    def _clause(self, start: int, end: int, chances: list[float], before: Clause | None) -> Clause | None:
        by_user, text = self.by_user, "".join(self.texts[start:end])
        sentence = self._sentence(start, end) if by_user else ""
        after_rule = before is not None and before.kind == "rule" and before.sentence == sentence
        rule_chance = binds(text, sentence, chances, self.policy, after_rule=after_rule) if by_user else 0.0
        matters = max(chances[MATTERS], rule_chance)
        if any(word.strict for word in self.words[start:end]):
            matters = max(matters, 0.7 if by_user else 0.4)
        if self.own_types and any(start <= at < end for at in self.own_types):
            matters = 1.0
        if matters < _WORTH_A_LOOK[by_user]:
            return None
        if by_user and matters > _WORTH_A_GUESS:
            chances[FIX] = max(chances[FIX], self._guess_value(start, end, text))
        clause = self.clause_at(start, end, kind_of(text, chances, rule_chance), matters)
        clause.needed, clause.fixes, clause.binds = chances[NEEDED], chances[FIX], rule_chance
        clause.kind_chance = max(chances[: len(KINDS)]) / max(chances[MATTERS], 0.5)
        clause.sentence, clause.follows = sentence, before is not None
        return clause

    def _guess_value(self, start: int, end: int, text: str) -> float:
        """Find a value that is a plain word, which the tagger often doubts. Returns how surely it is a change."""
        roles, words = self.roles, self.words
        after_verb = (
            at for at in range(start + 1, end) if lexicon.INCOMING.search("".join(self.texts[max(start, at - 8) : at]))
        )
        incoming = max(after_verb, default=0) if lexicon.CHANGE_CUE.search(text) else 0
        if (
            incoming
            and roles[incoming] < VALUE <= max(roles[incoming : incoming + 2][: end - incoming])
            and words[incoming].term
        ):
            roles[incoming : incoming + 2] = bytes([VALUE, MORE_VALUE])
        elif max(roles[incoming or start : end]) < VALUE:
            best = incoming or max(range(start, end), key=self.valued.__getitem__)
            if words[best].term and (incoming or self.valued[best] > _WORTH_A_GUESS):
                stop = next((at for at in range(best, end) if not words[at].term), end) if incoming else best + 1
                roles[best:stop] = bytes([VALUE, *[MORE_VALUE] * (stop - best - 1)])
        return 0.7 if incoming else 0.0

    def clause_at(self, start: int, end: int, kind: Kind, matters: float) -> Clause:
        words, last = self.words, end
        while end - start > 1 and words[end - 1].ends_clause:
            end -= 1
        for at in range(start, end):
            if words[at].strict:
                self.roles[at] = max(self.roles[at], VALUE)
        spans = self._spans(start, end)
        texts, roles = tuple(self.texts[start:end]), bytes(self.roles[start:end])
        stop = "".join(self.texts[end:last]) + (" " if last < len(words) and self.texts[last][0] == " " else "")
        clause = Clause(texts, roles, kind, matters, spans, stop=stop)
        clause.sort_terms(words[start:end])
        return clause

    def _sentence(self, start: int, end: int) -> str:
        words, left, right = self.words, start, end
        while left and words[left - 1].key not in SENTENCE_ENDS and right - left <= _LONGEST_SENTENCE:
            left -= 1
        while right < len(words) and words[right - 1].key not in SENTENCE_ENDS and right - left <= _LONGEST_SENTENCE:
            right += 1
        if right - left > _LONGEST_SENTENCE:
            left, right = start, end
        return "".join(self.texts[left:right]).strip()

    def _spans(self, start: int, end: int) -> list[Span]:
        roles, spans, at, attribute = self.roles, [], start, ""
        while at < end:
            if roles[at] >= VALUE and (self.words[at].ends_clause or self.words[at].key in BRACKETS.values()):
                roles[at] = KEEP
            if roles[at] < VALUE:
                if roles[at] == ATTRIBUTE:
                    attribute = (attribute if at > start and roles[at - 1] == ATTRIBUTE else "") + self.texts[at]
                at += 1
                continue
            stop = self._value_end(at, end)
            roles[at:stop] = bytes([VALUE, *[MORE_VALUE] * (stop - at - 1)])
            text = "".join(self.texts[at:stop]).strip()
            own = next((self.own_types[i] for i in range(at, stop) if i in self.own_types), "")
            kind, unit = (own, "") if own else typed(text)
            vectors, sure = vectors_of(self.words[at:stop]), sum(self.valued[at:stop]) / (stop - at)
            attribute = own or attribute.strip()
            spans.append(Span(at - start, stop - start, text, normal(text), kind, unit, attribute, vectors, sure))
            at, attribute = stop, ""
        if attribute and spans and not spans[-1].attribute:
            spans[-1].attribute = attribute.strip()
        return spans

    def _value_end(self, start: int, limit: int) -> int:
        """A bracket that a value opens, it also closes."""
        end = start + 1
        while end < limit and self._continues_value(start, end, limit):
            end += 1
        keys = [word.key for word in self.words[start : min(limit, end + 10)]]
        for opening, closing in BRACKETS.items():
            inside = keys[: end - start]
            if inside.count(opening) > inside.count(closing) and closing in keys[end - start :]:
                end = start + keys.index(closing, end - start) + 1
        return end

    def _continues_value(self, start: int, at: int, limit: int) -> bool:
        """The tagger may cut a name in two, or leave a hole in one."""
        if self.roles[at] == MORE_VALUE:
            # "From Thursday to Friday" is two values, of which the first may be on its way out.
            if self.words[at].key == "to" and start and self.words[start - 1].key == "from":
                self.roles[at] = KEEP
            return self.roles[at] == MORE_VALUE
        before, word = self.words[at - 1], self.words[at]
        if before.key[-1].isdigit() and lexicon.MONEY.fullmatch(word.key):
            return True
        if not (before.term and word.term):
            return False
        if self.roles[at] == VALUE:
            return typed(before.key)[0] == typed(word.key)[0] == "text" and self.roles[at - 1] == VALUE
        return at + 1 < limit and self.roles[at + 1] == MORE_VALUE

    def _own_types(self) -> dict[int, str]:
        """Mark the words that match the user's own types."""
        text, ends = "".join(self.texts), list(accumulate(map(len, self.texts)))
        names: dict[int, str] = {}
        for name, pattern in self.policy.types:
            for found in re.finditer(pattern, text):
                first, last = np.searchsorted(ends, [found.start() + 1, found.end()]).tolist()
                if found[0]:
                    self.roles[first : last + 1] = bytes([VALUE, *[MORE_VALUE] * (last - first)])
                    names[first] = name
        return names
