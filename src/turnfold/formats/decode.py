"""Turns what a caller gives into Messages, within stated limits, and counts what it costs."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from math import ceil
from typing import Any

from turnfold.errors import InputError
from turnfold.formats import check_format
from turnfold.formats.base import SMALLEST_EXCERPT, Format, Part, as_text, objects
from turnfold.messages import Call, Message, Raw, Result
from turnfold.policy import Policy
from turnfold.text.blocks import split_blocks
from turnfold.text.tokens import count_o200k

MAX_MESSAGES = 1_000_000
MAX_MESSAGE_CHARACTERS = 50_000_000
MAX_DEPTH = 64

LIST_TOKENS = 3
MESSAGE_TOKENS = 4
_LONG_TEXT = 20_000


def plain(item: Any, depth: int = 0) -> Any:
    """A deep copy made of dicts and lists. An SDK's object gives the fields that the SDK would send."""
    if depth > MAX_DEPTH:
        raise InputError(f"it is nested more than {MAX_DEPTH} levels deep")
    if type(item) is dict or isinstance(item, Mapping):
        return {key: value if type(value) is str else plain(value, depth + 1) for key, value in item.items()}
    if isinstance(item, list | tuple):
        return [plain(value, depth + 1) for value in item]
    if hasattr(item, "model_dump") and not isinstance(item, type):
        unsent = getattr(item, "__api_exclude__", None)
        fields = item.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude=unsent, warnings=False)
        return plain(fields, depth)
    return item


def to_raw(item: Any, position: int) -> Raw:
    """One message of a caller's list as a private dict, its timestamp included."""
    try:
        raw = plain(item)
    except InputError as error:
        raise InputError(f"message {position}: {error}") from None
    if not isinstance(raw, dict):
        raise InputError(f"message {position}: it must be an object with a role, not {type(item).__name__}")
    return raw


def checked_list(messages: Any) -> list[Any]:
    if not isinstance(messages, list | tuple):
        raise InputError(f"messages must be a list, not {type(messages).__name__}")
    if len(messages) > MAX_MESSAGES:
        raise InputError(f"there are {len(messages):,} messages; the limit is {MAX_MESSAGES:,}")
    return messages if isinstance(messages, list) else list(messages)


@dataclass(frozen=True)
class Codec:
    """A format together with the way that its tokens are counted."""

    wire: Format
    policy: Policy
    _counted: dict[str, tuple[Any, int]] = field(default_factory=dict, init=False, repr=False, compare=False)
    _long_texts: dict[tuple[int, int], int] = field(default_factory=dict, init=False, repr=False, compare=False)

    def count(self, text: str) -> int:
        if len(text) < _LONG_TEXT:
            return self._count(text)
        # Each excerpt of a long text asks for its size again. Going by its hash keeps no erased text alive.
        if (key := (len(text), hash(text))) not in self._long_texts:
            self._long_texts[key] = self._count(text)
        return self._long_texts[key]

    def _count(self, text: str) -> int:
        if self.policy.tokenizer:
            return self.policy.tokenizer(text) if text else 0
        if self.wire.name == "anthropic":
            return ceil(count_o200k(text) * (1 + self.policy.anthropic_margin))
        return count_o200k(text)

    def size(self, raw: Raw) -> int:
        return self._size(raw, list(self.wire.parts(raw)))[0]

    def overhead(self, system: Any, tools: Any) -> int:
        """The tokens of a request outside its list of messages."""
        prompt = self._once("system", system, lambda content: self.size({"role": "system", "content": content}))
        schemas = self._once("tools", tools, lambda schemas: self.count(as_text(objects(schemas, "the schemas"))))
        return LIST_TOKENS + prompt + schemas

    def _once(self, name: str, value: Any, measure: Callable[[Any], int]) -> int:
        """The prompt and the schemas come with every call, and can be longer than the rest of the view."""
        if not value:
            return 0
        last, tokens = self._counted.get(name, (None, 0))
        try:
            if value != last and (private := plain(value)) != last:
                self._counted[name] = private, (tokens := measure(private))
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        return tokens

    def decode(self, raw: Raw, position: int) -> Message:
        """`position` names the message in errors."""
        try:
            return self._decode(raw)
        except InputError as error:
            raise InputError(f"message {position}: {error}") from None

    def _decode(self, raw: Raw) -> Message:
        check_format(raw, self.wire)
        role, time = self.wire.role(raw), None
        if "timestamp" in raw:
            raw = dict(raw)
            time = _time(raw.pop("timestamp"))
        parts = list(self.wire.parts(raw))
        tokens, rigid = self._size(raw, parts)
        message = Message(role, raw, tokens, time=time, rigid=rigid)
        said: list[str] = []
        calls: list[Call] = []
        answers: dict[str, list[Part]] = {}
        for part in parts:
            if part.kind == "text":
                said.append(part.text)
            elif part.kind == "call":
                calls.append(Call(part.id, encodable(part.name), encodable(part.text)))
            elif part.kind == "result":
                answers.setdefault(part.id, []).append(part)
        message.text, message.calls = encodable("\n".join(said)), tuple(calls)
        if role == "user":
            message.carried, message.text = split_blocks(message.text)
        if "name" in raw and "role" in raw:
            message.name = encodable(str(raw["name"] or ""))
        if answers:
            message.results = tuple(map(_result, answers.values()))
        return message

    def _size(self, raw: Raw, parts: list[Part]) -> tuple[int, int]:
        """All of its tokens, and those that no excerpt can save."""
        tokens, cuttable, characters = MESSAGE_TOKENS, 0, 0
        if "name" in raw and "role" in raw:
            tokens += self.count(str(raw["name"] or ""))
        for part in parts:
            if (characters := characters + len(part.text)) > MAX_MESSAGE_CHARACTERS:
                raise InputError(f"it holds more than {MAX_MESSAGE_CHARACTERS:,} characters")
            size = max(self.count(part.text), part.least_tokens)
            tokens += size + self.count(part.name) if part.name else size
            if part.holder is not None:
                cuttable += max(size - SMALLEST_EXCERPT[part.kind], 0)
        return tokens, tokens - cuttable


def _result(pieces: list[Part]) -> Result:
    return Result(pieces[0].id, encodable("\n".join(piece.text for piece in pieces if piece.text)), pieces[0].failed)


def encodable(text: str) -> str:
    """A lone surrogate may pass through in a kept message, but the analysers cannot take one."""
    if text.isascii():
        return text
    try:
        text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-8", "replace").decode()
    return text  # Not a copy, which would double the memory that Chinese takes.


def _time(stamp: Any) -> datetime | None:
    if stamp is None or stamp == "":
        return None
    text = as_text(stamp) if isinstance(stamp, int) else str(stamp).strip()
    # Some counts of milliseconds would pass for a date in the 18th century.
    if not text.isdigit() or len(text) == len("20250301"):
        with suppress(ValueError):
            return datetime.fromisoformat(text.upper()).replace(tzinfo=None)
    raise InputError(f"its timestamp {text[:40]!r} is not ISO 8601, such as 2025-03-01T09:30:00")
