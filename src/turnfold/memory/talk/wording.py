"""Writes one item in the speaker's own words, at one of three lengths. Words are left out, never put in."""

from collections.abc import Collection

from turnfold.memory.talk.items import Item, Ledger, Value
from turnfold.recognize import lexicon
from turnfold.recognize.tagger import ATTRIBUTE, KEEP, SKIP, VALUE

BARE, TERSE, WHOLE = range(3)
_LABELLED_BY_VERB = ("want", "done", "fail", "will", "drop", "rule", "feel", "no")
_NEAR = 3


def wording(ledger: Ledger, item: Item, length: int, omitted: Collection[int] = ()) -> str:
    """`omitted` are the places in the ledger of values to leave out. Replaced values are always left out."""
    clause = item.clause
    words, keys = list(clause.words), [word.strip().lower() for word in clause.words]
    kept = [True] * len(words) if length == WHOLE or item.carried else _kept(item, keys, length)
    for at, value in zip(item.values, ledger.values_of(item), strict=True):
        span = value.span
        if successor := stand_in(ledger, value):
            space = words[span.start][: -len(words[span.start].lstrip())]
            words[span.start : span.end] = [space + successor.span.text, *[""] * (span.end - span.start - 1)]
        elif value.replaced_by is not None or at in omitted:
            start, end = _extent(item, keys, value)
            kept[start:end] = [False] * (end - start)
    return _joined(words, kept, clause.roles)


def stand_in(ledger: Ledger, value: Value) -> Value | None:
    """The user's new value, where it can take the old one's place in their own sentence: five for three."""
    item = ledger.items[value.item]
    if value.replaced_by is None or not item.by_user or item.kind not in ("want", "rule"):
        return None
    new = ledger.latest(value)
    fix = ledger.items[new.item]
    alike = new.span.type == value.span.type != "text" or item.kind == "rule"
    return new if alike and fix.by_user and fix.message is not item.message else None


def subject_of(ledger: Ledger, item: Item) -> str:
    """What an item is about, without its values."""
    clause = item.clause
    about = (
        role in (KEEP, ATTRIBUTE) and word.strip().lower() not in lexicon.FUNCTION_WORDS and word.strip().isalnum()
        for word, role in zip(clause.words, clause.roles, strict=True)
    )
    own = _joined(list(clause.words), list(about), clause.roles)
    return own if own or item.question is None else subject_of(ledger, ledger.items[item.question])


def _kept(item: Item, keys: list[str], length: int) -> list[bool]:
    roles, spans = item.clause.roles, item.clause.spans
    kept = [role != SKIP for role in roles]
    if not any(kept):
        kept = [True] * len(roles)
    last = len(kept) - kept[::-1].index(True)
    if length == BARE:
        by_verb = item.kind in _LABELLED_BY_VERB or item.personal or not spans
        unlabelled = [span for span in spans if not span.attribute]
        for at, key in enumerate(keys):
            if kept[at] and roles[at] < ATTRIBUTE:
                labels = key not in lexicon.FUNCTION_WORDS and any(
                    span.start - _NEAR <= at < span.end + (span.type == "number") + (not key.isascii())
                    for span in unlabelled
                )
                kept[at] = key not in lexicon.DISPOSABLE and (by_verb or labels)
    for span in spans:
        if span.start and keys[span.start - 1] in lexicon.LINKS:
            kept[span.start - 1] = True
        if span.type == "number" and not span.unit and span.end < len(keys):
            kept[span.end] |= keys[span.end] not in lexicon.FUNCTION_WORDS
    for at, key in enumerate(keys[: last + 1]):
        kept[at] |= lexicon.qualifies(key)
    return kept


def _extent(item: Item, keys: list[str], value: Value) -> tuple[int, int]:
    """A value with the words that only serve it."""
    roles, start, end = item.clause.roles, value.span.start, value.span.end
    shares_label = value.replaced_by is not None and end < len(roles) and max(roles[end:]) >= VALUE
    while start and roles[start - 1] < VALUE:
        key = keys[start - 1]
        serves = key in lexicon.LINKS or key in lexicon.DISPOSABLE or key in lexicon.JOINERS
        negates = key in lexicon.QUALIFIERS and item.kind in ("fix", "fact")
        if not (serves or negates or (roles[start - 1] == ATTRIBUTE and not shares_label)):
            break
        start -= 1
    is_count = value.span.type == "number" and not value.span.unit and item.kind != "want"
    if end < len(keys) and roles[end] < VALUE and (keys[end] in lexicon.DISPOSABLE or is_count):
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
