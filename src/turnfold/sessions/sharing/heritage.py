"""Gathers the profiles of a user's other sessions, and does so again only when one of them has grown."""

import time
from contextlib import suppress
from dataclasses import dataclass

from turnfold.errors import StoreError
from turnfold.sessions.held.live import Live
from turnfold.sessions.held.pool import Pool
from turnfold.sessions.log.transcript import Compared, FactName, Revision, Transcript
from turnfold.sessions.sharing.profiles import Profile
from turnfold.sessions.sharing.retractions import Remark, Stated, Statements, remarks_in
from turnfold.stores.base import Derived, Key, Listing, Position

MAX_SESSIONS = 200
_LONG_LOG, _QUIET_SECONDS = 256, 60


@dataclass(frozen=True)
class Heritage:
    lengths: dict[Key, int]
    """Of the sessions, when they were read."""
    updated: float
    stated: list[Stated]
    """Oldest first."""
    replaced: frozenset[FactName]
    revisions: list[Revision]
    statements: Statements


def heritage_of(pool: Pool, live: Live, held: Heritage | None, *, thorough: bool) -> Heritage | None:
    """A long session's profile is slow to make. While one is busy, this gives None unless it is `thorough`."""
    updated = pool.store.last_updated(live.key.user, exclude=live.key.session)
    if held and held.updated == updated and not thorough:
        return held
    listings = [each for each in pool.store.profiles(live.key.user, MAX_SESSIONS) if each.key != live.key]
    lengths = {each.key: each.length for each in listings}
    if held and lengths.items() <= held.lengths.items() and held.updated == updated:
        return held
    may_wait = not thorough and time.time() - updated < _QUIET_SECONDS
    if held and may_wait and any(each.length > max(_LONG_LOG, held.lengths.get(each.key, 0)) for each in listings):
        return None
    profiles = _profiles(pool, live, listings[::-1])
    stated = sorted((each for profile in profiles for each in profile.stated), key=lambda each: each.at)
    replaced = frozenset(name for profile in profiles for name in profile.replaced)
    revisions = [each for profile in profiles for each in profile.revisions]
    return Heritage(lengths, updated, stated, replaced, revisions, Statements(stated, pool.policy))


def own_revisions(live: Live, heritage: Heritage) -> list[Revision]:
    """What this session's current branches have gone back on."""
    transcript, compared = live.transcript, live.transcript.compared
    found: tuple[Revision, ...] = ()
    if heritage.stated:
        found = tuple(heritage.statements.revised_by(_unread(transcript)))
        live.outdate_checkpoint(compared.length)
    transcript.compared = Compared(transcript.length, compared.revisions + found)
    return _current(transcript)


@dataclass
class _Visit:
    """All that is needed of a session to finish its profile, once its lock has been given back."""

    key: Key
    position: Position
    profile: Profile
    transcript: Transcript
    compared: Compared
    current: list[Revision]
    unread: list[Remark]


def _profiles(pool: Pool, live: Live, listings: list[Listing]) -> list[Profile]:
    """Oldest first, since a correction may be corrected in turn."""
    stored = [Profile.stored_in(each, pool.policy) for each in listings]
    visits = [_visit(pool, each.key) for each, profile in zip(listings, stored, strict=True) if not profile]
    profiles = [*filter(None, stored), *(visit.profile for visit in visits)]
    began = next((node.added for node in live.transcript.nodes.values()), float("inf"))
    overlaps = any(remark.at > began for visit in visits for remark in visit.unread)
    known = [*profiles, Profile.of(live)] if overlaps else profiles
    for visit in visits:
        others = [each for profile in known if profile is not visit.profile for each in profile.stated]
        found = tuple(Statements(others, pool.policy).revised_by(visit.unread))
        visit.transcript.compared = Compared(visit.position.length, visit.compared.revisions + found)
        visit.profile.take_revisions([*visit.current, *found], others)
        with suppress(StoreError):  # It will be made again.
            derived = Derived(visit.position.length, visit.profile.dumps(pool.policy))
            pool.store.save_profile(visit.key, visit.position.epoch, derived)
    return profiles


def _visit(pool: Pool, key: Key) -> _Visit:
    with pool.visiting(key) as live:
        log, position = live.transcript, live.position or Position()
        return _Visit(key, position, Profile.of(live), log, log.compared, _current(log), _unread(log))


def _unread(transcript: Transcript) -> list[Remark]:
    return remarks_in(transcript, range(transcript.compared.length, transcript.length))


def _current(transcript: Transcript) -> list[Revision]:
    return [each for each in transcript.compared.revisions if transcript.thread_of(each.record)]
