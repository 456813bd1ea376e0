"""Both languages' words for tool traffic, joined: a Chinese agent reads English output, and the other way round."""

import re
from functools import lru_cache

from turnfold.languages import HAN, Language
from turnfold.languages.en import work as english
from turnfold.languages.zh import work as chinese

WORDING: dict[Language, dict[str, str]] = {"en": english.LABELS, "zh": chinese.LABELS}


def _words(name: str) -> tuple[str, ...]:
    return (*getattr(english, name).split(), *getattr(chinese, name).split())


def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(f"{getattr(english, name)}|{getattr(chinese, name)}", re.IGNORECASE | re.MULTILINE)


GOOD_STATUS, BAD_STATUS = _words("GOOD_STATUS"), _words("BAD_STATUS")
ERROR_KEYS, MESSAGE_KEYS, SUCCESS_KEYS = _words("ERROR_KEYS"), _words("MESSAGE_KEYS"), _words("SUCCESS_KEYS")
CODE_KEYS = ("code", "errcode", "errno", "error_code", "ret")
ERROR_STEMS = english.ERROR_STEMS + chinese.ERROR_STEMS
ERROR_LINE, NO_ERROR, FAILURE_OPENING = _pattern("ERROR_LINE"), _pattern("NO_ERROR"), _pattern("FAILURE_OPENING")
TALLY, FAILED_TALLY, PASSED_TEST = _pattern("TALLY"), _pattern("FAILED_TALLY"), _pattern("PASSED_TEST")
CONCLUSION, PLAN = _pattern("CONCLUSION"), _pattern("PLAN")

_VERBS = {
    "looked": _words("LOOKING"),
    "read": _words("READING"),
    "written": _words("WRITING"),
    "changed": _words("CHANGING"),
    "removed": _words("REMOVING"),
    "acted": _words("ACTING"),
}
_ROLES = {
    "id": _words("ID_KEYS"),
    "number": _words("NUMBER_KEYS"),
    "name": _words("NAME_KEYS"),
    "status": _words("STATUS_KEYS"),
}
_NAME_PART = re.compile(f"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[{HAN}]+")


@lru_cache(maxsize=1024)
def verb_of(name: str) -> str:
    """What a tool's name says that it does: looked, read, written, changed, removed, acted, or nothing."""
    for part in _NAME_PART.findall(name):
        for verb, words in _VERBS.items():
            if part.lower() in words or any(not word.isascii() and word in part for word in words):
                return verb
    return ""


def role_of(key: str) -> str:
    """What a field's name says that it holds: id, number, name, status, or nothing."""
    last = "".join(_NAME_PART.findall(key)[-1:]).lower()
    for role, words in _ROLES.items():
        if last in words or (not last.isascii() and last.endswith(words)):
            return role
    return ""
