"""What each piece is worth: its prior, raised by recency and by relevance to what the agent is doing now.

Worth is relative. An identifier in a recent result is about 2, a failed step 4.5, and a changed file 16.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from turnfold.memory.work.choosing.scene import Scene
from turnfold.memory.work.files import File
from turnfold.memory.work.pieces import Piece
from turnfold.memory.work.reading.data import identifier
from turnfold.memory.work.steps import Step

_HALF_LIFE = 8
"""A step this many steps old is worth half."""
_MOST_ROWS = 40
_MOST_LINES = 60
_ARGUMENTS_IN_A_HEAD = 4
DESCRIBES = 0.7
"""The prior from which a field helps to tell one row from another: a date, a code or a name."""
_MOST_DESCRIBING = 5
_OUTLINE = 3.5
"""A file's definitions and names are short, and the next edit is written in terms of them."""
_TOKENS_EXPONENT = 0.85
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
    is_final: bool
    """Its rank stands even if its words have all been said."""


class Appraiser:
    def __init__(self, scene: Scene) -> None:
        self._scene, self._attention, self._currency = scene, scene.attention, scene.currency
        self.offers: list[Offer] = []
        self._owner = 0
        self._echoes: set[tuple[str, str]] = set()
        self._spread: Counter[str] = Counter()
        self._heads: dict[Step, Needs] = {}
        texts = (step.reading.result for step in scene.steps if not step.request.command)
        self._copies = Counter(line.text for text in texts if text and text.kind == "text" for line in text.children)
        for step in reversed(scene.steps):
            self._heads[step] = self._head(step)
            self._spread.update(self._words_of(step))
        for piece in (piece for pieces in scene.remarks.values() for piece in pieces):
            self._spread.update(piece.words)
        # Where failures are the exception, each is a loose end. Where they are trial and error, they age as usual.
        failures = sum(step.reading.status == "failed" for step in scene.steps if step.request.is_attempt)
        self._failure_lasts = 0.9 if failures < 3 else 0.0
        newest_of_tool = {step.call.name: step for step in scene.steps}
        for step in scene.steps:
            self._step(step, newest_of_tool[step.call.name] is step)
        for step, pieces in scene.remarks.items():
            self._owner = step.number
            self._lines(pieces, 0.7 * self._recency(step) ** 0.6, ())
        for file in scene.files:
            self._file(file)
        self._carried()

    def _offer(self, piece: Piece, worth: float, needs: Needs, size: float = 0, is_final: bool = False) -> None:
        rank = -worth / (size or piece.size) ** _TOKENS_EXPONENT
        self.offers.append(Offer(rank, len(self.offers), piece, needs, self._owner, is_final))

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
        if step.request.is_plan:
            own = list(_whole(reading.arguments))
        elif step.request.changes and len(values) < _ARGUMENTS_IN_A_HEAD and (nested := self._small(reading.arguments)):
            own += nested
        elif not values:
            # Its one argument is a long query or script, and the opening says what it was for.
            own = [
                p for text in reading.arguments.children[:1] if text.kind == "text" for p in (text, *text.children[:1])
            ]
        verdict = [piece for piece in reading.verdict if piece not in self._currency.replaced]
        return (reading.head, *own, *verdict, *self._later(step))

    def _small(self, arguments: Piece) -> list[Piece]:
        """The arguments that only wrap a value or two, as `to=["a@example.com"]` does."""
        holders = [c for c in arguments.children if c.kind in ("list", "record") and c not in self._currency.replaced]
        return [
            piece for holder in holders[:2] if len(inner := list(_whole(holder))) <= 2 for piece in (holder, *inner)
        ]

    def _later(self, part: Step | Piece) -> Needs:
        steps = self._currency.later.get(part)
        return tuple(piece for step in steps[:2] for piece in self._heads.get(step, ())[:12]) if steps else ()

    def _step(self, step: Step, is_newest_of_tool: bool) -> None:
        reading, request, needs = step.reading, step.request, self._heads[step]
        self._owner, result = step.number, reading.result
        words = (*reading.head.words, *(result.words if result and result.kind == "record" else ()))
        recency = max(self._recency(step), 0.6 if step in self._scene.woken else 0)
        weight = recency**0.8 * (0.5 + 1.5 * self._relevance(dict.fromkeys(words), self._spread))
        if reading.status == "failed":
            is_overcome = step in self._currency.overcome
            worth, weight = (4.5, weight / 2) if is_overcome else (4.5 / recency**self._failure_lasts, weight)
        elif step.is_told_by_its_file:
            return
        elif request.is_plan:
            worth = len(needs) / recency
        elif request.touches and (not request.command or not result):
            worth = 0.25  # The file's own line says most of this.
        elif request.changes:
            worth = 5.0 / recency**0.4
        else:
            # Without a result, the call itself is all that there is to know.
            worth = 0.5 + 0.7 * bool(reading.verdict) if result else 1.2 if len(needs) > 1 or request.command else 0.2
        if self._scene.shows_actions:
            size = sum(piece.size for piece in needs) + len(reading.reason) / 4 + 3
            # That a thing was changed or refused is news, however often the thing has been named.
            is_news = not request.is_attempt and not request.touches and (request.changes or reading.status == "failed")
            self._offer(reading.head, worth * weight, needs, size, is_news)
            is_retried = reading.status == "failed" and not is_newest_of_tool
            self._tree(reading.arguments, weight * (0.3 if is_retried else 0.9), needs)
        if result and (self._scene.shows_state if reading.is_state else self._scene.shows_actions):
            self._echoes = _echoes(reading.arguments, needs, result)
            if identifier(result) or (result.kind == "record" and identifier(reading.arguments)):
                weight = max(weight, self._entity_weight(step))
            self._tree(result, weight, needs)
            self._echoes = set()

    def _entity_weight(self, step: Step) -> float:
        """A record of a thing ages slowly, and hardly at all while later results keep referring to it."""
        identity = identifier(step.reading.arguments)
        words = identity.words if identity else ()
        references = max((self._spread[word] - 1 for word in words), default=0)
        interest = 0.6 + self._attention.warmth(words) + 0.4 * min(references, 2)
        return math.pow(self._recency(step), 0.3) * interest

    def _tree(self, piece: Piece, weight: float, needs: Needs) -> None:
        if piece.kind == "value":
            self._offer(piece, weight * self._worth(piece), needs)
            return
        anchors = piece.anchors if piece.kind != "record" or not piece.key else ()
        needs = (*needs, piece, *(anchor for anchor in anchors if anchor not in self._currency.replaced))
        if piece.kind == "text":
            self._lines(piece.children, weight, needs)
        elif piece.kind == "list":
            for share, child in self._rows(piece.children):
                self._tree(child, weight * share, needs)
        else:
            self._record(piece, weight, needs)

    def _record(self, record: Piece, weight: float, needs: Needs) -> None:
        """The fields that describe a row come together or not at all, which keeps a table even."""
        fields = [
            child
            for child in record.children
            if child not in self._currency.replaced and (child.key, child.text) not in self._echoes
        ]
        core = [field for field in fields if field.prior >= DESCRIBES and field not in needs][:_MOST_DESCRIBING]
        is_row = any(holder.kind == "list" for holder in needs) and not record.key
        if is_row and len(core) > 1:
            worth, size = sum(map(self._worth, core)) / len(core), sum(field.size for field in core) / len(core)
            needs = (*needs, *core)
            self._offer(Piece("head", words=record.words), weight * worth, needs, size)
        else:
            core = []
        crowding = min(1.0, (8 / max(len(fields), 1)) ** 0.3)
        for field in fields:
            if field in record.anchors and core:
                self._offer(field, weight * self._worth(field), tuple(piece for piece in needs if piece not in core))
            elif field not in core:
                asked = 1.6 if self._attention.asks_about(field) else 1
                nested = 0.7 if field.kind == "record" and len(fields) > 3 else 1
                self._tree(field, weight * crowding * asked * nested, needs)

    def _worth(self, value: Piece) -> float:
        # A small number is mentioned by chance.
        is_small = value.text.isdigit() and len(value.text) < 3
        warmth = 0 if is_small else self._attention.warmth(value.words) * (0.4 if value.prior < 0.35 else 1)
        # An identifier is what a next call is made of, and cannot be guessed.
        return value.prior * (1 + warmth + (value.prior >= 1))

    def _rows(self, rows: Sequence[Piece]) -> list[tuple[float, Piece]]:
        """Each row's share of a list's weight. Once some rows have been singled out, the others matter little."""
        spread = Counter(word for row in rows for word in row.words)
        telling = [[w for w in row.words if not (w.isdigit() and len(w) < 3)] for row in rows]
        scores = [self._relevance((w for w in words if spread[w] < len(rows)), spread) for words in telling]
        best, crowding = max(scores, default=0), min(1.0, 6 / max(len(rows), 1)) ** 0.4
        if all(row.kind == "value" for row in rows):
            best = 0
        shares = [
            crowding / (1 + at / 40) * (1 - 0.5 * best) + score * score / best if best else crowding
            for at, score in enumerate(scores)
        ]
        return sorted(zip(shares, rows, strict=True), key=lambda pair: -pair[0])[:_MOST_ROWS]

    def _lines(self, pieces: Sequence[Piece], weight: float, needs: Needs) -> None:
        # Most pieces hold no warm word, and only warm words count.
        warm = self._attention.heat.keys()
        touched = [piece for piece in pieces if not warm.isdisjoint(piece.words)]
        spread = Counter([word for piece in touched for word in piece.words if word in warm])
        for word in spread:
            spread[word] = max(spread[word], self._spread[word])
        relevances, worths = {piece: self._relevance(piece.words, spread) for piece in touched}, []
        for piece in pieces:
            relevance = relevances.get(piece, 0.0)
            worth = piece.prior * (1 + 2 * relevance) + (0.8 if piece.kind == "line" else 2.0) * relevance**2
            # What several results of a tool all say is its banner or its footer.
            if piece.text in self._copies:
                worth /= max(self._copies[piece.text] - 1, 1) ** 2
            worths.append(worth * (0.7 if piece.kind == "line" else _OUTLINE))
        best = sorted(zip(worths, pieces, strict=True), key=lambda pair: -pair[0])[:_MOST_LINES]
        # Each further line from one place adds less.
        for taken, (worth, piece) in enumerate(best):
            share = 1 / (1 + taken / 6) if piece.kind == "line" else 2 if not taken else 1 / (1 + taken / 20)
            self._offer(piece, weight * worth * share, needs + self._later(piece))

    def _file(self, file: File) -> None:
        last = file.visits[-1]
        self._owner = last.step.number
        interest = 0.6 + 1.4 * max(min(self._attention.heat.get(word, 0), 1) for word in file.head.words)
        worth = 1.5 if last.verb == "removed" else 16.0 if file.is_changed else 10.0
        self._offer(file.head, worth * interest * max(self._recency(last.step), 0.1) ** 0.2, ())
        for visit in file.visits:
            weight = interest * self._recency(visit.step) ** 0.35 * (1 if visit.verb == "read" else 1.5)
            self._lines(visit.pieces, weight, (file.head,))

    def _carried(self) -> None:
        carried, self._owner = self._scene.carried, -2
        for age, (head, found) in enumerate(reversed(carried.files)):
            self._offer(head, 10.0 / (2 + age / 100), ())
            if found:
                self._lines([found], 2 / (2 + age / _HALF_LIFE), (head,))
        for age, line in enumerate(reversed(carried.lines), self._scene.folded):
            self._lines([line], 2 / (1 + age / _HALF_LIFE) ** (0.8 / line.prior), ())


def _whole(piece: Piece) -> Iterator[Piece]:
    for child in piece.children:
        yield child
        yield from _whole(child)


def _echoes(arguments: Piece, shown: Needs, result: Piece) -> set[tuple[str, str]]:
    """The arguments that the result only repeats: wherever it has that field, it has that value."""
    asked = {child.key: child.text for child in arguments.children if child in shown}
    holders = [result]
    while holders and asked:
        for child in holders.pop().children:
            if child.children:
                holders.append(child)
            elif asked.get(child.key, child.text) != child.text:
                del asked[child.key]
    return set(asked.items())
