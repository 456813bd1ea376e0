"""Picks the kind of excerpt, marks it, and finds the longest one that fits."""

import re
from collections.abc import Callable, Iterable

from turnfold.memory.work.reading.parsing import TooDeep, parse
from turnfold.recall.tool import TOOL_NAME
from turnfold.text.terms import STOP_WORDS, words
from turnfold.text.tokens import Count
from turnfold.view.excerpt.structured import Shortener
from turnfold.view.excerpt.textual import Passages

_MOST_SOUGHT = 12
_TRIES = 10
_CLOSE_ENOUGH = 0.93
_FIELD_NAME = re.compile(r'"\w{1,40}"\s?:')


def excerpt(text: str, limit: int, count: Count, *, sought: tuple[str, ...] = (), ref: str = "") -> str:
    """At most `limit` tokens, marked as an excerpt. With a `ref`, the mark says how to page through the rest."""
    if len(text) <= 8 * limit and count(text) <= limit:
        return text
    size = f"excerpt of {len(text):,} characters"
    paging = [f'{size}; read the rest with {TOOL_NAME}(ref="{ref}")', f'{TOOL_NAME}(ref="{ref}")'] if ref else []
    return _shortened(text, limit, count, sought, [*paging, size, "excerpt"])


def excerpt_arguments(text: str, limit: int, count: Count) -> str:
    """A call's arguments in at most `limit` tokens. A JSON object stays a JSON object."""
    # Only the values that were cut are marked: a model would copy an added field into its next call.
    return _shortened(text, limit, count, (), [""])


def _shortened(text: str, limit: int, count: Count, sought: tuple[str, ...], marks: list[str]) -> str:
    value = parse(text)
    if value is None:
        passages = Passages(text, sought)

        def write(mark: str, length: int) -> str:
            return (f"[{mark}]\n" if mark else "") + passages.within(length)

        least = ["[…]", "…"]
    else:
        is_object = text.lstrip("\ufeff \t\r\n").startswith("{")
        if isinstance(value, TooDeep):
            value = {"text": text} if is_object else [text]
        shortener = Shortener(value, sought)
        write, least = shortener.write, ['{"…":"…"}', "{}"] if is_object else ['["…"]', "[]"]
        # JSON may fit whole once its spaces are gone, and then it is no excerpt.
        if len(text) <= 16 * limit and count(whole := shortener.write("", 4 * len(text) + 100)) <= limit:
            return whole
    for mark in marks:
        if found := _longest(write, mark, limit, count):
            return found
    return _first_within(least, limit, count)


def _longest(write: Callable[[str, int], str], mark: str, limit: int, count: Count) -> str:
    """Searches the length in characters, since only the whole can be counted in tokens."""
    best = write(mark, 0)
    if (floor := count(best)) > limit:
        return ""
    fits, overflows, length = 0, 16 * limit, 3 * (limit - floor)
    for _ in range(_TRIES):
        size = count(written := write(mark, length))
        if size > limit:
            overflows = length
        else:
            best, fits = written, length
            if size >= _CLOSE_ENOUGH * limit:
                break
        guess = int(0.98 * length * (limit - floor) / max(size - floor, 1))
        length = guess if fits < guess < overflows else (fits + overflows) // 2
        if length == fits:
            break
    return best


def _first_within(texts: Iterable[str], limit: int, count: Count) -> str:
    return next((text for text in texts if count(text) <= limit), "")


def sought_in(focus: str) -> tuple[str, ...]:
    """The focus's longest words, which are the likeliest to be rare."""
    found = dict.fromkeys(word.lower() for word in words(_FIELD_NAME.sub(" ", focus[:4000])))
    telling = [word for word in found if len(word.encode()) > 2 and len(word) > 1 and word not in STOP_WORDS]
    return tuple(sorted(telling, key=lambda word: -len(word.encode()))[:_MOST_SOUGHT])
