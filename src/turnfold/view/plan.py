"""The planner: extends a window with new steps, or folds, sharing the room among memory, recall and the tail."""

from dataclasses import dataclass, replace

from turnfold.collector import collector_paused
from turnfold.languages import language_of
from turnfold.memory.focus import Focus
from turnfold.memory.log import Log
from turnfold.memory.talk import may_have_notes
from turnfold.recall import Findings
from turnfold.text.blocks import aside_block, memory_block
from turnfold.text.sentences import is_question
from turnfold.view.compose import cost, lines, remembered, standing, summary_in
from turnfold.view.present import Presenter
from turnfold.view.schedule import is_request, planned_size, step_limit, tail_start, usual_tail_start
from turnfold.view.shares import TIGHT, TINY, Shares
from turnfold.view.sources import Sources
from turnfold.view.window import LAST_TURNS_ONLY, Shown, Surroundings, Window

_LANGUAGE_SAMPLE = 12
_SUMMARY_PARTS = 25
_WORTH_RECALLING = 30
"""Fewer tokens than this hold no passage."""


@dataclass(frozen=True)
class Planner:
    """Plans the view as it stood when the log had `end` steps."""

    presenter: Presenter
    sources: Sources
    shares: Shares
    around: Surroundings
    end: int

    @property
    def log(self) -> Log:
        return self.presenter.log

    @property
    def length(self) -> int:
        return self.log.steps[self.end - 1].end

    def extend(self, window: Window, start: int) -> Window:
        """Append the steps from `start` on. It folds only if they do not fit, or for a question that is worth it."""
        around, shares = self.around, self.shares
        if around.step_down == LAST_TURNS_ONLY:
            return self.fold()
        if not window.end and (around.pins or around.known):
            return self._unfolded()
        *earlier, newest = (
            self.presenter.step(step, step_limit(self.log, step, shares) if window.folded_at else None)
            for step in self.log.steps[start : self.end]
        )
        before = sum(earlier, window.shown)
        free = shares.room - before.tokens - newest.tokens
        if free < 0:
            return self.fold()
        if (window.folded_at or around.elsewhere) and is_request(self.log, self.log.steps[self.end - 1]):
            findings = self._findings()
            allowance = min(free, shares.allowance - window.aside_tokens)
            strength = findings.strength(window.upto) if findings and window.folded_at else 0.0
            if shares.folds_for(strength, allowance):
                if shares.folds_for(strength, free):
                    return self.fold(findings)
                allowance = free  # Going past the allowance brings a fold nearer, which is cheaper than one now.
            window, newest = self._with_aside(window, newest, findings, allowance if window.folded_at else free)
            if before.tokens + newest.tokens > shares.room:
                return self.fold(findings)
        return replace(window, end=self.length, shown=before + newest)

    @collector_paused()  # Or the many things that a fold weighs and drops would hasten a full collection.
    def fold(self, findings: Findings | None = None) -> Window:
        log, shares = self.log, self.shares
        shortest = tail_start(log, self.end, 0, shares)
        if self.around.step_down == LAST_TURNS_ONLY:
            return self._last_turns(shortest)
        self.sources.seek(self.length)
        findings = findings or self._findings()
        start = self._first_choice_of_tail(shortest, findings)
        window = self._folded(start, findings)
        if start < shortest and (window.dropped_rules or window.shown.tokens > shares.room):
            return self._folded(shortest, findings)
        if self.presenter.codec.policy.fold_every:
            return window
        # What memory did not need goes to the tail.
        tail_size = sum(planned_size(log, step, shares) for step in log.steps[start : self.end])
        spare = min(shares.memory + shares.tail, shares.room) - window.shown.tokens
        spare += self.presenter.codec.count(summary_in(window.memory))
        if spare > shares.tail // 2 and 0 < (longer := tail_start(log, self.end, tail_size + spare, shares)) < start:
            wider = self._folded(longer, findings)
            return wider if wider.shown.tokens <= shares.room and not wider.dropped_rules else window
        return window

    def _unfolded(self) -> Window:
        """A session's first view: its pins and what is known of its user, then the whole log."""
        self.sources.seek(self.length)
        window, focus = Window(self.shares.room, pins=self.around.pins), self._focus(0)
        *earlier, newest = (self.presenter.step(step, None) for step in self.log.steps[: self.end])
        fixed, dropped = standing(self.sources, self.around, self.shares.standing_limit, focus)
        if is_request(self.log, self.log.steps[self.end - 1]):
            window, newest = self._with_aside(window, newest, self._findings(), self.shares.room, fixed)
        body = lines(fixed, remembered(self.sources, self.log, self.around, self.shares.memory, focus))
        window = self._with_memory(replace(window, dropped_rules=dropped), sum(earlier, Shown()) + newest, body, focus)
        return window if window.shown.tokens <= self.shares.room else self.fold()

    def _first_choice_of_tail(self, shortest: int, findings: Findings | None) -> int:
        log, shares = self.log, self.shares
        usual = usual_tail_start(log, self.end, shares)
        if self.presenter.codec.policy.fold_every and shortest:
            return max(usual, shortest - 1) if not log.steps[shortest - 1].leans else shortest
        if shares.room < TIGHT and findings and shares.folds_for(findings.strength(log.steps[shortest].start), 0):
            return shortest
        if shares.room < TINY and usual < shortest:
            previous = log.steps[shortest - 1]
            asks = is_question(log.messages[previous.end - 1].text)
            return shortest - 1 if asks and not previous.leans and previous.tokens <= shares.tail else shortest
        return usual

    def _folded(self, start: int, findings: Findings | None) -> Window:
        shares, focus = self.shares, self._focus(self.log.steps[start].start)
        earlier, newest = self._tail(start)
        if earlier.held and earlier.entries[0] == earlier.held[0]:
            focus = replace(focus, held=earlier.held[0])
        blank = Window(shares.room, upto=focus.upto, folded_at=self.length, pins=self.around.pins)
        frame = cost(memory_block("", self.log.messages[focus.upto].turn, focus.language), focus) + 4
        free = shares.room - earlier.tokens - newest.tokens - frame
        while True:
            window, last = blank, newest
            fixed, dropped = standing(self.sources, self.around, min(free, shares.standing_limit), focus)
            if dropped and shares.room < TIGHT and findings and shares.folds_for(findings.strength(focus.upto), 0):
                # Rules too many for their share would otherwise leave a question no room for its answer.
                limit = shares.rules_beside_answer + sum(cost(pin, focus) for pin in self.around.pins)
                fixed, dropped = standing(self.sources, self.around, min(free, shares.standing_limit, limit), focus)
            left = free - cost(fixed, focus)
            if findings:
                window, last = self._with_aside(window, newest, findings, left, fixed, at_fold=True)
                left -= last.tokens - newest.tokens
            room = min(left, shares.memory_limit - frame - cost(fixed, focus))
            spare = min(left - room, shares.room // _SUMMARY_PARTS)
            body = lines(
                fixed, remembered(self.sources, self.log, self.around, room, replace(focus, said=fixed), spare)
            )
            window = self._with_memory(replace(window, dropped_rules=dropped), earlier + last, body, focus)
            # Parts counted alone can cost a little more once they are joined.
            excess = window.shown.tokens - shares.room
            if excess <= 0 or free <= 0:
                return window
            free -= excess + 1

    def _tail(self, start: int) -> tuple[Shown, Shown]:
        """The kept steps before the newest, led by the request that a tool loop is working on; and the newest."""
        log, shares, present, kept = self.log, self.shares, self.presenter.step, self.log.steps[start : self.end]
        *steps, newest = (present(step, step_limit(log, step, shares), after_fold=True) for step in kept)
        if steps and all(step.leans for step in kept[1:]) and sum(steps, newest).tokens > shares.largest_step:
            # Steps that cannot be parted have to share the room.
            *steps, newest = (present(step, shares.largest_step // len(kept), after_fold=True) for step in kept)
        earlier = sum(steps, Shown())
        request = next(iter(log.latest_requests(self.end, 1)), start)
        if request < start:
            free = shares.room - earlier.tokens - newest.tokens
            held = self.presenter.held(log.steps[request], min(shares.request, free))
            earlier = held + earlier if held.tokens <= free else earlier
        return earlier, newest

    def _last_turns(self, shortest: int) -> Window:
        log, shares = self.log, self.shares
        start = tail_start(log, self.end, shares.room - shares.tail, shares)
        oldest = log.messages[self.length - 1].turn - 2
        while start < shortest and (log.messages[log.steps[start].end - 1].turn < oldest or log.steps[start].leans):
            start += 1
        for first in (start, shortest):
            earlier, newest = self._tail(first)
            focus = self._focus(log.steps[first].start)
            window = Window(shares.room, upto=focus.upto, folded_at=self.length, pins=self.around.pins)
            window = replace(window, step_down=LAST_TURNS_ONLY)
            window = self._with_memory(window, earlier + newest, "", focus)
            if window.shown.tokens <= shares.room:
                break
        return window

    def _with_memory(self, window: Window, shown: Shown, body: str, focus: Focus) -> Window:
        memory = ""
        if body:
            memory = memory_block(body, self.log.messages[focus.upto - 1].turn if focus.upto else 0, focus.language)
        if memory or (focus.upto and not self.presenter.opens_with_user(shown)):
            # Several providers refuse a history that opens with anything but a user message.
            shown = self.presenter.with_memory(shown, memory or focus.labels["omitted"])
        return replace(window, end=self.length, shown=shown, memory=memory)

    def _with_aside(
        self,
        window: Window,
        newest: Shown,
        findings: Findings | None,
        room: int,
        fixed: str = "",
        *,
        at_fold: bool = False,
    ) -> tuple[Window, Shown]:
        """Set what a user's message corrects, and the passages that it calls for, beside it.

        `fixed` is the pins and rules of a memory that is still to be written.
        """
        strength = findings.strength(window.upto) if findings else 0.0
        message = self.log.messages[self.length - 1]
        has_notes = bool(window.memory) and may_have_notes(message, window.memory, self.length - window.upto)
        if not strength and not has_notes:
            return window, newest
        focus = self._focus(window.upto)
        note = lines(*self.sources.talk.notes(message, focus, window.memory)) if has_notes else ""
        recalled, passages = "", window.recalled[:0]
        room = min(room, self.shares.recall(strength))
        if findings and room >= _WORTH_RECALLING:
            room -= cost(aside_block(note, focus.language), focus)
            recalled, passages = findings.render(room, focus, window.recalled, window.memory or fixed)
        if not note and not recalled:
            return window, newest
        beside = self.presenter.prefixed(newest, aside_block(lines(recalled, note), focus.language))
        spent = 0 if at_fold else beside.tokens - newest.tokens
        return replace(window, recalled=window.recalled + passages, aside_tokens=window.aside_tokens + spent), beside

    def _findings(self) -> Findings | None:
        step = self.log.steps[self.end - 1]
        if not is_request(self.log, step):
            return None
        self.sources.seek(self.length)
        if not self.presenter.codec.policy.uses("recall"):
            return None
        question = self.log.messages[step.start]
        is_live = self.end == len(self.log.steps)
        if self.around.knows_all_sent and not is_live:
            return None
        elsewhere = self.around.elsewhere(question) if self.around.elsewhere and is_live else []
        return self.sources.recall.find(question, self.sources.replaced_values, elsewhere)

    def _focus(self, upto: int) -> Focus:
        messages, codec = self.log.messages, self.presenter.codec
        requests = [messages[self.log.steps[at].start] for at in self.log.latest_requests(self.end, _LANGUAGE_SAMPLE)]
        language = codec.policy.language or language_of(message.text for message in requests)
        request = requests[0] if requests else None
        return Focus(upto, messages[upto : self.length], language, codec.count, codec.policy, request)
