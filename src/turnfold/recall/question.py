"""Reads a message as a query: whether it asks about the past, what about, of whom and of when."""

from dataclasses import dataclass
from datetime import date
from enum import IntEnum
from functools import cached_property

from turnfold.recall.dates import Days, named_days
from turnfold.recall.index import Index
from turnfold.recall.pieces import is_question, sentences
from turnfold.recall.wording import listed_terms, phrases, spellings
from turnfold.text.terms import terms, terms_of, words

_REFERS_BACK, _QUOTES_BACK, _RECAP = phrases("REFERS_BACK"), phrases("QUOTES_BACK"), phrases("RECAP")
_ASKS, _ASKS_PAST, _ASKS_OWN = phrases("ASKS"), phrases("ASKS_PAST"), phrases("ASKS_OWN")
_ASKS_ADVICE, _REQUESTS = phrases("ASKS_ADVICE"), phrases("REQUESTS")
_WANTS = {name: phrases(f"ASKS_{name.upper()}") for name in ("assistant", "when", "amount", "name")}
_FRAME, _RECAP_TERMS = listed_terms("FRAME_WORDS"), listed_terms("RECAP_WORDS")
_SELF = spellings("SELF_WORDS")

_EDGE = 500
"""A long message is a paste with the request at one end, so only this many characters of each end are read."""
_FRAME_WEIGHT = 0.3
_ASIDE_WEIGHT = 0.35


class Kind(IntEnum):
    """What the wording alone says, from least to most about the past."""

    VAGUE = 0
    REMARK = 1
    TASK = 2
    QUESTION = 3
    PAST = 4


@dataclass(frozen=True)
class Question:
    text: str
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

    @cached_property
    def wants(self) -> frozenset[str]:
        """What sort of answer it asks for, and whose words."""
        found = {name for name, pattern in _WANTS.items() if pattern.search(self.asking)}
        if "assistant" not in found and not self.speakers and not _SELF.isdisjoint(words(self.asking)):
            found.add("user")
        return frozenset(found)


def read_question(text: str, index: Index, today: date | None) -> Question:
    text = text if len(text) <= 2 * _EDGE else f"{text[:_EDGE]}\n{text[-_EDGE:]}"
    said = [text[start:end].strip() for start, end in sentences(text)]
    kinds = [_kind_of(sentence.lower().replace("’", "'")) for sentence in said]
    kind = max(kinds, default=Kind.VAGUE)
    main = " ".join(sentence for sentence, its in zip(said, kinds, strict=True) if its >= min(kind, Kind.TASK))
    asking = main.lower().replace("’", "'")
    weights = dict.fromkeys(terms(text), _ASIDE_WEIGHT) if len(said) > 1 else {}
    weights |= dict.fromkeys(terms_of(words(main)), 1.0)
    days: list[Days] = []
    speakers: list[int] = []
    if kind > Kind.REMARK:
        if today:
            days, undated = named_days(asking, today)
            if days:
                weights |= dict.fromkeys(sorted(set(terms(asking)) - set(terms(undated))), _FRAME_WEIGHT)
        for name, speaker in index.speakers.items():
            if named := [term for term in terms(name) if term in weights]:
                speakers.append(speaker)
                weights = {term: weight for term, weight in weights.items() if term not in named}
    for term in _FRAME.intersection(weights):
        weights[term] *= _FRAME_WEIGHT
    topic = {term for term, weight in weights.items() if weight > _FRAME_WEIGHT}
    is_about_someone = bool(speakers) and not _addresses(asking, index)
    if is_about_someone and kind >= Kind.TASK:
        kind = Kind.PAST
    if not (topic or days or is_about_someone) or (_RECAP.search(text.lower()) and topic <= _RECAP_TERMS and not days):
        kind = Kind.VAGUE
    return Question(text, asking, kind, weights, tuple(speakers), tuple(days))


def _kind_of(sentence: str) -> Kind:
    if _REFERS_BACK.search(sentence):
        return Kind.PAST
    asks = is_question(sentence) or (not sentence.endswith((".", "!", "！")) and _ASKS.search(sentence))
    if not asks and not _REQUESTS.search(sentence):
        return Kind.TASK if _QUOTES_BACK.search(sentence) else Kind.REMARK
    if _ASKS_ADVICE.search(sentence):
        return Kind.QUESTION if _QUOTES_BACK.search(sentence) else Kind.TASK
    is_own, is_past = _ASKS_OWN.search(sentence), _ASKS_PAST.search(sentence)
    if _QUOTES_BACK.search(sentence) or (is_own and _ASKS.search(sentence)):
        return Kind.PAST
    return Kind.PAST if is_past and not _SELF.isdisjoint(words(sentence)) else Kind.QUESTION


def _addresses(asking: str, index: Index) -> bool:
    """ "How are you, Sam?" names Sam without asking about him."""
    names = [name.lower() for name in index.speakers]
    return any(f", {name}?" in asking or asking.startswith(f"{name}, ") for name in names)
