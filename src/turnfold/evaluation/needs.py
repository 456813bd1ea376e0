"""What a view has to hold, whether it does, and how needs are found where nobody labelled them."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from turnfold.languages import HAN
from turnfold.messages import Message
from turnfold.recall.related import commonness
from turnfold.summarize.claims import NEGATION
from turnfold.text.terms import STOP_WORDS, is_han, terms, words

_TOKEN = re.compile(rf"[{HAN}]|[^\W_{HAN}]+")
_ESCAPE = re.compile(r"\\[nrt]")
_PASSAGE_SHARE = 0.8
_PASSAGE_SLACK = 4
_SPELLING = re.compile(r"[A-Za-z0-9][\w./:@#-]{1,120}[A-Za-z0-9]", re.ASCII)
_CODE = re.compile(r"[\d_/@]|[a-z][A-Z]|\w\w\.\w\w")
_RARE = 3.3
"""On the Zipf scale: a word this rare comes from the conversation, not from the language."""


@dataclass(frozen=True)
class Need:
    """Met by one of its values, which are spellings of one thing, and all of its passages."""

    values: tuple[str, ...] = ()
    passages: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " · ".join(filter(None, [" / ".join(self.values), *self.passages]))


class Haystack:
    """A view's text as a run of words, so that layout, case and punctuation do not count."""

    def __init__(self, text: str) -> None:
        self._tokens = _tokens(_ESCAPE.sub(" ", text))
        self._places: dict[str, list[int]] = {}
        for at, token in enumerate(self._tokens):
            self._places.setdefault(token, []).append(at)

    def meets(self, need: Need) -> bool:
        return all(map(self._quotes, need.passages)) and (not need.values or any(map(self._spells, need.values)))

    def _spells(self, value: str) -> bool:
        run = _tokens(value)
        return bool(run) and any(self._tokens[at : at + len(run)] == run for at in self._places.get(run[0], ()))

    def _quotes(self, passage: str) -> bool:
        """Most of its content words, and every negation, in a stretch about as long as it is."""
        run = _tokens(passage)
        negations = {token for token in run if NEGATION.fullmatch(token)}
        content = {token for token in run if token not in STOP_WORDS} | negations or set(run)
        for at in (at for token in content for at in self._places.get(token, ())):
            stretch = set(self._tokens[at : at + len(run) + _PASSAGE_SLACK])
            if negations <= stretch and len(content & stretch) >= _PASSAGE_SHARE * len(content):
                return True
        return False


def reused(messages: Sequence[Message], given: str) -> dict[int, list[Need]]:
    """For each of the assistant's messages, the codes, figures and rare words that it took from further back.

    What stands in `given`, the system prompt, or in the message just before is in any view, so it is no need.
    """
    always, seen, last = _distinctive(given), set[str](), dict[str, str]()
    needs: dict[int, list[Need]] = {}
    for at, message in enumerate(messages):
        found = _distinctive(message.whole_text)
        if message.role == "assistant":
            tools = {call.name.lower() for call in message.calls}
            taken = (found.keys() & seen) - last.keys() - always.keys() - tools
            if taken and messages[at - 1].role != "assistant":
                needs[at] = [Need((found[key],)) for key in sorted(taken)]
        seen.update(last := found)
    return needs


def _distinctive(text: str) -> dict[str, str]:
    text = _ESCAPE.sub(" ", text)
    found = [word for word in _SPELLING.findall(text) if _CODE.search(word) or (word.istitle() and _is_rare(word))]
    found += [word for word in words(text) if is_han(word) and len(word) > 1 and _is_rare(word)]
    return {word.lower(): word for word in found}


def _is_rare(word: str) -> bool:
    return any(commonness(term) <= _RARE for term in terms(word)[:1])


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold())
