"""Masks: a hint that a model can talk about, and a keyed handle that leads back to the value."""

import hmac
import json
import os
import re
import secrets
from base64 import b32encode
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from typing import Any

from turnfold.errors import InputError
from turnfold.formats import CHAT, detect
from turnfold.formats.base import Format
from turnfold.messages import Raw
from turnfold.privacy.detect import HANDLE_LENGTH, MASK, find, legible, may_hold_values, normal_form

KEY_VARIABLE = "TURNFOLD_MASK_KEY"
PROCESS_KEY = secrets.token_bytes(32)
"""For masks that have neither a store nor a key in the environment."""

_NUMBER_GOES_ON = "-+.eE"
_STARS = re.compile(r"\*\*\*\*?[0-9A-Z@]")
_LONGEST_LEAD = 3
_NOT_IN_A_NAME = re.compile(r"[^\w-]")
"""Providers allow few characters in a speaker's name."""
_OPENS_JSON = re.compile(r"\s*[\[{]")


def key_from_environment() -> bytes | None:
    return os.fsencode(os.getenv(KEY_VARIABLE, "")) or None


def scoped_key(key: bytes, scope: str) -> bytes:
    return hmac.digest(key, scope.encode(errors="surrogatepass"), "sha256")


def handle_of(normal: str, key: bytes) -> str:
    return b32encode(hmac.digest(key, normal.encode(), "sha256")[:5]).decode().lower()[:HANDLE_LENGTH]


class Masker:
    """Masks values, and restores those that it has masked or been told of. Not safe across threads."""

    def __init__(self, key: bytes, values: Mapping[str, str] | None = None) -> None:
        self.key = key
        self.values: dict[str, str] = {}
        """Each mask's value, as it was first spelled."""
        self._masks: dict[str, str] = {}
        self.learn(values or {})

    def learn(self, values: Mapping[str, str]) -> None:
        for mask, value in values.items():
            if mask not in self.values:
                self.values[mask] = value
                self._masks.setdefault(normal_form(value), mask)

    def copy(self) -> "Masker":
        twin = Masker(self.key)
        twin.values, twin._masks = dict(self.values), dict(self._masks)
        return twin

    def mask(self, text: str) -> str:
        """The text with masks for its values. Valid JSON stays valid: a bare number becomes a string."""
        if not (findings := find(text, self._masks)):
            return text
        count = len(self.values)
        for start, end, _, normal in findings:
            if normal not in self._masks:
                self.learn({f"{_hint(normal)}#{handle_of(normal, self.key)}": text[start:end]})
        if len(self.values) > count:
            # A number may be introduced at one place in the text and stand bare at another.
            findings = [finding for finding in find(text, self._masks) if finding.normal in self._masks]
        quotes = legible(text) if _is_json(text) else None
        pieces, at, inside_string = [], 0, False
        for start, end, _, normal in findings:
            lead, mask = text[at:start], self._masks[normal]
            if quotes is not None:
                inside_string ^= quotes.count('"', at, start) % 2 == 1
                if not inside_string:
                    kept = lead.rstrip("0123456789" + _NUMBER_GOES_ON)
                    rest = _rest_of_number(text, end)
                    lead, mask, end = kept, f'"{lead[len(kept) :]}{mask}{rest}"', end + len(rest)
            pieces += [lead, mask]
            at = end
        return "".join([*pieces, text[at:]])

    def mask_message(self, raw: Raw, wire: Format | None = None) -> Raw:
        """A masked copy, or the same object if there is nothing to mask. Reasoning is never touched."""
        if len(raw) == 2 and isinstance(raw.get("content"), str) and not may_hold_values(raw["content"]):
            return raw
        wire = detect([raw]) or wire or CHAT
        wire.role(raw)
        edits = {part.text: self.mask(part.text) for part in wire.parts(raw) if part.holder is not None}
        try:
            masked = raw if all(a == b for a, b in edits.items()) else wire.rewrite(raw, lambda _, text: edits[text])
        except json.JSONDecodeError:
            raise InputError("a result or an argument is a bare number; give it as text") from None
        if any(self.mask(holder[key]) != holder[key] for holder, key in _cited_texts(masked)):
            for holder, key in _cited_texts(masked := deepcopy(masked)):
                holder[key] = self.mask(holder[key])
        name = raw.get("name") if raw.get("role") in ("user", "assistant") else None
        if isinstance(name, str) and (masked_name := self.mask(name)) != name:
            masked = masked | {"name": _NOT_IN_A_NAME.sub("_", masked_name)}
        return masked

    def mask_system(self, system: Any) -> Any:
        """A prompt that is kept outside the list: a string or a list of text blocks."""
        return self.mask_message({"role": "system", "content": system})["content"] if system else system

    def restore(self, text: str) -> str:
        """Real values for the masks that it knows. No value needs escaping, so JSON text stays valid."""
        return MASK.sub(self._restored, text) if "***" in text else text

    def restore_data(self, data: Any) -> Any:
        """`restore` for every string in parsed arguments."""
        if isinstance(data, dict):
            return {self.restore_data(key): self.restore_data(value) for key, value in data.items()}
        if isinstance(data, list):
            return [self.restore_data(value) for value in data]
        return self.restore(data) if isinstance(data, str) else data

    def restore_message(self, raw: Raw, wire: Format | None = None) -> Raw:
        """A copy of a reply with real values in its speech and arguments. Reasoning is never touched."""
        return (detect([raw]) or wire or CHAT).rewrite(raw, lambda _, text: self.restore(text))

    def stream(self) -> "StreamRestorer":
        """For one run of text or of arguments that arrives in chunks."""
        return StreamRestorer(self)

    def _restored(self, found: re.Match[str]) -> str:
        for mask in _readings(found[0]):
            if mask in self.values:
                return found[0].removesuffix(mask) + self.values[mask]
        return found[0]


class StreamRestorer:
    """Holds back only what may still turn out to be a known mask."""

    def __init__(self, masker: Masker) -> None:
        self._restore = masker.restore
        self._openings = {mask[:end] for mask in masker.values for end in range(1, len(mask))}
        self._longest = max(map(len, masker.values), default=0)
        self._held = ""

    def feed(self, chunk: str) -> str:
        text = self._held + chunk
        whole = max((found.end() for found in MASK.finditer(text)), default=0)
        starts = range(max(len(text) - self._longest, whole), len(text))
        cut = next((at for at in starts if text[at:] in self._openings), len(text))
        self._held = text[cut:]
        return self._restore(text[:cut])

    def flush(self) -> str:
        """What is still held when the run ends."""
        held, self._held = self._held, ""
        return held


def masks_in(text: str) -> list[str]:
    """Everything in a text that may be a mask."""
    return [mask for found in _mask_shapes(text) for mask in _readings(found[0])]


def _mask_shapes(text: str) -> Iterator[re.Match[str]]:
    """The pattern is slow to try at every character, so it is tried only around each run of stars."""
    end = 0
    for stars in _STARS.finditer(text):
        starts = range(max(stars.start() - _LONGEST_LEAD, end), stars.start())
        if found := next(filter(None, (MASK.match(text, start) for start in starts)), None):
            end = found.end()
            yield found


def _cited_texts(holder: Raw, *, is_inside: bool = False) -> Iterator[tuple[Raw, str]]:
    """Where text stands inside search results and documents, which a format treats as wholes that may not be cut."""
    source = holder.get("source")
    source = source if isinstance(source, dict) else holder
    if source.get("type") == "text" and isinstance(source.get("data"), str):
        yield source, "data"
    content = source.get("content")
    if is_inside and isinstance(content, str):
        yield source, "content"
    for block in content if isinstance(content, list) else ():
        if isinstance(block, dict):
            if is_inside and isinstance(block.get("text"), str):
                yield block, "text"
            yield from _cited_texts(block, is_inside=block.get("type") in ("search_result", "document"))


def _readings(found: str) -> Iterable[str]:
    """A short number's hint has one digit before its stars, so what stands before that may be other text."""
    return dict.fromkeys([found, found[found.index("*") - 1 :]])


def _hint(normal: str) -> str:
    if "@" in normal:
        return f"{normal[0]}***{normal[normal.index('@') :]}"
    if len(normal) > 10:
        return f"{normal[:3]}****{normal[-4:]}"
    return f"{normal[0]}****{normal[-4 if len(normal) == 10 else -2 :]}"


def _rest_of_number(text: str, start: int) -> str:
    tail = text[start : start + 32]
    return tail[: len(tail) - len(tail.lstrip("0123456789" + _NUMBER_GOES_ON))]


def _is_json(text: str) -> bool:
    if not _OPENS_JSON.match(text):
        return False
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
