"""Decides what is no longer current: a step that was run again, and the fields that a later step replaced."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from turnfold.memory.work.pieces import Piece
from turnfold.memory.work.reading.data import identifier, is_date
from turnfold.memory.work.reading.vocabulary import role_of
from turnfold.memory.work.steps import Step

_SHORT_NUMBER = 6
_MOST_SIGHTINGS = 30


@dataclass(frozen=True, slots=True, eq=False)
class Sighting:
    """A record of an entity, in a result or in the arguments of a change that succeeded."""

    step: Step
    record: Piece
    identity: Piece


class Currency:
    def __init__(self, steps: Sequence[Step]) -> None:
        self.repeats: Counter[Step] = Counter()
        """How many earlier steps were the same call with the same outcome."""
        self.stale: dict[Step, Step] = {}
        """Steps, each with the later run that stands for it."""
        self.overcome: set[Step] = set()
        """Failures that a later run of the same call did not repeat."""
        self.replaced: dict[Piece, Step] = {}
        """Fields, each with the step that gave it a newer value or the same one again."""
        self.later: dict[Step, list[Step]] = {}
        """The steps without which an earlier one would pass for the last word."""
        self._runs: dict[str, Step] = {}
        self._seen: dict[str, list[Sighting]] = {}
        for step in reversed(steps):
            self._compare_runs(step)
            if step.reading.status == "done":
                for sighting in sightings(step):
                    self._compare_records(sighting)

    def _compare_runs(self, step: Step) -> None:
        key = step.signature
        newer = self._runs.setdefault(key, step)
        if newer is step:
            return
        now, then = newer.reading, step.reading
        same_text = step.result and newer.result and step.result.text == newer.result.text
        if now.status == then.status and (same_text or (then.status == "failed" and now.reason == then.reason)):
            self.repeats[newer] += 1
            self.stale[step] = newer
        elif now.status == then.status == "done" and _is_a_look(step):
            self.stale[step] = newer
        elif now.status == "promised":
            self._runs[key] = step
        else:
            self._runs[key] = step
            self.later.setdefault(step, []).append(newer)
            if then.status == "failed":
                self.overcome.add(step)

    def _compare_records(self, old: Sighting) -> None:
        known = self._seen.setdefault(old.identity.text, [])
        fields = {child.key for child in old.record.children}
        for new in [new for new in known if _same_entity(old, new)]:
            news = {child.key for child in new.record.children}
            for child in old.record.children:
                if child.key in news and child is not old.identity:
                    self.replaced[child] = new.step
            if new.step is not old.step and new.step.request.changes:
                self.later.setdefault(old.step, []).append(new.step)
            if news <= fields and (old.step.request.changes or not new.step.request.changes):
                # To the steps before it, the older sighting now says all that this one did.
                known.remove(new)
        known.append(old)
        del known[:-_MOST_SIGHTINGS]


def sightings(step: Step) -> Iterator[Sighting]:
    reading = step.reading
    asked = identifier(reading.arguments)
    if (result := reading.result) and result.kind == "record" and not identifier(result) and asked:
        # Many tools do not repeat the identifier that they were given.
        yield Sighting(step, result, asked)
    if result:
        yield from (Sighting(step, record, identity) for record, identity in _records(result))
    if asked and step.request.changes:
        yield Sighting(step, reading.arguments, asked)


def _records(piece: Piece, depth: int = 0) -> Iterator[tuple[Piece, Piece]]:
    """The entities that a result is about: not the parts of one, such as an order's lines."""
    if identity := identifier(piece):
        yield piece, identity
    elif depth < 3 and piece.kind in ("record", "list"):
        found = [pair for child in piece.children if child.children for pair in _records(child, depth + 1)]
        # A value that several rows share identifies none of them.
        times = Counter(identity.text for _, identity in found)
        yield from (pair for pair in found if times[pair[1].text] == 1)


def _is_a_look(step: Step) -> bool:
    """Running it again gives newer news of the same thing. An unknown tool may give a second thing instead."""
    request = step.request
    return not request.changes and bool(request.verb or request.command) and bool(request.command or request.arguments)


def _same_entity(old: Sighting, new: Sighting) -> bool:
    """Where it is unclear, they are two entities: showing both loses nothing."""
    keys = {old.identity.key.lower(), new.identity.key.lower()}
    is_plain_number = old.identity.text.isdigit() and len(old.identity.text) < _SHORT_NUMBER
    if len(keys) > 1 and ("id" not in keys or is_plain_number):
        return False
    if is_plain_number and keys == {"id"} and not _subject(old.step) & _subject(new.step):
        return False
    ours, theirs = ({child.key: child for child in side.record.children} for side in (old, new))
    is_weak = role_of(old.identity.key) == "number" and not new.step.request.changes
    for key in ours.keys() & theirs.keys():
        if ours[key].text != theirs[key].text and (role_of(key) == "id" or (is_weak and is_date(ours[key]))):
            return False
    if new.step.request.changes or old.step.request.changes:
        return True
    # Two looks with different arguments, such as one user's two accounts, may answer different questions.
    before, after = old.step.request.arguments, new.step.request.arguments
    return all(before[key] == after[key] for key in before.keys() & after.keys())


def _subject(step: Step) -> set[str]:
    return {word.rstrip("s") for word in step.call.name.lower().split("_")[1:]} or {step.call.name}
