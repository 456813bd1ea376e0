"""Excerpts of text: a log keeps its errors and its end, code its outline, and prose its start and end."""

import re
from collections import Counter

from turnfold.memory.work.reading.lines import definition, is_error, is_raised, regions, segments
from turnfold.text.sentences import Span, clip

_EDGE = 50_000
"""A text of over three times this is read only at its ends, and around errors and sought words."""
_LONGEST_SEGMENT = 240
_GAP_LENGTH = 24
_OUTLINE = re.compile(r"#{1,4} \S|diff --git |@@ |\*\*\* \w+ File: ")
_STAMP = re.compile(r"\d\d:\d\d:\d\d|\b(?:INFO|DEBUG|WARN|PASSED|ok)\b")
_DIGITS = re.compile(r"\d+")


class Passages:
    """A text's lines and sentences, ranked once, so that excerpts of several lengths come cheaply."""

    def __init__(self, text: str, sought: tuple[str, ...]) -> None:
        self._text = text
        found = regions(text, _EDGE, sought)
        self._spans = [span for start, end in found for span in segments(text, start, end, _LONGEST_SEGMENT)]
        lines = [text[start:end].rstrip() for start, end in self._spans]
        worth = _worth(lines, sought)
        self._ranked = sorted(range(len(lines)), key=lambda at: -worth[at])

    def within(self, length: int) -> str:
        """About `length` characters, in their order, with each gap marked."""
        kept: set[int] = set()
        left = length
        for at in self._ranked:
            start, end = self._spans[at]
            cost = end - start + _GAP_LENGTH * (1 - (at - 1 in kept or not at) - (at + 1 in kept))
            if cost <= left:
                kept.add(at)
                left -= cost
            elif left < _GAP_LENGTH:
                break
        if not any(self._text[slice(*self._spans[at])].strip() for at in kept):
            return clip(self._text, length)
        return self._joined([self._spans[at] for at in sorted(kept)])

    def _joined(self, spans: list[Span]) -> str:
        text, parts, done = self._text, [], 0
        for start, end in [*spans, (len(text), len(text))]:
            if start > done:
                parts.append(self._gap(done, start))
            parts.append(text[start:end])
            done = end
        return "".join(parts).rstrip()

    def _gap(self, start: int, end: int) -> str:
        text = self._text
        if end - start < _GAP_LENGTH and text[start:end].isspace():
            return text[start:end]
        if (lines := text.count("\n", start, end)) < 2:
            return "[…]\n" if text[end - 1] == "\n" else " […] "
        return ("" if not start or text[start - 1] == "\n" else "\n") + f"[… {lines:,} lines]\n"


def _worth(lines: list[str], sought: tuple[str, ...]) -> list[float]:
    outline = [bool(definition(line) or _OUTLINE.match(line)) for line in lines]
    is_code = sum(outline) >= max(3, len(lines) // 100)
    errors = [is_error(line) and (not is_code or is_raised(line)) for line in lines]
    is_log = not is_code and (
        any(errors) or 4 * sum(bool(_STAMP.search(line)) for line in lines[:200]) > len(lines[:200])
    )
    opening, ending = (3, 12) if is_log else (12, 3) if is_code else (12, 6)
    worth = [max(opening / (opening + at), ending / (ending + len(lines) - 1 - at)) for at in range(len(lines))]
    shapes: Counter[str] = Counter()
    for at, line in enumerate(lines):
        if errors[at]:
            # A thousand copies of one error must not crowd out the one that differs.
            shapes[shape := _DIGITS.sub("", line)] += 1
            _lift(worth, at, (0.97 if is_raised(line) else 0.93) / shapes[shape] ** 2, 0.75)
        elif outline[at]:
            nested = line.lstrip("0123456789")[1:5].isspace() if line.lstrip()[:1].isdigit() else line[0].isspace()
            worth[at] = max(worth[at], 0.75 if nested else 0.85)
    lowered = [line.lower() for line in lines] if sought else []
    matches = [0.0] * len(lines)
    for word in sought:
        holders = [at for at, line in enumerate(lowered) if word in line]
        for at in holders:
            matches[at] += 1 / len(holders)
    for at, match in enumerate(matches):
        if match:
            _lift(worth, at, 0.99 * match / (match + 0.04), 0.8)
    seen: set[str] = set()
    for at, line in enumerate(lines[:-1]):
        if len(line) > _GAP_LENGTH and line.strip() in seen and not outline[at]:
            worth[at] /= 4
        seen.add(line.strip())
    return worth


def _lift(worth: list[float], at: int, value: float, fading: float) -> None:
    """A line that matters brings some of its surroundings."""
    for near in range(max(at - 3, 0), min(at + 4, len(worth))):
        worth[near] = max(worth[near], value * fading ** abs(near - at))
