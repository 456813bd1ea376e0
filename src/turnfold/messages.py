"""A message as the core sees it, whatever format it arrived in."""

from dataclasses import dataclass
from datetime import datetime
from hashlib import blake2b
from typing import Any, Literal

Raw = dict[str, Any]
"""A message in a provider's wire format."""

Role = Literal["system", "user", "assistant", "tool"]


@dataclass(frozen=True, slots=True)
class Call:
    id: str
    name: str
    arguments: str


@dataclass(frozen=True, slots=True)
class Result:
    call_id: str
    text: str
    failed: bool = False
    """The format's own error flag. Most failures show only in the text."""
    call: Call | None = None
    """The call that this answers; None for an orphan."""


@dataclass(slots=True)
class Message:
    role: Role
    raw: Raw
    """The wire form, less its timestamp. Never edited in place."""
    tokens: int
    text: str = ""
    """What the speaker said: no reasoning, no tool traffic, and none of turnfold's own blocks."""
    name: str = ""
    calls: tuple[Call, ...] = ()
    results: tuple[Result, ...] = ()
    time: datetime | None = None
    """The timestamp's wall-clock time, without its zone."""
    carried: str = ""
    """The body of a memory block, when a view has been fed back in as history."""
    index: int = 0
    """Its place in the log, which starts after the leading system messages."""
    turn: int = 0
    rigid: int = 0
    """The tokens that no excerpt can save: framing, media, reasoning and the least of each text."""

    @property
    def date(self) -> str:
        return self.time.date().isoformat() if self.time else ""

    @property
    def whole_text(self) -> str:
        """All that can be paged through: speech, calls and results."""
        calls = [f"{call.name}({call.arguments})" for call in self.calls]
        return "\n".join(filter(None, [self.text, *calls, *(result.text for result in self.results)]))

    @property
    def ref(self) -> str:
        """A name for this message that survives restarts, branches and trimming."""
        return "m" + blake2b(self.whole_text.encode(), digest_size=5).hexdigest()
