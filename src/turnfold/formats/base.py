"""What every wire format provides. A format lists a message's parts once; reading and rewriting both use that list."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from turnfold.errors import InputError
from turnfold.messages import Raw, Role
from turnfold.text.blocks import split_blocks

Editable = Literal["text", "call", "result", "document"]
Edit = Callable[[Editable, str], str]

NO_RESULT = "[no result was recorded]"
NO_ROOM = "[{} left out: no room for it]"
SMALLEST_EXCERPT: dict[str, int] = {"text": 12, "result": 12, "document": 12, "call": 48}
"""In tokens. Arguments keep more, since a result means little without them."""


@dataclass(slots=True)
class Part:
    """One thing that the model reads. A part without a holder must stay as it is."""

    kind: Editable | Literal["fixed"]
    text: str = ""
    holder: Raw | None = None
    key: str = ""
    id: str = ""
    name: str = ""
    failed: bool = False
    least_tokens: int = 0
    """For media and encrypted content, whose cost does not show in any text."""
    attachment: Raw | None = None
    """The picture or file that this is, as a block that text could stand in for."""


class Format(ABC):
    name: ClassVar[str]
    joins_outputs: ClassVar[bool] = True
    """Neighbouring assistant messages are one model output."""
    text_type: ClassVar[str] = "text"

    @abstractmethod
    def claims(self, raw: Raw) -> bool:
        """Whether this message can only be in this format."""

    @abstractmethod
    def uses_tools(self, raw: Raw) -> bool:
        """Whether it holds calls or results in this format's shape, which another format would fail to pair."""

    @abstractmethod
    def role(self, raw: Raw) -> Role: ...

    @abstractmethod
    def parts(self, raw: Raw) -> Iterator[Part]: ...

    @abstractmethod
    def answered(self, step: list[Raw], missing: Collection[str]) -> list[Raw]:
        """The step, with a placeholder result for each call in `missing`."""

    def disowned(self, raw: Raw, orphans: Collection[str], label: str) -> Raw:
        """An orphaned result, as labelled user text."""
        return self.user_message(label)

    def server_calls_after(self, raw: Raw, pending: frozenset[str]) -> frozenset[str]:
        """The calls that the provider itself has yet to answer, in a later output."""
        return pending

    def takes_two_user_messages(self, call_id: str) -> bool:
        """Whether the server that gave a call this id accepts two user messages in a row."""
        return True

    def without_thinking(self, raw: Raw) -> Raw | None:
        """The message without the signed blocks that a fold invalidates; None if nothing else is in it."""
        return raw

    def after_edit(self, step: list[Raw]) -> list[Raw]:
        """Make an edit of the model's own output take effect."""
        return step

    def rewrite(self, raw: Raw, edit: Edit) -> Raw:
        """A copy in which `edit` has been applied to all speech, arguments and results. Reasoning is never touched."""
        copy: Raw = copied(raw)
        for part in list(self.parts(copy)):
            if part.holder is None or part.kind == "fixed" or (edited := edit(part.kind, part.text)) == part.text:
                continue
            is_object = part.kind == "call" and not isinstance(part.holder[part.key], str)
            part.holder[part.key] = json.loads(edited) if is_object else edited
        return copy

    def without_attachments(self, raw: Raw) -> Raw:
        """The message with a mark in place of each picture or file."""
        copy: Raw = copied(raw)
        blocks = [part.attachment for part in self.parts(copy) if part.attachment]
        for block in blocks:
            mark = NO_ROOM.format(str(block.get("type")).removeprefix("input_").removesuffix("_url"))
            block.clear()
            block.update(type=self.text_type, text=mark)
        return copy if blocks else raw

    def user_message(self, text: str) -> Raw:
        return {"role": "user", "content": text}

    def prefixed(self, raw: Raw, text: str) -> Raw:
        """A plain user message with `text` before its content."""
        content = raw.get("content") or ""
        if isinstance(content, str):
            return raw | {"content": f"{text}\n\n{content}"}
        return raw | {"content": [{"type": self.text_type, "text": text}, *content]}

    def unprefixed(self, raw: Raw) -> Raw:
        """A user message that came from a view, without the blocks that turnfold had put before it."""
        bare = self.rewrite(raw, lambda kind, text: split_blocks(text)[1] if kind == "text" else text)
        if isinstance(bare.get("content"), list):
            bare["content"] = [block for block in bare["content"] if block.get("text") != ""]
        return raw if bare == raw else bare


def copied(value: Any) -> Any:
    """A copy that shares no dict or list with the original."""
    if isinstance(value, dict):
        return {key: inner if type(inner) is str else copied(inner) for key, inner in value.items()}
    return [copied(inner) for inner in value] if isinstance(value, list) else value


def known_role(raw: Raw, roles: dict[str, Role]) -> Role:
    role = raw.get("role")
    if not isinstance(role, str) or role not in roles:
        found = "it has no role" if role is None else f"its role {str(role)[:40]!r} is unknown"
        raise InputError(f"{found}; expected one of {', '.join(roles)}")
    if "content" not in raw and roles[role] in ("user", "system"):
        raise InputError(f"it has no content, only {', '.join(map(str, raw))[:80]}")
    return roles[role]


def objects(value: Any, what: str) -> list[Raw]:
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise InputError(f"{what} must be a list of objects")
    return value


def block_types(raw: Raw) -> set[str]:
    content = raw.get("content")
    return {str(b.get("type")) for b in content if isinstance(b, dict)} if isinstance(content, list) else set()


def as_text(value: Any) -> str:
    try:
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    except (TypeError, ValueError) as error:
        raise InputError(f"it cannot be written as JSON: {error}") from None


def slot(kind: Editable, holder: Raw, key: str, **about: Any) -> Part:
    """The part that stands at `holder[key]`."""
    value = holder.get(key)
    if value is None:
        return Part(kind, **about)
    if kind == "text" and not isinstance(value, str):
        raise InputError(f"{key} must be text, not {type(value).__name__}")
    return Part(kind, as_text(value), holder, key, **about)


def content_parts(
    kind: Editable, holder: Raw, key: str, other: Callable[[Raw], Iterator[Part]], **about: Any
) -> Iterator[Part]:
    """The parts of content that is either a string or a list of blocks. `other` reads the blocks that are not text."""
    content = holder.get(key)
    is_data = kind == "result" and not (
        isinstance(content, list) and all(isinstance(block, dict) and "type" in block for block in content)
    )
    if content is None or isinstance(content, str) or is_data:
        yield slot(kind, holder, key, **about)
        return
    if kind == "result":
        yield Part(kind, **about)  # A result made of pictures alone still answers its call.
    for block in objects(content, f"{key}, if it is not text,"):
        if block.get("type") in ("text", "input_text", "output_text"):
            yield slot(kind, block, "text", **about)
        else:
            for part in other(block):
                if part.kind == "fixed" and (kind == "result" or part.least_tokens):
                    part.attachment = part.attachment or block
                yield part


def sealed(text: Any, ciphertext: Any) -> Part:
    """Signed or encrypted reasoning. The provider reads what the ciphertext holds, at 4 characters a token or more."""
    return Part("fixed", as_text(text or ""), least_tokens=len(str(ciphertext or "")) // 4)
