"""A session as this process holds it: a copy that is checked against the store at every call."""

import json
from collections.abc import Sequence
from threading import Lock
from typing import TYPE_CHECKING, Any
from uuid import UUID

from turnfold.errors import InputError, StoreError
from turnfold.formats.base import Format
from turnfold.policy import Policy
from turnfold.privacy.masks import PROCESS_KEY, Masker, masks_in, scoped_key
from turnfold.sessions.held.rendered import Rendered
from turnfold.sessions.log import checkpoint
from turnfold.sessions.log.transcript import Transcript
from turnfold.stores.base import Derived, Key, Position, Store

if TYPE_CHECKING:
    from turnfold.sessions.sharing.inheritance import Inheritance

MAX_NAME_CHARACTERS = 512

_WEIGHT_OF_A_RECORD = 100


def key_of(session: Any, user: Any) -> Key:
    return Key("" if user is None else _name(user, "user"), _name(session, "a session's id"))


def _name(value: Any, what: str) -> str:
    """Applications often keep ids as numbers or UUIDs."""
    name = str(value) if isinstance(value, str | UUID) or type(value) is int else ""
    if not name.strip() or len(name) > MAX_NAME_CHARACTERS or not name.isprintable():
        raise InputError(f"{what} must be from 1 to {MAX_NAME_CHARACTERS} printable characters, not {value!r:.40}")
    return name


def key_for(secret: bytes, key: Key) -> bytes:
    """Handles are the same in all of one user's sessions. A session with no user has its own."""
    return scoped_key(secret, f"user:{key.user}" if key.user else f"session:{key.session}")


class Live:
    def __init__(self, key: Key, store: Store, policy: Policy) -> None:
        self.key, self.store, self.policy = key, store, policy
        self.lock = Lock()
        self.clear()

    def clear(self, secret: bytes = PROCESS_KEY) -> None:
        self.position: Position | None = None
        """None until it has been read from the store."""
        self.transcript = Transcript(self.policy)
        self.rendered = Rendered(masked=self.policy.mask)
        self.masker = Masker(key_for(secret, self.key))
        self.inheritance: Inheritance | None = None
        self._checkpointed = 0
        self._checkpointed_format: Format | None = None
        self._looked_up: set[str] = set()

    @property
    def weight(self) -> int:
        """Grows with the memory that it takes."""
        tokens = sum(thread.tokens for thread in self.transcript.threads.values())
        return tokens + _WEIGHT_OF_A_RECORD * self.transcript.length

    def refresh(self, secret: bytes) -> None:
        reading = self.store.read(self.key, self.position)
        if reading.position == self.position:
            return
        if self.position is None or self.position.epoch != reading.position.epoch:
            self.clear(secret)
            if reading.checkpoint:
                if baseline := checkpoint.loads(
                    reading.checkpoint.data, self._signing_key(reading.position), self.policy
                ):
                    self.transcript, self._checkpointed = baseline, baseline.length
                    self._checkpointed_format = baseline.thread.conversation().codec.wire
                else:
                    reading = self.store.read_log(self.key)
        self.position = None
        replay(self.transcript, reading.records, self.key)
        self.masker.learn(self.transcript.values)
        if reading.state is not None:
            self.rendered = Rendered.loads(reading.state, self.policy.mask)
        self.position = reading.position

    def look_up(self, *texts: str) -> None:
        """Learn the values behind the masks that came from the user's other sessions."""
        masks = {mask for text in texts for mask in masks_in(text)} | (self.transcript.quoted_masks - self._looked_up)
        unknown = {mask for mask in masks if mask not in self.masker.values}
        if unknown and self.key.user:
            self.masker.learn(self.store.values(self.key.user, unknown))
        self._looked_up |= unknown

    def outdate_checkpoint(self, record: int) -> None:
        """Something has been derived from the records from this one on, which the checkpoint lacks."""
        self._checkpointed = min(self._checkpointed, record)

    @property
    def checkpoint_lag(self) -> int:
        """The records that a reopening would analyse again. After a change of format that is all of them."""
        is_same_format = self.transcript.thread.conversation().codec.wire is self._checkpointed_format
        return self.transcript.length - (self._checkpointed if is_same_format else 0)

    def save_checkpoint(self) -> None:
        if self.position:
            length, conversation = self.transcript.length, self.transcript.thread.conversation()
            self._checkpointed, self._checkpointed_format = length, conversation.codec.wire
            conversation.settle()
            data = checkpoint.dumps(self.transcript, self._signing_key(self.position))
            self.store.save_checkpoint(self.key, self.position.epoch, Derived(length, data))

    def _signing_key(self, position: Position) -> bytes:
        return scoped_key(self.masker.key, f"checkpoint:{position.epoch}")


def replay(transcript: Transcript, records: Sequence[str], key: Key) -> None:
    for record in records:
        try:
            transcript.apply(json.loads(record), record)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise StoreError(
                f"record {transcript.length} of session {key.session!r} is damaged, or from a newer release: {error!r}"
            ) from None
