"""Takes given texts out of a message, wherever and however they stand in it, and leaves it valid."""

import json
import re
from collections.abc import Iterable
from typing import Any

from turnfold.formats import CHAT, detect
from turnfold.messages import Raw
from turnfold.privacy.detect import find
from turnfold.sessions.log.entries import ERASED

_STRUCTURE = frozenset(
    {"role", "type", "id", "call_id", "tool_call_id", "tool_use_id", "timestamp", "status", "cache_control"}
    | {"signature", "encrypted_content", "file_data", "image_url", "input_audio", "media_type"}
)
_LONGEST_PHRASE = 20_000
"""A longer text is a whole message, and is erased only where it stands whole."""
_COUNT = re.compile(r"\d\d?")
"""So is a small number, which says something else everywhere else."""
_FREE_FORM = ("input", "arguments")


class Redactor:
    def __init__(self, texts: Iterable[str]) -> None:
        texts = sorted({text.strip() for text in texts} - {""}, key=len, reverse=True)
        self._texts = set(texts)
        short = [_spellings(text) for text in texts if len(text) <= _LONGEST_PHRASE and not _COUNT.fullmatch(text)]
        self._pattern = re.compile("|".join(short) or "(?!)", re.IGNORECASE)
        self._values = {
            finding.normal
            for text in texts
            for finding in find(text)
            if len(text) - (finding.end - finding.start) <= len("+999 ")
        }

    def text(self, text: str) -> str:
        if text.strip() in self._texts:
            return "{}" if text.lstrip().startswith("{") else ERASED
        if text.lstrip().startswith(("{", "[")):
            try:
                data = json.loads(text)
            except (ValueError, RecursionError):
                return self._plain(text)
            redacted = self._data(data)
            return text if redacted == data else json.dumps(redacted, ensure_ascii=False)
        return self._plain(text)

    def message(self, raw: Raw) -> Raw:
        redacted: Raw = self._wire(raw)
        if redacted == raw:
            return raw
        # A provider refuses signed reasoning that was edited, and its ciphertext holds the same words.
        if raw.get("type") == "reasoning":
            return {"role": "assistant", "content": ERASED}
        return (detect([raw]) or CHAT).without_thinking(redacted) or {"role": "assistant", "content": ERASED}

    def _plain(self, text: str) -> str:
        pieces = []
        for piece in text.split(ERASED):
            for finding in reversed(find(piece, self._values) if self._values else ()):
                if finding.normal in self._values:
                    piece = piece[: finding.start] + "\0\0" + piece[finding.end :]
            pieces.append(self._pattern.sub(ERASED, piece).replace("\0\0", ERASED))
        return ERASED.join(pieces)

    def _wire(self, value: Any) -> Any:
        """Names and ids hold the request together, so they stay; a speaker's name does not."""
        if isinstance(value, list):
            return [self._wire(inner) for inner in value]
        if not isinstance(value, dict):
            return self.text(value) if isinstance(value, str) else value
        is_picture = value.get("type") == "base64"
        edited = {}
        for key, inner in value.items():
            if key == "name" and value.get("role") in ("user", "assistant"):
                edited[key] = "erased" if isinstance(inner, str) and self.text(inner) != inner else inner
            elif key in _STRUCTURE or key == "name" or is_picture:
                edited[key] = inner
            else:
                is_data = key in _FREE_FORM or (
                    key in ("content", "output") and isinstance(inner, dict) and "type" not in inner
                )
                edited[key] = self._data(inner) if is_data else self._wire(inner)
        return edited

    def _data(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self._plain(key): self._data(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [self._data(inner) for inner in value]
        if isinstance(value, str):
            return self.text(value)
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        return ERASED if is_number and self._plain(str(value)) != str(value) else value


def _spellings(text: str) -> str:
    """The text with any spacing, but not as a part of a longer word or number."""
    body = r"\s*+".join(map(re.escape, text.split()))
    return f"{_edge(text[0], '<!')}{body}{_edge(text[-1], '!')}"


def _edge(character: str, look: str) -> str:
    if not (character.isascii() and character.isalnum()):
        return ""
    return f"(?{look}{'[0-9]' if character.isdigit() else '[A-Za-z]'})"
