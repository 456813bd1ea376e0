"""The shape of one language's words for recognition, and all languages' words together."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class TalkWords:
    """Word lists are separated by spaces; patterns ignore case."""

    function_words: str
    """They say nothing of what a clause is about."""
    disposable: str
    """The tersest form of a clause reads the same without them."""
    openers: str
    """Disposable too, at the start of a clause."""
    around_values: str
    """Disposable too, in a clause whose values say what it is about."""
    abbreviations: str
    """Their full stop ends no sentence."""
    qualifiers: str
    """Negations, limits and conditions: a clause that loses one says something else."""
    negating_prefixes: tuple[str, ...]
    links: str
    """They tell what the value after them is for."""
    modifiers: str
    """Before an attribute, they make it another one."""
    origins: str
    destinations: str
    """Words before a value that set it at one end of a journey or of a span of time."""
    before_dates: str
    joiners: str
    """They stand between the members of a list."""
    ordinals: tuple[str, ...]
    """Patterns for choosing the first, second, third and last of several offers."""
    date: str
    time: str
    money: str
    number: str
    rule_cue: str
    plain_rule: str
    """Wordings that make a clause a rule, whatever the tagger thinks."""
    withdrawal: str
    outgoing: str
    """Ends the words before a value that is being replaced."""
    incoming: str
    """Ends the words before the value that replaces it."""
    plain_change: str
    statement: str
    """Its group is the word that something is said of."""
    promise: str
    pending: str
    """Like a promise, it shows that a thing has not happened."""
    either: str
    turning: str
    """The user may be going back on something that they said."""
    lifting: str
    """Those of its wordings that plainly end a rule or a state."""
    no_limit: str
    courtesy: str
    yet: str
    reservation: str
    """A yes that holds something back."""
    nod: str
    """A whole message that only shows that the user is listening."""
    arranging: str
    noting: str
    cancelling: str
    """Three acts that a report may tell of without the thing itself having been done."""
    consent: str
    hedge: str
    """What is said with it is not yet, or no longer, meant."""
    negation: str
    refusal: str
    """In a reply: what the user had in mind cannot or should not be done."""
    question: str
    """Makes a clause a question without a question mark."""
    always: str
    """Wordings of a rule that the tagger must all but rule out to overrule."""
    conditions: str
    unreal: str
    """Before a value: it is only supposed, or the change to it is forbidden."""
    failure: str
    copula: str
    aspects: str
    """After a word that can be a copula, they make it an act."""
    owners: str
    change_cue: str
    addition_cue: str
    goes_on: str
    """Opens a clause that adds to the last."""
    about_self: str
    reference: str
    """Its group, if it matches one, is the noun after a demonstrative."""
    one_at_a_time: dict[str, str]
    """What a user has only one of, and the words that end before its value without naming it."""
    type_nouns: dict[str, str]
    """For each type of value, the nouns that point to one."""


def words_of(*lists: str) -> frozenset[str]:
    return frozenset(" ".join(lists).split())


def pattern_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns), re.IGNORECASE)
