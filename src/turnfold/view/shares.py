"""How the room is shared out. Room is the budget less the system prompt and the tool schemas."""

from dataclasses import dataclass
from functools import cached_property

TIGHT = 2000
"""Below this there is little cache to keep, so a question may take the room and any call may fold."""
TINY = 800
"""Below this memory may fill the room, and even the reply before the newest message has to earn its place."""
_LIKELY, _VERY_LIKELY, _SURE = 0.55, 0.85, 0.95
"""Strengths: how surely a message asks about the past."""
_FEW_PASSAGES = 60


@dataclass(frozen=True)
class Shares:
    room: int

    @property
    def tail(self) -> int:
        """What a fold leaves of the recent messages."""
        return int(max(0.1 * self.room, min(0.15 * self.room, 600)))

    @property
    def exchange(self) -> int:
        """The newest message keeps the reply before it, if both fit in this."""
        return int(0.5 * self.room)

    @cached_property
    def step(self) -> int:
        """A larger model output or result is excerpted."""
        return int(max(0.18 * self.room, min(0.4 * self.room, 1400)))

    @cached_property
    def largest_step(self) -> int:
        """For a step that pictures or reasoning make larger than that. The rest opens the view."""
        return int(0.85 * self.room)

    @property
    def request(self) -> int:
        """For the user's request, while a tool loop works on it."""
        return int(0.5 * self.room)

    @property
    def memory(self) -> int:
        """What the schedule of folds expects memory to take."""
        return int(max(0.14 * self.room, min(0.4 * self.room, 1000)))

    @property
    def memory_limit(self) -> int:
        return min(self.room, max(TINY, self.memory)) if self.room < TIGHT else self.memory

    @property
    def standing_limit(self) -> int:
        """Pins and rules are the last to lose their room, so they may go past memory's share."""
        return max(self.memory_limit, int(0.6 * self.room))

    @property
    def rules_beside_answer(self) -> int:
        """For rules that overflow their share anyway, when the newest message asks about the past."""
        return int(0.15 * self.room)

    @property
    def allowance(self) -> int:
        """For the notes and passages that are set beside user messages between two folds."""
        return int(0.15 * self.room)

    def recall(self, strength: float) -> int:
        """The room that a question deserves, given how surely it asks about the past (0 to 1)."""
        if self.room < TIGHT:
            return int(min(1.0, strength / 0.8) * self.room)
        if strength < _SURE:
            # Several such messages must share the allowance.
            return int(strength * min(0.4 * self.allowance + _FEW_PASSAGES, 1000))
        return int(strength * min(max(0.4 * self.room, 0.75 * TIGHT), 3000))

    def folds_for(self, strength: float, allowance_left: int) -> bool:
        """Whether a question is worth losing the cache for."""
        if self.room < TIGHT:
            return strength >= _LIKELY
        if strength < _SURE:
            return strength >= _VERY_LIKELY and allowance_left < _FEW_PASSAGES
        return self.recall(strength) > 2 * allowance_left
