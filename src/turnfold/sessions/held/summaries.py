"""A session's summaries: models at work in the background, and what they and the step-downs bring to a view."""

import logging
from dataclasses import dataclass, replace
from threading import Condition, Thread
from typing import TYPE_CHECKING

from turnfold.errors import StoreError
from turnfold.formats.decode import plain
from turnfold.messages import Raw
from turnfold.pipeline.summaries import CONTEXT_MESSAGES, built_in, current, lines_of, offered, turn_start, turns_of
from turnfold.sessions.held.draft import Draft
from turnfold.sessions.held.live import Live
from turnfold.sessions.held.rendered import Written
from turnfold.sessions.log.facts import facts_of
from turnfold.stores.base import Key
from turnfold.summarize.engine import Engine
from turnfold.summarize.points import RING_TURNS, Point
from turnfold.summarize.steps import NO_CONSOLIDATION, NO_MODELS
from turnfold.summarize.topics import Topic, topic_tree
from turnfold.view.window import Surroundings

if TYPE_CHECKING:
    from turnfold.sessions.held.pool import Pool

_EVERY_TURNS = 3
_ROUNDS_KEPT = 12
_THREADS = 2
_MOST_WAITING = 1000

_log = logging.getLogger("turnfold")


@dataclass(frozen=True, slots=True)
class Summary:
    recent: list[Raw]
    """The messages of the last ten turns, as they were added."""
    points: list[Point]
    """The rolling summary, masked and oldest first."""


class Summaries:
    """One for each pool. Its threads start when there is work, and end when there is none."""

    def __init__(self, pool: "Pool") -> None:
        self._pool, self.engine = pool, Engine(pool.policy)
        self._changed = Condition()
        self._waiting: dict[Key, None] = {}
        self._running: set[Key] = set()
        self._threads, self._is_closed = 0, False

    def notice(self, live: Live) -> None:
        """Called after each commit. It never waits for a model."""
        if not live.policy.names_summary_model:
            return
        if self.engine.governor.step().level >= NO_MODELS:
            self.engine.release()
        elif _is_due(live) and not self._deferred(live.key):
            with self._changed:
                if len(self._waiting) < _MOST_WAITING and not self._is_closed:
                    self._waiting[live.key] = None
                if self._threads < _THREADS and self._waiting.keys() - self._running:
                    self._threads += 1
                    Thread(target=self._work, name="turnfold-summaries", daemon=True).start()

    def stepped(self, around: Surroundings) -> Surroundings:
        """With the present step down. The summary is added only for a fold, by `for_fold`."""
        level, reason = self.engine.governor.step()
        reason = "; ".join(filter(None, [around.step_down_reason, reason]))
        return replace(around, step_down=level, step_down_reason=reason) if level else around

    def for_fold(self, live: Live, around: Surroundings, upto: int) -> Surroundings:
        if not live.rendered.written or not live.policy.names_summary_model:
            return around
        conversation = live.transcript.thread.conversation()
        return replace(around, summary=offered(_points(live), conversation, upto, around.step_down))

    def summary(self, live: Live) -> Summary:
        thread = live.transcript.thread
        conversation = thread.conversation()
        points = built_in(conversation) + current(_points(live), conversation)
        recent = thread.path[turn_start(conversation, RING_TURNS) :]
        return Summary([plain(node.raw) for node in recent], sorted(points, key=lambda point: point.message))

    def topics(self, live: Live) -> list[Topic]:
        if self.engine.governor.step().level >= NO_CONSOLIDATION:
            return []
        conversation, facts = live.transcript.thread.conversation(), facts_of(live.key, live.transcript.thread)
        return topic_tree(facts, turns_of(conversation), current(_points(live), conversation))

    def wait(self, seconds: float | None) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: not self._waiting and not self._running, seconds)

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._waiting.clear()
        self.engine.release()

    def _work(self) -> None:
        while key := self._next():
            try:
                self.update(key)
            except StoreError as error:
                _log.warning("a summary was not stored: %s", error)
            except Exception as error:
                # Nobody waits for this thread, so a fault has to show as a step down. Its text may quote the user.
                self.engine.governor.failed(f"a summary failed with {type(error).__name__}")
            finally:
                with self._changed:
                    self._running.remove(key)
                    self._changed.notify_all()

    def _next(self) -> Key | None:
        with self._changed:
            key = next((key for key in self._waiting if key not in self._running), None)
            if key:
                del self._waiting[key]
                self._running.add(key)
            else:
                self._threads -= 1
            return key

    def _deferred(self, key: Key) -> bool:
        try:
            return self._pool.store.defer_summary(key)
        except StoreError:
            return True  # The commit stands, so its call must not fail. The next one asks again.

    def update(self, key: Key) -> None:
        """One round. Its commit is noticed like any other, which brings on the next."""
        with self._pool.reading(key) as live:
            if not live.position or not _is_due(live):
                return
            thread, done, epoch = live.transcript.thread, _on_branch(live), live.position.epoch
            messages, nodes = thread.conversation().log.messages[-CONTEXT_MESSAGES:], thread.path[-CONTEXT_MESSAGES:]
            previous, secrets = _points(live), set(live.transcript.secrets)
        # The session is free while the model works.
        start, stop = done[-1].end if done else 0, messages[-1].index + 1
        result = self.engine.round(lines_of(messages, secrets), start, stop, previous)
        if result is None or self._is_closed:
            return
        written = Written(result.end, nodes[result.end - 1 - messages[0].index].number, result.points)

        def store(draft: Draft) -> None:
            # An erasure changes the epoch; a branch or another replica's round changes the rest.
            position, rounds = draft.live.position, _on_branch(draft.live)
            if position and position.epoch == epoch and rounds == done and _holds(draft.live, written):
                kept = [each for each in rounds if each.points][1 - _ROUNDS_KEPT :]
                draft.rendered = replace(draft.rendered, written=(*kept, written))

        self._pool.write(key, store)


def _is_due(live: Live) -> bool:
    messages, done = live.transcript.thread.conversation().log.messages, _on_branch(live)
    return bool(messages) and messages[-1].turn - (messages[done[-1].end - 1].turn if done else 0) >= _EVERY_TURNS


def _on_branch(live: Live) -> list[Written]:
    return [written for written in live.rendered.written if _holds(live, written)]


def _holds(live: Live, written: Written) -> bool:
    path = live.transcript.thread.path
    return written.end <= len(path) and path[written.end - 1].number == written.tip


def _points(live: Live) -> list[Point]:
    return [point for written in _on_branch(live) for point in written.points]
