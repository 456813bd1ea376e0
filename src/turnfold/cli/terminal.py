"""Keeps other people's text from acting on the terminal."""

import re

# Control characters but for tab and line feed, overrides of the writing direction, and halves of surrogate pairs.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def escaped(text: str) -> str:
    """Each such character as JSON spells it, so that JSON text keeps its meaning."""
    return _ACTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
