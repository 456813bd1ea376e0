"""Decides which earlier value a new one replaces, if any, and retires it."""

import re
from collections.abc import Sequence

from turnfold.memory.talk.items import Item, Ledger, Value
from turnfold.memory.talk.reading.pairs import describe_pairs
from turnfold.memory.talk.reading.suspects import SURE, names_another, spells_out, suspects
from turnfold.memory.talk.scorers import odds
from turnfold.memory.talk.writing.wording import interchangeable
from turnfold.recognize import lexicon
from turnfold.recognize.values import MEASURES
from turnfold.text.sentences import is_question

_WORTH_A_DOUBT, _SURE_ENOUGH = 0.15, 0.6
_ECHO_REACH = 60
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


def link(ledger: Ledger, item: Item, said: Sequence[Item]) -> None:
    for at in item.values:
        new = ledger.values[at]
        if new.replaced_by is not None or repeats_replaced(ledger, new, item):
            continue
        if _is_unreal(item, new):
            continue
        if item.personal and new.span.type == "text" and _took_only_place(ledger, item, at):
            continue
        if item.by_user and item.clause.fixes > SURE:
            _retire_opposite(ledger, new, item)
        if not (found := suspects(ledger, at, said)):
            continue
        olds = [suspect.value for suspect in found]
        if restated := next((old for old in olds if _is_plainly_replaced(ledger, new, old, said)), None):
            replace(ledger, restated, at)
            continue
        scores = odds("linker", describe_pairs(ledger, new, found, said))
        old, chance = olds[int(scores.argmax())], float(scores.max() / (1 + scores.sum()))
        if chance > _SURE_ENOUGH and not _changes_the_subject(ledger, item, old):
            replace(ledger, old, at)
        elif chance > _WORTH_A_DOUBT:
            # Both stay, in order: a guess could take a true fact away.
            ledger.journal.set(old, "doubt", chance)
            item.doubts = old.item


def restore_refused(ledger: Ledger, said: Sequence[Item], before: Sequence[Item]) -> None:
    """A change that the assistant turns down leaves the old value standing."""
    refusals = [item.clause.text for item in said if item.kind == "fail" and item.clause.matters > SURE]
    for at in (at for item in before if refusals for at in item.values):
        if any(ledger.values[at].span.text in refusal for refusal in refusals):
            for old in (old for old in ledger.values[max(at - _ECHO_REACH, 0) : at] if old.replaced_by == at):
                ledger.journal.set(old, "replaced_by", None)
                ledger.journal.set(ledger.items[ledger.values[at].item], "doubts", old.item)
                ledger.journal.set(ledger.values[at], "replaces", None)


def _is_unreal(item: Item, new: Value) -> bool:
    """Nothing is changed by "if it rains, make it Friday", or by "don't move it to Friday"."""
    return item.by_user and bool(lexicon.UNREAL.search(item.clause.before(new.span)))


def _changes_the_subject(ledger: Ledger, item: Item, old: Value) -> bool:
    """Words about something else may only sound like a change: "and £50 for the car", "let's discuss jazz instead"."""
    earlier, clause = ledger.items[old.item], item.clause
    if not item.by_user or not clause.terms or not clause.terms.isdisjoint(ledger.terms_of(earlier)):
        return False
    adds = lexicon.GOES_ON.match(clause.text) and not lexicon.PLAIN_CHANGE.search(clause.sentence)
    return bool(adds) or (earlier.personal and old.span.type == "text" and not item.personal)


def _took_only_place(ledger: Ledger, item: Item, at: int) -> bool:
    """Moving to Seattle ends living in Portland, though the two share no word. A tale with a year in it does not."""
    new = ledger.values[at]
    before = item.clause.before(new.span)
    key = next((key for key, pattern in lexicon.ONE_AT_A_TIME.items() if pattern.search(before)), "")
    if (
        not key
        or is_question(item.clause.stop)
        or _YEAR.search(item.clause.text)
        or lexicon.ADDITION_CUE.search(item.clause.text)
    ):
        return False
    for old in (ledger.values[place] for place in ledger.values_by_key.get(key, [])[-1:]):
        # A street in the town that was named adds to it.
        if (
            old.replaced_by is None
            and old.span.normal not in new.span.normal
            and new.span.normal not in old.span.normal
        ):
            replace(ledger, old, at)
    new.key = key
    ledger.journal.file(ledger.values_by_key, key, at)
    return new.replaces is not None


def _is_plainly_replaced(ledger: Ledger, new: Value, old: Value, said: Sequence[Item]) -> bool:
    plainly = (_restates, _changes, _renames, spells_out)
    return any(test(ledger, new, old) for test in plainly) or _denies(ledger, new, old, said)


def _retire_opposite(ledger: Ledger, new: Value, fix: Item) -> None:
    """改成含税价 takes back 不含税, whether or not that was recognised as a value."""
    if fix.clause.is_qualified or lexicon.qualifies(new.span.normal) or new.span.type != "text":
        return
    opposites = [prefix + new.span.text[:2] for prefix in lexicon.NEGATING_PREFIXES]
    for item in ledger.items[max(fix.id - _ECHO_REACH, 0) : fix.id]:
        if item.message is fix.message or not (found := next((o for o in opposites if o in item.clause.text), "")):
            continue
        if holders := [value for value in ledger.values_of(item) if found[1:] in value.span.text]:
            replace(ledger, holders[0], fix.values[fix.clause.spans.index(new.span)])
        elif item.kind != "rule" and all(value.span.type == "text" for value in ledger.values_of(item)):
            ledger.journal.set(item, "status", "replaced")
            ledger.journal.set(item, "settled_by", fix.id)


def _restates(ledger: Ledger, new: Value, old: Value) -> bool:
    """The user says twice what one and the same thing is: "my X is A", then "my X is B"."""
    one, other = ledger.items[new.item], ledger.items[old.item]
    if not one.clause.terms or one.clause.terms != other.clause.terms or new.span.type != old.span.type:
        return False
    if one.kind == other.kind == "rule" and len(one.values) == len(other.values) == 1 and new.span.type in MEASURES:
        return interchangeable(new.span, old.span) and one.clause.before(new.span) == other.clause.before(old.span)
    for item, value in ((one, new), (other, old)):
        if not item.by_user or len(item.values) > 1 or item.clause.is_qualified or not item.clause.states(value.span):
            return False
    owners = [lexicon.OWNERS.intersection(item.clause.keys) for item in (one, other)]
    return owners[0] == owners[1] and not lexicon.ADDITION_CUE.search(one.clause.sentence)


def _changes(ledger: Ledger, new: Value, old: Value) -> bool:
    """The user names the attribute, and says that it changes: 预算改成8000."""
    fix, earlier = ledger.items[new.item], ledger.items[old.item]
    if not (fix.by_user and earlier.by_user and old.key and new.key.lower().endswith(old.key.lower())):
        return False
    is_change = new.span.corrects > SURE and lexicon.PLAIN_CHANGE.search(fix.clause.sentence)
    return bool(is_change) and interchangeable(new.span, old.span) and not names_another(ledger, fix, earlier)


def _renames(ledger: Ledger, new: Value, old: Value) -> bool:
    """The user says "the staging cluster", and then "I meant the production cluster"."""
    fix, earlier = ledger.items[new.item], ledger.items[old.item]
    after_old = "".join(earlier.clause.words[old.span.end : old.span.end + 1]).lower()
    return fix.by_user and fix.kind == "fix" and len(after_old) > 1 and new.span.text.lower().endswith(after_old)


def _denies(ledger: Ledger, new: Value, old: Value, said: Sequence[Item]) -> bool:
    """The user names the old value in order to replace it: "from A to B", "not A, B"."""
    item = ledger.items[new.item]
    if not item.by_user or new.span.type != old.span.type or max(other.clause.fixes for other in said) < 0.3:
        return False
    spans = [(span, other.clause) for other in said for span in other.clause.spans if span.type == new.span.type]
    return len(spans) == 2 and any(
        span.normal == old.span.normal and lexicon.OUTGOING.search(clause.before(span)) for span, clause in spans
    )


def replace(ledger: Ledger, old: Value, by: int) -> None:
    """Retire `old` with its echoes, and let the new value take over what was known of it."""
    new, source = ledger.values[by], ledger.items[old.item]
    item = ledger.items[new.item]
    # 靠窗 replaces 不靠窗, and is spelled like it.
    has_echoes = old.span.normal != new.span.normal
    for place in ledger.values_by_normal[old.span.normal][-_ECHO_REACH:]:
        echo = ledger.values[place]
        if echo.replaced_by is None and (echo is old or (has_echoes and _is_echo(ledger, echo, old, item))):
            ledger.journal.set(echo, "replaced_by", by)
    new.key = old.key if old.key and (not new.span.attribute or old.key in item.clause.text) else new.key
    new.replaces = old.item
    item.personal |= source.personal and item.by_user
    if item.kind != "want" and source.kind != "rule":
        item.topic = source.topic
        ledger.turn_to(source.topic)


def _is_echo(ledger: Ledger, echo: Value, old: Value, fix: Item) -> bool:
    item, source = ledger.items[echo.item], ledger.items[old.item]
    if item.message is fix.message:
        return True
    if not item.by_user and 0 <= item.message.turn - source.message.turn <= 1:
        return not (echo.key and old.key and old.span.type == "number" and echo.key != old.key)
    same_subject = bool(ledger.terms_of(item) & ledger.terms_of(source))
    if item.by_user and source.by_user:
        return same_subject and ledger.terms_of(item) <= ledger.terms_of(source) | fix.clause.terms
    return same_subject or item.topic == source.topic


def repeats_replaced(ledger: Ledger, value: Value, item: Item) -> bool:
    """A report of the move from Thursday to Friday does not bring Thursday back. Only the user can do that."""
    if item.by_user:
        return False
    earlier = (ledger.values[at] for at in reversed(ledger.values_by_normal[value.span.normal][-8:]))
    last = next((other for other in earlier if other.item < item.id), None)
    if last is None or last.replaced_by is None:
        return False
    if item.message.turn - ledger.items[ledger.values[last.replaced_by].item].message.turn > 1:
        return False
    value.replaced_by = last.replaced_by
    return True
