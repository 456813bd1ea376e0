"""Writes one item in the speaker's own words, at one of four lengths. Only a corrected value is put in."""

from collections.abc import Collection

from turnfold.memory.talk.items import Item, Ledger, Value
from turnfold.recognize import lexicon
from turnfold.recognize.clause import BRACKETS, CERTAIN, Clause, Span
from turnfold.recognize.tagger import ATTRIBUTE, KEEP, VALUE

CORE, BARE, TERSE, WHOLE = range(4)
"""The values with their labels; a phrase without its empty words; that phrase as spoken; the whole clause."""
_AS_LIKELY = (1.0, 1.0, 0.5, 0.05)
"""For each length: an edge further out is taken if its chance is this share of the likeliest one's."""
_NEEDED = CERTAIN // 4
_DANGLING = lexicon.LINKS | lexicon.JOINERS


def wording(ledger: Ledger, item: Item, length: int, omitted: Collection[int] = ()) -> str:
    """`omitted` are the places in the ledger of values to leave out. Replaced values are always left out."""
    clause = item.clause
    words, keys = list(clause.words), clause.keys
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


def has_core(item: Item) -> bool:
    """Its values can stand without its other words, which is not so of an act or of what users say of themselves."""
    is_plain = item.kind in ("fact", "offer", "ask", "yes") and not item.personal
    return bool(item.values) and is_plain and not _is_unlabelled_answer(item)


def _is_unlabelled_answer(item: Item) -> bool:
    """Cut down to a name, it would read as the owner of the values after it."""
    is_answer = not item.by_user and item.kind == "fact" and item.question is not None
    return is_answer and all(span.type == "text" and not span.attribute for span in item.clause.spans)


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


def subject_of(ledger: Ledger, item: Item) -> str:
    """What an item is about, without its values."""
    clause = item.clause
    about = (
        role in (KEEP, ATTRIBUTE) and _is_content(key) for key, role in zip(clause.keys, clause.roles, strict=True)
    )
    own = _joined(list(clause.words), list(about), clause.roles)
    return own if own or item.question is None else subject_of(ledger, ledger.items[item.question])


def _kept(item: Item, keys: list[str], length: int) -> list[bool]:
    """A phrase with a hole in it misleads, so only its edges and its empty words are cut."""
    roles, spans, needs = item.clause.roles, item.clause.spans, item.clause.needs
    start, end = _edges(item.clause, length)
    if not spans and (sum(map(_is_content, keys[start:end])) < 2 or item.kind in ("drop", "fail", "no")):
        # One word alone seldom says what was meant.
        start, end = _edges(item.clause, WHOLE)
    start = 0 if spans and _is_unlabelled_answer(item) else start
    end = _past_brackets(keys, start, end)
    is_bare = length <= BARE and item.kind not in ("drop", "no", "fail")
    while is_bare and start < end - 1 and roles[start] < ATTRIBUTE and keys[start] in lexicon.OPENERS:
        start += 1
    while end - 1 > start and roles[end - 1] < ATTRIBUTE and keys[end - 1] in _DANGLING:
        end -= 1
    kept = [start <= at < end for at in range(len(keys))]
    if is_bare:
        empty = lexicon.AROUND_VALUES if spans and item.kind in ("want", "fact", "offer") else lexicon.DISPOSABLE
        for at in range(start, end):
            kept[at] = roles[at] >= ATTRIBUTE or needs[at] > _NEEDED or (length == BARE and keys[at] not in empty)
    for span in spans:
        _keep_around(span, keys, kept, range(start, end))
    for at in range(start + 1, end - 1):
        # One word between two parts of a name belongs to it.
        if not kept[at] and min(roles[at - 1], roles[at + 1]) >= VALUE:
            kept[at] = True
    for at in range(min(end + 1, len(keys))):
        if not kept[at] and lexicon.qualifies(keys[at], keys[at - 1] if at else ""):
            # What a negation governs stays with it.
            kept[at : max(start, at + 1)] = [True] * max(start - at, 1)
    return kept


def _keep_around(span: Span, keys: list[str], kept: list[bool], phrase: range) -> None:
    """Words that touch a value may be the rest of its name, or its unit. Others say what it is for."""
    before, after = span.start - 1, span.end
    if span.type == "text" or (span.type == "number" and not span.unit):
        while after in phrase and _is_content(keys[after]):
            kept[after], after = True, after + 1
    if span.type == "text":
        while before in phrase and _is_content(keys[before]) and keys[before] not in lexicon.OPENERS:
            kept[before], before = True, before - 1
    if span.type == "date" and before >= 0 and keys[before] in lexicon.BEFORE_DATES:
        kept[before], before = True, before - 1
    if before >= 0 and keys[before] in lexicon.LINKS:
        kept[before] = True


def _edges(clause: Clause, length: int) -> tuple[int, int]:
    """Where the tagger would open and close a note that holds the values, their labels and the needed words."""
    core = [at for at, role in enumerate(clause.roles) if role >= ATTRIBUTE or clause.needs[at] > _NEEDED]
    opens = clause.opens[: core[0] + 1] if core else clause.opens
    least = _AS_LIKELY[length] * max(opens)
    start = next(at for at, chance in enumerate(opens) if chance >= least)
    first = core[-1] if core else start
    least = _AS_LIKELY[length] * max(clause.closes[first:])
    return start, 1 + max(at for at in range(first, len(clause.closes)) if clause.closes[at] >= least)


def _past_brackets(keys: list[str], start: int, end: int) -> int:
    """What stands in brackets after a name or an address is a part of it."""
    for opening, closing in BRACKETS.items():
        if keys[start : end + 1].count(opening) > keys[start:end].count(closing) and closing in keys[end : end + 16]:
            end = keys.index(closing, end) + 1
    return end


def _is_content(key: str) -> bool:
    return key.isalnum() and key not in lexicon.FUNCTION_WORDS and key not in lexicon.DISPOSABLE


def _extent(item: Item, keys: list[str], value: Value) -> tuple[int, int]:
    """A value with the words that only serve it."""
    roles, start, end = item.clause.roles, value.span.start, value.span.end
    shares_label = (value.replaced_by is not None or value.is_option) and max(roles[end:], default=0) >= VALUE
    while start and roles[start - 1] < VALUE:
        key = keys[start - 1]
        serves = key in _DANGLING or key in lexicon.AROUND_VALUES or key in lexicon.COPULAS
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
