"""Decides which of a clause's words each of the four lengths keeps. No cut may change what the clause says."""

from turnfold.memory.talk.items import Item
from turnfold.recognize import lexicon
from turnfold.recognize.clause import CERTAIN, Clause, Span, bracketed
from turnfold.recognize.tagger import ATTRIBUTE, VALUE
from turnfold.recognize.values import MEASURES

CORE, BARE, TERSE, WHOLE = range(4)
"""The values with their labels; a phrase without its empty words; that phrase as spoken; the whole clause."""
_AS_LIKELY = (1.0, 1.0, 0.5, 0.05)
"""For each length: an edge further out is taken if its chance is this share of the likeliest one's."""
_NEEDED, _MAY_BE_NEEDED = CERTAIN // 4, CERTAIN // 50
_LABEL_WORDS = 3
_EMPTY = lexicon.AROUND_VALUES | lexicon.OPENERS
DANGLING = lexicon.LINKS | lexicon.JOINERS


def kept_words(item: Item, keys: list[str], length: int) -> list[bool]:
    """A phrase with a hole in it misleads, so only its edges and its empty words are cut."""
    roles, spans, needs = item.clause.roles, item.clause.spans, item.clause.needs
    start, end = _edges(item.clause, length)
    if not spans and (sum(map(is_content, keys[start:end])) < 2 or item.kind in ("drop", "fail", "no")):
        # One word alone seldom says what was meant.
        start, end = _edges(item.clause, WHOLE)
    start = 0 if spans and _is_unlabelled_answer(item) else start
    is_bare = length <= BARE and item.kind not in ("drop", "no", "fail")
    while is_bare and start < end - 1 and roles[start] < ATTRIBUTE and keys[start] in lexicon.OPENERS:
        start += 1
    while end - 1 > start and roles[end - 1] < ATTRIBUTE and keys[end - 1] in DANGLING:
        end -= 1
    kept = [start <= at < end for at in range(len(keys))]
    if is_bare:
        empty = lexicon.AROUND_VALUES if spans and item.kind in ("want", "fact", "offer") else lexicon.DISPOSABLE
        for at in range(start, end):
            kept[at] = roles[at] >= ATTRIBUTE or needs[at] > _NEEDED or (length == BARE and keys[at] not in empty)
    for span in spans:
        _keep_around(span, keys, kept, range(start, end), needs)
        if span.type in (MEASURES if item.by_user else ("money", "number")) and not span.attribute:
            _keep_label(span, keys, roles, kept)
    _close_holes(keys, roles, kept)
    _keep_qualifiers(keys, roles, kept, range(start, end))
    return kept


def _close_holes(keys: list[str], roles: bytes, kept: list[bool]) -> None:
    for at in range(len(keys) - 1):
        if kept[at] or not kept[at + 1]:
            continue
        # The highest price is not the price.
        kept[at] = roles[at + 1] == ATTRIBUTE and keys[at] in lexicon.MODIFIERS
        if at and kept[at - 1]:
            # One word between two parts of a name or a label belongs to it, and one character may be inside a word.
            is_inside = min(roles[at - 1], roles[at + 1]) >= VALUE or roles[at - 1] == roles[at + 1] == ATTRIBUTE
            kept[at] |= is_inside or (len(keys[at]) == 1 and keys[at].isalpha() and keys[at] not in _EMPTY)
    for pair in bracketed(keys):
        if kept[pair.start] or kept[pair.stop - 1]:
            _keep(kept, pair[0], pair[-1])


def _keep_qualifiers(keys: list[str], roles: bytes, kept: list[bool], phrase: range) -> None:
    """A negation, limit or condition stays, and so does what it governs."""
    for at, key in enumerate(keys):
        if kept[at] or not lexicon.qualifies(key, keys[at - 1] if at else ""):
            continue
        if at <= phrase.stop:
            _keep(kept, at, max(phrase.start - 1, at))
        elif lexicon.NEGATION.search(key):
            _keep(kept, phrase.stop, at)
    for at, key in enumerate(keys[:-1]):
        if kept[at] and not kept[at + 1] and roles[at] < VALUE:
            if key in lexicon.CONDITIONS:
                _keep(kept, at, len(keys) - 1)
            elif lexicon.qualifies(key) or (key in lexicon.COPULAS and not any(kept[at + 1 :])):
                _keep(kept, at, _next_content(keys, at))


def _keep_around(span: Span, keys: list[str], kept: list[bool], phrase: range, needs: bytes) -> None:
    """Words that touch a value may be the rest of its name, or its unit. Others say what it is for."""
    before, after = span.start - 1, span.end
    if span.type == "number" and not span.unit and after < len(keys) and is_content(keys[after]):
        kept[after] = True
    if span.type == "text":
        parts = {at for at in phrase if needs[at] >= _MAY_BE_NEEDED and is_content(keys[at])}
        while after in parts:
            kept[after], after = True, after + 1
        while before in parts and keys[before] not in lexicon.OPENERS:
            kept[before], before = True, before - 1
    if span.type == "date" and before >= 0 and keys[before] in lexicon.BEFORE_DATES:
        kept[before], before = True, before - 1
    if before >= 0 and keys[before] in lexicon.LINKS:
        kept[before] = True


def _keep_label(span: Span, keys: list[str], roles: bytes, kept: list[bool]) -> None:
    """An amount alone would be taken for the price of whatever stands before it."""
    if max(roles[: span.start], default=0) >= ATTRIBUTE:
        return
    if before := [at for at in range(span.start) if is_content(keys[at])][-_LABEL_WORDS:]:
        _keep(kept, before[0], before[-1])
    elif max(roles[span.end :], default=0) < ATTRIBUTE:
        _keep(kept, span.start, _next_content(keys, span.end - 1))


def _keep(kept: list[bool], first: int, last: int) -> None:
    kept[first : last + 1] = [True] * (last + 1 - first)


def _next_content(keys: list[str], place: int) -> int:
    """The place itself, if no such word follows closely."""
    return next((at for at in range(place + 1, min(place + 4, len(keys))) if is_content(keys[at])), place)


def _edges(clause: Clause, length: int) -> tuple[int, int]:
    """Where the tagger would open and close a note that holds the values, their labels and the needed words."""
    core = [at for at, role in enumerate(clause.roles) if role >= ATTRIBUTE or clause.needs[at] > _NEEDED]
    opens = clause.opens[: core[0] + 1] if core else clause.opens
    least = _AS_LIKELY[length] * max(opens)
    start = next(at for at, chance in enumerate(opens) if chance >= least)
    first = core[-1] if core else start
    least = _AS_LIKELY[length] * max(clause.closes[first:])
    return start, 1 + max(at for at in range(first, len(clause.closes)) if clause.closes[at] >= least)


def has_core(item: Item) -> bool:
    """Its values can stand without its other words, which is not so of an act or of what users say of themselves."""
    is_plain = item.kind in ("fact", "offer", "ask", "yes") and not item.personal
    return bool(item.values) and is_plain and not _is_unlabelled_answer(item)


def _is_unlabelled_answer(item: Item) -> bool:
    """Cut down to a name, it would read as the owner of the values after it."""
    is_answer = not item.by_user and item.kind == "fact" and item.question is not None
    return is_answer and all(span.type == "text" and not span.attribute for span in item.clause.spans)


def is_content(key: str) -> bool:
    return key.isalnum() and key not in lexicon.FUNCTION_WORDS and key not in lexicon.DISPOSABLE
