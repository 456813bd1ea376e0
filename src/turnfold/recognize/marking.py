"""Marks the values and attributes of one message: what the tagger proposes, mended by what strict patterns say."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from turnfold.policy import Policy
from turnfold.recognize import lexicon
from turnfold.recognize.clause import ASIDES, BRACKETS, CERTAIN, TITLES, Clause, Span, bracketed, value_roles
from turnfold.recognize.tagger import ATTRIBUTE, KEEP, MORE_VALUE, SKIP, VALUE, Tags
from turnfold.recognize.values import normal, typed
from turnfold.recognize.words import Batch, Word
from turnfold.text.arrays import Floats

_LIKELY, _POSSIBLE = 0.45, 0.25
_WORTH_A_GUESS = CERTAIN // 5
_CLOSING_BRACKETS = frozenset(BRACKETS.values())


class Guesses(NamedTuple):
    """For each place of a batch: its likeliest role, its chances as bytes, and the sum of the slots before it."""

    roles: bytes
    valued: bytes
    opens: bytes
    closes: bytes
    needs: bytes
    corrects: bytes
    slot_sums: NDArray[np.int32]

    @classmethod
    def of(cls, tags: Tags, places: Batch) -> "Guesses":
        roles, is_word = tags.roles, places.rows[:, 0] > 0
        other = np.where(roles[SKIP] > 0.5, SKIP, np.where(roles[ATTRIBUTE] > 0.35, ATTRIBUTE, KEEP))
        valued = roles[VALUE] + roles[MORE_VALUE]
        likeliest = np.where(_in_values(valued, is_word), VALUE + (roles[MORE_VALUE] >= roles[VALUE]), other)
        sure, opens, closes, needs, corrects = (
            line.tobytes() for line in (np.concatenate([valued[None], tags.words]) * CERTAIN).astype(np.uint8)
        )
        sums = tags.slots.cumsum(axis=0, dtype=np.int32)
        return cls(likeliest.astype(np.uint8).tobytes(), sure, opens, closes, needs, corrects, sums)


def _in_values(valued: Floats, is_word: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """A value takes in its doubtful neighbours: half a name misleads."""
    inside, is_possible = is_word & (valued > _LIKELY), is_word & (valued > _POSSIBLE)
    for _ in range(2):
        inside[1:] |= inside[:-1] & is_possible[1:]
        inside[:-1] |= inside[1:] & is_possible[:-1]
    return inside


class Marker:
    def __init__(self, words: Sequence[Word], guesses: Guesses, offset: int, policy: Policy) -> None:
        """`offset` is where the words stand in their batch."""
        self.words, self._guesses, self._offset = words, guesses, offset
        self.texts = [word.text for word in words]
        self._roles = bytearray(guesses.roles[offset : offset + len(words)])
        self._brackets = bracketed([word.key for word in words])
        self._mark_titles()
        self._own_types = self._mark_own_types(policy) if policy.types else {}
        self._strict = [at for at, word in enumerate(words) if word.strict]

    def least_importance(self, start: int, end: int, by_user: bool) -> float:
        """A clause matters if it holds a value that is one by its spelling alone."""
        if self._own_types and any(start <= at < end for at in self._own_types):
            return 1.0
        if self._strict and any(start <= at < end for at in self._strict):
            return 0.7 if by_user else 0.4
        return 0.0

    def runs_on(self, end: int) -> bool:
        """The stop before `end` is inside a value, as in "Portland, OR"."""
        roles = self._roles
        return end < len(roles) and roles[end] == MORE_VALUE == roles[end - 1] and self.words[end - 1].key != "\n"

    def guess_value(self, start: int, end: int, text: str) -> bool:
        """Find a value that is a plain word, which the tagger often doubts. Returns whether it plainly is a change."""
        roles, words = self._roles, self.words
        incoming = self._after_verb_of_change(start, end) if lexicon.INCOMING_ANYWHERE.search(text) else 0
        if (
            incoming
            and roles[incoming] < VALUE <= max(roles[incoming : min(incoming + 2, end)])
            and words[incoming].term
        ):
            roles[incoming : incoming + 2] = value_roles(2)
        elif max(roles[incoming or start : end]) < VALUE:
            valued = self._slice(self._guesses.valued, start, end)
            best = incoming or start + valued.index(max(valued))
            if words[best].term and (incoming or max(valued) > _WORTH_A_GUESS):
                stop = next((at for at in range(best, end) if not words[at].term), end) if incoming else best + 1
                roles[best:stop] = value_roles(stop - best)
        return bool(incoming)

    def clause(self, start: int, end: int) -> Clause:
        words, texts, guesses, last = self.words, self.texts, self._guesses, end
        while end - start > 1 and words[end - 1].ends_clause:
            end -= 1
        for at in self._strict:
            self._roles[at] = max(self._roles[at], VALUE) if start <= at < end else self._roles[at]
        spans = self._spans(start, end) if max(self._roles[start:end]) >= VALUE else []
        stop = "".join(texts[end:last]) + (" " if last < len(words) and texts[last][0] == " " else "")
        own = slice(self._offset + start, self._offset + end)
        roles = bytes(self._roles[start:end])
        clause = Clause(
            tuple(texts[start:end]), roles, guesses.opens[own], guesses.closes[own], guesses.needs[own], spans, stop
        )
        clause.sort_terms(words[start:end])
        return clause

    def _slice(self, chances: bytes, start: int, end: int) -> bytes:
        return chances[self._offset + start : self._offset + end]

    def _after_verb_of_change(self, start: int, end: int) -> int:
        befores = ((at, "".join(self.texts[max(start, at - 8) : at])) for at in range(end - 1, start, -1))
        return next((at for at, before in befores if lexicon.INCOMING.search(before)), 0)

    def _spans(self, start: int, end: int) -> list[Span]:
        roles, spans, at, attribute = self._roles, [], start, ""
        while at < end:
            if roles[at] >= VALUE and (self.words[at].ends_clause or self.words[at].key in _CLOSING_BRACKETS):
                roles[at] = KEEP
            if roles[at] < VALUE:
                if roles[at] == ATTRIBUTE:
                    attribute = (attribute if at > start and roles[at - 1] == ATTRIBUTE else "") + self.texts[at]
                at += 1
                continue
            stop = self._value_end(at, end)
            if stop - 1 > at and self.words[stop - 1].key in lexicon.LINKS:
                roles[stop - 1], stop = KEEP, stop - 1
            roles[at:stop] = value_roles(stop - at)
            spans.append(self._span(start, at, stop, attribute.strip()))
            at, attribute = stop, ""
        if attribute and spans and not spans[-1].attribute:
            spans[-1].attribute = attribute.strip()
        return spans

    def _span(self, clause_start: int, start: int, end: int, attribute: str) -> Span:
        guesses, text = self._guesses, "".join(self.texts[start:end]).strip()
        own = next(filter(None, map(self._own_types.get, range(start, end))), "") if self._own_types else ""
        kind, unit = (own, "") if own else typed(text)
        sure = sum(self._slice(guesses.valued, start, end)) / (end - start) / CERTAIN
        corrects = max(self._slice(guesses.corrects, start, end)) / CERTAIN
        slot = (guesses.slot_sums[self._offset + end - 1] - guesses.slot_sums[self._offset + start - 1]).tobytes()
        place = (start - clause_start, end - clause_start)
        return Span(*place, text, normal(text), kind, unit, own or attribute, sure, corrects, slot)

    def _value_end(self, start: int, limit: int) -> int:
        """A bracket that a value opens, it also closes."""
        end = start + 1
        while end < limit and self._continues_value(start, end, limit):
            end += 1
        # What stands in brackets straight after a name or an address is a part of it.
        reach = end + (end < limit and self.texts[end] in ASIDES)
        end = max([end, *(pair.stop for pair in self._brackets if start <= pair.start < reach and pair.stop <= limit)])
        return end - (self.words[end - 1].key in BRACKETS and end - 1 > start)

    def _continues_value(self, start: int, at: int, limit: int) -> bool:
        """The tagger may cut a name in two, or leave a hole in one."""
        roles, before, word = self._roles, self.words[at - 1], self.words[at]
        if roles[at] == MORE_VALUE:
            # "From Thursday to Friday" is two values, of which the first may be on its way out.
            if word.key == "to" and start and self.words[start - 1].key == "from":
                roles[at] = KEEP
            return roles[at] == MORE_VALUE
        if before.key[-1].isdigit() and lexicon.MONEY.fullmatch(word.key):
            return True
        if not (before.term and word.term):
            return False
        if roles[at] == VALUE:
            return roles[at - 1] == VALUE and typed(before.key)[0] == typed(word.key)[0] == "text"
        return at + 1 < limit and roles[at + 1] == MORE_VALUE

    def _mark_titles(self) -> None:
        """A title or a quoted name is one value: a part of it would be another title."""
        for title in self._brackets:
            if self.words[title.start].key in TITLES and max(self._roles[title.start : title.stop]) >= VALUE:
                self._roles[title.start : title.stop] = value_roles(len(title))

    def _mark_own_types(self, policy: Policy) -> dict[int, str]:
        """The user's own types, by the first word of each match."""
        text, ends = "".join(self.texts), list(accumulate(map(len, self.texts)))
        names: dict[int, str] = {}
        for name, pattern in policy.types:
            for found in re.finditer(pattern, text):
                first, last = np.searchsorted(ends, [found.start() + 1, found.end()]).tolist()
                if found[0]:
                    self._roles[first : last + 1] = value_roles(last + 1 - first)
                    names[first] = name
        return names
