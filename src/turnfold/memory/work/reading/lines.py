"""Reads tool output line by line: which parts are worth reading, which lines are errors, and which define something."""

import re
from collections.abc import Iterator

from turnfold.memory.work.reading.vocabulary import ERROR_LINE, ERROR_STEMS, NO_ERROR
from turnfold.text.sentences import Span, cut_at, sentences

_LINE_NUMBER = re.compile(r"\s{0,8}\d{1,7}(?:\t|→|[:|] ?)")
_DEFINITION = re.compile(
    r"\s*(?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|static|final|abstract|async|unsafe) )*"
    r"(?:(def|class|function|func|fn|fun|struct|enum|interface|trait|impl|type|module|(?i:create table))"
    r" (?:\([^()]{1,60}\) )?([A-Za-z_$][\w$.]*)\s*(?:[({:<=\[]|$|extends|implements|struct|interface|for)"
    r"|(const) ([\w$]+) = (?:async )?(?:\(|function))"
)
_METHOD = re.compile(r"\s*(?:public|private|protected|static) [\w<>\[\],*& ]{1,80} \*?(\w+)\([^;]*$")
_RAISED = re.compile(r"(?:Error|Exception)(?::|$)|^E {2,}\S|\bERR!")
_CODE_ABOUT_ERRORS = re.compile(r"\s*(?:except|raise|throw|catch|import|from|class|def|return|if|#|//)\W")
_HITS_FROM_EACH_END = 40


def segments(text: str, start: int, end: int, longest: int) -> Iterator[Span]:
    """The lines between two places. A line above `longest` comes as sentences, and those in pieces if need be."""
    while start < end:
        found = text.find("\n", start, end)
        stop = end if found < 0 else found + 1
        if stop - start > longest:
            yield from ((start + first, start + last) for first, last in sentences(text[start:stop], longest))
        else:
            yield start, stop
        start = stop


def regions(text: str, edge: int, sought: tuple[str, ...] = ()) -> list[Span]:
    """The parts of a text worth reading: `edge` characters at each end, and what lies around errors and `sought`."""
    if len(text) <= 3 * edge:
        return [(0, len(text))]
    spans = [(0, _line_start(text, edge)), (_line_start(text, len(text) - edge), len(text))]
    # The dotted capital I is the one letter that lower() lengthens, which would shift every place after it.
    lowered = text.replace("İ", "i").lower()
    for word in (*ERROR_STEMS, *sought):
        spans += [(_line_start(text, at), _line_start(text, at + 400)) for at in _hits(lowered, word, edge)]
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def unnumbered(line: str) -> str:
    """A line of a file without the number that a viewer put before it."""
    number = _LINE_NUMBER.match(line)
    return line[number.end() :] if number and not line[number.end() : number.end() + 1].isdigit() else line


def definition(line: str) -> str:
    """Such as "def parse", if the line opens a definition."""
    line = unnumbered(line)
    if found := _DEFINITION.match(line):
        return f"{found[1] or found[3]} {found[2] or found[4]}"
    return f"{found[1]}()" if (found := _METHOD.match(line)) else ""


def is_error(line: str) -> bool:
    if not (is_raised(line) or ERROR_LINE.search(line)):
        return False
    return not NO_ERROR.search(line) and not _CODE_ABOUT_ERRORS.match(unnumbered(line))


def is_raised(line: str) -> bool:
    """An exception with its message, which says more than a line that merely reports a failure."""
    return bool(_RAISED.search(line))


def _line_start(text: str, at: int) -> int:
    newline = text.rfind("\n", max(at - 300, 0), at)
    return len(text) if at >= len(text) else newline + 1 if newline >= 0 else cut_at(text, at - 100)


def _hits(text: str, word: str, edge: int) -> Iterator[int]:
    low, high = edge, len(text) - edge
    for _ in range(min(_HITS_FROM_EACH_END, edge // 500)):
        if (first := text.find(word, low, high)) < 0:
            return
        last = text.rfind(word, first, high)
        yield from (first, last)
        low, high = first + 200, last
