"""Reads a message as a query: whether it asks about the past, what about, of whom and of when."""

import re
from dataclasses import dataclass
from datetime import date
from enum import IntEnum
from functools import cached_property
from typing import get_args

from turnfold.languages.en import recall as english
from turnfold.languages.zh import recall as chinese
from turnfold.messages import Role
from turnfold.recall.dates import Days, named_days
from turnfold.recall.index import Index
from turnfold.recall.wording import listed_terms, phrases, spellings
from turnfold.text.sentences import is_question, sentences
from turnfold.text.terms import is_han, terms, words

_REFERS_BACK, _QUOTES_BACK, _RECAP = phrases("REFERS_BACK"), phrases("QUOTES_BACK"), phrases("RECAP")
_ASKS, _ASKS_PAST, _ASKS_OWN = phrases("ASKS"), phrases("ASKS_PAST"), phrases("ASKS_OWN")
_ASKS_OWN_PAST, _ASKS_ADVICE, _REQUESTS = phrases("ASKS_OWN_PAST"), phrases("ASKS_ADVICE"), phrases("REQUESTS")
_FOLLOWS_UP = phrases("FOLLOWS_UP")
_WANTS = {name: phrases(f"ASKS_{name.upper()}") for name in ("assistant", "when", "amount", "name")}
_FRAME, _VAGUE, _RECAP_TERMS = map(listed_terms, ("FRAME_WORDS", "VAGUE_WORDS", "RECAP_WORDS"))
_SELF, _OTHER = spellings("SELF_WORDS"), spellings("OTHER_WORDS")

_EDGE = 500
"""A long message is a paste with the request at one end, so only this many characters of each end are read."""
_MOST_QUESTIONS = 3
_FRAME_WEIGHT = 0.3
_ASIDE_WEIGHT = 0.5


class Kind(IntEnum):
    """What the wording alone says, from least to most about the past."""

    VAGUE = 0
    REMARK = 1
    TASK = 2
    QUESTION = 3
    HINT = 4
    """Worded as if the matter had come up before."""
    PAST = 5


@dataclass(frozen=True)
class Question:
    text: str
    """For an embedder: `asking` as a speaker whom it names would put it, since people speak of themselves as "I"."""
    asking: str
    """The sentences that ask, in lower case; all of them if none does."""
    kind: Kind
    weights: dict[str, float]
    """How much of the question each term carries, from 0 to 1."""
    speakers: tuple[int, ...]
    days: tuple[Days, ...]

    @property
    def topic(self) -> list[str]:
        return [term for term, weight in self.weights.items() if weight == 1]

    @property
    def follows_up(self) -> bool:
        """It leans on a pronoun, so it is about what was just said."""
        return self.kind <= Kind.QUESTION and bool(_FOLLOWS_UP.search(self.asking))

    @cached_property
    def wants(self) -> frozenset[str]:
        """What sort of answer it asks for, and whose words."""
        found = {name for name, pattern in _WANTS.items() if pattern.search(self.asking)}
        if "assistant" not in found and not self.speakers and not _SELF.isdisjoint(words(self.asking)):
            found.add("user")
        return frozenset(found)


def read_questions(text: str, index: Index, today: date | None) -> list[Question]:
    """The message's last request, then the questions that stand right before it. Never empty."""
    text = text if len(text) <= 2 * _EDGE else f"{text[:_EDGE]}\n{text[-_EDGE:]}"
    said, everything = [text[start:end].strip() for start, end in sentences(text)], terms(text)
    return [_question(main, kind, everything, index, today) for main, kind in _requests(said)]


def _question(main: str, kind: Kind, everything: list[str], index: Index, today: date | None) -> Question:
    asking = _plain(main)
    weights = dict.fromkeys(terms(main), 1.0)
    if aside := [term for term in dict.fromkeys(everything) if term not in weights]:
        # However much else is said, it cannot drown the request.
        weights |= dict.fromkeys(aside, min(_ASIDE_WEIGHT, 0.5 * (len(weights.keys() - _FRAME) / len(aside)) ** 0.5))
    days, speakers, text = list[Days](), list[int](), main
    if kind > Kind.REMARK:
        if today and (dated := named_days(asking, today))[0]:
            days = dated[0]
            weights |= dict.fromkeys(sorted(set(terms(asking)) - set(terms(dated[1]))), _FRAME_WEIGHT)
        for name, speaker in index.speakers.items():
            if named := _naming(name, main, weights):
                speakers.append(speaker)
                text = _in_first_person(text, name)
                weights = {term: weight for term, weight in weights.items() if term not in named}
    for term in _FRAME.intersection(weights):
        weights[term] *= _FRAME_WEIGHT
    subject = {term for term, weight in weights.items() if weight == 1} - _VAGUE
    if speakers and not _addresses(asking, index):
        kind = Kind.PAST
    elif not days and (not subject or (subject <= _RECAP_TERMS and _RECAP.search(asking))):
        kind = Kind.VAGUE
    return Question(text, asking, kind, weights, tuple(speakers), tuple(days))


def _requests(said: list[str]) -> list[tuple[str, Kind]]:
    """People come to the point last. If that sentence names no subject, those around it supply one."""
    kinds = [_kind_of(_plain(sentence)) for sentence in said]
    asks = [at for at, kind in enumerate(kinds) if kind > Kind.REMARK]
    if not asks:
        return [(" ".join(said), Kind.REMARK)]
    start, end = asks[-1], asks[-1] + 1
    if start - 1 in asks and not is_question(said[start - 1]) and is_question(said[start]):
        # "You sent me a list. Which was second?"
        joined = " ".join(said[start - 1 : end])
        return [(joined, max(kinds[start], _kind_of(_plain(joined))))]
    while (start or end < len(said)) and not set(terms(" ".join(said[start:end]))) - _FRAME - _VAGUE:
        start, end = (start - 1, end) if start else (start, end + 1)
    # A reference to the past elsewhere in the message makes this request likelier to be one.
    requests = [(" ".join(said[start:end]), Kind(min(max(kinds[start:end]) + 2, max(kinds))))]
    while start and is_question(said[start - 1]) and len(requests) < _MOST_QUESTIONS:
        start -= 1
        requests.append((said[start], kinds[start]))
    return requests


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")


def _kind_of(sentence: str) -> Kind:
    asks = is_question(sentence) or (not sentence.endswith((".", "!", "！")) and _ASKS.search(sentence))
    if not asks and not _REQUESTS.search(sentence):
        if _REFERS_BACK.search(sentence):
            return Kind.HINT
        return Kind.TASK if _QUOTES_BACK.search(sentence) else Kind.REMARK
    if _REFERS_BACK.search(sentence) or _ASKS_OWN_PAST.search(sentence):
        return Kind.PAST
    if _ASKS_ADVICE.search(sentence):
        return Kind.HINT if _QUOTES_BACK.search(sentence) else Kind.TASK
    spelled, is_past = words(sentence), _ASKS_PAST.search(sentence)
    is_own = (_ASKS_OWN.search(sentence) and _ASKS.search(sentence)) or (is_past and not _SELF.isdisjoint(spelled))
    if is_own or _QUOTES_BACK.search(sentence):
        return Kind.PAST
    if not _OTHER.isdisjoint(spelled):
        # A question about the listener is conversation, or a request in disguise.
        return Kind.QUESTION if is_past else Kind.TASK
    return Kind.HINT if is_past else Kind.QUESTION


def _naming(name: str, main: str, weights: dict[str, float]) -> list[str]:
    """The terms by which a request names a speaker: all of the name, or a first name. "Code" is not code_reviewer."""
    parts = terms(name.replace("_", " "))
    named = [term for term in parts if weights.get(term) == 1]
    if not named or name.lower() in get_args(Role):
        return []
    first, *rest = name.split()
    return named if named == parts or (rest and first.istitle() and first in words(main)) else []


def _in_first_person(text: str, name: str) -> str:
    spelled = rf"(?<![A-Za-z])(?:{re.escape(name)}|{re.escape(name.split()[0])})(?![A-Za-z])"
    for ending, pronoun in (chinese if is_han(name) else english).FIRST_PERSON.items():
        text = re.sub(spelled + ending, pronoun, text)
    return text


def _addresses(asking: str, index: Index) -> bool:
    """ "How are you, Sam?" names Sam without asking about him."""
    names = [name.lower() for name in index.speakers]
    return any(f", {name}?" in asking or asking.startswith(f"{name}, ") for name in names)
