"""What a user has said about themselves in their other sessions, less what they have since taken back."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, replace
from functools import lru_cache
from typing import Any, NamedTuple

from turnfold.errors import StoreError
from turnfold.formats import CHAT
from turnfold.formats.decode import Codec
from turnfold.pipeline.conversation import Conversation
from turnfold.policy import Policy
from turnfold.privacy.credentials import names_secret, strike_secrets
from turnfold.sessions.entries import encode
from turnfold.sessions.live import Live
from turnfold.sessions.pool import Pool
from turnfold.sessions.state import Inheritance, SessionFact, current, facts_of
from turnfold.stores.base import Derived, Listing
from turnfold.text.terms import terms

MAX_SESSIONS = 100
MAX_FACTS = 200
_MOST_REMARKS = 60
_LONGEST_REMARK = 300


class Said(NamedTuple):
    at: float
    record: int
    text: str
    fact: SessionFact | None = None
    """Without one it is a remark, which matters only if it corrects or withdraws an earlier session's fact."""


def inherited(pool: Pool, live: Live) -> Inheritance:
    """Read once, and again whenever `live.inheritance` has been reset."""
    if live.inheritance is None:
        live.inheritance = _inherit(pool, live)
    return live.inheritance


def _inherit(pool: Pool, live: Live) -> Inheritance:
    if not live.key.user:
        return Inheritance()
    said: list[Said] = []
    replaced: set[tuple[str, int]] = set()
    for listing in reversed(pool.store.profiles(live.key.user, MAX_SESSIONS)):
        if listing.key != live.key and (profile := _profile(pool, listing)):
            said += [Said(*each[:3], SessionFact(**each[3]) if each[3] else None) for each in profile["said"]]
            replaced |= {(listing.key.session, record) for record in profile["replaced"]}
    said.sort(key=lambda each: each.at)
    facts = _newest(each for each in said if each.fact)
    if not facts:
        return Inheritance((), frozenset(replaced))
    subjects = {term for each in facts for term in terms(each.text)}
    remarks = [each for each in said if not each.fact and subjects.intersection(terms(each.text))][-_MOST_REMARKS:]
    story = sorted([*facts, *remarks, *_own_remarks(live, subjects, facts)], key=lambda each: (each.at, each.record))
    texts = tuple(dict.fromkeys(each.text for each in reversed(story)))[::-1]
    retired = _retired(texts, pool.policy)
    kept = []
    for each in story:
        if not (fact := each.fact):
            continue
        if any(value in fact.value or fact.value in value for value in retired.get(each.text, ())):
            replaced.add((fact.session, fact.record))
        else:
            kept.append(fact)
    # Words that hold a replaced value beside a current one cannot be shown whole.
    kept = [replace(f, text=f"{f.key}: {f.value}") if f.text in retired and f.kind != "rule" else f for f in kept]
    return Inheritance(tuple(kept), frozenset(replaced))


def _newest(said: Iterable[Said]) -> list[Said]:
    """One of each fact. Rules are the last to go past the limit."""
    unique = list({(each.text, each.fact and each.fact.value): each for each in said}.values())
    return sorted(unique, key=lambda each: (bool(each.fact and each.fact.kind == "rule"), each.at))[-MAX_FACTS:]


def _profile(pool: Pool, listing: Listing) -> dict[str, list[Any]] | None:
    """It is made when another session first needs it, so that `add` never pays for it."""
    if listing.profile and listing.profile.length == listing.length:
        stored = json.loads(listing.profile.data)
        if stored["masked"] == pool.policy.mask:
            return dict(stored)
    with pool.visiting(listing.key) as other:
        data = _describe(other)
        if other.position:
            with suppress(StoreError):
                pool.store.save_profile(other.key, other.position.epoch, Derived(other.position.length, data))
    return dict(json.loads(data)) if data else None


def _describe(live: Live) -> bytes:
    transcript, said, replaced = live.transcript, [], []
    for thread in transcript.threads.values():
        facts, messages = facts_of(live.key, thread), thread.conversation().log.messages
        replaced += [fact.record for fact in facts if fact.replaced_at is not None]
        personal = [
            fact
            for fact in current(facts)
            if fact.personal and not _holds_secret(live, fact, messages[fact.message].text)
        ]
        said += [(transcript.nodes[f.record].added, f.record, f.text, asdict(f)) for f in personal[-MAX_FACTS:]]
        remarks = [each for each in messages if each.role == "user" and len(each.text) <= _LONGEST_REMARK]
        for message in remarks[-_MOST_REMARKS:]:
            node = thread.path[message.index]
            said.append((node.added, node.number, strike_secrets(message.text, transcript.secrets), None))
    return (
        encode({"masked": live.policy.mask, "said": said, "replaced": replaced}).encode() if said or replaced else b""
    )


def _holds_secret(live: Live, fact: SessionFact, source: str) -> bool:
    """A rule may speak of passwords without holding one."""
    secrets = live.transcript.secrets
    if fact.value in source and fact.value not in strike_secrets(source, secrets):
        return True
    return strike_secrets(fact.text, secrets) != fact.text or (fact.kind != "rule" and names_secret(fact.key))


def _own_remarks(live: Live, subjects: set[str], facts: list[Said]) -> list[Said]:
    """The session's own words on the inherited subjects, found through its index since its log may be long."""
    thread = live.transcript.thread
    conversation = thread.conversation()
    found = conversation.search(" ".join(each.text for each in facts)[:2000], _MOST_REMARKS) if thread.path else []
    turns = {passage.turn for passage in found if passage.source == "user"}
    messages = conversation.log.messages
    return [
        Said(thread.path[message.index].added, thread.path[message.index].number, message.text)
        for message in messages
        if message.role == "user"
        and (message.turn in turns or message.index >= len(messages) - _MOST_REMARKS)
        and len(message.text) <= _LONGEST_REMARK
        and subjects.intersection(terms(message.text))
    ]


@lru_cache(maxsize=256)
def _retired(texts: tuple[str, ...], policy: Policy) -> dict[str, list[str]]:
    """Reads the statements as one conversation, so that corrections work across sessions as they do within one."""
    codec = Codec(CHAT, policy)
    conversation = Conversation(codec)
    conversation.extend(codec.decode(CHAT.user_message(text), at) for at, text in enumerate(texts))
    retired: dict[str, list[str]] = {}
    for fact in conversation.facts():
        if fact.replaced_at is not None:
            retired.setdefault(texts[fact.message], []).append(fact.value)
    return retired
