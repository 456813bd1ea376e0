"""Cuts a long text into pages of a bounded number of tokens."""

from collections import Counter
from collections.abc import Iterator

from turnfold.text.sentences import chunks
from turnfold.text.terms import terms
from turnfold.text.tokens import Count

_CHUNK = 240


def pages_of(text: str, limit: int, count: Count) -> list[str]:
    """Joined, they are the text."""
    cuts, used = [0], 0
    for start, tokens in _sized_chunks(text, 0, len(text), _CHUNK, limit, count):
        if used and used + tokens > limit:
            cuts.append(start)
            used = 0
        used += tokens
    return [text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)]


def best_page(pages: list[str], query: str) -> int | None:
    """The index of the page that holds most of the query, rare terms counting most."""
    wanted = set(terms(query))
    held = [wanted.intersection(terms(page)) for page in pages]
    uses = Counter(term for found in held for term in found)
    scores = [sum(1 / uses[term] ** 0.5 for term in sorted(found)) for found in held]
    return scores.index(max(scores)) if uses else None


def _sized_chunks(text: str, start: int, end: int, longest: int, limit: int, count: Count) -> Iterator[tuple[int, int]]:
    for first, last in chunks(text, start, end, longest):
        tokens = count(text[first:last])
        if 2 * tokens > limit and longest > 8:
            yield from _sized_chunks(text, first, last, longest // 3, limit, count)
        else:
            yield first, tokens
