"""The providers' wire formats: telling them apart, reading them and editing copies."""

from collections.abc import Iterable

from turnfold.errors import InputError
from turnfold.formats.anthropic import Anthropic
from turnfold.formats.base import Format
from turnfold.formats.chat import Chat
from turnfold.formats.responses import Responses
from turnfold.messages import Raw

CHAT, RESPONSES, ANTHROPIC = Chat(), Responses(), Anthropic()
_FORMATS = {wire.name: wire for wire in (CHAT, RESPONSES, ANTHROPIC)}


def is_plain(raw: Raw) -> bool:
    return len(raw) == 2 and isinstance(raw.get("content"), str) and raw.get("role") in ("user", "assistant")


def format_named(name: str) -> Format:
    short = str(name).lower().removeprefix("openai").strip("-_") or "chat"
    if short not in _FORMATS:
        raise InputError(f"format cannot be {name!r}; choose from {', '.join(_FORMATS)}")
    return _FORMATS[short]


def check_format(raw: Raw, wire: Format) -> None:
    """Calls in another format's shape would be cut from their results."""
    for other in () if is_plain(raw) else _FORMATS.values():
        if other is not wire and other.uses_tools(raw):
            raise InputError(f"it is in the {other.name} format, but the history is read as {wire.name}")


def detect(raws: Iterable[Raw]) -> Format | None:
    """The format that the first telling message is in. Plain text messages are valid in all three."""
    for raw in raws:
        if is_plain(raw):
            continue
        for wire in _FORMATS.values():
            if wire.claims(raw):
                return wire
    return None
