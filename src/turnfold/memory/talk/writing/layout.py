"""Lays chosen items out as lines: one topic a line in the compact style, one item a line in the audit style."""

from collections.abc import Collection, Mapping
from itertools import groupby

from turnfold.memory.focus import Focus
from turnfold.memory.talk.items import Item, Ledger
from turnfold.memory.talk.writing.cutting import BARE, TERSE
from turnfold.memory.talk.writing.facts import ACTION_STATUS, key_of
from turnfold.memory.talk.writing.wording import wording
from turnfold.recognize import lexicon
from turnfold.text.blocks import audit_line, heading, quote
from turnfold.text.terms import terms

_ABOUT_THE_USER = -1
_SURE, _SURELY_AN_OFFER = 0.6, 0.8
_MAY_CORRECT = 0.2
_STILL_ON_IT = 2
"""In turns after a request."""


def phrase(ledger: Ledger, item: Item, length: int, omitted: Collection[int], focus: Focus) -> str:
    """An item's words, with what a reader needs to place them: the question that they answer, and their status."""
    if not (text := quote(wording(ledger, item, length, omitted)).replace("→", "->" if not item.carried else "→")):
        return ""
    labels = focus.labels
    if (lead := quote(_lead(ledger, item))) and lead.lower() not in text.lower():
        text = f"{lead}{labels['colon'] if item.values else labels['asked']}{text}"
    if item.label:
        text += f" #{quote(item.label)}"
    if item.kind == "want" and (status := "open" if ledger.is_open(item) else item.status):
        text += labels["bracket"].format(labels[status])
    return text


def compact(ledger: Ledger, phrases: Mapping[int, str], focus: Focus) -> str:
    line_of: dict[int | None, int] = {}
    line_of_key: dict[str, int] = {}
    for item in (ledger.items[at] for at in sorted(phrases)):
        # Later wins, so a newer total is not moved ahead of an older one.
        keys = [span.attribute for span in item.clause.spans if span.attribute]
        renews = item.kind in ("fix", "done") or item.clause.fixes > _MAY_CORRECT
        older = [line_of_key[key] for key in keys if renews and key in line_of_key]
        line_of[item.id] = max(_line_of(ledger, item, phrases), line_of.get(item.doubts, _ABOUT_THE_USER), *older)
        line_of_key |= dict.fromkeys(keys, line_of[item.id])
    items = sorted((ledger.items[at] for at in phrases), key=lambda item: (line_of[item.id], item.id))
    lines, last_section, last_date = [], "", ""
    for line, group in groupby(items, key=lambda item: line_of[item.id]):
        members = list(group)
        topic = ledger.topics[max(line, 0)]
        is_request = line >= 0 and (topic.want is not None or last_section == "intents")
        section = (line >= 0 and topic.section) or ("intents" if is_request else "state")
        text, previous = heading(section, focus.language) if section != last_section else "", None
        is_talk = section in ("intents", "state", "known")
        for item in members:
            joint = _joint(previous, item, focus) if is_talk else ""
            is_dated = not previous or any(span.type in ("date", "time") for span in item.clause.spans)
            if (date := item.message.date) != last_date and date and is_dated and not item.carried:
                joint, last_date = f"{joint}{date} " if previous else f"{date} {joint}", date
            text += joint
            text += _prefix(previous, item, phrases[item.id], focus) + phrases[item.id]
            previous = item
        lines.append(text)
        last_section = section
    return "\n".join(lines)


def audit(ledger: Ledger, item: Item, focus: Focus) -> str:
    labels, message = focus.labels, item.message
    when = message.date or labels["turn"].format(message.turn)
    source = labels["user" if item.by_user else "assistant"]
    text = phrase(ledger, item, TERSE, (), focus)
    if item.kind in ACTION_STATUS:
        return audit_line("actions", f"{text} → {labels[ACTION_STATUS[item.kind]]}", focus.language, when)
    if item.kind in ("want", "drop"):
        return audit_line("intents", text, focus.language, when, source)
    values = [value for value in ledger.values_of(item) if value.replaced_by is None]
    offer = labels["bracket"].format(labels[item.status or "offered"]) if item.kind == "offer" else ""
    if len(values) == 1 and not item.carried and not item.clause.is_qualified:
        text = f"{quote(key_of(ledger, values[0], labels))}{labels['colon']}{quote(values[0].span.text)}"
    return audit_line("state", text + offer, focus.language, when, source)


def _lead(ledger: Ledger, item: Item) -> str:
    """For words that mean nothing alone: what was asked, what was corrected, or what the list was of."""
    clause = item.clause
    if clause.attributes or item.carried or len(clause.terms) > 1:
        return ""
    value = next((value for value in ledger.values_of(item) if value.replaced_by is None), None)
    if value and value.replaces is not None:
        source = ledger.items[value.replaces]
        is_clear = clause.terms & ledger.terms_of(source) or (
            not value.key and (clause.terms or len(source.clause.terms) > 2)
        )
        return "" if is_clear or len(key := key_of(ledger, value)) < 2 else key
    if value and value.is_option and clause.follows and not clause.terms:
        return _head_of_list(ledger, item)
    if item.question is None or (item.kind not in ("yes", "no") and clause.terms):
        return ""
    question = ledger.items[item.question]
    if clause.terms & question.clause.terms:
        return ""
    if value:
        return value.key if question.clause.matters > _SURE and terms(value.key) else ""
    return wording(ledger, question, BARE)


def _head_of_list(ledger: Ledger, member: Item) -> str:
    """Alone, a name from a list would read as the owner of the values after it."""
    while member.id and not member.clause.terms and ledger.items[member.id - 1].message is member.message:
        member = ledger.items[member.id - 1]
    return "".join(member.clause.attributes[:1])


def _line_of(ledger: Ledger, item: Item, shown: Collection[int]) -> int:
    """What may correct something, or be half of a rule, is not moved ahead of what came before it."""
    stays = item.question is not None or (item.clause.follows and item.may_bind) or item.clause.fixes > _MAY_CORRECT
    if item.personal and (want := ledger.topics[item.topic].want) is not None:
        stays = stays or 0 < item.message.turn - ledger.items[want].message.turn <= _STILL_ON_IT
    if item.personal and item.id + 1 in shown:
        # In "my dad's coming, he can't walk far", the rest of the sentence needs its beginning.
        after = ledger.items[item.id + 1]
        stays = stays or (after.clause.sentence == item.clause.sentence and not after.personal and after.kind != "want")
    return _ABOUT_THE_USER if item.personal and not stays else item.topic


def _joint(previous: Item | None, item: Item, focus: Focus) -> str:
    """A separator opens each of the user's messages, and an arrow each reply: a new one may be about something else."""
    if previous and previous.by_user == item.by_user and previous.message is item.message:
        return focus.labels["comma"]
    if item.by_user:
        return focus.labels["separator"] if previous else ""
    return focus.labels["arrow"] if previous else focus.labels["arrow"].lstrip()


def _prefix(previous: Item | None, item: Item, text: str, focus: Focus) -> str:
    """Offers and promises are marked, so that neither reads as something done, unless their own words say so."""
    label = _stance(item)
    if not label or (previous and _stance(previous) == label) or (not item.status and lexicon.NOT_YET.search(text)):
        return ""
    return focus.labels[label] + focus.labels["colon" if label == "promised" else "space"]


def _stance(item: Item) -> str:
    """A doubtful one is just quoted."""
    if item.by_user or (not item.status and min(item.clause.kind_chance, 1) * item.clause.matters < _SURELY_AN_OFFER):
        return ""
    return (item.status or "offered") if item.kind == "offer" else "promised" if item.kind == "will" else ""
