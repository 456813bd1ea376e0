"""What the conversation is about just now: how warm each name is, from the request, the tail and the recent talk."""

import math

from turnfold.memory.focus import Focus
from turnfold.memory.work.ledger import Ledger
from turnfold.memory.work.pieces import Piece, mentions_in
from turnfold.text.terms import terms

_RECENT_MESSAGES = 30
_HALF_LIFE = 6
_BY_ROLE = {"user": 1.2, "assistant": 1.0, "tool": 0.15, "system": 0.0}
_REQUEST = 0.6


class Attention:
    def __init__(self, ledger: Ledger, focus: Focus) -> None:
        self.heat: dict[str, float] = {}
        self.in_view = set(mentions_in(focus.said))
        recent = ledger.messages[-_RECENT_MESSAGES:]
        for age, message in enumerate(reversed(recent)):
            weight = _BY_ROLE[message.role] / (1 + age / _HALF_LIFE)
            mentions = ledger.mentions(message)
            self._warm(mentions, weight * _pointedness(mentions))
            if message.index >= focus.upto:
                self.in_view.update(mentions)
        if focus.request:
            asked = ledger.mentions(focus.request)
            self._warm(asked, max(_REQUEST, 1.2 * _pointedness(asked)))
        asking = [message for message in (focus.request, *recent[-3:]) if message]
        self._topics = {term for message in asking for term in terms(message.text[:1000])}

    def warmth(self, words: tuple[str, ...]) -> float:
        """How far all of a value was mentioned, from 0 to 1."""
        if self.heat.keys().isdisjoint(words):
            return 0.0
        return sum(min(self.heat.get(word, 0.0), 1.0) for word in words) / len(words)

    def asks_about(self, piece: Piece) -> bool:
        return not self._topics.isdisjoint(piece.topic)

    def _warm(self, words: tuple[str, ...], weight: float) -> None:
        for word in words:
            known = self.heat.get(word, 0.0)
            self.heat[word] = max(known, weight) + 0.3 * min(known, weight)


def _pointedness(mentions: tuple[str, ...]) -> float:
    """A message that lists ten options says less about each than one that names a single one."""
    return min(1.0, math.sqrt(25 / max(len(mentions), 1)))
