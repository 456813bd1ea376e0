"""Where text may be cut: between sentences, at natural breaks, and never inside a word or a mask's handle."""

import re

Span = tuple[int, int]

_LONGEST_SENTENCE = 320
_LONGEST_WORD = 120
_SENTENCE_END = re.compile(
    r"[.!?](?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St|vs|Jr|No)\.)(?<!Mrs\.)(?<!\b(?:e\.g|i\.e)\.)(?<!^\d\.)(?<!^\d\d\.)"
    r"[\"')”’]? +(?![a-z]\W)|[。！？।؟][。！？”’」）]*\s*|\n\s*",
    re.MULTILINE,
)
_BREAKS = (("\n", "\\n"), ("}, ", "},", "; ", "；", "。"), (", ", "，", '",'), (" ", ",", "、"))
_WORD_CHARACTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_*#@.+-"
_HANDLE = re.compile(r"\*{1,20}+[\w@.-]{0,80}#[a-z0-9]{8}")
_QUESTION_MARKS = ("?", "？", "؟")


def sentences(text: str, longest: int = _LONGEST_SENTENCE) -> list[Span]:
    """They cover the text without gaps. One that is too long comes in chunks."""
    spans, start = [], 0
    for end in [*(found.end() for found in _SENTENCE_END.finditer(text)), len(text)]:
        if end - start > longest:
            spans += chunks(text, start, end, longest)
        elif end > start:
            spans.append((start, end))
        start = end
    return spans


def is_question(sentence: str) -> bool:
    return sentence.rstrip().endswith(_QUESTION_MARKS)


def chunks(text: str, start: int, end: int, longest: int) -> list[Span]:
    spans = []
    while end - start > longest:
        cut = _break_before(text, start + longest // 3, start + longest)
        spans.append((start, cut))
        start = cut
    return [*spans, (start, end)]


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: cut_at(text, length)].rstrip() + "…"


def one_line(text: str, length: int) -> str:
    return clip(" ".join(text[: 20 * length].split()), length)


def cut_at(text: str, at: int) -> int:
    """The nearest place at or before `at` that is inside no word, number or mask handle."""
    if at <= 0 or at >= len(text):
        return min(max(at, 0), len(text))
    low = max(at - _LONGEST_WORD, 0)
    if text[at] in _WORD_CHARACTERS and ((before := text[low:at].rstrip(_WORD_CHARACTERS)) or not low):
        return low + len(before)
    for handle in _HANDLE.finditer(text, low, at + _LONGEST_WORD):
        if handle.start() < at < handle.end():
            return handle.start()
    return at


def _break_before(text: str, earliest: int, latest: int) -> int:
    """The most natural place to cut in a range."""
    for marks in _BREAKS:
        cut = max((at + len(mark) for mark in marks if (at := text.rfind(mark, earliest, latest)) >= 0), default=0)
        if cut:
            return cut
    return cut if (cut := cut_at(text, latest)) > earliest else latest
