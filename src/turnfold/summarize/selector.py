"""Routes a stretch of dialogue to one of the named models, by its complexity and its language."""

from collections.abc import Sequence

from turnfold.policy import Policy
from turnfold.recognize import lexicon
from turnfold.summarize.backend import Backend
from turnfold.summarize.local import LocalModel
from turnfold.summarize.support import Line
from turnfold.text.terms import STOP_WORDS, terms, words

_SMALL_BELOW, _LARGE_BELOW = 0.3, 0.7
_SMALL_INPUT, _LARGE_INPUT = 400, 800
_TURNS_OF_MIND = (lexicon.CHANGE_CUE, lexicon.RULE_CUE, lexicon.FAILURE)
_ENGLISH_SHARE = 0.25
"""Of the words of English dialogue, far more than this are function words; of other languages', far fewer."""


class Selector:
    def __init__(self, policy: Policy) -> None:
        self._tiers: dict[int, Backend] = {}
        if policy.small_model:
            self._tiers[0] = LocalModel(policy.small_model, _SMALL_INPUT)
        if policy.large_model:
            self._tiers[1] = LocalModel(policy.large_model, _LARGE_INPUT)
        if policy.llm_url and policy.llm_model:
            from turnfold.summarize.llm import Llm

            self._tiers[2] = Llm(policy.llm_url, policy.llm_model)

    def choose(self, lines: Sequence[Line]) -> Backend | None:
        """The tier that the dialogue calls for; failing that the next stronger one, and then a weaker one."""
        score, english = complexity(lines), is_english(lines)
        wanted = (score >= _SMALL_BELOW) + (score >= _LARGE_BELOW)
        able = [tier for tier, backend in self._tiers.items() if english or not backend.english_only]
        return self._tiers[min(able, key=lambda tier: (tier < wanted, abs(tier - wanted)))] if able else None

    def release(self) -> None:
        for backend in self._tiers.values():
            backend.release()


def complexity(lines: Sequence[Line]) -> float:
    """From 0 to 1: the mean of how long the messages are, how varied, how full of figures and of changes of mind."""
    said, count = [term for line in lines for term in terms(line.text)], max(len(lines), 1)
    figures = sum(any(map(str.isdigit, term)) for term in said)
    turns_of_mind = sum(any(cue.search(line.text) for cue in _TURNS_OF_MIND) for line in lines)
    signals = (len(said) / count / 25, len(set(said)) / 80, figures / count / 2, turns_of_mind / count / 0.6)
    return sum(min(signal, 1) for signal in signals) / len(signals)


def is_english(lines: Sequence[Line]) -> bool:
    spelled = [word.lower() for line in lines for word in words(line.text)]
    if any(not word.isascii() and max(word) > "\u024f" for word in spelled):
        return False
    return sum(word in STOP_WORDS for word in spelled) >= _ENGLISH_SHARE * len(spelled)
