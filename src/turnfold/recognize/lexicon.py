"""Both languages' words for recognition, merged: a sentence may mix them."""

from turnfold.languages.en.talk import WORDS as EN
from turnfold.languages.talk import pattern_of, words_of
from turnfold.languages.zh.talk import WORDS as ZH

FUNCTION_WORDS = words_of(EN.function_words, ZH.function_words)
DISPOSABLE = words_of(EN.disposable, ZH.disposable)
ABBREVIATIONS = words_of(EN.abbreviations, ZH.abbreviations)
QUALIFIERS = words_of(EN.qualifiers, ZH.qualifiers)
LINKS = words_of(EN.links, ZH.links)
MODIFIERS = words_of(EN.modifiers, ZH.modifiers)
ENDS = (words_of(EN.origins, ZH.origins), words_of(EN.destinations, ZH.destinations))
BEFORE_DATES = words_of(EN.before_dates, ZH.before_dates)
CONDITIONS = words_of(EN.conditions, ZH.conditions)
COPULAS = words_of(EN.copula, ZH.copula)
ASPECTS = words_of(EN.aspects, ZH.aspects)
OWNERS = words_of(EN.owners, ZH.owners)
OPENERS = DISPOSABLE | words_of(EN.openers, ZH.openers)
AROUND_VALUES = DISPOSABLE | words_of(EN.around_values, ZH.around_values)
JOINERS = words_of(EN.joiners, ZH.joiners)

ORDINALS = [pattern_of(*pair) for pair in zip(EN.ordinals, ZH.ordinals, strict=True)]
DATE = pattern_of(EN.date, ZH.date)
TIME = pattern_of(EN.time, ZH.time)
MONEY = pattern_of(EN.money, ZH.money)
NUMBER = pattern_of(EN.number, ZH.number)
RULE_CUE = pattern_of(EN.rule_cue, ZH.rule_cue)
PLAIN_RULE = pattern_of(EN.plain_rule, ZH.plain_rule)
WITHDRAWAL = pattern_of(EN.withdrawal, ZH.withdrawal)
OUTGOING = pattern_of(EN.outgoing, ZH.outgoing)
INCOMING = pattern_of(EN.incoming, ZH.incoming)
INCOMING_ANYWHERE = pattern_of(INCOMING.pattern.replace("$", ""))
PLAIN_CHANGE = pattern_of(EN.plain_change, ZH.plain_change)
STATEMENT = pattern_of(EN.statement, ZH.statement)
PROMISE = pattern_of(EN.promise, ZH.promise)
NOT_YET = pattern_of(EN.promise, ZH.promise, EN.pending, ZH.pending)
EITHER = pattern_of(EN.either, ZH.either)
TURNING = pattern_of(EN.turning, ZH.turning, WITHDRAWAL.pattern)
NO_LIMIT = pattern_of(EN.no_limit, ZH.no_limit)
LIFTING = pattern_of(EN.lifting, ZH.lifting, NO_LIMIT.pattern)
COURTESY = pattern_of(EN.courtesy, ZH.courtesy)
YET = pattern_of(EN.yet, ZH.yet)
RESERVATION = pattern_of(EN.reservation, ZH.reservation)
NOD = pattern_of(EN.nod, ZH.nod)
ARRANGING = pattern_of(EN.arranging, ZH.arranging)
OTHER_ACTS = (ARRANGING, pattern_of(EN.noting, ZH.noting), pattern_of(EN.cancelling, ZH.cancelling))
CONSENT = pattern_of(EN.consent, ZH.consent)
HEDGE = pattern_of(EN.hedge, ZH.hedge)
NEGATION = pattern_of(EN.negation, ZH.negation)
REFUSAL = pattern_of(EN.refusal, ZH.refusal)
QUESTION = pattern_of(EN.question, ZH.question)
ALWAYS = pattern_of(EN.always, ZH.always)
UNREAL = pattern_of(EN.unreal, ZH.unreal)
FAILURE = pattern_of(EN.failure, ZH.failure)
CHANGE_CUE = pattern_of(EN.change_cue, ZH.change_cue)
ADDITION_CUE = pattern_of(EN.addition_cue, ZH.addition_cue)
GOES_ON = pattern_of(EN.goes_on, ZH.goes_on)
ABOUT_SELF = pattern_of(EN.about_self, ZH.about_self)
REFERENCE = pattern_of(EN.reference, ZH.reference)
ONE_AT_A_TIME = {key: pattern_of(before) for key, before in (EN.one_at_a_time | ZH.one_at_a_time).items()}
TYPE_NOUNS = {noun: kind for words in (EN, ZH) for kind, nouns in words.type_nouns.items() for noun in nouns.split()}
NEGATING_PREFIXES = EN.negating_prefixes + ZH.negating_prefixes


def qualifies(key: str, before: str = "") -> bool:
    """`before` is the word before it: 能不能 asks, and denies nothing."""
    if key.startswith(NEGATING_PREFIXES):
        return len(key) < 2 or not before.endswith(key[1])
    return key in QUALIFIERS
