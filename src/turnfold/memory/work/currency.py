"""Decides what is no longer current: a step that was run again, and the fields that a later step replaced."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from turnfold.memory.work.pieces import Piece
from turnfold.memory.work.reading.data import identifier, is_date
from turnfold.memory.work.reading.vocabulary import field_name, role_of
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
        self.later: dict[Step | Piece, list[Step]] = {}
        """The steps without which an earlier one, or a line of its result, would pass for the last word."""
        self._changes: dict[str, Step] = {}
        self._runs: dict[str, Step] = {}
        self._seen: dict[str, list[Sighting]] = {}
        for step in reversed(steps):
            self._compare_runs(step)
            if step.reading.status == "done":
                for sighting in sightings(step):
                    self._compare_records(sighting)
                self._compare_text(step)

    def _compare_runs(self, step: Step) -> None:
        key = step.signature
        newer = self._runs.setdefault(key, step)
        if newer is step:
            return
        now, then = newer.reading, step.reading
        same_text = step.result and newer.result and step.result.text == newer.result.text
        if step.request.is_plan and now.status == "done":
            self.stale[step] = newer
        elif now.status == then.status and (same_text or (then.status == "failed" and now.reason == then.reason)):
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
        fields = _fields(old) if known else {}
        is_creation = old.record is old.step.reading.arguments and old.identity not in old.record.children
        for new in [new for new in known if _same_entity(old, new)]:
            news = _fields(new)
            for name in fields.keys() & news.keys():
                # What a thing was created with stays with that call, until it is given another value.
                if is_creation and fields[name].text == news[name].text:
                    if news[name] in self.replaced:
                        self.replaced[fields[name]] = self.replaced[news[name]]
                elif fields[name] is not old.identity:
                    self.replaced[fields[name]] = new.step
            if new.step is not old.step and new.step.request.changes:
                self.later.setdefault(old.step, []).append(new.step)
            if news.keys() <= fields.keys() and (old.step.request.changes or not new.step.request.changes):
                # To the steps before it, the older sighting now says all that this one did.
                known.remove(new)
        known.append(old)
        del known[:-_MOST_SIGHTINGS]

    def _compare_text(self, step: Step) -> None:
        """Text has no fields to replace, so it brings along the newest change to each thing that it names."""
        result, asked = step.reading.result, identifier(step.reading.arguments)
        if self._changes and result and result.kind == "text" and not step.request.changes:
            parts: list[tuple[Step | Piece, Piece]] = [(line, line) for line in result.children]
            for part, named in [*parts, (step, asked)] if asked else parts:
                if changes := [self._changes[word] for word in named.words if word in self._changes]:
                    self.later.setdefault(part, []).extend(changes)
        if asked and step.request.changes and len(asked.words) == 1:
            self._changes.setdefault(asked.words[0], step)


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
    # A call that creates a thing learns its identifier from the result.
    if step.request.changes and result and (made := identifier(result)) and not (asked and asked.text == made.text):
        yield Sighting(step, reading.arguments, made)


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
    keys = {field_name(old.identity.key), field_name(new.identity.key)}
    is_translated = len({key.isascii() for key in keys}) > 1
    is_plain_number = old.identity.text.isdigit() and len(old.identity.text) < _SHORT_NUMBER
    if len(keys) > 1 and (is_plain_number or not ("id" in keys or is_translated)):
        return False
    if is_plain_number and keys == {"id"} and not _subject(old.step) & _subject(new.step):
        return False
    ours, theirs = _fields(old), _fields(new)
    is_weak = role_of(old.identity.key) == "number" and not new.step.request.changes
    for key in ours.keys() & theirs.keys():
        if ours[key].text != theirs[key].text and (role_of(ours[key].key) == "id" or (is_weak and is_date(ours[key]))):
            return False
    if new.step.request.changes or old.step.request.changes:
        return True
    # Two looks with different arguments, such as one user's two accounts, may answer different questions.
    before, after = old.step.request.arguments, new.step.request.arguments
    return all(before[key] == after[key] for key in before.keys() & after.keys())


def _fields(sighting: Sighting) -> dict[str, Piece]:
    return {field_name(child.key): child for child in sighting.record.children if child.key}


def _subject(step: Step) -> set[str]:
    return {word.rstrip("s") for word in step.call.name.lower().split("_")[1:]} or {step.call.name}
