"""`compress`: a pure function of its arguments, made quick by remembering the histories that it has seen."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

from turnfold.errors import InputError
from turnfold.formats import ANTHROPIC, CHAT, detect, format_named
from turnfold.formats.base import Format, copied
from turnfold.formats.decode import Codec, checked_list, to_raw
from turnfold.messages import Message, Raw
from turnfold.pipeline.cache import ConversationCache, Entry
from turnfold.pipeline.conversation import Conversation, Frame
from turnfold.policy import Policy
from turnfold.privacy.recent import Frozen
from turnfold.records import View
from turnfold.view.window import Surroundings

CACHE = ConversationCache()
_DEFAULT_POLICY = Policy()
_OPENING_CHARACTERS = 200


def compress(
    messages: Sequence[Any],
    budget: int,
    *,
    system: Any = None,
    tools: Sequence[Any] | None = None,
    format: str | None = None,
    policy: Policy | None = None,
) -> View:
    """Return a history that fits `budget` tokens and still holds what matters, in the format that it came in.

    `system` is for APIs that keep that prompt outside the list. It and `tools` are counted, not returned.
    `format` is "chat", "responses" or "anthropic"; by default the messages tell.
    """
    history = checked_list(messages)
    with conversation_of(history, format=format, policy=policy, system=system) as (conversation, head):
        frame = Frame.of(conversation.codec, budget, head, system, tools)
        prompt = [_unstamped(item) for item in history[: len(head)]]
        if conversation.codec.policy.names_summary_model:
            from turnfold.pipeline.summaries import summarized

            window, around = summarized(conversation, frame)
        else:
            window, around = conversation.window(frame), Surroundings()
        return conversation.view(window, frame, prompt, lambda at: _unstamped(history[len(head) + at]), around)


@contextmanager
def conversation_of(
    history: list[Any], *, format: str | None = None, policy: Policy | None = None, system: Any = None
) -> Iterator[tuple[Conversation, list[Message]]]:
    """Borrow the conversation whose log is this history, with the history's leading system messages."""
    if policy is None:
        policy = _DEFAULT_POLICY
    elif not isinstance(policy, Policy):
        raise InputError(f"policy must be a turnfold.Policy, not {type(policy).__name__}")
    named = format_named(format) if format else None
    head = leading_system_messages(history)
    body = history[len(head) :] if head else history
    key = (policy, named, _opening(body, len(head)))
    entry, shared = CACHE.take(key, body)
    raws = [to_raw(item, len(head) + at) for at, item in enumerate(body[shared:], shared)]

    detected = named or (_still_detected(entry, shared) if entry else None) or detect(raws)
    # A prompt outside the list suggests Anthropic, whose count is also the safer one.
    wire = detected or (ANTHROPIC if system and not head else CHAT)
    if entry is None or entry.conversation.codec.wire is not wire:
        raws[:0] = [to_raw(item, len(head) + at) for at, item in enumerate(body[:shared])]
        entry, shared = Entry(Conversation(Codec(wire, policy))), 0
    conversation, codec = entry.conversation, entry.conversation.codec
    conversation.truncate(shared)
    conversation.extend([codec.decode(raw, len(head) + at) for at, raw in enumerate(raws, shared)])
    entry.remember(shared, list(map(_snapshot, body[shared:], raws)))
    entry.detected = detected
    if head != entry.head_snapshot:
        entry.head, entry.head_snapshot = [codec.decode(raw, at) for at, raw in enumerate(head)], head
    # After an error the entry is not put back: it may be half updated.
    yield conversation, entry.head
    CACHE.put(key, entry)


def leading_system_messages(history: Sequence[Any]) -> list[Raw]:
    head: list[Raw] = []
    for item in history:
        raw = to_raw(item, len(head))
        if raw.get("role") not in ("system", "developer"):
            break
        head.append(raw)
    return head


def _opening(body: list[Any], position: int) -> str:
    """Enough of the first message to tell most conversations apart without comparing them."""
    content = to_raw(body[0], position).get("content") if body else ""
    if isinstance(content, list):
        content = next((block["text"] for block in content if isinstance(block, dict) and "text" in block), "")
    return content[:_OPENING_CHARACTERS] if isinstance(content, str) else ""


def _still_detected(entry: Entry, shared: int) -> Format | None:
    """A rewind may have taken away the only message that told the format."""
    if shared == len(entry.snapshot) or not entry.detected:
        return entry.detected
    return detect(message.raw for message in entry.conversation.log.messages[:shared])


def _snapshot(item: Any, raw: Raw) -> Any:
    """A private copy that equals the item for as long as the caller leaves it unchanged."""
    if type(item) is Frozen:
        return item
    return raw if raw == item else deepcopy(item)


def _unstamped(item: Any) -> Any:
    """A dict is copied, so that a caller may edit the view. An SDK's object passes through."""
    if isinstance(item, dict):
        copy = copied(item)
        copy.pop("timestamp", None)
        return copy
    raw = to_raw(item, 0)
    return _unstamped(raw) if "timestamp" in raw else item
