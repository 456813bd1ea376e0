"""Reads a sentence as claims: each clause's words, its exact values, its polarity and its mood."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

import rjieba

from turnfold.languages import HAN, Language
from turnfold.languages.en.summary import WORDS as EN
from turnfold.languages.summary import SummaryWords
from turnfold.languages.talk import pattern_of
from turnfold.languages.zh.summary import WORDS as ZH
from turnfold.text.terms import STOP_WORDS, is_han, terms

WORDS: dict[Language, SummaryWords] = {"en": EN, "zh": ZH}
REQUEST, ORDER = pattern_of(EN.request, ZH.request), pattern_of(EN.order, ZH.order)
USER, ASSISTANT = pattern_of(EN.user, ZH.user), pattern_of(EN.assistant, ZH.assistant)
YES, NO = pattern_of(EN.yes, ZH.yes), pattern_of(EN.no, ZH.no)
NEGATION = pattern_of(EN.negation, ZH.negation)
_DONE, _PENDING = pattern_of(EN.done, ZH.done), pattern_of(EN.pending, ZH.pending)
_BREAK = pattern_of(EN.clause_break, ZH.clause_break)

_NUMBERS = EN.numbers | ZH.numbers
_SPELLED = "|".join(word for word in EN.numbers if len(word) > 1)
_HAN_NUMERAL = f"[{''.join(ZH.numbers)}]"
_DIGITS = r"\d{1,24}(?:,\d{3}(?!\d)){0,6}(?:\.\d{1,9})?"
_NUMBER_PART = re.compile(rf"{_DIGITS}|[a-z]+|{_HAN_NUMERAL}")
_SYNONYMS = (*EN.synonyms, *ZH.synonyms)
# In order of precedence: "no more than" is a limit, not a negation.
_TOKEN = re.compile(
    "|".join(
        [
            r"(?P<code>(?<![\w*])[\w.+*-]{1,64}@[\w.#-]{0,200}\w|\w{1,8}\*{3}[\w*#]{1,40}|https?://[!-~]{0,400}\w"
            r"|\b[a-z][a-z_-]{0,40}\d(?:[\w-]{0,80}\w)?|\d{1,2}:(?!00)\d\d)",
            *(f"(?P<m{at}>{pattern})" for at, pattern in enumerate(_SYNONYMS)),
            f"(?P<negation>{NEGATION.pattern})",
            f"(?P<frame>{EN.frame}|{ZH.frame}|:00)",
            rf"(?P<number>{_DIGITS}(?:k\b| (?:thousand|million)\b|[百千万])?"
            rf"|\b(?:{_SPELLED})(?:[ -](?:{_SPELLED})){{0,6}}\b"
            rf"|{_HAN_NUMERAL}{{1,12}})(?:(?:st|nd|rd|th)\b|[日号])?",
            r"(?P<word>[a-z]+(?:'[a-z]+)?)",
        ]
    ),
    re.IGNORECASE | re.ASCII,
)
_OTHER_SCRIPTS = re.compile(rf"([{HAN}]+)|[^\W\d_{HAN}]+")


@dataclass(frozen=True, slots=True)
class Claim:
    text: str
    units: tuple[str, ...]
    """In order: stems and Chinese words, "#" and a number or code, "~" and the number of a set of synonyms."""
    names: frozenset[str]
    negated: frozenset[str]
    """The units that follow a negation."""
    is_negative: bool
    is_done: bool
    is_pending: bool


def claims_of(sentence: str) -> list[Claim]:
    clauses = (unicodedata.normalize("NFKC", part).replace("’", "'").strip() for part in _BREAK.split(sentence))
    return [_claim(clause) for clause in clauses if clause]


def is_exact(unit: str) -> bool:
    """No paraphrase can bring it in."""
    return unit[0] in "#~"


def _claim(text: str) -> Claim:
    units: list[str] = []
    names, negations, at = set[str](), [], 0
    for token in _TOKEN.finditer(text):
        units += _other_words(text[at : token.start()])
        kind, at = token.lastgroup or "", token.end()
        if kind == "negation":
            negations.append(len(units))
        elif kind == "number":
            units.append(f"#{_value(token['number'].lower()).normalize():f}")
        elif kind == "code":
            units.append(f"#{token[0].lower()}")
        elif kind == "word":
            units += (stems := terms(token[0]))
            names.update(stems if token.start() and token[0][0].isupper() else ())
        elif kind != "frame":
            units.append(f"~{kind}")
    units += _other_words(text[at:])
    negated = frozenset(units[negations[0] :] if negations else ())
    is_pending = bool(_PENDING.search(text))
    is_done = bool(_DONE.search(text)) and not is_pending
    return Claim(text, tuple(units), frozenset(names), negated, len(negations) % 2 == 1, is_done, is_pending)


def _other_words(text: str) -> Iterator[str]:
    for run in _OTHER_SCRIPTS.finditer(text):
        words = rjieba.cut(run[0], False) if is_han(run[0]) else [run[0].casefold()]
        yield from (word for word in words if word not in STOP_WORDS)


def _value(spelled: str) -> Decimal:
    """5,000, 5k, five thousand and 五千 are one number."""
    parts = _NUMBER_PART.findall(spelled)
    total = group = digit = Decimal(0)
    scale = 1
    for part in parts:
        value = _NUMBERS.get(part)
        if value is None:
            digit = Decimal(part.replace(",", ""))
        elif value >= 1000 and part != "千":
            total, group, digit, scale = total + ((group + digit) or 1) * value, Decimal(0), Decimal(0), value
        elif value >= 100 or part == "十":
            group, digit, scale = group + (digit or 1) * value, Decimal(0), value
        else:
            digit = (digit * 10 if is_han(part) else digit) + value
    # 三千五 is 3,500, but 三千零五 is 3,005.
    is_short = len(parts) > 1 and parts[-2] in ("百", "千", "万")
    return total + group + digit * (scale // 10 if is_short else 1)
