"""Which words have to go for a fact to be erased."""

from collections.abc import Sequence

from turnfold.errors import InputError
from turnfold.records import Fact
from turnfold.sessions.erasure.redactor import Redactor
from turnfold.sessions.held.live import Live
from turnfold.sessions.held.pool import Pool
from turnfold.sessions.log.facts import facts_of
from turnfold.sessions.log.transcript import FactName
from turnfold.sessions.sharing.retractions import Remark, Stated, Statements, remarks_in
from turnfold.stores.base import Key

_SHORTEST_VALUE = 3
"""In bytes. A shorter value, such as "2", is erased only within the words that stated it."""


def words_to_erase(pool: Pool, keys: Sequence[Key], fact: Fact | str) -> set[str]:
    """A text is taken as a fact's key if one has it, and otherwise as the very words to erase."""
    if not isinstance(fact, Fact | str) or (isinstance(fact, str) and not fact.strip()):
        raise InputError("fact must be one of session.facts(), a fact's key, or the words to erase")
    texts: set[str] = set()
    for key in keys:
        with pool.reading(key) as live:
            texts |= _in_all_forms(live, _words_in(live, fact))
    # A key in one session is not a word to erase in the others.
    for key in keys if isinstance(fact, Fact) or not texts else ():
        with pool.reading(key) as live:
            texts |= _in_all_forms(live, [fact] if isinstance(fact, str) else _words_of(fact))
    return _with_replaced(pool, keys, texts)


def _with_replaced(pool: Pool, keys: Sequence[Key], texts: set[str]) -> set[str]:
    """Adds the values that these replaced, in any of the sessions: they would otherwise be current again."""
    stated: list[Stated] = []
    for key in keys:
        with pool.reading(key) as live:
            for thread in live.transcript.threads.values():
                stated += (Stated(thread.path[fact.message].added, fact) for fact in facts_of(live.key, thread))
    # What replaced a personal fact is one too, though it may not say so.
    personal = {each.fact.key for each in stated if each.fact.personal}
    statements = Statements(
        (each for each in stated if each.fact.key in personal and each.fact.source == "user"), pool.policy
    )

    def replaced_by(remarks: list[Remark], session: str) -> set[FactName]:
        revisions = statements.revised_by(remarks)
        return {each.fact for each in revisions if each.verdict != "doubted" and each.fact[0] != session}

    texts, replaced = set(texts), set[FactName]()
    unseen = dict(enumerate(each for each in stated if each.fact.kind in ("state", "rule")))
    while going := [at for at, each in unseen.items() if each.fact.value in texts or each.name in replaced]:
        for fact in (unseen.pop(at).fact for at in going):
            with pool.reading(Key(fact.user or "", fact.session)) as live:
                remarks = remarks_in(live.transcript, [fact.record])
                texts |= _in_all_forms(live, _words_in(live, fact))
            # A remark may correct two things, and what it still corrects once redacted is not this fact's.
            redacted = [remark._replace(text=Redactor(texts).text(remark.text)) for remark in remarks]
            replaced |= replaced_by(remarks, fact.session) - replaced_by(redacted, fact.session)
    return texts


def _words_in(live: Live, wanted: Fact | str) -> list[str]:
    """The words of a fact, and of those that it replaced: they would otherwise be current again."""
    words = []
    for thread in live.transcript.threads.values():
        chosen: list[Fact] = []
        for fact in reversed(facts_of(live.key, thread)):
            if isinstance(wanted, str):
                is_wanted = fact.key.casefold() == wanted.strip().casefold()
            else:
                is_wanted = (fact.kind, fact.key, fact.value) == (wanted.kind, wanted.key, wanted.value)
            if is_wanted or any((fact.key, fact.replaced_at) == (later.key, later.turn) for later in chosen):
                chosen.append(fact)
                message, own = thread.conversation().log.messages[fact.message], _words_of(fact)
                # A fact may be worded more tersely than its message was.
                is_literal = any(text.casefold() in message.whole_text.casefold() for text in own)
                whole = [message.text, *(c.arguments for c in message.calls), *(r.text for r in message.results)]
                words += own if is_literal else whole
    return words


def _words_of(fact: Fact) -> list[str]:
    if len(fact.value) < 2 or len(fact.value.encode()) < _SHORTEST_VALUE:
        return [fact.text]
    return [fact.value] if fact.kind == "state" else [fact.value, fact.text]


def _in_all_forms(live: Live, words: list[str]) -> set[str]:
    """As given, with real values and with masks."""
    live.look_up(*words)
    return {form for text in words for form in (text, live.masker.restore(text), live.masker.mask(text))}
