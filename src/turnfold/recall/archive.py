"""Recall as the rest of turnfold sees it: it follows the log, and answers messages and searches."""

from collections.abc import Sequence
from datetime import date

from turnfold.languages import LABELS
from turnfold.messages import Message
from turnfold.policy import Policy
from turnfold.recall.findings import Findings
from turnfold.recall.index import Index
from turnfold.recall.meaning import Vectors
from turnfold.recall.packing import Packer, Replaced
from turnfold.recall.question import read_questions
from turnfold.recall.ranking import SOME_OVERLAP
from turnfold.records import Passage

_PIECES_PER_HIT = 3
_WORTH_ADDING = 0.2
"""Beside a message's best piece, another is shown if it has this share of the best one's chance."""


class Recall:
    """Plain data: it depends on the messages that it holds, and not on how they arrived."""

    def __init__(self, policy: Policy) -> None:
        self.index = Index()
        self._vectors = Vectors(policy.embedder) if policy.embedder else None

    def extend(self, messages: Sequence[Message]) -> None:
        """Take in the next messages of the log."""
        first_part = len(self.index.parts)
        for message in messages:
            self.index.add(message)
        if self._vectors:
            self._vectors.extend(self.index, first_part)

    def truncate(self, length: int) -> None:
        """Become exactly what the first `length` messages alone would have made."""
        self.index.truncate(length)
        if self._vectors:
            self._vectors.truncate(len(self.index.part))

    def find(self, question: Message, replaced: Replaced, elsewhere: Sequence[Passage] = ()) -> Findings:
        """For the view. `question` is the newest message; `elsewhere` are hits from the user's other sessions."""
        asked = read_questions(question.text, self.index, question.time.date() if question.time else self._last_day())
        return Findings(self.index, self._vectors, asked, replaced, elsewhere)

    def search(self, query: str, replaced: Replaced, limit: int = 10) -> list[Passage]:
        """For an explicit search: the best passages first, one for each message's speech, call or result."""
        index, packer = self.index, Packer(self.index, replaced, LABELS["en"])
        asked = read_questions(query, index, self._last_day())
        findings = Findings(index, self._vectors, asked, replaced, ())
        ranking = findings.ranking(len(index.parts_before) - 1, [1.0] * len(asked)).at_least(0, SOME_OVERLAP)
        by_part: dict[int, dict[int, float]] = {}
        for piece, chance in zip(ranking.pieces.tolist(), ranking.chances.tolist(), strict=True):
            if (kept := by_part.get(index.part[piece])) is None:
                if len(by_part) >= limit:
                    break
                by_part[index.part[piece]] = {piece: chance}
            elif len(kept) < _PIECES_PER_HIT and chance >= _WORTH_ADDING * max(kept.values()):
                kept[piece] = chance
        return [passage for chances in by_part.values() for _, passage in packer.lines(chances)]

    def _last_day(self) -> date | None:
        """There is no clock here, so "yesterday" counts back from the newest timestamp among the last few parts."""
        day = max(self.index.day[-8:], default=0)
        return date.fromordinal(day) if day else None
