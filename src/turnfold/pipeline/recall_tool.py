"""`recall_tool`: the schema that an agent is given, and the handler that answers its calls."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, runtime_checkable

from turnfold.errors import InputError
from turnfold.formats import format_named
from turnfold.formats.decode import checked_list
from turnfold.languages import LABELS
from turnfold.messages import Message
from turnfold.pipeline.conversation import Conversation
from turnfold.pipeline.stateless import conversation_of
from turnfold.policy import Policy
from turnfold.recall.packing import source_label, when_label
from turnfold.recall.pages import best_page, pages_of
from turnfold.recall.tool import TOOL_NAME, is_recalled, schema_for
from turnfold.records import Passage
from turnfold.text.blocks import quote
from turnfold.text.tokens import Count

Arguments = str | Mapping[str, Any]
"""As the model sent them: JSON text, or already parsed."""

PAGE_TOKENS = 500
_SMALLEST_PAGE = 100
_PAGE_FRAME = 50
"""For the lines that open and close a page."""
_LONGEST_ARGUMENTS = 10_000
_LABELS = LABELS["en"]
_USAGE = 'Give {"query": "words to search for"}, or {"ref": "a reference", "page": 1}.'


@runtime_checkable
class Answers(Protocol):
    """A session."""

    def answer_recall(self, arguments: Arguments, page_tokens: int) -> str: ...


@dataclass(frozen=True)
class RecallTool:
    schema: dict[str, Any]
    """Put it in the request's `tools`, and pass the same list to `compress`."""
    page_tokens: int
    policy: Policy | None
    name: ClassVar[str] = TOOL_NAME

    def run(self, arguments: Arguments, history: Sequence[Any] | Answers) -> str:
        """The result of one call. `history` is a session, or the whole list of messages (not a view of it)."""
        if isinstance(history, Answers):
            return history.answer_recall(arguments, self.page_tokens)
        with conversation_of(checked_list(history), policy=self.policy) as (conversation, _):
            return answer(conversation, arguments, self.page_tokens)


def recall_tool(format: str = "chat", *, page_tokens: int = PAGE_TOKENS, policy: Policy | None = None) -> RecallTool:
    """A tool with which an agent searches what was folded away, and pages through an excerpted message.

    No result is longer than `page_tokens`. `policy` is the one given to `compress`; a session uses its own.
    """
    if not isinstance(page_tokens, int) or page_tokens < _SMALLEST_PAGE:
        raise InputError(f"page_tokens must be a whole number from {_SMALLEST_PAGE} up, not {page_tokens!r}")
    return RecallTool(schema_for(format_named(format).name), page_tokens, policy)


def answer(
    conversation: Conversation,
    arguments: Arguments,
    page_tokens: int = PAGE_TOKENS,
    *,
    search: Callable[[str], list[Passage]] | None = None,
    elsewhere: Callable[[str], Message | None] | None = None,
    erased: Callable[[str], bool] | None = None,
    mask: Callable[[str], str] = str,
) -> str:
    """Whatever the model sent, it gets an answer that it can act on, never an exception.

    A session passes `search` and `elsewhere` to reach its user's other sessions, and `erased` to tell a reference
    that was erased from one that never was. `mask` sees whole texts, so that no cut can hide a value from it.
    """
    query, ref, page = _read(arguments)
    messages, count = conversation.log.messages, conversation.codec.count
    if not ref and not query:
        return _USAGE
    if not ref:
        asking = next((message.ref for message in reversed(messages) if message.role == "user"), "")
        found = [passage for passage in (search or conversation.search)(query) if passage.ref != asking]
        return _listed(found, page_tokens, count, mask)
    message = next((each for each in reversed(messages) if each.ref == ref), None) or (elsewhere and elsewhere(ref))
    if not message:
        why = "was erased at its owner's request" if erased and erased(ref) else "is not in this conversation"
        return f"That message {why}. Do not ask for it again."
    if is_recalled(message):
        # Its text holds references, and a reference must lead to content.
        return f"That message is a result of {TOOL_NAME}. Repeat the call that produced it."
    return _paged(message, pages_of(mask(message.whole_text), page_tokens - _PAGE_FRAME, count), query, page)


def _read(arguments: Arguments) -> tuple[str, str, int | None]:
    given: Any = arguments
    if isinstance(arguments, str):
        try:
            given = json.loads(arguments[:_LONGEST_ARGUMENTS])
        except (ValueError, RecursionError):
            given = None
    if not isinstance(given, Mapping):
        return "", "", None
    query, ref, page = (str(given.get(name) or "").strip() for name in ("query", "ref", "page"))
    return query, ref, int(page[:9]) if page.isdecimal() else None


def _listed(passages: list[Passage], room: int, count: Count, mask: Callable[[str], str]) -> str:
    text = ""
    for passage in passages:
        when = when_label(passage.date, passage.turn, _LABELS, passage.session)
        mark = _LABELS["bracket"].format(_LABELS["replaced"]) if passage.replaced else ""
        line = f"{when} {source_label(passage, _LABELS)}{mark} (ref {passage.ref}): {quote(mask(passage.text))}\n"
        if count(text + line) <= room:
            text += line
        elif not text:
            text = pages_of(line, room - 2, count)[0] + "…\n"
    return text.rstrip() or "Nothing in the earlier messages matches. Other words may find it."


def _paged(message: Message, pages: list[str], query: str, page: int | None) -> str:
    if page is None and query:
        if (best := best_page(pages, query)) is None:
            return f"None of that message's {len(pages)} pages has those words."
        page = best + 1
    page = page or 1
    if page > len(pages):
        return f"That message ends at page {len(pages)}."
    tool = next((result.call.name for result in message.results if result.call), "")
    source = source_label(Passage("", message.turn, tool or message.role), _LABELS)
    head = f"[Page {page} of {len(pages)}; {when_label(message.date, message.turn, _LABELS)}, {source}]"
    end = f"[Continues on page {page + 1}]" if page < len(pages) else "[End]"
    return f"{head}\n{pages[page - 1]}\n{end}"
