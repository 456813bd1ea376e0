"""The steps in order, with the indexes that let a fold reach old ones without walking them all."""

from bisect import bisect_left
from collections.abc import Sequence

from turnfold.memory.work.pieces import Piece, mentions_in, symbols_in, unique
from turnfold.memory.work.reading.calls import read_call
from turnfold.memory.work.reading.findings import remarks
from turnfold.memory.work.reading.outcomes import read_result
from turnfold.memory.work.steps import Step
from turnfold.messages import Message

_READ_OF_A_TEXT = 3000
_READ_OF_A_RESULT = 600


class Ledger:
    def __init__(self) -> None:
        self.messages: list[Message] = []
        self.steps: list[Step] = []
        self.by_name: dict[str, list[Step]] = {}
        """The steps whose arguments hold an identifier or a path."""
        self.by_file: dict[str, list[Step]] = {}
        self.by_call: dict[str, list[Step]] = {}
        self.refusals: list[Step] = []
        """The steps whose short result was a failure, in the order of their results."""
        self.first_changes: list[tuple[str, Step]] = []
        self.carriers: list[Message] = []
        """The messages that open with a memory block."""
        self.changed: set[str] = set()
        self._by_id: dict[str, list[Step]] = {}
        self._remarks: dict[int, tuple[Piece, ...]] = {}
        self._mentions: dict[int, tuple[str, ...]] = {}
        self._answered: dict[int, list[Step]] = {}

    def extend(self, messages: Sequence[Message]) -> None:
        for message in messages:
            self.messages.append(message)
            if message.carried:
                self.carriers.append(message)
            for call in message.calls:
                self._add(Step(len(self.steps), message, call, read_call(call)))
            for result in message.results:
                namesakes = reversed(self._by_id.get(result.call_id, ()))
                if result.call and (
                    step := next((s for s in namesakes if s.call == result.call and not s.result), None)
                ):
                    self._answered.setdefault(message.index, []).append(step)
                    step.answered(result, message)
                    if len(result.text) <= _READ_OF_A_RESULT and read_result(result, step.request).failed:
                        self.refusals.append(step)

    def truncate(self, length: int) -> None:
        while self.refusals and (answer := self.refusals[-1].answer) and answer.index >= length:
            self.refusals.pop()
        while self.steps and self.steps[-1].message.index >= length:
            self._remove(self.steps.pop())
        for index in range(length, len(self.messages)):
            for step in self._answered.pop(index, ()):
                step.answered(None, None)
            self._remarks.pop(index, None)
            self._mentions.pop(index, None)
        while self.carriers and self.carriers[-1].index >= length:
            self.carriers.pop()
        del self.messages[length:]

    def steps_before(self, index: int) -> int:
        return bisect_left(self.steps, index, key=lambda step: step.message.index)

    def answered_by(self, index: int) -> list[Step]:
        return self._answered.get(index, [])

    def sequels(self, step: Step, most: int) -> list[Step]:
        """The latest steps after this one that share an identifier or a path with it, or repeat it, oldest first."""
        related = {other for index, keys in self._keys(step) for key in keys for other in index[key][-most:]}
        return sorted((other for other in related if other.number > step.number), key=lambda s: s.number)[-most:]

    def remarks(self, message: Message) -> tuple[Piece, ...]:
        if message.index not in self._remarks:
            self._remarks[message.index] = remarks(message.text)
        return self._remarks[message.index]

    def mentions(self, message: Message) -> tuple[str, ...]:
        """The names in what a message says, in its arguments, and at the start of its results."""
        if message.index not in self._mentions:
            texts = [
                message.text[:_READ_OF_A_TEXT],
                *(call.arguments[:_READ_OF_A_TEXT].replace("\\n", " ") for call in message.calls),
                *(result.text[:_READ_OF_A_RESULT] for result in message.results),
            ]
            self._mentions[message.index] = mentions_in("\n".join(texts))
        return self._mentions[message.index]

    def _add(self, step: Step) -> None:
        self.steps.append(step)
        self._by_id.setdefault(step.call.id, []).append(step)
        for index, keys in self._keys(step):
            for key in keys:
                index.setdefault(key, []).append(step)
        for touch in step.request.touches:
            if touch.verb != "read" and touch.path not in self.changed:
                self.changed.add(touch.path)
                self.first_changes.append((touch.path, step))

    def _remove(self, step: Step) -> None:
        for index, keys in [*self._keys(step), (self._by_id, (step.call.id,))]:
            for key in keys:
                index[key].pop()
                if not index[key]:
                    del index[key]
        while self.first_changes and self.first_changes[-1][1] is step:
            self.changed.remove(self.first_changes.pop()[0])

    def _keys(self, step: Step) -> list[tuple[dict[str, list[Step]], tuple[str, ...]]]:
        values = (value[:200] for value in step.request.arguments.values() if isinstance(value, str))
        text = " ".join([step.request.command[:200], *values])[:600]
        numbers = (word for word in text.split() if word.isdigit() and len(word) > 3)
        names = unique(name.lower() for name in (*symbols_in(text), *numbers))
        paths = unique(touch.path for touch in step.request.touches)
        return [(self.by_name, names), (self.by_file, paths), (self.by_call, (step.signature,))]
