"""What a user has said about themselves in their other sessions, less what they have since taken back.

Each session has a profile in the store. It is made when another session first needs it, so `add` never pays for it.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from turnfold.errors import StoreError
from turnfold.formats import CHAT
from turnfold.formats.decode import Codec
from turnfold.messages import Message
from turnfold.pipeline.conversation import Conversation
from turnfold.policy import Policy
from turnfold.privacy.credentials import names_secret, strike_secrets
from turnfold.sessions.entries import encode
from turnfold.sessions.live import Live
from turnfold.sessions.pool import Pool
from turnfold.sessions.state import Inheritance, SessionFact, current, facts_of
from turnfold.stores.base import Derived, Key, Listing, Position
from turnfold.text.terms import terms

MAX_SESSIONS = 200
MAX_FACTS = 200
_MOST_REMARKS = 200
_OWN_REMARKS = 40
_LONGEST_REMARK = 300
_PROFILE_VERSION = 1


class Said(NamedTuple):
    at: float
    record: int
    text: str
    fact: SessionFact | None = None
    """Without one it is a remark, which matters only if it corrects or withdraws another session's fact."""


@dataclass
class Profile:
    key: Key
    said: list[Said] = field(default_factory=list)
    replaced: list[int] = field(default_factory=list)
    """The records that hold a value which their own session has corrected."""
    made_at: Position | None = None
    """Set until it has been saved."""


class Outcome(NamedTuple):
    retired: dict[str, list[str]]
    """For each statement, those of its values that a later one replaced."""
    causes: set[str]
    """The later ones."""


def inherited(pool: Pool, live: Live) -> Inheritance:
    """Read once, and again whenever `live.inheritance` has been reset."""
    if live.inheritance is None:
        live.inheritance = _inherit(pool, live) if live.key.user else Inheritance()
    return live.inheritance


def _inherit(pool: Pool, live: Live) -> Inheritance:
    listings = pool.store.profiles(live.key.user, MAX_SESSIONS)
    profiles = [_stored(each, pool.policy) or _made(pool, each.key) for each in listings if each.key != live.key]
    said = _in_order(each for profile in profiles for each in profile.said)
    facts = _newest(each for each in said if each.fact)
    subjects = {term for each in facts for term in terms(each.text)}
    remarks = [each for each in said if not each.fact and subjects.intersection(terms(each.text))][-_MOST_REMARKS:]
    story = _in_order([*facts, *remarks, *_own_remarks(live, subjects, facts)]) if facts else []
    outcome = _outcome(tuple(dict.fromkeys(each.text for each in reversed(story)))[::-1], pool.policy)
    began = next((node.added for node in live.transcript.nodes.values()), float("inf"))
    for profile in profiles:
        # This session's own facts were not in the story, so a remark made since it began may yet matter.
        profile.said = [each for each in profile.said if each.fact or each.text in outcome.causes or each.at > began]
        _save(pool, profile)

    kept, replaced = [], {(profile.key.session, record) for profile in profiles for record in profile.replaced}
    for fact in (each.fact for each in story if each.fact):
        stale = outcome.retired.get(fact.text, [])
        if any(value in fact.value or fact.value in value for value in stale):
            replaced.add((fact.session, fact.record))
        else:
            # Words that hold a replaced value beside this one cannot be shown whole.
            kept.append(replace(fact, text=f"{fact.key}: {fact.value}") if stale and fact.kind != "rule" else fact)
    return Inheritance(tuple(kept), frozenset(replaced))


def _in_order(said: Iterable[Said]) -> list[Said]:
    return sorted(said, key=lambda each: (each.at, each.record))


def _newest(said: Iterable[Said]) -> list[Said]:
    """One of each fact. Rules are the last to go past the limit."""
    unique = {(each.text, each.fact and each.fact.value): each for each in said}.values()
    return sorted(unique, key=lambda each: bool(each.fact and each.fact.kind == "rule"))[-MAX_FACTS:]


def _stored(listing: Listing, policy: Policy) -> Profile | None:
    if not listing.profile or listing.profile.length != listing.length:
        return None
    made_under, said, replaced = json.loads(listing.profile.data)
    if made_under != [_PROFILE_VERSION, policy.mask]:
        return None
    said = [Said(at, record, text, fact and SessionFact(**fact)) for at, record, text, fact in said]
    return Profile(listing.key, said, replaced)


def _save(pool: Pool, profile: Profile) -> None:
    if profile.made_at:
        said = [[*each[:-1], each.fact and asdict(each.fact)] for each in profile.said]
        data = (
            encode([[_PROFILE_VERSION, pool.policy.mask], said, profile.replaced]) if said or profile.replaced else ""
        )
        with suppress(StoreError):  # It will be made again.
            pool.store.save_profile(profile.key, profile.made_at.epoch, Derived(profile.made_at.length, data.encode()))


def _made(pool: Pool, key: Key) -> Profile:
    with pool.visiting(key) as live:
        profile, transcript = Profile(key, made_at=live.position), live.transcript
        for thread in transcript.threads.values():
            facts, messages = facts_of(key, thread), thread.conversation().log.messages
            profile.replaced += [fact.record for fact in facts if fact.replaced_at is not None]
            for fact in [fact for fact in current(facts) if fact.personal][-MAX_FACTS:]:
                if not _holds_secret(fact, messages[fact.message].text, transcript.secrets):
                    profile.said.append(Said(thread.path[fact.message].added, fact.record, fact.text, fact))
            for message in list(filter(_is_remark, messages))[-_MOST_REMARKS:]:
                node = thread.path[message.index]
                profile.said.append(Said(node.added, node.number, strike_secrets(message.text, transcript.secrets)))
        return profile


def _is_remark(message: Message) -> bool:
    return message.role == "user" and len(message.text) <= _LONGEST_REMARK


def _holds_secret(fact: SessionFact, source: str, secrets: set[str]) -> bool:
    """A rule may speak of passwords without holding one."""
    if fact.value in source and fact.value not in strike_secrets(source, secrets):
        return True
    return strike_secrets(fact.text, secrets) != fact.text or (fact.kind != "rule" and names_secret(fact.key))


def _own_remarks(live: Live, subjects: set[str], facts: list[Said]) -> list[Said]:
    """The session's own words on the inherited subjects: the latest, and those that its index finds."""
    thread = live.transcript.thread
    conversation = thread.conversation()
    messages = conversation.log.messages
    recent = max(len(messages) - _OWN_REMARKS, 0)
    found = conversation.search(" ".join(each.text for each in facts)[-2000:], _OWN_REMARKS) if recent else []
    turns = {passage.turn for passage in found if passage.source == "user"}
    return [
        Said(thread.path[message.index].added, thread.path[message.index].number, message.text)
        for message in [*(each for each in messages[:recent] if each.turn in turns), *messages[recent:]]
        if _is_remark(message) and subjects.intersection(terms(message.text))
    ]


@lru_cache(maxsize=64)
def _outcome(texts: tuple[str, ...], policy: Policy) -> Outcome:
    """Reads the statements as one conversation, so that corrections work across sessions as they do within one."""
    codec, outcome = Codec(CHAT, policy), Outcome({}, set())
    conversation = Conversation(codec)
    conversation.extend(codec.decode(CHAT.user_message(text), at) for at, text in enumerate(texts))
    for fact in conversation.facts():
        if fact.replaced_at is not None:
            outcome.retired.setdefault(texts[fact.message], []).append(fact.value)
            outcome.causes.add(texts[fact.replaced_at - 1])
    return outcome
