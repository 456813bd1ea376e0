"""The records of one call. They take effect in the process at once, and are rolled back unless they are committed."""

import time
from collections import Counter
from itertools import islice
from typing import Any

from turnfold.errors import InputError
from turnfold.formats import CHAT, detect, format_named
from turnfold.formats.base import Format
from turnfold.formats.decode import Codec, encodable, plain, to_raw
from turnfold.messages import Raw
from turnfold.pipeline.stateless import leading_system_messages
from turnfold.policy import Policy
from turnfold.privacy import MaskedRequest
from turnfold.privacy.credentials import secret_words
from turnfold.privacy.masks import Masker, masks_in
from turnfold.sessions.held.live import Live
from turnfold.sessions.log.align import align, stands_for
from turnfold.sessions.log.documents import documents_of
from turnfold.sessions.log.entries import Entry, Node, digest_of, encode, storable
from turnfold.sessions.log.transcript import PROMPTS
from turnfold.stores.base import Change

_UNCOUNTED = Policy(tokenizer=len)
"""For checking that a message can be read."""


class Draft:
    def __init__(self, live: Live, *, is_offline: bool = False) -> None:
        self.live, self.transcript, self.rendered = live, live.transcript, live.rendered
        self.is_offline = is_offline
        """The store cannot be reached, so nothing of this draft will be kept."""
        self._saved = live.transcript.savepoint()
        self._records: list[str] = []

    def append(self, messages: list[Any]) -> None:
        """Add to the current branch. System messages before the first other one are the prompt."""
        prompts = [] if self.transcript.thread.path else leading_system_messages(messages)
        self._set_head(prompts, self.transcript.head)
        for at, item in enumerate(messages[len(prompts) :], len(prompts)):
            thread, raw = self.transcript.thread, storable(item, at)
            if thread.detected and (own := detect([raw])) and own is not thread.detected:
                raise InputError(
                    f"message {at}: it is in the {own.name} format, but the session in {thread.detected.name}"
                )
            self._write_message("message", raw, at, thread.path[-1] if thread.path else None)

    def resend(self, history: list[Any]) -> int:
        """Make this history the current branch. Returns how many messages the client has trimmed from its front."""
        transcript, prompts = self.transcript, leading_system_messages(history)
        self._set_head(prompts, ())
        if not (body := history[len(prompts) :]):
            return 0
        overlap = align(transcript, body, len(prompts))
        offset, known = (overlap.offset, overlap.length) if overlap else (0, 0)
        tip = overlap.thread.path[offset + known - 1] if overlap else None
        for at, item in enumerate(body[known:], len(prompts) + known):
            raw = storable(item, at)
            tip = self._child(tip.number if tip else None, raw) or self._write_message("message", raw, at, tip)
        if tip and transcript.thread.path[-1] is not tip:
            self.write({"kind": "tip", "record": tip.number})
        return offset

    def mask(self, messages: list[Any], system: Any, format: str | None) -> MaskedRequest:
        masker, wire = self.live.masker, format_named(format) if format else None
        raws, prompt = [to_raw(item, at) for at, item in enumerate(messages)], plain(system)
        masked, masked_system = [masker.mask_message(raw, wire) for raw in raws], masker.mask_system(prompt)
        self.keep_values([masked, masked_system], [raws, prompt])
        return MaskedRequest(masked, masked_system, masker.copy())

    def keep_values(self, masked: Any, given: Any) -> None:
        """Store the values of something that was masked but is not in the log."""
        values = _values_behind(encode(masked), encode(given), self.live.masker)
        if new := {mask: value for mask, value in values.items() if mask not in self.transcript.values}:
            self.write({"kind": "values", "values": new})

    def write(self, entry: Entry) -> None:
        entry["at"] = time.time()
        self._records.append(record := encode(entry))
        self.transcript.apply(entry, record)

    def change(self) -> Change | None:
        state = None if self.rendered is self.live.rendered else self.rendered.dumps()
        if not self._records:
            return None if state is None else Change(state=state)
        # A message that does not fit the format of the others must fail now, and not every later call.
        self.transcript.thread.conversation()
        left, joined = self.transcript.branches_since(self._saved) if self.live.key.user else ([], [])
        known = self.transcript.values
        values = dict(list(islice(reversed(known.items()), len(known) - self._saved.values))[::-1])
        documents = documents_of(self.transcript, joined, self.live.masker)
        return Change(self._records, state, documents, [node.number for node in left], values)

    def discard(self) -> None:
        self.transcript.roll_back(self._saved)

    def _set_head(self, prompts: list[Raw], before: tuple[int, ...]) -> None:
        transcript, head = self.transcript, list(before)
        for at, item in enumerate(prompts):
            if at < len(transcript.head) and item == transcript.nodes[transcript.head[at]].raw and not before:
                head.append(transcript.head[at])
                continue
            raw = storable(item, at)
            head.append((self._child(PROMPTS, raw) or self._write_message("prompt", raw, at, None)).number)
        if tuple(head) != transcript.head:
            self.write({"kind": "head", "records": head})

    def _child(self, parent: int | None, raw: Raw) -> Node | None:
        """The message, if it is already stored in this place: the caller has gone back to an earlier branch."""
        nodes = self.transcript.nodes
        if (number := self.transcript.children.get((parent, digest_of(raw)))) is not None:
            return nodes[number]
        erased = (nodes[number] for number in self.transcript.erased)
        return next((node for node in erased if node.parent == parent and stands_for(node, raw)), None)

    def _write_message(self, kind: str, raw: Raw, position: int, parent: Node | None) -> Node:
        entry: Entry = {"kind": kind, "message": raw} | ({"parent": parent.number} if parent else {})
        wire = self.transcript.threads[parent.root].detected if parent else None
        Codec(detect([raw]) or wire or CHAT, _UNCOUNTED).decode(raw, position)
        try:
            self.write(entry | private_fields(raw, parent.raw if parent else None, self.live.masker, wire))
        except InputError as error:
            raise InputError(f"message {position}: {error}") from None
        return self.transcript.nodes[self.transcript.length - 1]


def private_fields(raw: Raw, previous: Raw | None, masker: Masker, wire: Format | None = None) -> Entry:
    """A message's masked form, the values in it, and its secrets. They are stored whatever the policy."""
    entry: Entry = {}
    if (masked := masker.mask_message(raw, wire)) is not raw:
        entry = {"masked": masked, "values": _values_behind(encode(masked), encode(raw), masker)}
    if secrets := secret_words(_text_of(raw), _text_of(previous) if previous and raw.get("role") == "user" else ""):
        entry["secrets"] = secrets
    return entry


def pin_entry(text: str, masker: Masker) -> Entry:
    masked = masker.mask(encodable(text))
    return {"kind": "pin", "text": text, "masked": masked, "values": _values_behind(masked, text, masker)}


def _values_behind(masked: str, given: str, masker: Masker) -> dict[str, str]:
    """A mask that arrived as a mask belongs to the session that holds its value, and goes when that is erased."""
    made = Counter(masks_in(masked)) - Counter(masks_in(given))
    return {mask: masker.values[mask] for mask in made if mask in masker.values}


def _text_of(raw: Raw) -> str:
    return "\n".join(part.text for part in (detect([raw]) or CHAT).parts(raw) if part.holder is not None)
