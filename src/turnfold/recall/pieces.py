"""Cuts a message into parts (speech, calls, results), and a part into the pieces that recall quotes."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import Literal, NamedTuple

from turnfold.messages import Message
from turnfold.recall.tool import is_recall_call
from turnfold.recall.wording import spellings

_LONGEST_SENTENCE = 320
_LONGEST_CHUNK = 200
_LONGEST_SPEECH = 50_000
"""A longer one is a paste, which could have a million tiny sentences."""
_SENTENCE_END = re.compile(
    r"[.!?](?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St|vs|Jr|No)\.)(?<!Mrs\.)(?<!\b(?:e\.g|i\.e)\.)(?<!^\d\.)(?<!^\d\d\.)"
    r"[\"')”’]? +(?![a-z]\W)|[。！？।؟][。！？”’」）]*\s*|\n\s*",
    re.MULTILINE,
)
_BREAKS = (("\n", "\\n"), ("}, ", "},", "; ", "；", "。"), (", ", "，", '",'), (" ", ",", "、"))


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
_NAME = re.compile(r"[a-z] [\"'“]?[A-Z][A-Za-z]|[《「]")
_QUESTION_MARKS = ("?", "？", "؟")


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


def spans_of(part: Part) -> list[tuple[int, int]]:
    """They cover the text without gaps: sentences for speech, runs of lines or fields for tool traffic."""
    if part.kind == "speech" and len(part.text) <= _LONGEST_SPEECH:
        return sentences(part.text)
    return chunks(part.text, 0, len(part.text), _LONGEST_CHUNK)


def sentences(text: str) -> list[tuple[int, int]]:
    spans, start = [], 0
    for end in [*(found.end() for found in _SENTENCE_END.finditer(text)), len(text)]:
        if end - start > _LONGEST_SENTENCE:
            spans += chunks(text, start, end, _LONGEST_SENTENCE)
        elif end > start:
            spans.append((start, end))
        start = end
    return spans


def chunks(text: str, start: int, end: int, longest: int) -> list[tuple[int, int]]:
    spans = []
    while end - start > longest:
        cut = break_before(text, start + longest // 3, start + longest)
        spans.append((start, cut))
        start = cut
    return [*spans, (start, end)]


def break_before(text: str, earliest: int, latest: int) -> int:
    """The most natural place to cut in a range."""
    for marks in _BREAKS:
        cut = max((at + len(mark) for mark in marks if (at := text.rfind(mark, earliest, latest)) >= 0), default=0)
        if cut:
            return cut
    return latest


def traits_of(text: str, spelled: list[str]) -> int:
    traits = 0
    for word in _TRAIT_WORDS.keys() & spelled:
        traits |= _TRAIT_WORDS[word]
    if _DIGIT.search(text, 3):
        traits |= 1 << Trait.NUMBER
    if _NAME.search(text):
        traits |= 1 << Trait.NAME
    if is_question(text):
        traits |= 1 << Trait.QUESTION
    return traits


def is_question(sentence: str) -> bool:
    return sentence.rstrip().endswith(_QUESTION_MARKS)
