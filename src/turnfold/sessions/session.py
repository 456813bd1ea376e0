"""`Session`: one conversation in a store. It holds no state of its own, so it is cheap to make and safe to share."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from turnfold.errors import InputError, StoreError
from turnfold.formats.decode import checked_list, encodable, plain
from turnfold.messages import Raw
from turnfold.pipeline.recall_tool import PAGE_TOKENS, Arguments
from turnfold.privacy import MaskedRequest
from turnfold.records import Passage, View
from turnfold.sessions.erasure import rewriting as erasure
from turnfold.sessions.held.draft import Draft, pin_entry
from turnfold.sessions.held.pool import Pool
from turnfold.sessions.held.rendered import Call
from turnfold.sessions.held.summaries import Summary
from turnfold.sessions.log import facts as state
from turnfold.sessions.log.facts import Patch, SessionFact
from turnfold.sessions.sharing import recall
from turnfold.sessions.sharing.inheritance import inherited
from turnfold.sessions.twins import twin
from turnfold.sessions.views import Request, SessionView, last_view, make_view
from turnfold.stores.base import Key
from turnfold.summarize.topics import Topic

MAX_PIN_CHARACTERS = 20_000

_Result = TypeVar("_Result")
_log = logging.getLogger("turnfold")


class Session:
    def __init__(self, key: Key, pool: Callable[[], Pool], *, is_rehearsal: bool = False) -> None:
        self._key, self._pool, self._is_rehearsal = key, pool, is_rehearsal
        self.id, self.user = key.session, key.user or None

    def __repr__(self) -> str:
        return f"Session({self.id!r}, user={self.user!r})"

    def add(self, message: Any) -> None:
        """Append one message or a list of them, all or none. They are durable on return."""
        messages = checked_list(message) if isinstance(message, list | tuple) else [message]
        self._write(lambda draft: draft.append(messages))

    def context(
        self, budget: int, *, system: Any = None, tools: Sequence[Any] | None = None, format: str | None = None
    ) -> SessionView:
        """The view of what has been added. The options are those of `turnfold.compress`."""
        pool, request = self._pool(), Request(budget, system, tools, format)
        return self._write(lambda draft: make_view(pool, draft, request))

    def compress(
        self,
        messages: Sequence[Any],
        budget: int,
        *,
        system: Any = None,
        tools: Sequence[Any] | None = None,
        format: str | None = None,
    ) -> SessionView:
        """For callers that resend the whole history: store what is new in it, and give its view.

        With the store down it still gives a view, and says so in `report.step_down_reason`.
        """
        pool, history, request = self._pool(), checked_list(messages), Request(budget, system, tools, format)
        return self._write_if_up(lambda draft: make_view(pool, draft, request, history))

    def mask(self, messages: Sequence[Any], *, system: Any = None, format: str | None = None) -> MaskedRequest:
        """For messages that are sent uncompressed. Their values are kept, for later replies, and no more."""
        return self._write_if_up(lambda draft: draft.mask(checked_list(messages), system, format))

    def rehearsal(self) -> "Session":
        """The same session, but what is added or viewed through it is not stored."""
        return Session(self._key, self._pool, is_rehearsal=True)

    def facts(self, *, as_of: int | None = None, replaced: bool = False) -> list[SessionFact]:
        """What is true now, oldest first and masked, led by what the user's other sessions hand on.

        `as_of` gives the current thread's own state at the end of that turn. `replaced` adds what has been corrected.
        """
        pool = self._pool()
        with pool.reading(self._key) as live:
            if as_of is None:
                inheritance, threads = inherited(pool, live, thorough=True), live.transcript.threads.values()
                own = [fact for thread in threads for fact in state.facts_of(live.key, thread)]
                facts = [*inheritance.facts, *state.overruled(own, inheritance.gone)]
            else:
                facts = state.facts_of(live.key, live.transcript.thread, as_of)
        return facts if replaced else state.current(facts)

    def versions(self) -> list[Patch]:
        """Each turn of the current thread that added or replaced a fact."""
        with self._pool().reading(self._key) as live:
            return state.versions_of(state.facts_of(live.key, live.transcript.thread))

    def diff(self, old: int, new: int) -> Patch:
        """What differs between the states at the ends of two turns."""
        return state.difference(self.facts(as_of=old), self.facts(as_of=new), new)

    def source(self, fact: SessionFact) -> Raw:
        """The message that a fact came from, as it was added."""
        if not isinstance(fact, SessionFact) or fact.user != self.user or not (self.user or fact.session == self.id):
            raise InputError("that is not one of this session's facts")
        with self._pool().reading(self._key._replace(session=fact.session)) as live:
            if fact.record not in live.transcript.nodes:
                raise InputError("that fact's message has been erased")
            return dict(plain(live.transcript.nodes[fact.record].raw))

    def recall(self, query: str, limit: int = 10) -> list[Passage]:
        """Masked passages from this session and the user's others, best first."""
        if not isinstance(limit, int) or limit < 1:
            raise InputError(f"limit must be a whole number above zero, not {limit!r}")
        pool = self._pool()
        with pool.reading(self._key) as live:
            return recall.search(pool, live, encodable(_text(query, "the query")), limit)

    def answer_recall(self, arguments: Arguments, page_tokens: int = PAGE_TOKENS) -> str:
        """The result of a model's call to `turnfold.recall_tool()`."""
        pool = self._pool()
        with pool.reading(self._key) as live:
            return recall.answer_tool(pool, live, arguments, page_tokens)

    def reveal(self, text: str) -> str:
        """The text with real values for this user's masks. Any other mask stays as it is."""
        pool, text = self._pool(), _text(text, "what is revealed")
        with pool.borrowing(self._key) as live:
            # A view that was made with the store down must still be readable.
            with suppress(StoreError):
                live.refresh(pool.secret)
                live.look_up(text)
            return live.masker.restore(text)

    def messages(self, *, current: bool = False) -> list[Raw]:
        """The log, exactly as it was added. `current` gives only the prompt and the branch that a view is made of."""
        with self._pool().reading(self._key) as live:
            transcript = live.transcript
            branch = [*(transcript.nodes[number] for number in transcript.head), *transcript.thread.path]
            return [plain(node.raw) for node in (branch if current else transcript.nodes.values())]

    def pin(self, text: str) -> None:
        """Keep a text in every view, word for word, until it is unpinned."""
        if not _text(text, "a pin").strip() or len(text) > MAX_PIN_CHARACTERS:
            raise InputError(f"a pin must hold from 1 to {MAX_PIN_CHARACTERS:,} characters of text")

        def work(draft: Draft) -> None:
            if text not in draft.transcript.pins:
                draft.write(pin_entry(text, draft.live.masker))

        self._write(work)

    def unpin(self, text: str) -> None:
        def work(draft: Draft) -> None:
            if _text(text, "a pin") not in draft.transcript.pins:
                raise InputError("that text is not pinned; pins() lists those that are")
            draft.write({"kind": "unpin", "text": text})

        self._write(work)

    def pins(self) -> list[str]:
        with self._pool().reading(self._key) as live:
            return list(live.transcript.pins)

    def last_view(self) -> View | None:
        """The view that was last handed out for a model call. It changes nothing."""
        with self._pool().reading(self._key) as live:
            return last_view(live)

    def calls(self) -> list[Call]:
        """The sizes of the last 200 views."""
        with self._pool().reading(self._key) as live:
            return list(live.rendered.calls)

    def summary(self) -> Summary:
        """The current thread's recent messages, and its rolling summary."""
        pool = self._pool()
        with pool.reading(self._key) as live:
            return pool.summaries.summary(live)

    def topics(self) -> list[Topic]:
        """The current thread as a tree of topics, masked, from 15 turns on."""
        pool = self._pool()
        with pool.reading(self._key) as live:
            return pool.summaries.topics(live)

    def exists(self) -> bool:
        """Whether anything is stored. Reading a session never creates it."""
        with self._pool().reading(self._key) as live:
            return bool(live.transcript.length)

    def forget(self, fact: SessionFact | str | None = None) -> int:
        """Erase this session, or one fact from it. Returns the number of messages erased or changed."""
        pool = self._pool()
        return (
            erasure.erase_sessions(pool, [self._key]) if fact is None else erasure.erase_fact(pool, [self._key], fact)
        )

    def _write(self, work: Callable[[Draft], _Result]) -> _Result:
        pool = self._pool()
        return (pool.rehearse if self._is_rehearsal else pool.write)(self._key, work)

    def _write_if_up(self, work: Callable[[Draft], _Result]) -> _Result:
        try:
            return self._write(work)
        except StoreError as error:
            _log.warning("a request was prepared without the store: %s", error)
            return self._pool().improvise(self._key, work)

    aadd = twin(add)
    acontext = twin(context)
    acompress = twin(compress)
    amask = twin(mask)
    afacts = twin(facts)
    aversions = twin(versions)
    adiff = twin(diff)
    asource = twin(source)
    arecall = twin(recall)
    aanswer_recall = twin(answer_recall)
    areveal = twin(reveal)
    amessages = twin(messages)
    apin = twin(pin)
    aunpin = twin(unpin)
    apins = twin(pins)
    alast_view = twin(last_view)
    acalls = twin(calls)
    asummary = twin(summary)
    atopics = twin(topics)
    aexists = twin(exists)
    aforget = twin(forget)


def _text(value: Any, what: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"{what} must be text, not {type(value).__name__}")
    return value
