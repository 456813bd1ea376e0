"""Every language's recall words, joined into one table: a message may mix languages."""

import re

from turnfold.languages.en import recall as english
from turnfold.languages.zh import recall as chinese
from turnfold.text.terms import terms

LANGUAGES = (english, chinese)


def phrases(name: str, flags: int = 0) -> re.Pattern[str]:
    return re.compile("|".join(getattr(language, name) for language in LANGUAGES), flags)


def spellings(name: str) -> frozenset[str]:
    listed = [word for language in LANGUAGES for word in getattr(language, name).split()]
    return frozenset(listed + [word.title() for word in listed])


def listed_terms(name: str) -> frozenset[str]:
    """Chinese lists give their terms outright, so that an import does not load the segmenter."""
    listed = (word for language in LANGUAGES for word in getattr(language, name).split())
    return frozenset(term for word in listed for term in (word, *(terms(word) if word.isascii() else ())))
