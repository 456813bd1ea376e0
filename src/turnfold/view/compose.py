"""Writes the body of memory: pins and rules first, then what was said and what was done."""

from collections.abc import Sequence
from dataclasses import replace

from turnfold.memory.focus import Focus
from turnfold.memory.log import Log
from turnfold.text.blocks import heading, quote, split_heading
from turnfold.view.sources import Sources
from turnfold.view.window import Surroundings

_KNOWN_SHARE = 0.3
_MOST_SENTENCES, _SENTENCES_SHARE = 30, 0.08
_RECENT_MESSAGES = 60
_SUMMARY_SHARES = (0.05, 0.1, 0.2)


def standing(sources: Sources, around: Surroundings, room: int, focus: Focus) -> tuple[str, tuple[str, ...]]:
    """Pins and rules, word for word, and those that found no room."""
    rules = [fact for fact in around.known if fact.kind == "rule"]
    rules += [fact for fact in sources.talk.rules(focus) if fact.message != focus.held]
    pinned, lost_pins = _listed("pinned", around.pins, room, focus)
    # A rule's whole sentence is safer than its clauses, where there is room for it.
    texts = [rule.text for rule in rules]
    if len(texts) > _MOST_SENTENCES or cost(" ".join(texts), focus) > _SENTENCES_SHARE * room:
        texts = [rule.value for rule in rules]
    ruled, lost_rules = _listed("rules", texts, room - cost(pinned, focus), focus)
    return lines(pinned, ruled), (*lost_pins, *lost_rules)


def remembered(sources: Sources, log: Log, around: Surroundings, room: int, focus: Focus, spare: int = 0) -> str:
    """A model's summary may take `spare` tokens beyond `room`."""
    about_user = [fact.text for fact in around.known if fact.kind != "rule"]
    known, _ = _listed("known", about_user, int(_KNOWN_SHARE * room) if focus.upto else room, focus)
    room -= cost(known, focus)
    if not focus.upto:
        return known
    talk_room = int(room * _talk_share(log, focus))
    talk = sources.talk.render(talk_room, focus)
    work = sources.work.render(room - cost(talk, focus), replace(focus, said=talk))
    left = room - cost(work, focus)
    is_all_in_view = not talk_room and focus.held == 0 and not log.messages[0].carried
    wants_more = cost(talk, focus) >= 0.85 * talk_room or not talk
    if wants_more and left > 1.04 * talk_room and not is_all_in_view:
        talk = sources.talk.render(left, focus)
    # What memory does not use goes to the tail, so a summary may not take all of it.
    free = min(left - cost(talk, focus), int(_SUMMARY_SHARES[1] * room))
    summary, _ = _listed("summary", around.summary, free + spare, focus)
    if around.summary and not summary:
        summary, talk = _traded(sources, around.summary, talk, left, focus)
    return lines(known, summary, talk, work)


def summary_in(memory: str) -> str:
    return next((line for line in memory.split("\n") if split_heading(line)[0] == "summary"), "")


def lines(*parts: str) -> str:
    return "\n".join(filter(None, parts))


def cost(text: str, focus: Focus) -> int:
    return focus.count(text) + 1 if text else 0


def _traded(sources: Sources, sentences: Sequence[str], talk: str, room: int, focus: Focus) -> tuple[str, str]:
    """In a full memory, a model's sentences take the place of other words only if no value leaves the view."""
    tail = lines(*(message.text for message in focus.tail))
    values = {fact.value for fact in sources.talk.facts() if fact.value in talk}
    shortest_first = (_listed("summary", sentences, int(share * room), focus)[0] for share in _SUMMARY_SHARES)
    summary = next(filter(None, shortest_first), "")
    shorter = sources.talk.render(room - cost(summary, focus), focus)
    keeps_all = all(value in summary or value in shorter or value in tail for value in values)
    return (summary, shorter) if summary and keeps_all else ("", talk)


def _talk_share(log: Log, focus: Focus) -> float:
    recent = log.messages[max(focus.upto - _RECENT_MESSAGES, 0) : focus.upto]
    tool_traffic = sum(1 for message in recent if message.calls or message.results)
    if tool_traffic and focus.request and focus.request.index == 0 and tool_traffic >= len(recent) - 1:
        # All that anyone said is the request, which stays in view.
        return 0.0
    return min(0.85, max(0.15, (1 - tool_traffic / len(recent)) ** 2)) if tool_traffic else 1.0


def _listed(key: str, texts: Sequence[str], room: int, focus: Focus) -> tuple[str, list[str]]:
    """One headed line of whole texts, and the texts left out. The newest are served first."""
    title, kept, lost = heading(key, focus.language), [], []
    room -= cost(title, focus)
    for text in dict.fromkeys(reversed(texts)):
        if room > 0 and (size := cost(quoted := quote(text), focus)) <= room:
            room -= size
            kept.append(quoted)
        else:
            lost.append(text)
    return title + focus.labels["separator"].join(reversed(kept)) if kept else "", lost[::-1]
