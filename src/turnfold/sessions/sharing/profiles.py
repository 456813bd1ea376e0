"""What one session hands on to its user's others. It is made when one of them first needs it, and then stored."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace

from turnfold.policy import Policy
from turnfold.privacy.credentials import names_secret, strike_secrets
from turnfold.sessions.held.live import Live
from turnfold.sessions.log.entries import encode
from turnfold.sessions.log.facts import SessionFact, facts_of
from turnfold.sessions.log.transcript import FactName, Revision
from turnfold.sessions.sharing.retractions import Stated
from turnfold.stores.base import Listing

MAX_FACTS = 200
_VERSION = 1


@dataclass
class Profile:
    stated: list[Stated] = field(default_factory=list)
    """Its user's rules, and facts about them."""
    replaced: set[FactName] = field(default_factory=set)
    """Its own facts that it has corrected or withdrawn."""
    revisions: list[Revision] = field(default_factory=list)
    unowned: list[Stated] = field(default_factory=list)
    """Current facts that may turn out to be about the user. They are not stored."""

    @classmethod
    def of(cls, live: Live) -> "Profile":
        """With no revisions yet: they depend on the other sessions."""
        profile, secrets = cls(), live.transcript.secrets
        for thread in live.transcript.threads.values():
            messages, personal = thread.conversation().log.messages, list[Stated]()
            for fact in facts_of(live.key, thread):
                stated = Stated(thread.path[fact.message].added, fact)
                is_users = fact.personal or (fact.kind, fact.source) == ("state", "user")
                if fact.replaced_at is not None:
                    profile.replaced.add(stated.name)
                elif is_users and not _holds_secret(fact, messages[fact.message].text, secrets):
                    (personal if fact.personal else profile.unowned).append(stated)
            profile.stated += newest(personal)
        return profile

    @classmethod
    def stored_in(cls, listing: Listing, policy: Policy) -> "Profile | None":
        if not listing.profile or listing.profile.length != listing.length:
            return None
        made_under, stated, replaced, revisions = json.loads(listing.profile.data)
        if made_under != [_VERSION, policy.mask]:
            return None
        return cls(
            [Stated(at, SessionFact(**fact)) for at, fact in stated],
            set(map(tuple, replaced)),
            [Revision(tuple(name), *rest) for name, *rest in revisions],
        )

    def dumps(self, policy: Policy) -> bytes:
        """Empty if there is nothing to hand on."""
        parts = [(at, asdict(fact)) for at, fact in self.stated], sorted(self.replaced), self.revisions
        return encode([[_VERSION, policy.mask], *parts]).encode() if any(parts) else b""

    def take_revisions(self, revisions: Sequence[Revision], others: Iterable[Stated]) -> None:
        keys = {each.name: each.fact.key for each in others}
        for revision in revisions:
            # With nothing to show in its place, the old value stays beside the later words.
            is_bare = revision.verdict == "replaced" and not self._take_successors(revision, keys.get(revision.fact))
            self.revisions.append(revision._replace(verdict="doubted") if is_bare else revision)

    def _take_successors(self, revision: Revision, key: str | None) -> bool:
        """电话改成… does not say whose number it is. It is the user's since it replaces one that was."""
        if any(each.fact.record == revision.record for each in self.stated):
            return True
        said = [each for each in self.unowned if each.fact.record == revision.record]
        chosen = [each for each in said if each.fact.key == key] or [
            each for each in said if each.fact.value in revision.words
        ]
        for at, fact in chosen:
            # A clause alone may have lost its subject, but the whole sentence may name the old value.
            is_better_whole = fact.value in revision.words and revision.fact[2] not in revision.words
            text = revision.words if is_better_whole else fact.text
            self.stated.append(Stated(at, replace(fact, personal=True, text=text)))
        return bool(chosen) or any(record == revision.record for _, record, _ in self.replaced)


def newest(stated: Iterable[Stated]) -> list[Stated]:
    """One of each fact, oldest first. Rules are the last to go past the limit."""
    unique = {(each.fact.text, each.fact.value): each for each in stated}.values()
    kept = sorted(unique, key=lambda each: (each.fact.kind == "rule", each.at))[-MAX_FACTS:]
    return sorted(kept, key=lambda each: each.at)


def _holds_secret(fact: SessionFact, source: str, secrets: set[str]) -> bool:
    """A rule may speak of passwords without holding one."""
    if fact.value in source and fact.value not in strike_secrets(source, secrets):
        return True
    return strike_secrets(fact.text, secrets) != fact.text or (fact.kind != "rule" and names_secret(fact.key))
