"""Cuts a message into parts (speech, calls, results), and a part into the pieces that recall quotes."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import Literal, NamedTuple

from turnfold.messages import Message
from turnfold.recall.tool import is_recall_call
from turnfold.recall.wording import spellings
from turnfold.text.sentences import Span, chunks, is_question, sentences

_LONGEST_CHUNK = 200
_LONGEST_SPEECH = 50_000
"""A longer one is a paste, which could have a million tiny sentences."""


class Trait(IntEnum):
    """What kind of sentence a piece is. Each is the position of a bit."""

    SELF = 0
    OTHER = 1
    POINTING = 2
    TIME = 3
    NUMBER = 4
    PAST = 5
    COURTESY = 6
    NAME = 7
    QUESTION = 8


_TRAIT_WORDS: dict[str, int] = {}
for _trait in list(Trait)[: Trait.NAME]:
    for _word in spellings(f"{_trait.name}_WORDS"):
        _TRAIT_WORDS[_word] = _TRAIT_WORDS.get(_word, 0) | 1 << _trait
_DIGIT = re.compile(r"\d")
_NAME = re.compile(r" (?=[\"'“]?[A-Z][A-Za-z])(?<=[a-z] )")


class Part(NamedTuple):
    message: Message
    kind: Literal["speech", "call", "result"]
    text: str
    tool: str = ""

    @property
    def source(self) -> str:
        return self.message.role if self.kind == "speech" else self.tool or "tool"


def parts_of(message: Message) -> Iterator[Part]:
    """The recall tool's own traffic is left out, or each search would find the one before it."""
    for result in message.results:
        tool = result.call.name if result.call else ""
        if result.text.strip() and not is_recall_call(tool):
            yield Part(message, "result", result.text, tool)
    if message.text.strip():
        yield Part(message, "speech", message.text)
    for call in message.calls:
        if call.arguments.strip("{} \n") and not is_recall_call(call.name):
            yield Part(message, "call", call.arguments, call.name)


def spans_of(part: Part) -> list[Span]:
    """They cover the text without gaps: sentences for speech, runs of lines or fields for tool traffic."""
    if part.kind == "speech" and len(part.text) <= _LONGEST_SPEECH:
        return sentences(part.text)
    return chunks(part.text, 0, len(part.text), _LONGEST_CHUNK)


def traits_of(text: str, spelled: list[str]) -> int:
    traits = 0
    for word in _TRAIT_WORDS.keys() & spelled:
        traits |= _TRAIT_WORDS[word]
    if _DIGIT.search(text, 3):
        traits |= 1 << Trait.NUMBER
    if _NAME.search(text) or "《" in text or "「" in text:
        traits |= 1 << Trait.NAME
    if is_question(text):
        traits |= 1 << Trait.QUESTION
    return traits
