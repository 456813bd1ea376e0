"""From a framework's history to the gateway, and from the view back to the framework's own objects."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any, Generic

from turnfold.adapters.encoded import encoded
from turnfold.adapters.parcels import Dialect, Native
from turnfold.adapters.wire import blocks_of, edited_pieces, one_result_each, result_in
from turnfold.formats import ANTHROPIC, CHAT
from turnfold.formats.base import Format, as_text
from turnfold.messages import Raw
from turnfold.pipeline.recall_tool import PAGE_TOKENS, Arguments
from turnfold.recall.tool import schema_for
from turnfold.records import View
from turnfold.sessions.callers import Identity
from turnfold.sessions.gateway import Gateway, Prepared
from turnfold.sessions.twins import twin
from turnfold.text.blocks import split_blocks

RECALL = schema_for("chat")["function"]
"""The recall tool's name, description and parameters."""
RECALL_AGAIN = "The run was interrupted before this could be looked up. Call the tool again."

_OWN = ("own",)


class Bridge(Generic[Native]):
    def __init__(self, dialect: Dialect[Native], gateway: Gateway) -> None:
        self.dialect, self.gateway = dialect, gateway

    def prepare(
        self,
        messages: Sequence[Native],
        named: Identity,
        *,
        model: str = "",
        system: Any = None,
        tools: Sequence[Any] | None = None,
    ) -> tuple[list[Native], Prepared]:
        """What to send. `model` is any text that names the model: Claude has its own count and rules for thinking."""
        wire = ANTHROPIC if "claude" in model.lower() or "anthropic" in model.lower() else CHAT
        raws = encoded(messages, self.dialect, wire, named)
        prepared = self.gateway.prepare(
            raws, session=named.session, user=named.user, system=system, tools=tools, format=wire.name
        )
        return list(self._natives(prepared.view, messages, raws, wire)), prepared

    aprepare = twin(prepare)

    def recall(self, arguments: Arguments, messages: Sequence[Native], named: Identity) -> str:
        """For a tool that is given the history, but nothing of the model call that asked for it."""
        if self.gateway.memory and named.session:
            return self.gateway.memory.session(named.session, named.user).answer_recall(arguments)
        return recalled(self.prepare(messages, named)[1], arguments)

    def _natives(self, view: View, messages: Sequence[Native], raws: list[Raw], wire: Format) -> Iterator[Native]:
        dialect, report, tool_names = self.dialect, view.report, dict[str, str]()
        held = [] if report.held is None else [report.held]
        unfolded = deque([*range(report.folded.start), *held, *range(report.folded.stop, len(raws))])
        for sent in (single for raw in view for single in one_result_each(raw)):
            at = _take_origin(sent, unfolded, raws)
            tool_names.update(_calls_in(sent))
            if at is None and (result := result_in(sent)):
                call_id = _answered(result)
                yield dialect.result(call_id, tool_names[call_id], result["content"])
            elif at is None:
                yield dialect.user_message("\n\n".join(block["text"] for block in blocks_of(sent)))
            elif sent == raws[at]:
                yield messages[at]
            else:
                pieces = edited_pieces(dialect.read(messages[at]), sent, wire)
                rebuilt = dialect.rebuilt(messages[at], pieces, excerpted=at in report.excerpted)
                yield dialect.renamed(rebuilt, sent["name"]) if "name" in sent else rebuilt


def recalled(prepared: Prepared, arguments: Arguments) -> str:
    """The call's arguments have been restored, but the archive that they search is masked."""
    return prepared.answer_recall(prepared.masker.mask(as_text(arguments)), PAGE_TOKENS)


def _take_origin(sent: Raw, unfolded: deque[int], raws: list[Raw]) -> int | None:
    """The position of the message that `sent` was made from, if any. A view keeps the order of its messages."""
    at_front = unfolded and raws[unfolded[0]]
    if sent == at_front:
        return unfolded.popleft()
    shape = _shape(sent)
    for skipped, at in enumerate(unfolded):
        if _shape(raws[at]) == shape:
            for _ in range(skipped):
                unfolded.popleft()
            return unfolded.popleft()
        # What turnfold wrote has no origin, and a later step may use a call's id again.
        if shape == _OWN or (shape[0] == "tool" and not result_in(raws[at])):
            break
    return None


def _shape(raw: Raw) -> tuple[Any, ...]:
    """What no edit changes."""
    if result := result_in(raw):
        return "tool", _answered(result)
    blocks = blocks_of(raw)
    if raw["role"] == "user" and all("text" in block and not split_blocks(block["text"])[1] for block in blocks):
        return _OWN
    return raw["role"], list(_calls_in(raw)), any(block["type"] != "thinking" for block in blocks)


def _calls_in(raw: Raw) -> dict[str, str]:
    """Each call's id, with its tool's name."""
    if "tool_calls" in raw:
        return {call["id"]: call["function"]["name"] for call in raw["tool_calls"]}
    return {block["id"]: block["name"] for block in blocks_of(raw) if block["type"] == "tool_use"}


def _answered(result: Raw) -> str:
    return str(result.get("tool_call_id") or result.get("tool_use_id") or "")
