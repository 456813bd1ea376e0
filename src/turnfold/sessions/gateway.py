"""What one model call needs, with an identity or without: a session or none, masks, a view, and the way back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from turnfold.errors import InputError, StoreError
from turnfold.formats.decode import checked_list
from turnfold.pipeline.recall_tool import Arguments, answer
from turnfold.pipeline.stateless import compress, conversation_of
from turnfold.policy import Policy
from turnfold.privacy import MaskedRequest, Masker, mask_request
from turnfold.records import View
from turnfold.sessions.memory import Memory
from turnfold.sessions.session import Session
from turnfold.sessions.twins import twin


@dataclass(frozen=True, slots=True)
class Prepared:
    view: View
    system: Any
    """The `system=` that was given, masked: send this one."""
    masker: Masker
    """Restores the values of this session, or of this request alone, and no others."""
    answer_recall: Callable[[Arguments, int], str]
    """The result of a call to the recall tool, given its arguments and the tokens of a page."""


class Gateway:
    """Shared by the adapters and the proxy. It keeps nothing between calls, so one can serve any number of users."""

    def __init__(
        self, budget: int, *, memory: Memory | None = None, policy: Policy | None = None, is_rehearsal: bool = False
    ) -> None:
        """A rehearsal gives the same views, and stores nothing."""
        if memory is not None and not isinstance(memory, Memory):
            raise InputError(f"memory must be a turnfold.Memory, not {type(memory).__name__}")
        if policy is not None and not isinstance(policy, Policy):
            raise InputError(f"policy must be a turnfold.Policy, not {type(policy).__name__}")
        self.policy = policy or (memory.policy if memory else Policy())
        self.memory = memory.under(self.policy) if memory else None
        self.budget, self._is_rehearsal = budget, is_rehearsal

    def prepare(
        self,
        messages: Sequence[Any],
        *,
        session: str | None = None,
        user: str | None = None,
        scope: str = "",
        system: Any = None,
        tools: Sequence[Any] | None = None,
        format: str | None = None,
    ) -> Prepared:
        """The view of a whole history. It is stored only if there is both a memory and a session id.

        Without a session, handles are stable for one `user` within one `scope`, such as a credential.
        """
        if stored := self._session(session, user):
            sent = stored.compress(messages, self.budget, system=system, tools=tools, format=format)
            return Prepared(sent, sent.system, sent.masker, stored.answer_recall)
        masked, system, masker = self.mask(messages, user=user, scope=scope, system=system, format=format)
        view = compress(masked, self.budget, system=system, tools=tools, format=format, policy=self.policy)
        return Prepared(view, system, masker, partial(self._answer_recall, masked, system, view.report.format))

    aprepare = twin(prepare)

    def mask(
        self,
        messages: Sequence[Any],
        *,
        session: str | None = None,
        user: str | None = None,
        scope: str = "",
        system: Any = None,
        format: str | None = None,
    ) -> MaskedRequest:
        """For messages that are sent uncompressed. A session keeps their values, for later replies, and no more."""
        if not self.policy.mask:
            return MaskedRequest(checked_list(messages), system, Masker(b""))
        if stored := self._session(session, user):
            return stored.mask(messages, system=system, format=format)
        return mask_request(messages, system=system, format=format, scope=f"{scope}\n{user or ''}", key=self._key())

    def _session(self, session: str | None, user: str | None) -> Session | None:
        stored = self.memory.session(session, user) if self.memory and session else None
        return stored.rehearsal() if stored and self._is_rehearsal else stored

    def _key(self) -> bytes | None:
        """The store's key gives the same masks after a restart. With the store down, the process's own must do."""
        try:
            return self.memory.mask_key if self.memory else None
        except StoreError:
            return None

    def _answer_recall(
        self, history: list[Any], system: Any, format: str, arguments: Arguments, page_tokens: int
    ) -> str:
        with conversation_of(history, format=format, policy=self.policy, system=system) as (conversation, _):
            return answer(conversation, arguments, page_tokens)
