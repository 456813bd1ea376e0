"""Settles what a clause does. The tagger proposes; a few plain markers overrule it where a mistake would do harm."""

import re
from collections.abc import Sequence

from turnfold.policy import Policy
from turnfold.recognize import lexicon
from turnfold.recognize.tagger import CLAUSE_COLUMNS, KINDS, Kind

MATTERS, NEEDED, _RULE, FIX, _DROP, _WANT = map(
    CLAUSE_COLUMNS.index, ("matters", "needed", "rule", "fix", "drop", "want")
)
_SURE_RULE = 0.6
_CERTAIN = 0.92
_GOES_ON = 0.3


def binds(text: str, sentence: str, chances: Sequence[float], policy: Policy, *, after_rule: bool) -> float:
    """The chance that a user's clause is a standing rule."""
    if not policy.uses("standing_rules"):
        return 0.0
    if any(re.search(pattern, sentence) for pattern in policy.rule_patterns):
        return 1.0
    if lexicon.WITHDRAWAL.search(text):
        return 0.0
    chance = chances[_RULE]
    if sentence.endswith(("?", "？")) or max(chances[_DROP], chances[FIX]) > max(chances[_RULE], 0.6):
        return chance * chance
    if lexicon.PLAIN_RULE.search(text):
        return max(chance, 0.7)
    has_cue = bool(lexicon.RULE_CUE.search(text))
    if after_rule and (has_cue or chance > _GOES_ON):
        return max(chance, 0.7)
    # Remarks and opinions can look like rules to the tagger, so without any marker it has to be all but certain.
    return chance if has_cue or chance > _CERTAIN else min(chance, _SURE_RULE)


def kind_of(text: str, chances: Sequence[float], rule_chance: float) -> Kind:
    if rule_chance > _SURE_RULE:
        return "rule"
    scores = chances[: len(KINDS)]
    kind = KINDS[scores.index(max(scores))]
    if kind not in ("fix", "ask") and lexicon.WITHDRAWAL.search(text):
        return "drop"
    if kind == "want" or (kind in ("fact", "ask", "yes", "no") and chances[_WANT] > 0.5):
        return "fact" if lexicon.ABOUT_SELF.match(text.strip()) and lexicon.STATEMENT.search(text) else "want"
    if kind == "rule":
        return "fact"
    if kind == "done" and lexicon.FAILURE.search(text):
        return "fail"
    return "will" if kind == "done" and lexicon.PROMISE.search(text) else kind
