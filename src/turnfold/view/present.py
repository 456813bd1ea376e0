"""Shows one step: repaired if it arrived imperfect, stripped of stale thinking, and excerpted to a limit."""

from dataclasses import dataclass

from turnfold.formats.base import Editable
from turnfold.formats.decode import Codec
from turnfold.memory.log import Log, Step
from turnfold.messages import Message, Raw
from turnfold.recall.tool import is_recalled
from turnfold.text.blocks import quote
from turnfold.view.excerpt import excerpt, excerpt_arguments
from turnfold.view.window import Entry, Shown

_SMALLEST_EXCERPT = 12


@dataclass(frozen=True)
class Presenter:
    log: Log
    codec: Codec
    has_recall_tool: bool

    def step(self, step: Step, limit: int | None, *, after_fold: bool = False) -> Shown:
        """`after_fold` is for a step that was there before the fold, and so lost the prefix that signed it."""
        messages = self.log.of(step)
        raws, repaired = self._repaired(step, messages)
        if after_fold and not self.codec.policy.keep_thinking:
            raws = [kept for raw in raws if (kept := self.codec.wire.without_thinking(raw))]
        originals = {id(message.raw): message for message in messages}
        tokens = self._size(raws, originals)
        excerpted: tuple[int, ...] = ()
        if limit is not None and tokens > limit:
            cut = self._excerpted(raws, messages, tokens - limit)
            excerpted = tuple(m.index for m in messages if m.raw not in cut) if cut != raws else ()
            raws, tokens = cut, self._size(cut, originals)
        entries = tuple(originals[id(raw)].index if id(raw) in originals else raw for raw in raws)
        return Shown(entries, tokens, excerpted, repaired)

    def prefixed(self, shown: Shown, text: str) -> Shown:
        """Put `text` first, inside the opening user message if there is one: some templates refuse two in a row."""
        first, rest, tokens = self.codec.wire.user_message(text), shown.entries, shown.tokens
        if self.opens_with_user(shown):
            raw = self._raw(rest[0])
            first, rest, tokens = self.codec.wire.prefixed(raw, text), rest[1:], tokens - self.codec.size(raw)
        return Shown((first, *rest), tokens + self.codec.size(first), shown.excerpted, shown.repaired)

    def opens_with_user(self, shown: Shown) -> bool:
        return bool(shown.entries) and self.codec.wire.role(self._raw(shown.entries[0])) == "user"

    def _raw(self, entry: Entry) -> Raw:
        return self.log.messages[entry].raw if isinstance(entry, int) else entry

    def _size(self, raws: list[Raw], originals: dict[int, Message]) -> int:
        return sum(originals[id(raw)].tokens if id(raw) in originals else self.codec.size(raw) for raw in raws)

    def _repaired(self, step: Step, messages: list[Message]) -> tuple[list[Raw], tuple[int, ...]]:
        wire, raws, repaired = self.codec.wire, [], []
        for message in messages:
            if orphans := [result for result in message.results if result.call is None]:
                label = "\n".join(f"[tool result, its call not recorded] {quote(result.text)}" for result in orphans)
                raws.append(wire.disowned(message.raw, [result.call_id for result in orphans], label))
                repaired.append(message.index)
            else:
                raws.append(message.raw)
        # The newest step's results may be on their way.
        if step.waiting and (step.awaits_model or step is not self.log.steps[-1]):
            raws = wire.answered(raws, [call.id for call in step.waiting])
            repaired.append(step.start)
        return raws, tuple(repaired)

    def _excerpted(self, raws: list[Raw], messages: list[Message], excess: int) -> list[Raw]:
        wire, count = self.codec.wire, self.codec.count
        texts = [part.text for raw in raws for part in wire.parts(raw) if part.holder is not None]
        sizes = {text: count(text) for text in texts}
        level = max(_water_level([sizes[text] for text in texts], excess), _SMALLEST_EXCERPT)
        focus = " ".join(call.arguments[:500] for message in messages for call in message.calls)
        cut, output_edited = [], False
        for raw in raws:
            refs = (m.ref for m in messages if m.raw is raw and not is_recalled(m))
            ref = next(refs, "") if self.has_recall_tool else ""

            def edit(kind: Editable, text: str, ref: str = ref) -> str:
                if sizes[text] <= level:
                    return text
                if kind == "call":
                    return excerpt_arguments(text, level, count)
                return excerpt(text, level, count, focus=focus, ref=ref)

            edited = wire.rewrite(raw, edit)
            cut.append(raw if edited == raw else edited)
            output_edited |= edited != raw and wire.role(raw) == "assistant"
        return wire.after_edit(cut) if output_edited else cut


def _water_level(sizes: list[int], excess: int) -> int:
    """The largest size to which the texts can be cut so that they shed `excess`: small ones stay whole."""
    room = sum(sizes) - excess
    for taken, size in enumerate(sorted(sizes)):
        if size * (len(sizes) - taken) > room:
            return room // (len(sizes) - taken)
        room -= size
    return 0
