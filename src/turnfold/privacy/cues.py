"""Reads what the words beside a number say that it is."""

import re
from typing import Literal

from turnfold.languages.en import privacy as english
from turnfold.languages.zh import privacy as chinese

Cue = Literal["phone", "card", "id", "other", ""]

_REACH = 40
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|_")


def any_word(name: str) -> str:
    """A pattern for one of the languages' lists. English words stand alone; Chinese ones need no gap."""
    return rf"(?<![a-z])(?:{'|'.join(getattr(english, name))})(?![a-z])|{'|'.join(getattr(chinese, name))}"


_LISTS = {"phone": "PHONE", "id": "NATIONAL_ID", "card": "CARD", "other": "NOT_PERSONAL"}
_CUE = re.compile("|".join(f"(?P<{cue}>{any_word(name)})" for cue, name in _LISTS.items()))
_LABEL = any_word("PHONE_LABEL")
_LABEL_BEFORE = re.compile(rf"(?:{_LABEL})\s?[:：]\s*$")
_LABEL_AFTER = re.compile(rf"[ (-]{{1,2}}(?:{_LABEL})\)?(?! ?[a-z])")
_INTRODUCES = re.compile(r"(?:[\s\"'=:：#.(\[-]|number|num|no|id|code|is|was|[号码是为])*")
_SENTENCE_END = re.compile(r"[。；;!！]|[a-z]{4}\.\s|\", ?\"")


def cue_for(text: str, start: int, end: int) -> Cue:
    """The nearest telling word before the number, within its sentence or JSON field."""
    before = _CAMEL.sub(" ", text[max(start - _REACH, 0) : start]).lower()
    for found in reversed(list(_CUE.finditer(before))):
        between = before[found.end() :]
        if found.lastgroup == "other":
            if _INTRODUCES.fullmatch(between):
                return "other"
        elif not _SENTENCE_END.search(between):
            return found.lastgroup  # type: ignore[return-value]
    is_labelled = _LABEL_BEFORE.search(before) or _LABEL_AFTER.match(text[end : end + _REACH].lower())
    return "phone" if is_labelled else ""
