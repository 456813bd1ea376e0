"""Settles what a clause does. The tagger proposes; a few plain markers overrule it where a mistake would do harm."""

import re
from collections.abc import Sequence

from turnfold.policy import Policy
from turnfold.recognize import lexicon
from turnfold.recognize.tagger import CLAUSE_COLUMNS, KINDS, Kind
from turnfold.text.sentences import is_question

MATTERS, NEEDED, _RULE, FIX, _DROP, _WANT = map(
    CLAUSE_COLUMNS.index, ("matters", "needed", "rule", "fix", "drop", "want")
)
_SURE_RULE, _ENOUGH_WITH_A_CUE, _ENOUGH_IF_PLAIN = 0.7, 0.55, 0.25
_DOUBTFUL = 0.2
_CONCEIVABLE = 0.003


def might_bind(chances: Sequence[float], policy: Policy) -> bool:
    """A quick look that spares most clauses the patterns."""
    return chances[_RULE] > _CONCEIVABLE or bool(policy.rule_patterns)


def binds(text: str, sentence: str, chances: Sequence[float], policy: Policy, begun: float) -> float:
    """The chance that a user's clause is a standing rule. `begun` is that chance for the clause before it."""
    if not policy.uses("standing_rules"):
        return 0.0
    if any(re.search(pattern, sentence) for pattern in policy.rule_patterns):
        return 1.0
    if lexicon.WITHDRAWAL.search(text) or lexicon.COURTESY.search(text):
        return 0.0
    chance, asks = chances[_RULE], is_question(sentence)
    if not asks and chance + chances[FIX] > _DOUBTFUL / 2 and lexicon.ALWAYS.search(text):
        return max(chance, _SURE_RULE)
    if asks or max(chances[_DROP], chances[FIX]) > max(chance, 0.6):
        return chance * chance
    if begun >= _SURE_RULE:
        # What follows a rule is its second half, or only the reason for it.
        is_half = chance > _ENOUGH_WITH_A_CUE or lexicon.RULE_CUE.search(text)
        return max(chance, _SURE_RULE if is_half else _DOUBTFUL)
    # "Don't tempt me" is worded like a rule, so a marker only lowers the bar.
    if lexicon.PLAIN_RULE.search(text):
        return max(chance, _SURE_RULE if chance > _ENOUGH_IF_PLAIN else _DOUBTFUL)
    if lexicon.STATEMENT.match(text.strip()) and not (lexicon.RULE_CUE.search(text) or lexicon.NEGATION.search(text)):
        # It only says what something is, so it is kept whole but not held up as a rule.
        return min(max(chance, begun), _ENOUGH_WITH_A_CUE)
    is_sure = chance > _ENOUGH_WITH_A_CUE and lexicon.RULE_CUE.search(text)
    return max(chance, _SURE_RULE if is_sure else min(begun, _DOUBTFUL))


def kind_of(text: str, chances: Sequence[float], rule_chance: float) -> Kind:
    if rule_chance >= _SURE_RULE:
        return "rule"
    scores = chances[: len(KINDS)]
    kind = KINDS[scores.index(max(scores))]
    if kind not in ("fix", "ask") and chances[_DROP] > _CONCEIVABLE and lexicon.WITHDRAWAL.search(text):
        return "drop"
    if kind == "want" or (kind in ("fact", "ask", "yes", "no") and chances[_WANT] > 0.5):
        return "fact" if lexicon.ABOUT_SELF.match(text.strip()) and lexicon.STATEMENT.search(text) else "want"
    if kind == "rule":
        return "fact"
    if kind == "done" and lexicon.FAILURE.search(text):
        return "fail"
    return "will" if kind == "done" and lexicon.PROMISE.search(text) else kind
