"""Counts tokens with the o200k vocabulary that ships in the package."""

import gzip
import re
from binascii import a2b_base64
from collections.abc import Callable, Iterator
from functools import cache
from importlib.resources import files

import tiktoken

Count = Callable[[str], int]

# The encoding's own rule for splitting text: any other gives other counts.
_UPPER, _LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_LEAD, _CLITIC = r"[^\r\n\p{L}\p{N}]?", r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
_SPLIT = (
    rf"{_LEAD}{_UPPER}*{_LOWER}+{_CLITIC}|{_LEAD}{_UPPER}+{_LOWER}*{_CLITIC}"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)

# tiktoken panics on a very long run of one kind of character, so long texts are counted in pieces.
_PIECE = 50_000
_TOKEN_BOUNDARY = re.compile(r"(?<=\S)(?= \w)|(?<=\n)(?=\w)|(?<=\w)(?=[，。,\"])")


@cache
def encoding() -> tiktoken.Encoding:
    columns = gzip.decompress(files("turnfold").joinpath("data/o200k_base.tiktoken.gz").read_bytes()).split()
    tokens = columns[::2]  # The other column is the rank, which counts up from 0.
    ranks = dict(zip(map(a2b_base64, tokens), range(len(tokens)), strict=True))
    encoder = tiktoken.Encoding("o200k_base", pat_str=_SPLIT, mergeable_ranks=ranks, special_tokens={})
    ranks.clear()  # The encoder has its own copy, and would keep this one's 30 MB only in order to be pickled.
    return encoder


def count_o200k(text: str) -> int:
    if len(text) <= _PIECE:
        return len(encoding().encode_ordinary(text)) if text else 0
    return sum(len(encoding().encode_ordinary(piece)) + slack for piece, slack in _pieces(text))


def _pieces(text: str) -> Iterator[tuple[str, int]]:
    """Each piece, with a token of slack where it had to be cut inside a run."""
    start = 0
    while len(text) - start > _PIECE:
        boundary = _TOKEN_BOUNDARY.search(text, start + _PIECE // 2, start + _PIECE)
        end = boundary.start() if boundary else start + _PIECE
        yield text[start:end], 0 if boundary else 1
        start = end
    yield text[start:], 0
