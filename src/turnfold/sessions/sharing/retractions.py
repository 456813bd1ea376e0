"""Finds the facts of one session that a later remark in another corrects or withdraws."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from heapq import nlargest
from typing import NamedTuple

from turnfold.formats import CHAT
from turnfold.formats.decode import Codec
from turnfold.pipeline.conversation import Conversation
from turnfold.policy import Policy
from turnfold.privacy.detect import MASK
from turnfold.recognize.lexicon import CHANGE_CUE
from turnfold.sessions.log.facts import SessionFact
from turnfold.text.terms import terms

_CANDIDATES = 2
_LEAST_SHARED, _LEAST_SHARED_WITH_A_CUE = 0.5, 0.25
"""Of the words of the shorter text."""

FactName = tuple[str, int, str]
"""A fact's session, record and value."""


class Stated(NamedTuple):
    at: float
    fact: SessionFact

    @property
    def name(self) -> FactName:
        return self.fact.session, self.fact.record, self.fact.value


class Remark(NamedTuple):
    at: float
    text: str


def retracted(remarks: Iterable[Remark], stated: Sequence[Stated], policy: Policy) -> set[FactName]:
    """Each remark is tried against the earlier statements with which it shares the rarest words."""
    by_text: defaultdict[str, list[Stated]] = defaultdict(list)
    for each in stated:
        by_text[each.fact.text].append(each)
    by_term: defaultdict[str, list[str]] = defaultdict(list)
    for text in by_text:
        for term in _terms(text):
            by_term[term].append(text)
    names = set()
    for remark in remarks if stated else ():
        shared: defaultdict[str, float] = defaultdict(float)
        for term in _terms(remark.text):
            for text in by_term.get(term, ()):
                if any(each.at < remark.at for each in by_text[text]):
                    shared[text] += 1 / len(by_term[term])
        for text in nlargest(_CANDIDATES, shared, key=shared.__getitem__):
            if not _is_about(remark.text, text):
                continue
            values = _replaced_values(text, remark.text, policy)
            earlier = (each for each in by_text[text] if each.at < remark.at)
            names |= {
                each.name for each in earlier if any(v in each.fact.value or each.fact.value in v for v in values)
            }
    return names


def successors(candidates: Mapping[Stated, list[Remark]], personal: Sequence[Stated], policy: Policy) -> list[Stated]:
    """电话改成… does not say whose number it is. It is the user's if it replaces one that was."""
    by_key: defaultdict[str, list[Stated]] = defaultdict(list)
    for each in personal:
        by_key[each.fact.key].append(each)
    return [
        Stated(at, replace(fact, personal=True))
        for (at, fact), remarks in candidates.items()
        if (fact.kind, fact.source, fact.personal) == ("state", "user", False)
        and retracted(remarks, by_key[fact.key], policy)
    ]


def _is_about(remark: str, statement: str) -> bool:
    """Reading the two together takes milliseconds, so one word in common is not enough by itself."""
    said, stated = _terms(remark), _terms(statement)
    share = len(set(said).intersection(stated)) / min(len(said), len(stated))
    return share >= (_LEAST_SHARED_WITH_A_CUE if CHANGE_CUE.search(remark) else _LEAST_SHARED)


@lru_cache(maxsize=4096)
def _terms(text: str) -> tuple[str, ...]:
    """A mask is one term: the pieces of its random handle would outnumber the words around it."""
    return tuple(dict.fromkeys([*terms(MASK.sub(" ", text)), *MASK.findall(text)]))


@lru_cache(maxsize=4096)
def _replaced_values(statement: str, remark: str, policy: Policy) -> tuple[str, ...]:
    """Reads the two as one conversation, so that corrections work across sessions as they do within one."""
    codec = Codec(CHAT, policy)
    conversation = Conversation(codec)
    conversation.extend(codec.decode(CHAT.user_message(text), 0) for text in (statement, remark))
    return tuple(fact.value for fact in conversation.facts() if not fact.message and fact.replaced_at == 2)
