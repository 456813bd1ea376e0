"""Tells what type a value is, and which words are values whatever the tagger thinks."""

import re
import unicodedata
from functools import lru_cache

from turnfold.recognize.lexicon import DATE, MONEY, NUMBER, TIME

_STRICT = {
    "order": re.compile(r"(?:JD|TP|ALI|TB)\d{12,16}", re.IGNORECASE),
    "email": re.compile(r"[\w.+*-]+@[\w-]+\.[\w.#-]+"),
    "phone": re.compile(r"(?:\+?86)?1[3-9]\d(?:\d{8}|\*{4}\d{4}#\w+)|0\d{2,3}-\d{7,8}|\+[\d-]{8,18}|\d{3}-\d{3}-\d{4}"),
    "link": re.compile(r"https?://\S+"),
    "id": re.compile(r"(?=.*\d{3})(?=.*[A-Za-z#])[#A-Za-z\d][\w*#-]{5,}|\d{7,}|\w{1,3}\*{4}\w+#\w+", re.ASCII),
}
_LONGEST_STRICT = 300
_NOT_A_WORD = re.compile(r"^the\b|[\W_]+")
_LONGEST_UNIT = 8

MEASURES = frozenset({"date", "time", "money", "number"})


def strict_type(word: str) -> str:
    """The type of a word that is a value by its spelling alone; "" for any other."""
    if not 6 <= len(word) <= _LONGEST_STRICT or word.isalpha():
        return ""
    return next((name for name, pattern in _STRICT.items() if pattern.fullmatch(word)), "")


@lru_cache(maxsize=10_000)
def typed(value: str) -> tuple[str, str]:
    """A value's type, and its unit if it is a number."""
    if strict := strict_type(value):
        return strict, ""
    for name, pattern in (("date", DATE), ("time", TIME), ("money", MONEY)):
        if pattern.search(value) and len(value) < 30:
            return name, ""
    if NUMBER.match(value) and len(unit := normal(NUMBER.sub("", value))) <= (_LONGEST_UNIT if unit.isascii() else 3):
        return "number", unit.removesuffix("s")
    return "text", ""


def normal(value: str) -> str:
    """Equal for two spellings of one value that differ in case, width or spacing."""
    folded = unicodedata.normalize("NFKC", value).lower()
    return _NOT_A_WORD.sub(lambda gap: "." if gap[0] == "." else "", folded) or folded
