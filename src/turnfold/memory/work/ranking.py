"""Ranks every piece by what it is worth for its tokens. A piece comes with all that is needed to understand it."""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from turnfold.memory.work.files import File
from turnfold.memory.work.pieces import Piece
from turnfold.memory.work.scene import Scene
from turnfold.memory.work.steps import Step

_HALF_LIFE = 8
"""A step this many steps old is worth half."""
_MOST_ROWS = 40
_MOST_LINES = 25
_ARGUMENTS_IN_A_HEAD = 4
_REPEATED = 0.45
_TOKENS_EXPONENT = 0.7
"""Below 1, since a piece that is twice as long usually says more."""

Needs = tuple[Piece, ...]


class Offer(NamedTuple):
    rank: float
    """Lower is better."""
    order: int
    piece: Piece
    needs: Needs
    owner: int
    """The number of the step that it comes from."""
    discounted: bool = False


def ranked(scene: Scene, room: int) -> list[list[Piece]]:
    """Bundles of pieces, best first, and rather more of them than `room` holds."""
    offers = _Appraiser(scene).offers
    heapq.heapify(offers)
    chosen: set[Piece] = set()
    told = dict.fromkeys(scene.attention.in_view, -1)
    bundles, total = [], 0.0
    while offers and total < 2 * room:
        offer = heapq.heappop(offers)
        piece = offer.piece
        if piece in chosen:
            continue
        is_old_news = piece.words and all(told.get(word, offer.owner) != offer.owner for word in piece.words)
        if is_old_news and not offer.discounted:
            heapq.heappush(offers, offer._replace(rank=offer.rank * _REPEATED, discounted=True))
            continue
        bundle = [needed for needed in dict.fromkeys((*offer.needs, piece)) if needed not in chosen]
        if (size := sum(needed.size for needed in bundle)) <= room:
            chosen.update(bundle)
            bundles.append(bundle)
            total += size
            for word in (word for needed in bundle if not needed.children for word in needed.words):
                told.setdefault(word, offer.owner)
    return bundles


class _Appraiser:
    def __init__(self, scene: Scene) -> None:
        self._scene, self._attention, self._currency = scene, scene.attention, scene.currency
        self.offers: list[Offer] = []
        self._owner = 0
        self._spread: Counter[str] = Counter()
        self._heads: dict[Step, Needs] = {}
        for step in reversed(scene.steps):
            self._heads[step] = self._head(step)
            self._spread.update(self._words_of(step))
        for piece in (piece for pieces in scene.remarks.values() for piece in pieces):
            self._spread.update(piece.words)
        newest_of_tool = {step.call.name: step for step in scene.steps}
        for step in scene.steps:
            self._step(step, newest_of_tool[step.call.name] is step)
        for step, pieces in scene.remarks.items():
            self._owner = step.number
            self._lines(pieces, 1.3 * self._recency(step) ** 0.6, ())
        for file in scene.files:
            self._file(file)

    def _offer(self, piece: Piece, worth: float, needs: Needs, size: float = 0) -> None:
        rank = -worth / (size or piece.size) ** _TOKENS_EXPONENT
        self.offers.append(Offer(rank, len(self.offers), piece, needs, self._owner))

    def _recency(self, step: Step) -> float:
        return 1 / (1 + (self._scene.folded - 1 - step.number) / _HALF_LIFE)

    def _words_of(self, step: Step) -> set[str]:
        reading = step.reading
        result = reading.result
        lines = result.children if result and result.kind == "text" else [result] if result else []
        return {word for piece in (reading.head, *lines) for word in piece.words}

    def _relevance(self, words: Iterable[str], spread: Counter[str]) -> float:
        """From 0 to 1. A name that few others hold, and that looks like an identifier, tells most."""
        heat = self._attention.heat
        total = sum(heat[w] * (0.35 if w.isalpha() else 1) / max(spread[w], 1) ** 0.7 for w in words if w in heat)
        return total / (total + 1)

    def _head(self, step: Step) -> Needs:
        """A step with the arguments that say what it was about, and the later steps that changed the picture."""
        reading = step.reading
        values = [child for child in reading.arguments.children if child.kind == "value" and child.prior > 0.1]
        shown = sorted(values, key=lambda value: -value.prior)[:_ARGUMENTS_IN_A_HEAD]
        own = [value for value in shown if value not in self._currency.replaced]
        later = (piece for other in self._currency.later.get(step, ())[:2] for piece in self._heads.get(other, ())[:12])
        return (reading.head, *own, *later)

    def _step(self, step: Step, is_newest_of_tool: bool) -> None:
        reading, request, needs = step.reading, step.request, self._heads[step]
        self._owner, result = step.number, reading.result
        words = (*reading.head.words, *(result.words if result and result.kind == "record" else ()))
        recency = max(self._recency(step), 0.6 if step in self._scene.woken else 0)
        weight = recency**0.8 * (0.5 + 1.5 * self._relevance(dict.fromkeys(words), self._spread))
        if reading.status == "failed":
            worth, weight = 4.5, weight * (0.5 if step in self._currency.overcome else 1)
        elif request.touches and (request.only_reads_files or not request.command or not result):
            # The file's own line says this already.
            worth = 0.3 if request.only_reads_files else 0.9
        else:
            worth = 5.0 / recency**0.4 if request.changes else 2.0
        if self._scene.shows_actions:
            size = sum(piece.size for piece in needs) + len(reading.reason) / 4 + 3
            self._offer(reading.head, worth * weight, needs, size)
            is_retried = reading.status == "failed" and not is_newest_of_tool
            self._tree(reading.arguments, weight * (0.3 if is_retried else 0.9), needs)
        if result and (self._scene.shows_actions if result.kind == "text" else self._scene.shows_state):
            echoes = {(child.key, child.text) for child in needs[1:]} if result.kind == "record" else set()
            self._tree(result, weight * (0.3 if request.touches and request.verb == "changed" else 1), needs, echoes)

    def _tree(self, piece: Piece, weight: float, needs: Needs, echoes: set[tuple[str, str]] | None = None) -> None:
        if piece.kind == "value":
            warmth = self._attention.warmth(piece.words) * (0.4 if piece.prior < 0.35 else 1)
            self._offer(piece, weight * piece.prior * (1 + 1.5 * warmth), needs)
            return
        needs = (*needs, piece, *(anchor for anchor in piece.anchors if piece.kind != "record" or not piece.key))
        if piece.kind == "text":
            self._lines(piece.children, weight, needs)
        elif piece.kind == "list":
            for share, child in self._rows(piece.children):
                self._tree(child, weight * share, needs)
        else:
            crowding = min(1.0, (8 / max(len(piece.children), 1)) ** 0.3)
            for child in piece.children:
                if child not in self._currency.replaced and not (echoes and (child.key, child.text) in echoes):
                    asked = 1.6 if self._attention.asks_about(child) else 1
                    nested = 0.7 if child.kind == "record" and len(piece.children) > 3 else 1
                    self._tree(child, weight * crowding * asked * nested, needs)

    def _rows(self, rows: Sequence[Piece]) -> list[tuple[float, Piece]]:
        """Each row's share of a list's weight. Once some rows have been singled out, the others matter little."""
        spread = Counter(word for row in rows for word in row.words)
        telling = [[w for w in row.words if not (w.isdigit() and len(w) < 3)] for row in rows]
        scores = [self._relevance((w for w in words if spread[w] < len(rows)), spread) for words in telling]
        best, crowding = max(scores, default=0), min(1.0, 3 / max(len(rows), 1)) ** 0.4
        shares = [
            crowding / (1 + at / 20) * (1 - 0.6 * best) + 1.3 * score * score / (best or 1)
            for at, score in enumerate(scores)
        ]
        return sorted(zip(shares, rows, strict=True), key=lambda pair: -pair[0])[:_MOST_ROWS]

    def _lines(self, pieces: Sequence[Piece], weight: float, needs: Needs) -> None:
        spread = Counter(word for piece in pieces for word in piece.words)
        for word in spread:
            spread[word] = max(spread[word], self._spread[word])
        worths = []
        for piece in pieces:
            relevance = self._relevance(piece.words, spread)
            worths.append(piece.prior * (1 + 2 * relevance) + (1.0 if piece.kind == "line" else 0.8) * relevance**2)
        best = sorted(zip(worths, pieces, strict=True), key=lambda pair: -pair[0])[:_MOST_LINES]
        # Each further line from one place adds less.
        for taken, (worth, piece) in enumerate(best):
            self._offer(piece, weight * worth / (1 + taken / 6), needs)

    def _file(self, file: File) -> None:
        last = file.visits[-1]
        self._owner = last.step.number
        interest = 0.6 + 1.4 * max(min(self._attention.heat.get(word, 0), 1) for word in file.head.words)
        worth = 1.0 if last.verb == "removed" else 8.0 if file.is_changed else 4.0
        self._offer(file.head, worth * interest * max(self._recency(last.step), 0.1) ** 0.4, (), file.head.size + 5)
        for visit in file.visits:
            weight = interest * self._recency(visit.step) ** 0.6 * (1 if visit.verb == "read" else 1.5)
            self._lines([piece for piece, _ in visit.pieces], weight, (file.head,))
