"""Writes one item in the speaker's own words, at one of three lengths. Words are left out, never put in."""

from collections.abc import Collection

from turnfold.memory.talk.items import Item, Ledger, Value
from turnfold.recognize import lexicon
from turnfold.recognize.clause import BRACKETS, Span
from turnfold.recognize.tagger import ATTRIBUTE, KEEP, SKIP, VALUE

BARE, TERSE, WHOLE = range(3)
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
    alike = interchangeable(new.span, value.span) and (item.kind == "rule" or new.span.type != "text")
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
        role in (KEEP, ATTRIBUTE) and _is_content(word.strip().lower())
        for word, role in zip(clause.words, clause.roles, strict=True)
    )
    own = _joined(list(clause.words), list(about), clause.roles)
    return own if own or item.question is None else subject_of(ledger, ledger.items[item.question])


def _kept(item: Item, keys: list[str], length: int) -> list[bool]:
    """A phrase with a hole in it misleads, so only its edges and its empty words are cut."""
    roles, spans = item.clause.roles, item.clause.spans
    marked = [at for at, role in enumerate(roles) if role != SKIP] or range(len(roles))
    start, end = marked[0], marked[-1] + 1
    if length == BARE and spans and item.kind in ("fact", "offer", "ask", "yes") and not item.personal:
        label = roles.find(ATTRIBUTE, 0, spans[0].start)
        start = max(start, (spans[0].start if label < 0 else label) - _NEAR)
        end = min(end, max(spans[-1].end + _NEAR, roles.rfind(ATTRIBUTE) + 1))
    if not spans and (sum(map(_is_content, keys[start:end])) < 2 or item.kind in ("drop", "fail", "no")):
        # One word alone seldom says what was meant.
        content = [at for at, key in enumerate(keys) if _is_content(key) and start - 2 * _NEAR <= at < end + _NEAR]
        start, end = min([start, *content]), max([end - 1, *content]) + 1
        end = len(keys) if len(keys) - end == 1 else end
    # The tagger may stop a word short of the end of a name or a count.
    if start and roles[start] >= ATTRIBUTE and _is_content(keys[start - 1]) and not keys[start - 1].isascii():
        start -= 1
    if end < len(keys) and _is_content(keys[end]) and (roles[end - 1] >= VALUE or not keys[end].isascii()):
        end += 1
    if len(keys) - end <= _NEAR and not keys[end - 1].isascii() and _is_content(keys[-1]):
        end = len(keys)  # The head of a Chinese phrase comes last.
    end = _past_brackets(keys, start, end)
    is_bare = length == BARE and item.kind not in ("drop", "no", "fail")
    while is_bare and start < end - 1 and roles[start] < ATTRIBUTE and keys[start] in lexicon.OPENERS:
        start += 1
    while end - 1 > start and roles[end - 1] < ATTRIBUTE and keys[end - 1] in lexicon.LINKS | lexicon.JOINERS:
        end -= 1
    kept = [start <= at < end for at in range(len(keys))]
    if is_bare:
        empty = lexicon.AROUND_VALUES if spans and item.kind in ("want", "fact", "offer") else lexicon.DISPOSABLE
        kept = [
            keep and (role >= ATTRIBUTE or key not in empty) for keep, role, key in zip(kept, roles, keys, strict=True)
        ]
    for span in spans:
        if span.start and keys[span.start - 1] in lexicon.LINKS:
            kept[span.start - 1] = True
    for at, key in enumerate(keys[: end + 1]):
        if not kept[at] and lexicon.qualifies(key):
            # What a negation governs stays with it.
            kept[at : max(start, at + 1)] = [True] * max(start - at, 1)
    return kept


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
