"""What the archive has for one message: how much room it deserves, and the lines to fill it."""

from collections.abc import Sequence

from turnfold.memory.focus import Focus
from turnfold.recall.index import Index, column
from turnfold.recall.meaning import Vectors
from turnfold.recall.packing import Packer, Replaced, is_in_memory, source_label, write
from turnfold.recall.question import Question
from turnfold.recall.ranking import SOME_OVERLAP, Ranking, blended, rank
from turnfold.recall.strength import strength_elsewhere, strength_of
from turnfold.records import Passage
from turnfold.text.blocks import split_heading

_LEAST_CHANCE = 0.03
"""What a piece needs to be worth its tokens, beside a message that is hardly about the past."""
_SHORT_ARCHIVE = 30
"""In pieces. Past this size, a sure question makes ever unlikelier pieces worth showing."""
_MOST_OF_ARCHIVE, _LONG_ARCHIVE = 0.1, 12_000
"""No question needs more than this share of an archive of this many tokens. Of a shorter one it needs less."""
_SHORT_ANSWER, _AN_ANSWER = 70, 250
_CLEAR_OVERLAP = 0.4
"""Beside a message that is probably not about the past, a piece must share this much with it."""
_PROBABLE = 0.5


class Findings:
    """Good until the index next changes. Nothing is ranked before it is needed."""

    def __init__(
        self,
        index: Index,
        vectors: Vectors | None,
        questions: list[Question],
        replaced: Replaced,
        elsewhere: Sequence[Passage],
    ) -> None:
        self._index, self._vectors, self._questions, self._replaced = index, vectors, questions, replaced
        weighed = ((passage, max(strength_elsewhere(each, passage) for each in questions)) for passage in elsewhere)
        self._elsewhere = {passage: strength for passage, strength in weighed if strength}
        self._strengths: dict[int, list[float]] = {}
        self._rankings: dict[int, Ranking] = {}

    def strength(self, upto: int) -> float:
        """How surely the question needs something from before `upto`: 0 when it is vague or nothing answers it."""
        return max([*self._own_strengths(upto), *self._elsewhere.values()])

    def render(
        self, room: int, focus: Focus, shown: Sequence[Passage], memory: str = ""
    ) -> tuple[str, tuple[Passage, ...]]:
        """Dated, attributed lines from before `focus.upto`, in at most `room` tokens.

        It leaves out what is `shown` already, and what `memory` has word for word.
        """
        strengths = self._own_strengths(upto := focus.upto)
        strength, memory = max(strengths), self._not_to_repeat(memory, focus.upto)
        far, passages = self._from_elsewhere(room // 3 if strength else room, focus, shown, memory)
        if not strength:
            return far, passages
        room -= focus.count(far) + 1 if far else 0
        if upto not in self._rankings:
            self._rankings[upto] = self.ranking(upto, strengths)
        # State memory can cover much of a short archive and little of a long one, so there it is left more room.
        pieces = self._index.pieces_upto(upto)
        archive = int(column(self._index.bytes)[:pieces].sum()) // 4
        an_answer = min(_AN_ANSWER, max(_SHORT_ANSWER, room // 4))
        room = min(room, max(an_answer, int(_MOST_OF_ARCHIVE * archive * min(1, archive / _LONG_ARCHIVE))))
        least = _LEAST_CHANCE * min(1.0, _SHORT_ARCHIVE / pieces) ** (2 * strength**2)
        ranking = self._rankings[upto]
        # Without the best piece, those that rank only for standing beside it are noise.
        is_answered = any(is_in_memory(self._index.text(best), memory) for best in ranking.pieces[:1])
        worthy = ranking.at_least(least, _CLEAR_OVERLAP if strength < _PROBABLE or is_answered else SOME_OVERLAP)
        near, own = Packer(self._index, self._replaced, focus.labels).pack(worthy, room, focus.count, shown, memory)
        return "\n".join(filter(None, [far, near])), passages + own

    def ranking(self, upto: int, shares: list[float]) -> Ranking:
        """`shares` says how much each of the message's questions counts."""
        index, pieces, vectors = self._index, self._index.pieces_upto(upto), self._vectors
        rankings = [
            rank(index, question, pieces, vectors.cosines(question, len(index.part))[:pieces] if vectors else None)
            for question, share in zip(self._questions, shares, strict=True)
            if share
        ]
        return blended(rankings, [share for share in shares if share])

    def _not_to_repeat(self, memory: str, upto: int) -> str:
        """A real question still gets its answer beside it, with speaker and date, unless that is a pin or a rule."""
        if any(question.days or "when" in question.wants for question in self._questions):
            return ""
        if self.strength(upto) < _PROBABLE:
            return memory
        return "\n".join(line for line in memory.split("\n") if split_heading(line)[0] in ("pinned", "rules"))

    def _own_strengths(self, upto: int) -> list[float]:
        if upto not in self._strengths:
            by_meaning = self._vectors is not None
            self._strengths[upto] = [
                strength_of(question, self._index, upto, by_meaning=by_meaning) for question in self._questions
            ]
        return self._strengths[upto]

    def _from_elsewhere(
        self, room: int, focus: Focus, shown: Sequence[Passage], memory: str
    ) -> tuple[str, tuple[Passage, ...]]:
        text, kept = "", list[Passage]()
        seen = {(passage.session, passage.text) for passage in shown}
        for passage in self._elsewhere:
            if (passage.session, passage.text) not in seen and not is_in_memory(passage.text, memory):
                trial = sorted([*kept, passage], key=lambda each: (each.date, each.session, each.turn))
                lines = write(((source_label(each, focus.labels), each) for each in trial), focus.labels)
                if focus.count(lines) <= room:
                    text, kept = lines, trial
        return text, tuple(kept)
