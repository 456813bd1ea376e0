"""A session's facts: where each came from, the state as of a turn, and what changed between two."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from operator import attrgetter

from turnfold.collector import collector_paused
from turnfold.errors import InputError
from turnfold.records import Fact
from turnfold.sessions.log.entries import ERASED
from turnfold.sessions.log.transcript import FactName, Thread
from turnfold.stores.base import Key

_FIELDS = attrgetter(*(field.name for field in fields(Fact)))


@dataclass(frozen=True, slots=True)
class SessionFact(Fact):
    """A fact that knows where it is stored, so that it can be traced and erased."""

    user: str | None = None
    session: str = ""
    record: int = 0
    """The number, in that session's log, of the record that holds its message."""


@dataclass(frozen=True, slots=True)
class Patch:
    """What changed, up to and including `turn`. A version of the state is named by its turn."""

    turn: int
    added: tuple[SessionFact, ...]
    removed: tuple[SessionFact, ...]


def facts_of(key: Key, thread: Thread, as_of: int | None = None) -> list[SessionFact]:
    """Oldest first, replaced ones included."""
    if as_of is not None and (not isinstance(as_of, int) or as_of < 0):
        raise InputError(f"a turn must be a whole number from 0 up, not {as_of!r}")
    messages = thread.conversation().log.messages
    if as_of is not None:
        return _placed(key, thread, bisect_right(messages, as_of, key=lambda each: each.turn))
    if thread.facts is None:
        thread.facts = tuple(_placed(key, thread, len(messages)))
    return list(thread.facts)


@collector_paused()
def _placed(key: Key, thread: Thread, length: int) -> list[SessionFact]:
    of_session = partial(SessionFact, user=key.user or None, session=key.session)
    return [
        of_session(*_FIELDS(fact), record=thread.path[fact.message].number)
        for fact in thread.conversation().facts(length)
        if not (thread.path[fact.message].is_erased and (fact.value in ERASED or ERASED.strip("[]") in fact.value))
    ]


def overruled(facts: Sequence[SessionFact], names: Iterable[FactName]) -> Iterator[SessionFact]:
    """A fact that another session has corrected counts as replaced in its own turn."""
    gone = defaultdict(list)
    for session, record, value in names:
        gone[session, record].append(value)
    for fact in facts:
        is_gone = any(fact.value in value for value in gone.get((fact.session, fact.record), ()))
        yield replace(fact, replaced_at=fact.turn) if is_gone and fact.replaced_at is None else fact


def current(facts: Sequence[SessionFact]) -> list[SessionFact]:
    return [fact for fact in facts if fact.replaced_at is None]


def versions_of(facts: Sequence[SessionFact]) -> list[Patch]:
    changes: defaultdict[int, tuple[list[SessionFact], list[SessionFact]]] = defaultdict(lambda: ([], []))
    for fact in facts:
        changes[fact.turn][0].append(fact)
        if fact.replaced_at is not None:
            changes[fact.replaced_at][1].append(fact)
    return [Patch(turn, tuple(added), tuple(removed)) for turn, (added, removed) in sorted(changes.items())]


def difference(old: Sequence[SessionFact], new: Sequence[SessionFact], turn: int) -> Patch:
    """An intent whose status changed is both removed and added."""
    before, after = ({(f.record, f.kind, f.key, f.value, f.status): f for f in current(facts)} for facts in (old, new))
    added = tuple(fact for name, fact in after.items() if name not in before)
    return Patch(turn, added, tuple(fact for name, fact in before.items() if name not in after))
