"""One conversation's derived state. It does no I/O and reads no clock; `compress` and sessions both drive it."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from turnfold.errors import BudgetError, InputError
from turnfold.formats.base import copied
from turnfold.formats.decode import LIST_TOKENS, Codec
from turnfold.memory.focus import Focus
from turnfold.memory.log import Log
from turnfold.messages import Message
from turnfold.recall.tool import declares_recall_tool
from turnfold.records import Fact, Passage, Report, View
from turnfold.view.plan import Planner
from turnfold.view.present import Presenter
from turnfold.view.schedule import Schedule
from turnfold.view.shares import Shares
from turnfold.view.sources import Sources
from turnfold.view.window import LAST_TURNS_ONLY, Shown, Surroundings, Window

_WINDOWS_KEPT = 8
_ALONE = Surroundings()


@dataclass(frozen=True, slots=True)
class Frame:
    """All of a request that is not the log."""

    budget: int
    fixed: int
    """The tokens of the system prompt and the tool schemas."""
    has_recall_tool: bool

    @classmethod
    def of(cls, codec: Codec, budget: int, head: Sequence[Message], system: Any = None, tools: Any = None) -> "Frame":
        """`head` is the list's leading system messages."""
        if isinstance(budget, bool) or not hasattr(budget, "__index__") or budget <= 0:
            raise InputError(f"the budget must be a whole number of tokens above zero, not {budget!r}")
        fixed = codec.overhead(system, tools) + sum(message.tokens for message in head)
        if fixed > budget:
            given = [name for name, part in (("the system prompt", head or system), ("the tools", tools)) if part]
            raise BudgetError(" and ".join(given) or "an empty request", fixed, budget)
        return cls(int(budget), fixed, bool(tools) and declares_recall_tool(tools))

    @property
    def room(self) -> int:
        return self.budget - self.fixed


class Conversation:
    """Not safe across threads: its owner lends it to one caller at a time."""

    def __init__(self, codec: Codec) -> None:
        self.codec = codec
        self.log = Log(codec.wire)
        self._sources = Sources(self.log, codec.policy)
        self._shape = (0, False)
        self._schedule = Schedule(self.log, Shares(0), None)
        self._windows: list[Window] = []
        self._last_held: dict[tuple[int, int], Shown] = {}

    def extend(self, messages: Iterable[Message]) -> None:
        """Append to the log, which does not hold the leading system messages."""
        for message in messages:
            self.log.append(message)

    def truncate(self, length: int) -> None:
        if length < len(self.log.messages):
            self._sources.seek(min(length, self._sources.length))
            self.log.truncate(length)
            self._schedule.truncate(max(len(self.log.steps) - 1, 0))
            self._windows = [window for window in self._windows if window.end <= length]
            self._last_held.clear()

    def settle(self) -> None:
        """Analyse every message now, and not when a view first needs it."""
        self._sources.read_all()

    def facts(self, length: int | None = None, since: int = 0) -> list[Fact]:
        """Oldest first, replaced ones included; with `length`, as they stood after that many messages.

        `since` leaves out those of the messages before that index.
        """
        self._sources.seek(len(self.log.messages) if length is None else length)
        facts = self._sources.talk.facts(since) + self._sources.work.facts(since)
        return sorted(facts, key=lambda fact: fact.message)

    def rules(self, upto: int) -> list[Fact]:
        """The rules from the messages before `upto` that still stand, at a cost that the log's length does not set."""
        self._sources.seek(len(self.log.messages))
        return self._sources.talk.rules(Focus(upto, (), "en", self.codec.count, self.codec.policy))

    def search(self, query: str, limit: int = 10) -> list[Passage]:
        self._sources.seek(len(self.log.messages))
        return self._sources.recall.search(query, self._sources.replaced_values, limit)

    def window(self, frame: Frame, around: Surroundings = _ALONE, stored: Window | None = None) -> Window:
        """The view of the whole log. `stored` is the last one sent, for a caller whose surroundings can change."""
        log, end = self.log, len(self.log.steps)
        untouched = not (around.pins or around.known or around.elsewhere or around.step_down == LAST_TURNS_ONLY)
        fits = log.tokens <= frame.room
        if not end or (fits and untouched and not self.codec.policy.fold_every and not (stored and stored.folded_at)):
            return Window(frame.room, len(log.messages), shown=Shown(tuple(range(len(log.messages))), log.tokens))
        if self._shape != (frame.room, frame.has_recall_tool):
            self._shape, self._windows, self._last_held = (frame.room, frame.has_recall_tool), [], {}
            self._schedule = Schedule(log, Shares(frame.room), self.codec.policy.fold_every)
        if stored or around is not _ALONE:
            self._windows = [stored] if stored and self._can_resume(stored, frame, around) else []
        window = self._replay(frame, around)
        if window.shown.tokens > frame.room:
            what = "the least that can be shown of the newest message"
            if frame.fixed > LIST_TOKENS:
                what += f", with {frame.fixed} of system prompt and tools"
            raise BudgetError(what, frame.fixed + window.shown.tokens, frame.budget)
        return window

    def view(
        self,
        window: Window,
        frame: Frame,
        head: Sequence[Any],
        given: Callable[[int], Any],
        around: Surroundings = _ALONE,
    ) -> View:
        """Encode a window. `given(i)` is what to send for the log's message `i` where it is untouched."""
        offset, shown = len(head), window.shown
        report = Report(
            budget=frame.budget,
            tokens_before=frame.fixed + self.log.tokens,
            tokens_after=frame.fixed + shown.tokens,
            format=self.codec.wire.name,
            folded=range(offset, offset + window.upto),
            held=offset + shown.held[0] if shown.held else None,
            fresh_fold=0 < window.folded_at == window.end,
            excerpted=tuple(offset + at for at in shown.excerpted),
            repaired=tuple(offset + at for at in shown.repaired),
            memory=window.memory,
            recalled=window.recalled,
            dropped_rules=window.dropped_rules,
            step_down=around.step_down,
            step_down_reason=around.step_down_reason,
        )
        body = [given(entry) if isinstance(entry, int) else copied(entry) for entry in shown.entries]
        return View([*head, *body], report)

    def resumable(self, window: Window) -> Window | None:
        """What to store of the window just made: itself, or the one before it if the model was not to be called."""
        if self.log.steps and self.log.steps[-1].awaits_model:
            return window
        return self._windows[-1] if self._windows and self._windows[-1].room == window.room else None

    def _steps_in(self, length: int) -> int:
        return bisect_right(self.log.steps, length, key=lambda step: step.end)

    def _can_resume(self, window: Window, frame: Frame, around: Surroundings) -> bool:
        last = self.log.steps[self._steps_in(window.end) - 1]
        if window.room != frame.room or last.end != window.end or not last.awaits_model:
            return False
        return window.pins == around.pins and bool(window.step_down) == (around.step_down == LAST_TURNS_ONLY)

    def _replay(self, frame: Frame, around: Surroundings) -> Window:
        """Go from the last regular fold, or a later window, through each point where the model was called."""
        steps, shares = self.log.steps, Shares(frame.room)
        presenter = Presenter(self.log, self.codec, frame.has_recall_tool, self._last_held)
        closed = len(steps) if steps[-1].awaits_model else len(steps) - 1
        fold = self._schedule.last_fold(closed)
        window = self._windows[-1] if self._windows else Window(frame.room)
        done = self._steps_in(window.end)
        if done < fold:
            window, done = Planner(presenter, self._sources, shares, around, fold).fold(), fold
            self._windows.append(window)
        for end in range(done + 1, len(steps) + 1):
            if steps[end - 1].awaits_model or end == len(steps):
                window, done = Planner(presenter, self._sources, shares, around, end).extend(window, done), end
                if end <= closed:
                    self._windows.append(window)
        del self._windows[:-_WINDOWS_KEPT]
        return window
