"""A session's mutable state: the windows that it last sent, so that the next request extends them byte for byte."""

import json
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from turnfold.pipeline.conversation import Frame
from turnfold.records import Passage
from turnfold.sessions.log.entries import encode
from turnfold.summarize.points import Point
from turnfold.view.window import Shown, Window

_VERSION = 1
_WINDOWS_KEPT = 4
_CALLS_KEPT = 200


class Call(NamedTuple):
    """One view that was handed out."""

    turn: int
    tokens_before: int
    tokens_after: int
    fresh_fold: bool


@dataclass(frozen=True, slots=True)
class Sent:
    root: int
    tip: int
    """The record of the last message that the window covers."""
    format: str
    frame: Frame
    window: Window
    outdated: int = 0
    """How many outdated values from other sessions its memory held when it was written, by chance."""

    @property
    def shape(self) -> tuple[int, str, int, bool]:
        """A window can be extended only for a request of the same shape."""
        return self.root, self.format, self.frame.room, self.frame.has_recall_tool


class Written(NamedTuple):
    """One round of a model's summary, checked."""

    end: int
    tip: int
    """The record of the last message that it covers."""
    points: tuple[Point, ...]


@dataclass(frozen=True, slots=True)
class Rendered:
    sent: tuple[Sent, ...] = ()
    """The newest last."""
    calls: tuple[Call, ...] = ()
    written: tuple[Written, ...] = ()
    masked: bool = True

    def with_sent(self, sent: Sent, call: Call) -> "Rendered":
        others = [each for each in self.sent if each.shape != sent.shape]
        return replace(self, sent=(*others, sent)[-_WINDOWS_KEPT:], calls=(*self.calls, call)[-_CALLS_KEPT:])

    def dumps(self) -> str:
        sent = [
            _fields(each) | {"frame": _fields(each.frame), "window": _window_fields(each.window)} for each in self.sent
        ]
        written = [(end, tip, list(map(_fields, points))) for end, tip, points in self.written]
        return encode(
            {"version": _VERSION, "masked": self.masked, "sent": sent, "calls": self.calls, "written": written}
        )

    @classmethod
    def loads(cls, text: str | None, masked: bool) -> "Rendered":
        """What another release or another masking policy rendered is dropped, at the cost of one fold."""
        try:
            state = json.loads(text or "{}")
            if state["version"] == _VERSION and state["masked"] == masked:
                sent = tuple(
                    Sent(**each | {"frame": Frame(**each["frame"]), "window": _window(each["window"])})
                    for each in state["sent"]
                )
                written = tuple(
                    Written(end, tip, tuple(Point(**point) for point in points))
                    for end, tip, points in state["written"]
                )
                return cls(sent, tuple(Call(*call) for call in state["calls"]), written, masked=masked)
        except (KeyError, TypeError, ValueError):
            pass
        return cls(masked=masked)


def _fields(record: Any) -> dict[str, Any]:
    return {name: getattr(record, name) for name in record.__slots__}


def _window_fields(window: Window) -> dict[str, Any]:
    return _fields(window) | {"shown": _fields(window.shown), "recalled": [_fields(each) for each in window.recalled]}


def _window(stored: dict[str, Any]) -> Window:
    stored["shown"] = Shown(**_with_tuples(stored["shown"]))
    stored["recalled"] = [Passage(**each) for each in stored["recalled"]]
    return Window(**_with_tuples(stored))


def _with_tuples(stored: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in stored.items()}
