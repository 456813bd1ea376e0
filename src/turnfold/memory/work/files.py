"""Gathers the steps that touched one file into what is now known of it."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from turnfold.memory.work.ledger import Ledger
from turnfold.memory.work.pieces import Piece, unique
from turnfold.memory.work.reading.lines import is_raised
from turnfold.memory.work.reading.shell import Touch
from turnfold.memory.work.steps import Step

_NEWEST_TOUCHES = 8


@dataclass(frozen=True, slots=True)
class Visit:
    """All that was done to a file in one way, such as reading it."""

    verb: str
    step: Step
    """The newest step that did it."""
    pieces: list[Piece]


@dataclass(frozen=True, slots=True)
class File:
    head: Piece
    visits: list[Visit]
    """Oldest first."""

    @property
    def is_changed(self) -> bool:
        return any(visit.verb != "read" for visit in self.visits)


def gather(ledger: Ledger, paths: Iterable[str], end: int) -> list[File]:
    """The files as the first `end` steps left them, in the order in which they were last touched."""
    files = [file for path in unique(paths) if (file := _file(path, ledger.by_file[path], end)).visits]
    return sorted(files, key=lambda file: file.visits[-1].step.number)


def _file(path: str, steps: list[Step], end: int) -> File:
    stop = bisect_left(steps, end, key=lambda step: step.number)
    recent = steps[max(stop - _NEWEST_TOUCHES, 0) : stop]
    if stop > _NEWEST_TOUCHES and not any(step.request.changes for step in recent):
        recent[:0] = [step for step in steps[max(stop - 200, 0) : stop] if step.request.changes][-1:]
    # A change that is still in view makes what was read before it just as stale.
    edits = [t for step in steps[stop:] for t in step.request.touches if t.path == path and t.verb != "read"]
    visits: dict[str, Visit] = {}
    known: set[str] = set()
    for step in filter(_went_through, reversed(recent)):
        for touch, found in reversed(list(zip(step.request.touches, step.reading.contents, strict=True))):
            if touch.path != path:
                continue
            holds = _unaffected_by(edits)
            fresh = [piece for piece in found if piece.text not in known and (piece.kind != "line" or holds(piece))]
            visits.setdefault(touch.verb, Visit(touch.verb, step, [])).pieces[:0] = fresh
            known.update(piece.text for piece in fresh)
            if touch.verb in ("written", "removed", "restored"):
                return _named(path, visits)
            if touch.verb == "changed":
                edits.append(touch)
    return _named(path, visits)


def _unaffected_by(edits: list[Touch]) -> Callable[[Piece], bool]:
    """Tells whether a line still stands. After an edit that does not say what it removed, none can be trusted."""
    if any(edit.old is None for edit in edits):
        return lambda _: False
    removed = [" ".join(line.split()) for edit in edits for line in (edit.old or "").splitlines()[:200] if line.strip()]
    return lambda line: not any(old in line.text or line.text in old for old in removed)


def _went_through(step: Step) -> bool:
    """A command that writes a script and then runs it has written it, even if the script raises an error."""
    reading = step.reading
    writes_script = step.request.command.startswith("cat ") and step.request.changes
    return reading.status == "done" or (writes_script and is_raised(reading.reason))


def _named(path: str, visits: dict[str, Visit]) -> File:
    head = Piece("head", path, words=unique([path.lower().lstrip("/"), path.lower().rpartition("/")[2]]))
    return File(head, list(reversed(visits.values())))
