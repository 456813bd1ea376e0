"""Makes a session's view: gathers what lies outside its log, extends the stored window, and stores the new one."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from turnfold.formats import ANTHROPIC, CHAT, detect, format_named
from turnfold.formats.decode import plain, to_raw
from turnfold.messages import Message, Raw
from turnfold.pipeline.conversation import Conversation, Frame
from turnfold.privacy.masks import Masker
from turnfold.records import Passage, View
from turnfold.sessions.held.draft import Draft
from turnfold.sessions.held.live import Live
from turnfold.sessions.held.pool import Pool
from turnfold.sessions.held.rendered import Call, Sent
from turnfold.sessions.log.entries import Node
from turnfold.sessions.log.transcript import Thread, shown
from turnfold.sessions.sharing.inheritance import NOTHING, Inheritance, inherited
from turnfold.sessions.sharing.recall import passages_for
from turnfold.view.window import Surroundings, Window

STORE_DOWN = "the store is unavailable, so this call was not stored"


class SessionView(View):
    """A view, with what its caller needs to send it and to read the reply."""

    def __init__(self, view: View, system: Any, masker: Masker) -> None:
        super().__init__(view, view.report)
        self.system = system
        """The `system=` that was given, masked: send this one."""
        self.masker = masker
        """Restores the masks that the model may have seen, with no further use of the store."""


@dataclass(frozen=True)
class Request:
    budget: int
    system: Any = None
    tools: Sequence[Any] | None = None
    format: str | None = None


def make_view(pool: Pool, draft: Draft, request: Request, history: list[Any] | None = None) -> SessionView:
    """The view of the current branch, after `history`, if one is given, has become that branch."""
    live, transcript = draft.live, draft.transcript
    offset = 0 if history is None else draft.resend(history)
    head = [transcript.nodes[number] for number in transcript.head]
    thread = transcript.thread if history is None or len(history) > len(head) else Thread(live.policy)
    assumed = ANTHROPIC if request.system and not head else CHAT
    conversation = thread.conversation(format_named(request.format) if request.format else thread.detected or assumed)
    codec = conversation.codec

    def as_sent(node: Node, at: int) -> Raw:
        """Clients move cache marks from call to call, so the caller's own spelling of a message goes out."""
        if history is None or at < 0 or node.is_erased or history[at] == node.raw:
            return _unstamped(shown(node, live.policy))
        raw = to_raw(history[at], at)
        return _unstamped(raw if shown(node, live.policy) is node.raw else _masked_like(node, raw, live.masker))

    system = request.system
    if system and live.policy.mask:
        codec.overhead(system, None)
        system = live.masker.mask_system(given := plain(system))
        if system != given:
            draft.keep_values(system, given)
    prompts = [as_sent(node, at) for at, node in enumerate(head)]
    decoded = [codec.decode(raw, at) for at, raw in enumerate(prompts)]
    frame = Frame.of(codec, request.budget, decoded, system, request.tools)
    window, around = _window(pool, draft, thread, conversation, frame, is_resent=history is not None)
    view = conversation.view(
        window,
        frame,
        prompts,
        lambda at: as_sent(thread.path[at], at - offset + len(head) if at >= offset else -1),
        around,
    )
    if not draft.is_offline:
        live.look_up(window.memory, *(passage.text for passage in window.recalled))
    return SessionView(view, system, live.masker.copy())


def last_view(live: Live) -> View | None:
    transcript = live.transcript
    valid = (sent for sent in reversed(live.rendered.sent) if _covers(sent, transcript.threads[sent.root]))
    if not (sent := next(valid, None)):
        return None
    head = [_unstamped(shown(transcript.nodes[number], live.policy)) for number in transcript.head]
    conversation = transcript.threads[sent.root].conversation(format_named(sent.format))
    messages = conversation.log.messages
    view = conversation.view(sent.window, sent.frame, head, lambda at: plain(messages[at].raw))
    before = sent.frame.fixed + sum(message.tokens for message in messages[: sent.window.end])
    return View(view, replace(view.report, tokens_before=before))


def _inherited(pool: Pool, draft: Draft, *, thorough: bool = False, compares: bool = True) -> Inheritance:
    """With the store down, what the process last knew must do."""
    if draft.is_offline:
        return draft.live.inheritance or NOTHING
    return inherited(pool, draft.live, thorough=thorough, compares=compares)


def _surroundings(pool: Pool, draft: Draft, inheritance: Inheritance, knows_all_sent: bool) -> Surroundings:
    """All that enters a view from outside the log."""
    live, transcript = draft.live, draft.transcript
    pins = (*(transcript.pins.values() if live.policy.mask else transcript.pins), *inheritance.notes)

    def elsewhere(question: Message) -> list[Passage]:
        is_short = not any(sent.window.folded_at for sent in draft.rendered.sent[-1:])
        return [] if draft.is_offline else passages_for(pool, live, question, has_room=is_short)

    around = Surroundings(
        pins, inheritance.known, elsewhere=elsewhere if live.key.user else None, knows_all_sent=knows_all_sent
    )
    return pool.summaries.stepped(replace(around, step_down_reason=STORE_DOWN) if draft.is_offline else around)


def _window(
    pool: Pool, draft: Draft, thread: Thread, conversation: Conversation, frame: Frame, *, is_resent: bool
) -> tuple[Window, Surroundings]:
    live, started = draft.live, time.monotonic()
    root, wire = thread.path[0].number if thread.path else -1, conversation.codec.wire.name
    shape = (root, wire, frame.room, frame.has_recall_tool)
    last = next((sent for sent in draft.rendered.sent if sent.shape == shape and _covers(sent, thread)), None)
    # Once memory is frozen, what this session takes back can show only at the next fold, or in a recalled passage.
    inheritance = _inherited(pool, draft, compares=not (last and last.window.folded_at))
    # News from other sessions waits for a fold, unless it overturns what memory shows.
    stored = last.window if last and inheritance.faults_in(last.window) <= last.outdated else None
    # A caller that resends may have been given views while the store was down.
    knows_all_sent = bool(last) and not is_resent
    around = _surroundings(pool, draft, inheritance, knows_all_sent)
    window = conversation.window(frame, around, stored)
    is_anew = not stored or window.folded_at != stored.folded_at
    if is_anew and (latest := _inherited(pool, draft, thorough=True)) is not inheritance:
        is_same = (latest.known, latest.notes) == (inheritance.known, inheritance.notes)
        inheritance, around = latest, _surroundings(pool, draft, latest, knows_all_sent)
        window = window if is_same else conversation.window(frame, around, stored)
    if is_anew and window.upto:
        around = pool.summaries.for_fold(live, around, window.upto)
        window = conversation.window(frame, around, stored) if around.summary else window
    if stored:  # A cold start is slow by nature, and says nothing of the load.
        pool.summaries.engine.governor.timed(time.monotonic() - started)
    kept = conversation.resumable(window)
    if kept and (not last or kept != stored or frame != last.frame):
        log = conversation.log
        sent = Sent(root, thread.path[kept.end - 1].number, wire, frame, kept, inheritance.faults_in(kept))
        is_fold = bool(window.folded_at) and is_anew
        call = Call(log.messages[-1].turn, frame.fixed + log.tokens, frame.fixed + window.shown.tokens, is_fold)
        draft.rendered = draft.rendered.with_sent(sent, call)
    return window, around


def _masked_like(node: Node, raw: Raw, masker: Masker) -> Raw:
    """Another spelling of a stored message, with the very masks that it was counted and first sent with."""
    wire = detect([node.raw]) or CHAT
    stored = {old.text: new.text for old, new in zip(wire.parts(node.raw), wire.parts(node.masked), strict=False)}
    if any(part.kind == "fixed" and stored.get(part.text) != part.text for part in wire.parts(raw)):
        return masker.mask_message(raw)
    masked = (detect([raw]) or wire).rewrite(raw, lambda _, text: stored.get(text) or masker.mask(text))
    return masked | {"name": node.masked["name"]} if "name" in node.masked else masked


def _covers(sent: Sent, thread: Thread) -> bool:
    return sent.window.end <= len(thread.path) and thread.path[sent.window.end - 1].number == sent.tip


def _unstamped(raw: Raw) -> Raw:
    """A copy, since the caller may edit what it is given."""
    return {key: value if type(value) is str else plain(value) for key, value in raw.items() if key != "timestamp"}
