"""Word lists, headings and date words, as data: one folder a language."""

import re
from collections.abc import Iterable
from typing import Literal

from turnfold.languages.en.labels import LABELS as _ENGLISH
from turnfold.languages.zh.labels import LABELS as _CHINESE

Language = Literal["en", "zh"]
LABELS: dict[Language, dict[str, str]] = {"en": _ENGLISH, "zh": _CHINESE}

HAN = "\u3400-\u9fff"
_HAN_RUN = re.compile(f"[{HAN}]+")
_LATIN_WORD = re.compile("[A-Za-z]+")


def language_of(texts: Iterable[str]) -> Language:
    """Chinese speakers paste English and code far more often than the reverse, so a little Chinese decides."""
    sample = " ".join(text[:400] for text in texts)
    han = sum(map(len, _HAN_RUN.findall(sample)))
    return "zh" if han and 2 * han >= len(_LATIN_WORD.findall(sample)) else "en"
