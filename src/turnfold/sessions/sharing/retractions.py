"""Finds the facts of one session that a later remark in another corrects, withdraws or puts in doubt."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from heapq import nlargest
from typing import NamedTuple

from turnfold.formats import CHAT
from turnfold.formats.decode import Codec
from turnfold.languages.en import sessions as english
from turnfold.languages.talk import pattern_of
from turnfold.languages.zh import sessions as chinese
from turnfold.pipeline.conversation import Conversation
from turnfold.policy import Policy
from turnfold.privacy.credentials import strike_secrets
from turnfold.privacy.detect import MASK
from turnfold.recognize.lexicon import CHANGE_CUE, TURNING
from turnfold.recognize.speech import own_words
from turnfold.sessions.log.facts import SessionFact
from turnfold.sessions.log.transcript import FactName, Revision, Transcript
from turnfold.text.sentences import is_question, sentences
from turnfold.text.terms import terms

_CANDIDATES = 2
_LEAST_SHARED_TO_RETIRE, _LEAST_SHARED_FOR_A_DOUBT = 0.25, 0.15
_SHORT_REMARK = 400
_SUBJECTS = {
    f"about {name}": pattern_of(words, chinese.ONE_AT_A_TIME[name]) for name, words in english.ONE_AT_A_TIME.items()
}


class Stated(NamedTuple):
    at: float
    fact: SessionFact

    @property
    def name(self) -> FactName:
        return self.fact.session, self.fact.record, self.fact.value


class Remark(NamedTuple):
    record: int
    at: float
    text: str


def remarks_in(transcript: Transcript, records: Iterable[int]) -> list[Remark]:
    """The user's own words in those records, as another session may see them."""
    nodes, secrets = transcript.nodes, transcript.secrets
    return [
        Remark(record, nodes[record].added, strike_secrets(own_words(message.text, True), secrets))
        for record in records
        if (message := transcript.message_in(record)) and message.role == "user"
    ]


class Statements:
    """Facts, indexed by their words. A sentence is tried against those with which it shares the rarest."""

    def __init__(self, stated: Iterable[Stated], policy: Policy) -> None:
        self._policy = policy
        self._by_text: defaultdict[str, list[Stated]] = defaultdict(list)
        self._by_term: defaultdict[str, list[str]] = defaultdict(list)
        for each in stated:
            self._by_text[each.fact.text].append(each)
        for text in self._by_text:
            for term in _terms(text):
                self._by_term[term].append(text)

    def revised_by(self, remarks: Iterable[Remark]) -> Iterator[Revision]:
        for remark in remarks if self._by_text else ():
            for start, end in sentences(remark.text):
                if words := remark.text[start:end].strip():
                    yield from self._revised_in(words, remark)

    def _revised_in(self, words: str, remark: Remark) -> Iterator[Revision]:
        shared: defaultdict[str, float] = defaultdict(float)
        for term in _terms(words):
            for text in self._by_term.get(term, ()):
                shared[text] += 1 / len(self._by_term[term])
        earlier = {text: [each for each in self._by_text[text] if each.at < remark.at] for text in shared}
        is_turning = bool(shared and TURNING.search(words)) and not is_question(words)
        for text in nlargest(_CANDIDATES, filter(earlier.get, shared), key=shared.__getitem__):
            share, values, has_successor = _share(words, text), tuple[str, ...](), False
            # Reading the two together takes milliseconds and may retire a fact, so it takes more than a doubt does.
            if share >= _LEAST_SHARED_TO_RETIRE and (is_turning or CHANGE_CUE.search(words) or _restates(words, text)):
                context = remark.text if len(remark.text) <= _SHORT_REMARK else words
                values, has_successor = _read_together(text, context, self._policy)
            quoted = (remark.record, remark.at, words.rstrip("。."))
            for each in earlier[text]:
                if any(value in each.fact.value or each.fact.value in value for value in values):
                    yield Revision(each.name, *quoted, "replaced" if has_successor else "withdrawn")
                elif is_turning and not values and share >= _LEAST_SHARED_FOR_A_DOUBT:
                    yield Revision(each.name, *quoted, "doubted")


def _share(words: str, statement: str) -> float:
    """Of the terms of the shorter text, those in both. A mere repeat changes nothing, and counts as none."""
    if statement in words and not TURNING.search(words.replace(statement, "")):
        return 0
    said, stated = set(_terms(words)), set(_terms(statement))
    return len(said & stated) / max(min(len(each - _SUBJECTS.keys()) for each in (said, stated)), 1)


def _restates(words: str, statement: str) -> bool:
    """With no word of change, only much the same sentence can give a new value."""
    said, stated = set(_terms(words)), set(_terms(statement))
    return not is_question(words) and 3 * len(said & stated) >= max(len(said), len(stated))


@lru_cache(maxsize=4096)
def _terms(text: str) -> tuple[str, ...]:
    """A mask is one term: the pieces of its random handle would outnumber the words around it."""
    subjects = (name for name, pattern in _SUBJECTS.items() if pattern.search(text))
    return tuple(dict.fromkeys([*terms(MASK.sub(" ", text)), *MASK.findall(text), *subjects]))


@lru_cache(maxsize=4096)
def _read_together(statement: str, remark: str, policy: Policy) -> tuple[tuple[str, ...], bool]:
    """As one conversation: the values that the remark retires, and whether it gives another."""
    codec = Codec(CHAT, policy)
    conversation = Conversation(codec)
    conversation.extend(codec.decode(CHAT.user_message(text), 0) for text in (statement, remark))
    facts = conversation.facts()
    retired = tuple(fact.value for fact in facts if not fact.message and fact.replaced_at == 2)
    return retired, any(fact.message and fact.kind == "state" and fact.replaced_at is None for fact in facts)
