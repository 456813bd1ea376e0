"""Search terms: what two texts share when they are about the same thing, in Chinese, English, code or any script."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

import Stemmer

from turnfold.languages import HAN
from turnfold.languages.en import recall as english
from turnfold.languages.zh import recall as chinese

STOP_WORDS = frozenset((english.STOP_WORDS + chinese.STOP_WORDS).split())

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\uac00-\ud7af"
"""Thai, Lao, Burmese, Khmer, kana and Hangul: spaces do not mark off their words' stems."""
_MARKS = "\u0300-\u036f\u0900-\u0963\u0966-\u0dff"
_ASCII_WORD = re.compile(r"\w+", re.ASCII)
_RUN = re.compile(rf"([{HAN}]+)|([{_UNSPACED}]+)|((?:[^\W{HAN}{_UNSPACED}]|[{_MARKS}])+)")
_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_BASE_FORMS = dict(pair.split(":") for pair in english.IRREGULAR.split())
_STEMMER = Stemmer.Stemmer("english", 0)
_LONGEST_WORD = 64
_MOST_PARTS = 6
_FOREIGN_STEM = 6


@cache
def segmenter() -> Any:
    """It loads its dictionary on import, which other languages than Chinese need not wait for."""
    import rjieba

    return rjieba


def terms(text: str) -> list[str]:
    """The text's terms in order, with repeats and without stop words."""
    return terms_of(words(text))


def words(text: str) -> list[str]:
    """Words as they were spelled. A long Chinese word also gives the words inside it."""
    if text.isascii():
        return _ASCII_WORD.findall(text)
    found: list[str] = []
    for han, unspaced, word in _RUN.findall(unicodedata.normalize("NFKC", text)):
        if word:
            found.append(word)
        elif han:
            # Guessing at unknown words would cut one name differently in two sentences.
            found += segmenter().cut_for_search(han, False)
        else:
            found += [unspaced[at : at + 2] for at in range(max(len(unspaced) - 1, 1))]
    return found


def terms_of(spelled: Iterable[str]) -> list[str]:
    found: list[str] = []
    for word in spelled:
        # Numbers and keys stay out of the cache, which no erasure reaches.
        found += _cached_terms(word) if word.isalpha() and len(word) < 20 else _word_terms(word)
    return found


def is_han(term: str) -> bool:
    return "\u3400" <= term[0] <= "\u9fff"


def _word_terms(word: str) -> tuple[str, ...]:
    word = word[:_LONGEST_WORD]
    lower = word.casefold()
    if lower in STOP_WORDS:
        return ()
    if not word.isascii():
        bare = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", lower)))
        # With no stemmer for the language, a prefix lets most inflections meet.
        return _word_terms(bare) if bare.isascii() and bare else (bare[:_FOREIGN_STEM] or lower,)
    if word.isdigit():
        return (word,)
    parts = _NAME_PART.findall(word)
    if len(parts) == 1:
        lower = parts[0].lower()
        return (_STEMMER.stemWord(_BASE_FORMS.get(lower, lower)),)
    # parse_config and parseConfig are one name, and are also found by their parts. A hash has no parts.
    inner = [term for part in parts if len(part) > 1 for term in _word_terms(part)] if len(parts) <= _MOST_PARTS else []
    return (_STEMMER.stemWord(lower.replace("_", "")), *inner) if parts else ()


_cached_terms = lru_cache(maxsize=50_000)(_word_terms)
