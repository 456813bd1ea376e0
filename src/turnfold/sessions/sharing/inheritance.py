"""What a user has said about themselves in their other sessions, less what they have since taken back."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from turnfold.languages import language_of
from turnfold.languages.en import sessions as english
from turnfold.languages.zh import sessions as chinese
from turnfold.sessions.held.live import Live
from turnfold.sessions.held.pool import Pool
from turnfold.sessions.log.facts import SessionFact
from turnfold.sessions.log.transcript import FactName, Revision
from turnfold.sessions.sharing.heritage import Heritage, heritage_of, own_revisions
from turnfold.sessions.sharing.profiles import newest
from turnfold.view.window import Window

_MOST_NOTES = 5
_WORDS = {"en": english, "zh": chinese}


@dataclass(frozen=True)
class Inheritance:
    facts: tuple[SessionFact, ...] = ()
    """The text of one that is in doubt ends with the later words."""
    known: tuple[SessionFact, ...] = ()
    """The same for a view, which may show a rule by its value, and needs the dates."""
    gone: frozenset[FactName] = frozenset()
    """The facts that are no longer current, this session's among them."""
    notes: tuple[str, ...] = ()
    """The later words that other sessions have on this one's own facts."""
    outdated: tuple[str, ...] = ()
    """The inherited values that another session has gone back on."""
    retracted: tuple[str, ...] = ()
    """Those that this one has."""
    heritage: Heritage | None = None
    own: tuple[Revision, ...] = ()

    @cached_property
    def gone_records(self) -> set[tuple[str, int]]:
        """The session and record of each fact that is gone."""
        return {(session, record) for session, record, _ in self.gone}

    def faults_in(self, window: Window) -> int:
        """When this grows, memory has to be written anew. After a fold that is too dear for what the tail says too."""
        return sum(value in window.memory for value in self.outdated + (() if window.folded_at else self.retracted))


NOTHING = Inheritance()


def inherited(pool: Pool, live: Live, *, thorough: bool = False, compares: bool = True) -> Inheritance:
    """Unless it `compares`, this session's newest remarks may be left for a later call to read."""
    if not live.key.user:
        return NOTHING
    last = live.inheritance = live.inheritance or NOTHING
    heritage = heritage_of(pool, live, last.heritage, thorough=thorough)
    if heritage and (compares or heritage is not last.heritage):
        own = tuple(own_revisions(live, heritage))
        if last.heritage is not heritage or last.own != own:
            live.inheritance = _inheritance(live, heritage, own)
    return live.inheritance


def _inheritance(live: Live, heritage: Heritage, own: tuple[Revision, ...]) -> Inheritance:
    revisions = sorted([*heritage.revisions, *own], key=lambda each: each.at)
    gone = heritage.replaced | {each.fact for each in revisions if each.verdict != "doubted"}
    doubts = {each.fact: each.words for each in revisions if each.verdict == "doubted"}
    stale = {(each.fact.session, each.fact.text) for each in heritage.stated if each.name in gone}
    standing = newest(each for each in heritage.stated if each.name not in gone)
    texts = {each.fact.text for each in standing}
    facts, known = [], []
    for each in standing:
        fact = each.fact
        if (fact.session, fact.text) in stale:
            # Words that hold a replaced value beside this one cannot be shown whole.
            fact = replace(fact, text=fact.value if fact.kind == "rule" else f"{fact.key}: {fact.value}")
        later = "" if doubts.get(each.name) in texts else doubts.get(each.name, "")
        facts.append(fact := replace(fact, text=_with_later(fact.text, later)) if later else fact)
        known.append(replace(fact, value=_with_later(fact.value, later)) if later else fact)
    notes = dict.fromkeys(_note(live, each) for each in revisions if each.fact[0] == live.key.session)
    elsewhere = heritage.replaced | {each.fact for each in heritage.revisions}
    return Inheritance(
        tuple(facts),
        tuple(_dated(known)),
        gone,
        tuple(notes)[-_MOST_NOTES:],
        tuple(each.fact.value for each in heritage.stated if each.name in elsewhere),
        tuple(each.fact[2] for each in own if each.verdict != "doubted"),
        heritage,
        own,
    )


def _dated(facts: list[SessionFact]) -> Iterator[SessionFact]:
    """A knee that hurt in March may not in May. A date stands before the first fact of its day; rules need none."""
    day = ""
    for fact in facts:
        is_new_day = fact.kind != "rule" and fact.date not in ("", day)
        day = fact.date if is_new_day else day
        yield replace(fact, text=f"{day}: {fact.text}") if is_new_day else fact


def _with_later(statement: str, words: str) -> str:
    return str(_WORDS[language_of([words])].LATER).format(statement=statement, words=words)


def _note(live: Live, revision: Revision) -> str:
    thread = live.transcript.thread
    before = bisect_right(thread.path, revision.at, key=lambda node: node.added)
    turn = thread.conversation().log.messages[before - 1].turn if before else 0
    return str(_WORDS[language_of([revision.words])].ELSEWHERE).format(turn=turn, words=revision.words)
