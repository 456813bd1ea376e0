"""What the archive has for one message: how much room it deserves, and the lines to fill it."""

from collections.abc import Sequence

from turnfold.memory.focus import Focus
from turnfold.recall.index import Index
from turnfold.recall.meaning import Vectors
from turnfold.recall.packing import Packer, Replaced, source_label, write
from turnfold.recall.question import Kind, Question
from turnfold.recall.ranking import Ranking, rank
from turnfold.recall.strength import strength_elsewhere, strength_of
from turnfold.records import Passage

_LEAST_CHANCE, _LEAST_CHANCE_IF_SURE = 0.03, 1e-6
"""What a piece needs to be worth its tokens, as the message goes from hardly to surely about the past."""


class Findings:
    """Good until the index next changes. Nothing is ranked before it is needed."""

    def __init__(
        self,
        index: Index,
        vectors: Vectors | None,
        question: Question,
        replaced: Replaced,
        elsewhere: Sequence[Passage],
    ) -> None:
        self._index, self._vectors, self._question = index, vectors, question
        self._replaced, self._elsewhere = replaced, elsewhere
        self._strengths: dict[int, float] = {}
        self._rankings: dict[int, Ranking] = {}

    def strength(self, upto: int) -> float:
        """How surely the question needs something from before `upto`: 0 when it is vague or nothing answers it."""
        return max(self._own_strength(upto), strength_elsewhere(self._question, self._elsewhere))

    def render(self, room: int, focus: Focus, shown: Sequence[Passage]) -> tuple[str, tuple[Passage, ...]]:
        """Dated, attributed lines from before `focus.upto`, in at most `room` tokens, less those already `shown`."""
        strength = self._own_strength(focus.upto)
        far, passages = self._from_elsewhere(room // 3 if strength else room, focus, shown)
        if not strength:
            return far, passages
        room -= focus.count(far) + 1 if far else 0
        packer = Packer(self._index, self._replaced, focus.labels)
        least = _LEAST_CHANCE ** (1 - strength) * _LEAST_CHANCE_IF_SURE**strength
        near, own = packer.pack(self.ranking(focus.upto), room, focus.count, least, shown)
        return "\n".join(filter(None, [far, near])), passages + own

    def ranking(self, upto: int) -> Ranking:
        if upto not in self._rankings:
            index, pieces = self._index, self._index.pieces_upto(upto)
            meaning = self._vectors.cosines(self._question, len(index.part))[:pieces] if self._vectors else None
            self._rankings[upto] = rank(index, self._question, pieces, meaning)
        return self._rankings[upto]

    def _own_strength(self, upto: int) -> float:
        if upto not in self._strengths:
            self._strengths[upto] = strength_of(self._question, self._index, upto, by_meaning=bool(self._vectors))
        return self._strengths[upto]

    def _from_elsewhere(self, room: int, focus: Focus, shown: Sequence[Passage]) -> tuple[str, tuple[Passage, ...]]:
        if self._question.kind == Kind.VAGUE:
            return "", ()
        text, kept = "", list[Passage]()
        seen = {(passage.session, passage.text) for passage in shown}
        for passage in self._elsewhere:
            if (passage.session, passage.text) in seen or not strength_elsewhere(self._question, [passage]):
                continue
            trial = sorted([*kept, passage], key=lambda each: (each.date, each.session, each.turn))
            lines = write(((source_label(each, focus.labels), each) for each in trial), focus.labels)
            if focus.count(lines) <= room:
                text, kept = lines, trial
        return text, tuple(kept)
