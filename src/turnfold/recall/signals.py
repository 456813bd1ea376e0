"""The candidates for a question, and the signals by which they are ranked."""

import numpy as np
from numpy.typing import NDArray

from turnfold.recall.index import ASSISTANT, CALL, RESULT, USER, Index, column, rarity
from turnfold.recall.matches import Hits, Numbers, hits_of, specificity, table_of, weighted_terms
from turnfold.recall.pieces import Trait
from turnfold.recall.question import Question
from turnfold.text.arrays import Floats

Signals = dict[str, NDArray[np.generic]]

_CANDIDATES = 480
_SEEDS = 6
_TRUST = 3
_NEARBY = 20
_SHORT_PART = 6
_LINKS_PER_SEED = 4
_REPORTED_WITHIN_DAYS = 8
_MARGIN = 2
"""Empty columns on both sides of the table of parts, so that every part has neighbours."""


class Candidates:
    """A cheap score picks the candidates from the first `pieces`; the signals are computed for those alone."""

    def __init__(self, index: Index, question: Question, pieces: int, meaning: Floats | None = None) -> None:
        self._index, self._question, self._limit, self._meaning = index, question, pieces, meaning
        self._part_of = column(index.part)[:pieces].astype(np.intp)
        self._parts = int(self._part_of[-1]) + 1
        weights = weighted_terms(index, question, pieces)
        self._terms = list(weights)
        self._weight = np.array(list(weights.values()), np.float32)
        self._weight /= np.sqrt(self._weight @ self._weight) or 1
        self._hits = hits_of(index, self._terms, pieces, loosely=True)
        hit_parts = self._part_of[self._hits.piece]
        self._in_part = table_of(self._hits, len(weights), hit_parts + _MARGIN, self._parts + 2 * _MARGIN)
        # Not `@`, which on a long log would wake BLAS threads.
        self._part_score = np.einsum("t,tp->p", self._weight, self._in_part)
        self._sitting_score = self._sitting_scores(hit_parts)
        self._named = np.isin(column(index.speaker)[: self._parts], question.speakers) if question.speakers else None
        self._dated = self._nearness_in_time() if question.days else None
        rough = self._rough_scores()
        self.pieces = _best(rough, _CANDIDATES)
        self._follow_links(rough)

    def signals(self) -> Signals:
        pieces, index = self.pieces, self._index
        part = self._part_of[pieces]
        found = self._table_at(self._hits, len(self._terms), pieces)
        signals = self._overlap(found, part) | self._second_hop(found, part) | self._sentence(part)
        signals["sitting"] = self._sitting_score[column(index.sitting)[part]]
        if self._named is not None:
            signals["named speaker"] = self._named[part]
        if self._dated is not None:
            signals["named time"] = self._dated[part]
        if (meaning := self._meaning) is not None:
            starts = column(index.pieces_before)[: self._parts]
            best = np.maximum.reduceat(meaning, starts)
            signals["meaning"], signals["part's meaning"] = meaning[pieces], best[part]
            signals["previous meaning"] = best[np.maximum(part - 1, 0)]
        return signals

    def _sitting_scores(self, hit_parts: Numbers) -> Floats:
        sitting = column(self._index.sitting)
        rows, width = len(self._terms), int(sitting[self._parts - 1]) + 1
        hits, places = self._hits, sitting[hit_parts].astype(np.intp)
        uses = np.bincount(hits.row * width + places, hits.closeness**2, rows * width).astype(np.float32)
        # Many loosely related words are still no match for the word itself.
        best = table_of(hits, rows, places, width)
        held: Floats = (uses / (uses + 1)).reshape(rows, width) * np.sqrt(best)
        return self._weight @ held

    def _nearness_in_time(self) -> Floats:
        """1 inside a named span, and less for some days after it, since people tell of things a little later."""
        day = column(self._index.day)[: self._parts]
        near = np.zeros(self._parts, np.float32)
        for first, last in self._question.days:
            late = np.clip(1 - (day - last) / _REPORTED_WITHIN_DAYS, 0, 1)
            near = np.maximum(near, np.where(day >= first, late, 0.4 * (day >= first - 2)).astype(np.float32))
        return near

    def _rough_scores(self) -> Floats:
        score, index = self._part_score, self._index
        own, before, after = (score[_MARGIN + shift :][: self._parts] for shift in (0, -1, 1))
        context = own + 0.5 * before + 0.3 * after + self._sitting_score[column(index.sitting)[: self._parts]]
        if self._dated is not None:
            context += self._dated
        if self._named is not None:
            context += 0.6 * self._named
        elif "assistant" not in self._question.wants:
            context *= np.where(column(index.voice)[: self._parts] == USER, 1, 0.6)
        rough: Floats = context[self._part_of]
        np.add.at(rough, self._hits.piece, self._weight[self._hits.row] * self._hits.closeness**2)
        return rough if self._meaning is None else rough + 3 * self._meaning

    def _follow_links(self, rough: Floats) -> None:
        """The best hits name things that the question does not. What else is said of those may be the answer."""
        index, limit, pieces = self._index, self._limit, self.pieces
        traits = column(index.traits)[pieces]
        merit = self._weight @ self._table_at(self._hits, len(self._terms), pieces) + 0.15 * rough[pieces]
        merit += 0.2 * (traits >> Trait.SELF & 1) - 0.3 * (traits >> Trait.QUESTION & 1)
        merit += self._speaker_bonus(self._part_of[pieces]) - 0.2 * np.log1p(column(index.size)[pieces])
        best = np.argsort(-merit, kind="stable")[:_SEEDS]
        self._seeds, self._trust = pieces[best], np.exp(_TRUST * (merit[best] - merit[best[:1]]))
        rows: dict[str, int] = {}
        self._link_weight = np.zeros((len(best), _SEEDS * _LINKS_PER_SEED), np.float32)
        for at, seed in enumerate(self._seeds.tolist()):
            fresh = [term for term in index.terms(seed) if term not in self._question.weights]
            uses = {term: count for term in fresh if (count := index.frequency(term, limit)) > 1}
            worth = {term: specificity(term, count, limit) / rarity(2, limit) for term, count in uses.items()}
            for term in sorted(worth, key=worth.__getitem__, reverse=True)[:_LINKS_PER_SEED]:
                self._link_weight[at, rows.setdefault(term, len(rows))] = worth[term]
        self._link_weight /= np.sqrt(0.1 + (self._link_weight**2).sum(axis=1, keepdims=True))
        self._links = hits_of(index, list(rows), limit)
        linked = self._links.piece
        pull = (self._trust @ self._link_weight)[self._links.row] * (0.2 + rough[linked])
        self.pieces = np.union1d(pieces, linked[_best(pull, _CANDIDATES // 8)])

    def _speaker_bonus(self, part: Numbers) -> Floats:
        """For the words of whoever is asked about, who by default is the user."""
        if self._named is not None:
            is_theirs = self._named[part]
        else:
            is_theirs = column(self._index.voice)[part] == (ASSISTANT if "assistant" in self._question.wants else USER)
        return np.where(is_theirs, np.float32(0.4), np.float32(0))

    def _table_at(self, hits: Hits, rows: int, pieces: Numbers) -> Floats:
        place = np.full(self._limit, len(pieces), np.intp)
        place[pieces] = np.arange(len(pieces))
        return table_of(hits, rows, place[hits.piece], len(pieces) + 1)[:, :-1]

    def _overlap(self, found: Floats, part: Numbers) -> Signals:
        index, pieces, weight, score = self._index, self.pieces, self._weight, self._part_score
        at, exact = part + _MARGIN, found == 1
        in_part, in_previous = self._in_part.take(at, axis=1), self._in_part.take(at - 1, axis=1)
        nearby = np.maximum(np.maximum(in_part, in_previous), self._in_part.take(at + 1, axis=1))
        first, end = column(index.pieces_before)[part], column(index.pieces_before)[part + 1]
        follows_question = (column(index.traits)[np.maximum(first - 1, 0)] >> Trait.QUESTION & 1) * (part > 0)
        # In a long part, what stands elsewhere in it or before it says little about any one piece.
        near_all, near_start = np.minimum(_SHORT_PART / (end - first), 1), _SHORT_PART / (_SHORT_PART + pieces - first)
        own = weight @ found
        adjoins = (np.diff(pieces) == 1) & (np.diff(part) == 0)
        return {
            "terms": weight @ exact,
            "related terms": own - weight @ exact,
            "terms among many": own * np.log(np.maximum(column(index.size)[pieces], 6) / 6),
            "adjacent terms": (weight[1:] + weight[:-1]) @ (exact[1:] & exact[:-1]),
            "piece before": np.concatenate([[0], own[:-1] * adjoins]),
            "piece after": np.concatenate([own[1:] * adjoins, [0]]),
            "rest of part": (score[at] - own) * near_all,
            "rest of exchange": weight @ nearby - score[at],
            "previous part": score[at - 1] * near_start,
            "question before": score[at - 1] * follows_question * near_start,
            "next part": score[at + 1] * near_all,
            "two parts before": score[at - 2] * near_all,
            "two parts after": score[at + 2] * near_all,
        }

    def _second_hop(self, found: Floats, part: Numbers) -> Signals:
        seeds = np.searchsorted(self.pieces, self._seeds)
        shared = self._link_weight @ self._table_at(self._links, self._link_weight.shape[1], self.pieces)
        shared[part[seeds, None] == part] = 0
        link = np.minimum(shared, 1.5) * self._trust[:, None]
        lacking = (self._weight[:, None] * (1 - found[:, seeds])).T @ found
        strongest = link.max(axis=0)
        opens = np.flatnonzero(np.diff(part, prepend=-1))
        return {
            "link": strongest,
            "link in part": np.maximum.reduceat(strongest, opens).repeat(np.diff(opens, append=len(part))),
            "link that completes": (link * np.sqrt(lacking)).max(axis=0),
            "link nearby": (link / (1 + np.abs(part[seeds, None] - part) / _NEARBY)).max(axis=0),
        }

    def _sentence(self, part: Numbers) -> Signals:
        index, pieces, wants = self._index, self.pieces, self._question.wants
        traits, voice, starts = column(index.traits)[pieces], column(index.voice)[part], column(index.pieces_before)
        bits = traits >> np.arange(len(Trait))[:, None] & 1
        signals: Signals = {trait.name.lower(): bits[trait] for trait in Trait}
        signals |= {
            "size": np.log1p(np.minimum(column(index.size)[pieces], 12)),
            "part's size": np.log(np.clip(starts[part + 1] - starts[part], _SHORT_PART, 40) / _SHORT_PART),
            "opens part": starts[part] == pieces,
            "early in sitting": 1 / (1 + column(index.place)[part] / 3),
            "recency": part / self._parts,
            "call": voice == CALL,
            "result": voice == RESULT,
        }
        if "assistant" in wants:
            signals["assistant, as asked"] = voice == ASSISTANT
        elif self._named is None:
            signals["user, as asked" if "user" in wants else "user"] = voice == USER
        for want, trait in (("when", Trait.TIME), ("amount", Trait.NUMBER), ("name", Trait.NAME)):
            if want in wants:
                signals[f"{trait.name.lower()}, as asked"] = bits[trait]
        return signals


def _best(scores: Floats, most: int) -> Numbers:
    """The places of the highest positive scores, in order. Ties go to the newest, on any machine."""
    places = np.flatnonzero(scores > 0)
    if len(places) <= most:
        return places
    kept = scores[places]
    least = np.partition(kept, -most)[-most]
    above = places[kept > least]
    return np.sort(np.concatenate([above, places[kept == least][len(above) - most :]]))
