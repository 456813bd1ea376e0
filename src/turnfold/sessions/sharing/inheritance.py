"""What a user has said about themselves in their other sessions, less what they have since taken back.

Each session has a profile in the store. It is made when another session first needs it, so `add` never pays for it.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace

from turnfold.errors import StoreError
from turnfold.messages import Message
from turnfold.policy import Policy
from turnfold.privacy.credentials import names_secret, strike_secrets
from turnfold.sessions.held.live import Live
from turnfold.sessions.held.pool import Pool
from turnfold.sessions.log.entries import encode
from turnfold.sessions.log.facts import Inheritance, SessionFact, facts_of
from turnfold.sessions.log.transcript import Thread
from turnfold.sessions.sharing.retractions import FactName, Remark, Stated, retracted, successors
from turnfold.stores.base import Derived, Key, Listing, Position

MAX_SESSIONS = 200
MAX_FACTS = 200
_MESSAGES_READ = 1000
_RECENT_MESSAGES = 40
_REMARKS_FOUND = 10
_LONGEST_REMARK = 400
_LONGEST_QUERY = 1000
_PROFILE_VERSION = 1


@dataclass
class Profile:
    key: Key
    stated: list[Stated] = field(default_factory=list)
    """Its user's rules, and facts about them."""
    gone: set[FactName] = field(default_factory=set)
    """The facts, its own or other sessions', that it has corrected or withdrawn."""
    remarks: list[Remark] = field(default_factory=list)
    unowned: dict[Stated, list[Remark]] = field(default_factory=dict)
    """Current facts that may turn out to be about the user, each with the remark that holds it."""
    made_at: Position | None = None
    """Like `remarks` and `unowned`, only in one that has just been made."""


def inherited(pool: Pool, live: Live) -> Inheritance:
    """Read once, and again whenever `live.inheritance` has been reset."""
    if live.inheritance is None:
        live.inheritance = _inherit(pool, live) if live.key.user else Inheritance()
    return live.inheritance


def _inherit(pool: Pool, live: Live) -> Inheritance:
    listings = [each for each in pool.store.profiles(live.key.user, MAX_SESSIONS) if each.key != live.key]
    profiles = [_stored(each, pool.policy) or _visited(pool, each.key) for each in listings]
    stated = [each for profile in profiles for each in profile.stated]
    began = next((node.added for node in live.transcript.nodes.values()), float("inf"))
    overlaps = any(remark.at > began for profile in profiles for remark in profile.remarks)
    own = _profile_of(live).stated if overlaps else []
    fresh = [(profile, profile.made_at) for profile in profiles if profile.made_at]
    for profile, _ in fresh:
        found = successors(profile.unowned, _of_others(profile, stated + own), pool.policy)
        profile.stated += found
        stated += found
    stated.sort(key=lambda each: each.at)
    for profile, position in fresh:
        profile.gone |= retracted(profile.remarks, _of_others(profile, stated + own), pool.policy)
        _save(pool, profile, position)

    gone = {name for profile in profiles for name in profile.gone}
    standing = _newest(each for each in stated if each.name not in gone)
    gone |= retracted(_own_remarks(live.transcript.thread, standing), stated, pool.policy)
    stale = {(each.fact.session, each.fact.text) for each in stated if each.name in gone}
    facts = (
        # Words that hold a replaced value beside this one cannot be shown whole.
        replace(fact, text=fact.value if fact.kind == "rule" else f"{fact.key}: {fact.value}")
        if (fact.session, fact.text) in stale
        else fact
        for fact in (each.fact for each in standing if each.name not in gone)
    )
    return Inheritance(tuple(facts), frozenset(gone))


def _of_others(profile: Profile, stated: Iterable[Stated]) -> list[Stated]:
    return [each for each in stated if each.fact.session != profile.key.session]


def _newest(stated: Iterable[Stated]) -> list[Stated]:
    """One of each fact, oldest first. Rules are the last to go past the limit."""
    unique = {(each.fact.text, each.fact.value): each for each in stated}.values()
    kept = sorted(unique, key=lambda each: (each.fact.kind == "rule", each.at))[-MAX_FACTS:]
    return sorted(kept, key=lambda each: each.at)


def _stored(listing: Listing, policy: Policy) -> Profile | None:
    if not listing.profile or listing.profile.length != listing.length:
        return None
    made_under, stated, gone = json.loads(listing.profile.data)
    if made_under != [_PROFILE_VERSION, policy.mask]:
        return None
    return Profile(listing.key, [Stated(at, SessionFact(**fact)) for at, fact in stated], set(map(tuple, gone)))


def _save(pool: Pool, profile: Profile, position: Position) -> None:
    stated = [(at, asdict(fact)) for at, fact in profile.stated]
    data = (
        encode([[_PROFILE_VERSION, pool.policy.mask], stated, sorted(profile.gone)]) if stated or profile.gone else ""
    )
    with suppress(StoreError):  # It will be made again.
        pool.store.save_profile(profile.key, position.epoch, Derived(position.length, data.encode()))


def _visited(pool: Pool, key: Key) -> Profile:
    with pool.visiting(key) as live:
        return _profile_of(live)


def _profile_of(live: Live) -> Profile:
    profile, secrets = Profile(live.key, made_at=live.position), live.transcript.secrets
    for thread in live.transcript.threads.values():
        messages, personal, unowned = thread.conversation().log.messages, [], []
        for fact in facts_of(live.key, thread):
            stated = Stated(thread.path[fact.message].added, fact)
            if fact.replaced_at is not None:
                profile.gone.add(stated.name)
            elif fact.personal and not _holds_secret(fact, messages[fact.message].text, secrets):
                personal.append(stated)
            elif not fact.personal and (fact.kind, fact.source) == ("state", "user"):
                unowned.append(stated)
        for stated in unowned[-MAX_FACTS:]:
            if not _holds_secret(stated.fact, (source := messages[stated.fact.message]).text, secrets):
                profile.unowned[stated] = remarks_of(thread, [source])
        profile.stated += _newest(personal)
        profile.remarks += remarks_of(thread, messages[-_MESSAGES_READ:])
    return profile


def _holds_secret(fact: SessionFact, source: str, secrets: set[str]) -> bool:
    """A rule may speak of passwords without holding one."""
    if fact.value in source and fact.value not in strike_secrets(source, secrets):
        return True
    return strike_secrets(fact.text, secrets) != fact.text or (fact.kind != "rule" and names_secret(fact.key))


def remarks_of(thread: Thread, messages: Iterable[Message]) -> list[Remark]:
    return [
        Remark(thread.path[message.index].added, message.text[:_LONGEST_REMARK])
        for message in messages
        if message.role == "user"
    ]


def _own_remarks(thread: Thread, standing: list[Stated]) -> list[Remark]:
    """The session's latest words, and those that its index finds on the inherited subjects: its log may be long."""
    conversation = thread.conversation()
    messages = conversation.log.messages
    recent = max(len(messages) - _RECENT_MESSAGES, 0)
    query = " ".join(each.fact.text for each in standing)[-_LONGEST_QUERY:]
    turns = {passage.turn for passage in conversation.search(query, _REMARKS_FOUND)} if recent and query else set()
    return remarks_of(thread, [*(each for each in messages[:recent] if each.turn in turns), *messages[recent:]])
