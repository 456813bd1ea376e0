"""Finds personal values in a text, in time that is linear in its length."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from turnfold.languages import HAN
from turnfold.privacy.cues import Cue, cue_for
from turnfold.privacy.numbers import (
    FEWEST_DIGITS,
    MOST_DIGITS,
    Kind,
    bare,
    by_context,
    by_shape,
    country_code_length,
    is_grouped_card,
    is_iban,
)

HANDLE_LENGTH = 8
MASK = re.compile(
    rf"(?:[0-9A-Z]{{1,3}}\*{{4}}[0-9A-Z]{{2,4}}|[a-z0-9_]\*{{3}}@[a-z0-9.-]{{1,253}})#[a-z2-7]{{{HANDLE_LENGTH}}}"
)

_NARROW = {wide: wide - 0xFEE0 for wide in map(ord, "０１２３４５６７８９＋－（）＠．Ｘｘ")}
_NARROW |= dict.fromkeys(map(ord, "\u00a0\u2009\u202f\u3000"), ord(" ")) | dict.fromkeys(map(ord, "‐‑‒–—"), ord("-"))
_WIDE = re.compile(f"[{''.join(map(chr, _NARROW))}]")
_WORTH_A_LOOK = re.compile(r"\d(?:\D{0,3}\d){6}|[@＠]")
_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\[nrtbf\"\\]")
_NOT_HAN = re.compile(f"[^{HAN}：。；]")
_DOMAIN = re.compile(r"@(?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2,24}(?![A-Za-z])")
_MAILBOX = re.compile(r"\w(?:[\w.+-]|(?<=\w)'(?=\w))*\Z", re.ASCII)
_NO_MAILBOX = re.compile(r"git@|[^@]*@\dx\.|.*\.(?:png|jpe?g|svg|webp|gif|js|css|json|service|patch)$", re.IGNORECASE)
_URL_LOGIN = re.compile(r"://[^\s/@]*\Z")
_IBAN = re.compile(
    r"(?<![A-Za-z0-9])[A-Za-z]{2}\d\d(?:[A-Za-z0-9]{11,30}|(?: [A-Z0-9]{4}){2,7}(?: [A-Z0-9]{1,3})?)(?![A-Za-z0-9])"
)
_GROUP = re.compile(r"\(\d{1,4}\)|\d+(?:[Xx](?![A-Za-z0-9]))?", re.ASCII)
_RUN = re.compile(rf"(?:{_GROUP.pattern})(?:(?: ?- ?|\.| {{0,2}})(?:{_GROUP.pattern}))*+", re.ASCII)
_GLUED_BEFORE = re.compile(r"(?:[A-Za-z0-9][_-]?|[$¥￥€£])\Z")
_GLUED_AFTER = re.compile(
    r"(?!x\d|ext|(?!bytes)[A-Za-z]{2,8}[g-zG-Z](?![A-Za-z]*\d))[A-Za-z_%]|-[A-Za-z0-9]*[A-Za-z]\d"
)
_CALLING_WORD = re.compile(r"(?<![a-z])(?:tel|phone|mobile|ph|vx|wx|v|id)[_-]?\Z", re.IGNORECASE)
_DIALLING_PREFIX = re.compile(r"(?:00)?86(?=1[3-9]\d{9}$)")
_DIALLING_BEFORE = re.compile(r"(?<![\w-])\d{1,4}-?\Z", re.ASCII)
_DECIMAL_BEFORE = re.compile(r"(?:\d\d|[02-9])\.\Z")
"""After "1." comes the first item of a list, or an American number."""
_DECIMAL_GOES_ON = re.compile(r"\.\d")
_MOST_GROUPS = 7
_MAY_OPEN_A_VALUE = re.compile(r"1[3-9]\d|[(0]|\d{3}[.-]|[2-6]\d{3}|\d{6}")
"""It spares the work of trying every stretch of a table's rows."""


class Finding(NamedTuple):
    start: int
    end: int
    kind: Kind
    normal: str
    """The same for every spelling of one value."""


def normal_form(value: str) -> str:
    narrow = value.strip().translate(_NARROW)
    return narrow.lower() if "@" in narrow else bare(narrow)


def may_hold_values(text: str) -> bool:
    return bool(_WORTH_A_LOOK.search(text))


def legible(text: str) -> str:
    """A text of the same length with plain digits, no escapes and no masks, so that offsets carry over."""
    if not text.isascii():
        text = _WIDE.sub(lambda found: found[0].translate(_NARROW), text)
    if "\\" in text:
        text = _ESCAPES.sub(_unescaped, text)
    return MASK.sub(lambda found: "*" * len(found[0]), text) if "***" in text else text


def find(text: str, known: Collection[str] = ()) -> list[Finding]:
    """In order, without overlaps. A number whose normal form is `known` is found whatever stands beside it."""
    if not may_hold_values(text):
        return []
    text = legible(text)
    found = [*_addresses(text, known), *_accounts(text)]
    if found:
        pieces, at = [], 0
        for finding in sorted(found):
            if finding.start < at:
                found.remove(finding)
                continue
            pieces += [text[at : finding.start], "*" * (finding.end - finding.start)]
            at = finding.end
        text = "".join([*pieces, text[at:]])
    for run in _RUN.finditer(text):
        if run.end() - run.start() >= FEWEST_DIGITS:
            found += _numbers(text, [group.span() for group in _GROUP.finditer(text, *run.span())], known)
    return sorted(found)


def _unescaped(found: re.Match[str]) -> str:
    if found[0][1] != "u":
        return {'\\"': " '", "\\\\": "//"}.get(found[0], "\n\n")
    decoded = bytes.fromhex(found[0].replace("\\u", "")).decode("utf-16-be", "replace")
    return _NOT_HAN.sub(",", decoded).rjust(len(found[0]), ",")


def _addresses(text: str, known: Collection[str]) -> Iterator[Finding]:
    for domain in _DOMAIN.finditer(text):
        if not (mailbox := _MAILBOX.search(text, max(domain.start() - 64, 0), domain.start())):
            continue
        start, address = mailbox.start(), text[mailbox.start() : domain.end()].lower()
        # The next sentence may follow a restored address with no space after the full stop.
        if address not in known and (shorter := address.rpartition(".")[0]) in known and "." in shorter.split("@")[1]:
            address = shorter if text[start + len(shorter) + 1].isupper() else address
        if address in known or not (_NO_MAILBOX.match(address) or _URL_LOGIN.search(text, max(start - 80, 0), start)):
            yield Finding(start, start + len(address), "email", address)


def _accounts(text: str) -> Iterator[Finding]:
    for found in _IBAN.finditer(text):
        if is_iban(found[0]):
            yield Finding(*found.span(), "card", bare(found[0]))


def _numbers(text: str, groups: list[tuple[int, int]], known: Collection[str]) -> Iterator[Finding]:
    """The values in one run of groups. Known ones come first, so that no neighbour can swallow a restored value."""
    cue = cue_for(text, groups[0][0], groups[-1][1])
    digits = [text[start:end].strip("()").upper() for start, end in groups]
    taken: set[int] = set()
    for seeks_known in (True, False) if known else (False,):
        for first, (start, _) in enumerate(groups):
            if not seeks_known and first and not _MAY_OPEN_A_VALUE.match(text, start):
                continue
            for last in range(min(first + _MOST_GROUPS, len(groups)), first, -1):
                end, normal = groups[last - 1][1], "".join(digits[first:last])
                if seeks_known:
                    is_known = normal in known and _stands_alone(text, start, end, cue)
                    found = Finding(start, end, "phone", normal) if is_known else None
                else:
                    is_possible = FEWEST_DIGITS <= len(normal) <= MOST_DIGITS
                    found = _number(text, start, end, cue, last - first, len(groups)) if is_possible else None
                if found and taken.isdisjoint(range(first, last)):
                    taken.update(range(first, last))
                    yield found


def _stands_alone(text: str, start: int, end: int, cue: Cue) -> bool:
    """It is no part of a decimal, an amount or a name in code."""
    before = text[max(start - 8, 0) : start]
    if _DECIMAL_GOES_ON.match(text, end) or _DECIMAL_BEFORE.search(before):
        return False
    is_labelled = _CALLING_WORD.search(before) or (cue == "phone" and before.endswith(("_", "-")))
    return bool(is_labelled or not _GLUED_BEFORE.search(before) or _DIALLING_BEFORE.search(before))


def _number(text: str, start: int, end: int, cue: Cue, groups: int, groups_in_run: int) -> Finding | None:
    spelled = text[start:end]
    # The country's code stays outside the mask, so that a number has one handle with or without it.
    prefix = _DIALLING_PREFIX.match(spelled) if cue != "other" else None
    if skip := len(prefix[0]) if prefix else country_code_length(spelled) if text[start - 1 : start] == "+" else 0:
        code = re.match(rf"(?:\D*\d){{{skip}}}[ .-]*(?:\(0\) ?)?", spelled)
        national = spelled[code.end() :] if code else spelled
        found = Finding(end - len(national), end, "phone", bare(national))
    elif kind := by_shape(spelled, cue) or (by_context(spelled, cue) if groups == groups_in_run else None):
        found = Finding(start, end, kind, bare(spelled))
    elif groups_in_run <= _MOST_GROUPS and cue != "other" and is_grouped_card(spelled):
        found = Finding(start, end, "card", bare(spelled))
    else:
        return None
    return found if _stands_alone(text, start, end, cue) and not _GLUED_AFTER.match(text, end, end + 12) else None
