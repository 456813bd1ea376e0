"""Chooses the pieces that are worth their tokens, and writes them as dated, attributed lines."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import groupby, pairwise

import numpy as np

from turnfold.languages import LABELS
from turnfold.recall.index import Index, column
from turnfold.recall.pieces import Part, Trait
from turnfold.recall.ranking import Ranking
from turnfold.recall.wording import phrases
from turnfold.records import Passage
from turnfold.text.blocks import quote
from turnfold.text.tokens import Count

Replaced = Callable[[int], list[str]]
"""The corrected values in the message at an index."""
Labels = dict[str, str]

_OPENER = phrases("OPENERS", re.IGNORECASE)
_GAP = " … "
_LINE_COST = 5
"""About what a piece costs beyond its words: its share of a date, a speaker and a line break."""
_SHORT_REPLY = 2
_MOST_MISFITS = 12
_TELLING_BYTES = 20
_ROLES = frozenset(labels[role] for labels in LABELS.values() for role in ("user", "assistant", "system"))


class Packer:
    def __init__(self, index: Index, replaced: Replaced, labels: Labels) -> None:
        self._index, self._replaced, self._labels = index, replaced, labels

    def pack(
        self, ranking: Ranking, room: int, count: Count, shown: Sequence[Passage], memory: str
    ) -> tuple[str, tuple[Passage, ...]]:
        chosen = self._choose(ranking, room, count, shown, memory)
        # Pieces counted alone can cost a little more once they are joined.
        while chosen and count(text := self._write(lines := self.lines(chosen))) > room:
            chosen.popitem()
        return (text, tuple(passage for _, passage in lines)) if chosen else ("", ())

    def lines(self, chances: dict[int, float]) -> list[tuple[Part, Passage]]:
        """One passage for each part, in the order of the log."""
        index, lines = self._index, []
        for number, group in groupby(sorted(chances), index.part.__getitem__):
            part, pieces = index.parts[number], list(group)
            text, message = self._joined(pieces), part.message
            replaced, score = self._holds_replaced(part, text), max(chances[piece] for piece in pieces)
            lines.append((part, Passage(text, message.turn, part.source, message.date, message.ref, score, replaced)))
        return lines

    def _with_company(self, piece: int) -> list[int]:
        """A short reply means nothing without its question, nor a question without the start of its reply."""
        index, part = self._index, self._index.part[piece]
        first, end = index.pieces_before[part : part + 2]
        if piece == first > 0 and index.size[piece] <= _SHORT_REPLY and index.traits[piece - 1] >> Trait.QUESTION & 1:
            return [piece - 1, piece]
        is_asked = piece == end - 1 and index.traits[piece] >> Trait.QUESTION & 1
        return [piece, end] if is_asked and end < len(index.part) and index.size[end] <= _SHORT_REPLY else [piece]

    def _label(self, part: Part) -> str:
        if part.kind != "speech":
            return tool_label(part.source, self._labels, is_call=part.kind == "call")
        name = quote(part.message.name)
        return name if name and name.lower() not in _ROLES else self._labels[part.message.role]

    def _choose(
        self, ranking: Ranking, room: int, count: Count, shown: Sequence[Passage], memory: str
    ) -> dict[int, float]:
        index, frame_cost = self._index, cache(count)
        in_view: dict[int, str] = {}
        for passage in shown:
            in_view[passage.turn] = f"{in_view.get(passage.turn, '')}\n{passage.text}"
        chosen: dict[int, float] = {}
        paid: set[object] = set()
        misfits = 0
        for best, chance in self._by_value(ranking):
            part, text = index.parts[index.part[best]], _trimmed(index.text(best))
            said = (index.day[index.part[best]], part.source, part.message.name, text)
            if best in chosen or said in paid or text in in_view.get(part.message.turn, ""):
                continue
            pieces = [piece for piece in self._with_company(best) if piece not in chosen]
            if pieces == [best] and is_in_memory(text, memory):
                continue
            size, heads = 0, set[object]()
            for piece in pieces:
                part = index.parts[number := index.part[piece]]
                size += count(f" {_trimmed(index.text(piece))}")
                if number in paid:
                    size += piece - 1 not in chosen
                    continue
                size += frame_cost(self._label(part) + self._labels["colon"].strip())
                if (when := when_label(part.message.date, part.message.turn, self._labels)) not in paid:
                    size += frame_cost(when) + 1
                heads |= {when, number}
            if size <= room:
                room -= size
                chosen |= dict.fromkeys(pieces, chance)
                paid |= {*heads, said}
            elif (misfits := misfits + 1) > _MOST_MISFITS:
                break
        return chosen

    def _by_value(self, ranking: Ranking) -> Iterable[tuple[int, float]]:
        """Most chance for a token first."""
        pieces, chances = ranking.pieces, ranking.chances
        order = np.argsort(-chances / (_LINE_COST + column(self._index.bytes)[pieces] / 4), kind="stable")
        return zip(pieces[order].tolist(), chances[order].tolist(), strict=True)

    def _joined(self, pieces: list[int]) -> str:
        runs = [self._index.text(pieces[0])]
        for before, piece in pairwise(pieces):
            if piece == before + 1:
                runs[-1] += self._index.text(piece)
            else:
                runs.append(self._index.text(piece))
        return _GAP.join(map(_trimmed, runs))

    def _holds_replaced(self, part: Part, text: str) -> bool:
        return any(value in text for value in self._replaced(part.message.index))

    def _write(self, lines: Iterable[tuple[Part, Passage]]) -> str:
        return write(((self._label(part), passage) for part, passage in lines), self._labels)


def _trimmed(text: str) -> str:
    text = text.strip()
    return text[opener.end() :] if (opener := _OPENER.match(text)) else text


def is_in_memory(text: str, memory: str) -> bool:
    """A few words could stand there by chance, or be someone else's."""
    return bool(memory) and len(text.encode()) >= _TELLING_BYTES and quote(text).rstrip(".!。！") in memory


def write(lines: Iterable[tuple[str, Passage]], labels: Labels) -> str:
    """Each passage after its speaker, under its date. Quoted text never starts a line, so it cannot pose as either."""
    written, last = [], ""
    for speaker, passage in lines:
        if (when := when_label(passage.date, passage.turn, labels, passage.session)) != last:
            written.append(last := when)
        mark = labels["bracket"].format(labels["replaced"]) if passage.replaced else ""
        written.append(f"{speaker}{mark}{labels['colon']}{quote(passage.text)}")
    return "\n".join(written)


def when_label(date: str, turn: int, labels: Labels, session: str = "") -> str:
    return date or (labels["other_session"] if session else labels["turn"].format(turn))


def source_label(passage: Passage, labels: Labels) -> str:
    is_speech = passage.source in ("user", "assistant", "system")
    return labels[passage.source] if is_speech else tool_label(passage.source, labels)


def tool_label(tool: str, labels: Labels, *, is_call: bool = False) -> str:
    return labels["tool_call" if is_call else "tool_result"].format(quote(tool))
