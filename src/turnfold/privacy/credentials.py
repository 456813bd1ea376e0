"""Finds passwords and keys. They are not masked but struck out, since nothing may bring them back."""

import re
from collections import Counter
from collections.abc import Collection

from turnfold.privacy.cues import any_word
from turnfold.privacy.detect import find

STRUCK = "[secret]"

_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[^-]*+(?:-----END [A-Z ]{0,30}-----)?"
    r"|(?<![\w-])(?:(?:sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|hf|npm|pypi|whsec)[_-](?=[\w-]{0,80}\d)[\w-]{8,}+"
    r"|(?:AKIA|ASIA|LTAI|AKID)[A-Za-z0-9]{12,}+|AIza[\w-]{30,}+|eyJ[\w-]{8,}+\.[\w.-]{8,}+"
    r"|(?=[A-Za-z0-9]{0,40}[a-z]\d)(?=[A-Za-z0-9]{0,40}[A-Z])[A-Za-z0-9]{32,}+)"
    r"|(?<=[Bb]earer )[\w.~+/=-]{8,}+|(?<=://)[^\s/:@]{0,64}:[^\s/@]{1,128}(?=@)",
    re.ASCII,
)
_NAMED = re.compile(any_word("SECRET"))
_CAMEL_END = re.compile(r"[a-z](?=Password|Secret|Token)|_")
_CLAUSE_END = re.compile(r"[。；！？\n]|[.!?;](?=\s|$)|\", ?\"|$")
_HAS_VALUE = re.compile(
    r"\A[^,，]{0,30}?(?:[:=：\d`“「]|(?<![不这])是(?!不|什么|多少|否)|(?<![因作])为|[改换设]成|\b(?:is|was|be)\b|\s[\"'])"
    r"|\A[A-Za-z]|\A[\"']\s?[:=]|[A-Za-z][\d!@#$%^&*]|[a-z][A-Z]|\A to (?!any|me\b|the|log|sign|get|be\b)"
)
_STANDS_BEFORE = re.compile(r"[!-~]+(?= (?:is|as) (?:my|the|our) (?:\w+ )?\Z| ?是我?的?\w{0,4}\Z)")
_WORD = re.compile(r"[A-Za-z0-9][\w!@#$%^&*+.-]{2,200}[A-Za-z0-9]", re.ASCII)
_UNLIKE_A_WORD = re.compile(r"[^A-Za-z.-]|[a-z][A-Z]")
_ASKS = re.compile(r"[?？:：]|please|请", re.IGNORECASE)
_REACH = 200
_SHORT_ANSWER = 120
_MOST_WORDS = 100


def names_secret(text: str) -> bool:
    """Whether the text speaks of a password or a key, so that an answer to it may be one."""
    return bool(_NAMED.search(_spaced(text)))


def secret_words(text: str, question: str = "") -> list[str]:
    """The secrets in a text, so that they can be struck where they are repeated with nothing to introduce them."""
    if len(text) <= _SHORT_ANSWER and _ASKS.search(question[-_REACH:]) and names_secret(question[-_REACH:]):
        words = _WORD.findall(text)
        return [word for word in words if len(words) == 1 or _UNLIKE_A_WORD.search(word)]
    if (struck := strike_secrets(text)) == text:
        return []
    gone = Counter(_WORD.findall(text)) - Counter(_WORD.findall(struck))
    return [word for word in gone if len(gone) == 1 or _UNLIKE_A_WORD.search(word)][:_MOST_WORDS]


def strike_secrets(text: str, known: Collection[str] = ()) -> str:
    """A password may be any words at all, so the rest of the sentence that introduces one goes with it."""
    if known:
        text = _WORD.sub(lambda word: STRUCK if word[0] in known else word[0], text)
    text = _KEY.sub(STRUCK, text)
    pieces, at = [], 0
    for name in _NAMED.finditer(_spaced(text)):
        if name.start() < at:
            continue
        if before := _STANDS_BEFORE.search(text, max(at, name.start() - 60), name.start()):
            pieces += [text[at : before.start()], STRUCK]
            at = before.end()
        # The value may stand on the line after its label.
        start = (
            name.end() + len(gap[0])
            if (gap := re.match(r"[:：]?\s*\n", text[name.end() : name.end() + 8]))
            else name.end()
        )
        stop = _CLAUSE_END.search(text, start, start + _REACH)
        end = stop.start() if stop else start
        if _HAS_VALUE.search(text[name.end() : end]):
            pieces += [text[at : name.end()], " ", STRUCK]
            at = end
    return "".join([*pieces, text[at:]])


def for_log(text: str) -> str:
    """The text as it may be logged: no secrets, and the kind of each personal value in its place."""
    text, pieces, at = strike_secrets(text), [], 0
    for finding in find(text):
        pieces += [text[at : finding.start], f"[{finding.kind}]"]
        at = finding.end
    return "".join([*pieces, text[at:]])


def _spaced(text: str) -> str:
    """In lower case and of the same length, with the words of names in code apart."""
    return _CAMEL_END.sub(" ", text).replace("İ", "i").lower()
