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


BAD_STATUS = _words("BAD_STATUS")
ERROR_KEYS, MESSAGE_KEYS, SUCCESS_KEYS = _words("ERROR_KEYS"), _words("MESSAGE_KEYS"), _words("SUCCESS_KEYS")
CODE_KEYS, DATA_KEYS, TRACE_KEYS = _words("CODE_KEYS"), _words("DATA_KEYS"), _words("TRACE_KEYS")
PLAIN_SUCCESS, SUCCESS, REFUSAL = _pattern("PLAIN_SUCCESS"), _pattern("SUCCESS"), _pattern("REFUSAL")
ERROR_STEMS = english.ERROR_STEMS + chinese.ERROR_STEMS
ERROR_LINE, NO_ERROR, FAILURE_OPENING = _pattern("ERROR_LINE"), _pattern("NO_ERROR"), _pattern("FAILURE_OPENING")
TALLY, FAILED_TALLY, PASSED_TEST = _pattern("TALLY"), _pattern("FAILED_TALLY"), _pattern("PASSED_TEST")
CONCLUSION, PLAN = _pattern("CONCLUSION"), _pattern("PLAN")

_LISTS = {"LOOKING": "looked", "READING": "read", "WRITING": "written", "CHANGING": "changed", "REMOVING": "removed"}
_VERBS = (
    {word: verb for name, verb in (_LISTS | {"ACTING": "acted"}).items() for word in _words(name)},
    dict.fromkeys(_words("LOOKED_AT"), "looked"),
    dict.fromkeys(_words("ACTING_OR_NOUN"), "acted"),
)
"""The first table that knows a word of a name decides."""
_PLANS = frozenset(_words("PLANS"))
_ROLES = {
    "id": _words("ID_KEYS"),
    "number": _words("NUMBER_KEYS"),
    "name": _words("NAME_KEYS"),
    "status": _words("STATUS_KEYS"),
}
_LATIN_PART = "[A-Z]+(?![a-z])|[A-Z]?[a-z]+"
_KEY_PART = re.compile(f"{_LATIN_PART}|[{HAN}]+")
_TOOL_PART = re.compile("|".join([_LATIN_PART, *(w for known in (*_VERBS, _PLANS) for w in known if not w.isascii())]))


@lru_cache(maxsize=1024)
def verb_of(name: str) -> str:
    """What a tool's name says that it does: looked, read, written, changed, removed, acted, or nothing."""
    parts = _parts(name)
    return next((known[part] for known in _VERBS for part in parts if part in known), "")


def names_a_plan(name: str) -> bool:
    return not _PLANS.isdisjoint(_parts(name))


def _parts(name: str) -> list[str]:
    """Before a double underscore stands the name of the tool's server."""
    return [part.lower() for part in _TOOL_PART.findall(name.rpartition("__")[2])]


def field_name(key: str) -> str:
    """The same for order_id, orderId and "Order ID"."""
    return key.lower().replace("_", "").replace("-", "").replace(" ", "")


def role_of(key: str) -> str:
    """What a field's name says that it holds: id, number, name, status, or nothing."""
    last = "".join(_KEY_PART.findall(key)[-1:]).lower()
    for role, words in _ROLES.items():
        if last in words or (not last.isascii() and last.endswith(words)):
            return role
    return ""
