"""What the planner asks of the memory of tool loops."""

from collections.abc import Sequence

from turnfold.memory.focus import Focus
from turnfold.memory.work.choosing.ranking import ranked
from turnfold.memory.work.choosing.scene import Scene
from turnfold.memory.work.currency import Currency
from turnfold.memory.work.facts import facts
from turnfold.memory.work.ledger import Ledger
from turnfold.memory.work.state import values
from turnfold.memory.work.steps import Step
from turnfold.memory.work.writing.layout import Layout
from turnfold.messages import Message
from turnfold.policy import Policy
from turnfold.records import Fact

_MOST_SEQUELS = 8


class Work:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._ledger = Ledger()

    def extend(self, messages: Sequence[Message]) -> None:
        """Take in the next messages of the log."""
        self._ledger.extend(messages)

    def truncate(self, length: int) -> None:
        """Become exactly what the first `length` messages alone would have made."""
        self._ledger.truncate(length)

    def render(self, room: int, focus: Focus) -> str:
        """Lines of memory for the steps before `focus.upto`, in at most `room` tokens."""
        if room <= 0 or not (self._ledger.steps_before(focus.upto) or self._ledger.carriers):
            return ""
        scene = Scene(self._ledger, room, focus)
        bundles = ranked(scene, room)
        # What a piece costs depends on its neighbours, so the longest run of bundles that fits is searched for.
        best, fits, overflows = "", 0, len(bundles) + 1
        while overflows - fits > 1 + fits // 100:
            taken = (fits + overflows) // 2
            text = Layout(scene, {piece for bundle in bundles[:taken] for piece in bundle}, focus).text()
            if focus.count(text) <= room:
                best, fits = text, taken
            else:
                overflows = taken
        return best

    def replaced_values(self, index: int) -> list[str]:
        """The values in one message's results to which a later step gave another."""
        found = []
        for step in self._ledger.answered_by(index):
            if step.reading.is_state and (sequels := self._ledger.sequels(step, _MOST_SEQUELS)):
                currency = Currency([step, *sequels])
                restated = {newer: _fields(newer) for newer in set(currency.replaced.values())}
                for piece in (value.piece for value in values(step)):
                    if (newer := currency.replaced.get(piece)) and (piece.key, piece.text) not in restated[newer]:
                        found.append(piece.text)
        return found

    def facts(self, since: int = 0) -> list[Fact]:
        """Actions, and state from arguments and results, oldest first, replaced ones included."""
        return facts(self._ledger.steps[self._ledger.steps_before(since) :], self._policy)


def _fields(step: Step) -> set[tuple[str, str]]:
    return {(value.piece.key, value.piece.text) for value in (*values(step), *values(step, of_arguments=True))}
