"""Shows one step: repaired if it arrived imperfect, stripped of stale thinking, and excerpted to a limit."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice

from turnfold.formats.base import SMALLEST_EXCERPT, Editable
from turnfold.formats.decode import Codec, encodable
from turnfold.memory.log import Log, Step
from turnfold.messages import Message, Raw
from turnfold.recall.tool import is_recalled
from turnfold.text.blocks import aside_block, quote
from turnfold.view.excerpt import excerpt, excerpt_arguments, sought_in
from turnfold.view.window import Entry, Shown

_WORTH_CACHING = 256
_ORPHAN = "[tool result, its call not recorded] "


@dataclass(frozen=True)
class Presenter:
    log: Log
    codec: Codec
    has_recall_tool: bool
    last_held: dict[tuple[int, int], Shown]
    """By its place and limit. Each fold of a tool loop shows it again, and excerpting a long paste is slow."""

    def step(self, step: Step, limit: int | None, *, after_fold: bool = False) -> Shown:
        """`after_fold` is for a step that was there before the fold, and so lost the prefix that signed it."""
        messages = self.log.of(step)
        raws, repaired = self._repaired(step, messages)
        if after_fold and not self.codec.policy.keep_thinking:
            raws = [kept for raw in raws if (kept := self.codec.wire.without_thinking(raw))]
        # A model cannot answer about a picture that the user has just sent and it was not shown.
        shown = self._within(limit, raws, messages, may_lighten=messages[0].role != "user")
        return replace(shown, repaired=repaired) if repaired else shown

    def held(self, step: Step, limit: int) -> Shown:
        """A request from before the fold. Memory has taken in any blocks that an earlier view put before it."""
        if (key := (step.start, limit)) not in self.last_held:
            messages = self.log.of(step)
            raws = [self.codec.wire.unprefixed(raw) for raw in self._repaired(step, messages)[0]]
            self.last_held.clear()
            self.last_held[key] = replace(self._within(limit, raws, messages, may_lighten=True), held=(step.start,))
        return self.last_held[key]

    def prefixed(self, shown: Shown, text: str) -> Shown:
        """Put `text` first, inside the opening user message if there is one: some templates refuse two in a row."""
        first, rest, tokens = self.codec.wire.user_message(text), shown.entries, shown.tokens
        if self.opens_with_user(shown):
            raw = self._raw(rest[0])
            first, rest, tokens = self.codec.wire.prefixed(raw, text), rest[1:], tokens - self.codec.size(raw)
        return replace(shown, entries=(first, *rest), tokens=tokens + self.codec.size(first))

    def with_memory(self, shown: Shown, memory: str) -> Shown:
        """Memory comes first, unless a long request is held: left first and untouched, that stays cached."""
        if not shown.held or not self._stands_alone(self._raw(shown.entries[0]), shown.held[0]):
            return self.prefixed(shown, memory)
        (request, *rest), own = shown.entries, self.codec.wire.user_message(memory)
        return replace(shown, entries=(request, own, *rest), tokens=shown.tokens + self.codec.size(own))

    def opens_with_user(self, shown: Shown) -> bool:
        return bool(shown.entries) and self.codec.wire.role(self._raw(shown.entries[0])) == "user"

    def _stands_alone(self, request: Raw, index: int) -> bool:
        if self.codec.size(request) < _WORTH_CACHING:
            return False
        if (alternate := self.codec.policy.alternate_roles) is not None:
            return not alternate
        calls = (call.id for message in islice(self.log.messages, index, None) for call in message.calls)
        return self.codec.wire.takes_two_user_messages(next(calls, ""))

    def _raw(self, entry: Entry) -> Raw:
        return self.log.messages[entry].raw if isinstance(entry, int) else entry

    def _within(self, limit: int | None, raws: list[Raw], messages: list[Message], *, may_lighten: bool) -> Shown:
        whole = self._shown(raws, messages)
        if limit is None or whole.tokens <= limit:
            return whole
        wire = self.codec.wire
        cut = self._excerpted(raws, messages, whole.tokens - limit)
        shown = self._shown(cut, messages)
        if may_lighten and shown.tokens > limit:
            # No excerpt is short enough: what is too large is pictures, files or reasoning.
            lighter = wire.after_edit([wire.without_attachments(raw) for raw in raws])
            if (tokens := self._shown(lighter, messages).tokens) < whole.tokens:
                cut = self._excerpted(lighter, messages, tokens - limit) if tokens > limit else lighter
                shown = self._shown(cut, messages)
        if cut == raws:
            return shown
        whole_ones = set(map(id, cut))
        return replace(shown, excerpted=tuple(m.index for m in messages if id(m.raw) not in whole_ones))

    def _shown(self, raws: list[Raw], messages: list[Message]) -> Shown:
        originals = {id(message.raw): message for message in messages}
        entries = tuple(originals[id(raw)].index if id(raw) in originals else raw for raw in raws)
        sizes = (self.log.messages[e].tokens if isinstance(e, int) else self.codec.size(e) for e in entries)
        return Shown(entries, sum(sizes))

    def _repaired(self, step: Step, messages: list[Message]) -> tuple[list[Raw], tuple[int, ...]]:
        wire, raws, repaired = self.codec.wire, [], []
        for message in messages:
            if orphans := [result for result in message.results if result.call is None]:
                # As a block, it is not taken for the user's own words.
                label = aside_block("\n".join(_ORPHAN + quote(result.text) for result in orphans), "en")
                raws.append(wire.disowned(message.raw, [result.call_id for result in orphans], label))
                repaired.append(message.index)
            else:
                raws.append(message.raw)
        # The newest step's results may be on their way.
        if step.waiting and (step.awaits_model or step is not self.log.steps[-1]):
            raws = wire.answered(raws, [call.id for call in step.waiting])
            repaired.append(step.start)
        return raws, tuple(sorted(set(repaired)))

    def _excerpted(self, raws: list[Raw], messages: list[Message], excess: int) -> list[Raw]:
        wire, count = self.codec.wire, self.codec.count
        parts = [part for raw in raws for part in wire.parts(raw) if part.holder is not None]
        sizes = {part.text: count(part.text) for part in parts}
        floors = [SMALLEST_EXCERPT[part.kind] for part in parts]
        level = _water_level([sizes[part.text] for part in parts], floors, excess)
        sought = sought_in(" ".join(call.arguments[:500] for message in messages for call in message.calls))

        def edit(kind: Editable, text: str, raw: Raw) -> str:
            limit = max(level, SMALLEST_EXCERPT[kind])
            if sizes[text] <= limit:
                return text
            if kind == "call":
                return excerpt_arguments(encodable(text), limit, count)
            return excerpt(encodable(text), limit, count, sought=sought, ref=self._ref(text, raw, messages))

        edited = [wire.rewrite(raw, partial(edit, raw=raw)) for raw in raws]
        cut = [raw if new == raw else new for raw, new in zip(raws, edited, strict=True)]
        output_edited = any(
            new is not raw and wire.role(raw) == "assistant" for raw, new in zip(raws, cut, strict=True)
        )
        return wire.after_edit(cut) if output_edited else cut

    def _ref(self, text: str, raw: Raw, messages: list[Message]) -> str:
        """The handle by which the rest of `text` can be read. A page of the archive gets none: it has its own."""
        if not self.has_recall_tool:
            return ""
        whole = encodable(text)
        same = (message for message in messages if message.raw is raw)
        message = next(chain(same, (m for m in messages if whole in m.whole_text), messages))
        return "" if is_recalled(message) else message.ref


def _water_level(sizes: list[int], floors: list[int], excess: int) -> int:
    """The largest size to which the texts can be cut so that they shed `excess`: small ones stay whole."""

    def shed(level: int) -> int:
        return sum(max(size - max(level, floor), 0) for size, floor in zip(sizes, floors, strict=True))

    return bisect_left(range(max(sizes, default=0)), True, key=lambda level: shed(level) < excess) - 1
