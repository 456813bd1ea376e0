"""Writes one item in the speaker's own words, cut to a length. Only a corrected value is put in."""

from collections.abc import Collection
from itertools import groupby

from turnfold.memory.talk.items import Item, Ledger, Value
from turnfold.memory.talk.writing.cutting import DANGLING, WHOLE, is_content, kept_words
from turnfold.recognize import lexicon
from turnfold.recognize.clause import Span
from turnfold.recognize.tagger import ATTRIBUTE, KEEP, VALUE


def wording(ledger: Ledger, item: Item, length: int, omitted: Collection[int] = ()) -> str:
    """`omitted` are the places in the ledger of values to leave out. Replaced values are always left out."""
    clause = item.clause
    words, keys = list(clause.words), clause.keys
    kept = [True] * len(words) if length == WHOLE or item.carried else kept_words(item, keys, length)
    for at, value in zip(item.values, ledger.values_of(item), strict=True):
        span = value.span
        if successor := stand_in(ledger, value):
            space = words[span.start][: -len(words[span.start].lstrip())]
            words[span.start : span.end] = [space + successor.span.text, *[""] * (span.end - span.start - 1)]
        elif value.replaced_by is not None or at in omitted:
            start, end = _extent(item, keys, value)
            kept[start:end] = [False] * (end - start)
            if end < len(keys) and keys[end] in lexicon.JOINERS and not _has_value(clause.roles[:end], kept):
                kept[end] = False
    return _joined(words, kept, clause.roles)


def stand_in(ledger: Ledger, value: Value) -> Value | None:
    """The user's new value, where it can take the old one's place in their own sentence: five for three."""
    item = ledger.items[value.item]
    if value.replaced_by is None or not item.by_user or item.kind not in ("want", "rule"):
        return None
    new = ledger.latest(value)
    fix = ledger.items[new.item]
    alike = interchangeable(new.span, value.span) and (item.kind == "rule" or new.span.type != "text")
    alike = alike and (not new.span.unit or bool(value.span.unit) or value.span.type != "number")
    return new if alike and fix.by_user and fix.message is not item.message else None


def interchangeable(one: Span, other: Span) -> bool:
    """8000 can stand for 5000元, but "two" cannot stand for £500, nor 3 days for 3 rooms."""
    if one.type == other.type:
        return one.unit == other.unit or not (one.unit and other.unit)
    amounts = {one.type, other.type} == {"money", "number"} and not (one.unit or other.unit)
    return amounts and all(any(map(str.isdigit, span.text)) for span in (one, other))


def subject_of(ledger: Ledger, item: Item, span: Span | None = None) -> str:
    """What an item is about: the unbroken stretch of its other words that leads up to `span`, or else the next one."""
    clause = item.clause
    about = [at for at, key in enumerate(clause.keys) if clause.roles[at] < VALUE and is_content(key)]
    about = [at for at in about if clause.roles[at] >= KEEP] or about
    runs = [list(run) for _, run in groupby(about, key=lambda at: sum(own.start < at for own in clause.spans))]
    if not runs:
        return "" if item.question is None else subject_of(ledger, ledger.items[item.question])
    run = next((run for run in reversed(runs) if span and run[0] < span.start), runs[0])
    return "".join(clause.words[run[0] : run[-1] + 1]).strip()


def _has_value(roles: bytes, kept: list[bool]) -> bool:
    return any(role >= VALUE and is_kept for role, is_kept in zip(roles, kept, strict=False))


def _extent(item: Item, keys: list[str], value: Value) -> tuple[int, int]:
    """A value with the words that only serve it."""
    roles, start, end = item.clause.roles, value.span.start, value.span.end
    shares_label = (value.replaced_by is not None or value.is_option) and max(roles[end:], default=0) >= VALUE
    while start and roles[start - 1] < VALUE:
        key = keys[start - 1]
        serves = key in DANGLING or key in lexicon.AROUND_VALUES or key in lexicon.COPULAS
        negates = key in (lexicon.QUALIFIERS if item.kind in ("fix", "fact") else lexicon.NEGATING_PREFIXES)
        if not (serves or negates or (roles[start - 1] == ATTRIBUTE and not shares_label)):
            break
        start -= 1
    is_count = value.span.type == "number" and not value.span.unit and item.kind != "want"
    if end < len(keys) and roles[end] < VALUE and (keys[end] in lexicon.OPENERS or is_count):
        end += 1
    return start, end


def _joined(words: list[str], kept: list[bool], roles: bytes) -> str:
    text, previous = "", -1
    for at, word in enumerate(words):
        if not kept[at] or not word:
            continue
        # Two values, or two Latin words, must not run together where something between them was cut.
        is_cut = text and previous < at - 1 and not word[0].isspace()
        touching = is_cut and (min(roles[previous], roles[at]) >= VALUE or (text[-1] + word[0]).isascii())
        text += f" {word}" if touching and word[0].isalnum() else word
        previous = at
    return text.strip().strip("、,，:： ")
