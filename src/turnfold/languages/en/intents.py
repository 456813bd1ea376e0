"""English words for the intent classifier's rules, and the column names of a labelled file."""

# What follows one of these is something that the speaker does not want.
REFUSALS = (
    "do not", "don't", "dont", "no need", "no longer", "never mind", "rather not", "not asking", "not looking",
    "not trying", "decided not", "didn't want", "did not want", "didn't mean",
    "did not mean", "didn't ask", "did not ask",
)  # fmt: skip
# "Never cancel" is an order; "never arrived" is a complaint.
REFUSAL_PATTERN = r"(?:^|(?<=[,.;!?] )|(?<=please ))never(?= (?!\w+ed\b|got\b|came\b|had\b))"
# These refuse what follows, and ask for what came before.
CONTRASTS = ("instead of", "rather than")
# "I don't know how to cancel" refuses nothing.
NOT_REFUSED = (
    "know", "understand", "see", "think", "remember", "recall", "recognize", "recognise", "have", "get", "forget",
    "believe", "seem", "work", "works", "working", "mind", "you", "i",
)  # fmt: skip
# Between a refusal and the thing refused.
FILLERS = (
    "want", "wanna", "need", "wish", "like", "plan", "intend", "to", "you to", "for", "about", "really", "actually",
    "ever", "even", "a", "an", "the", "my", "this", "that", "any", "please",
)  # fmt: skip
CLAUSE_OPENERS = ("but", "and", "just", "because", "so", "only")

PAST = (
    "yesterday", "ago", "earlier", "previous", "previously", "already", "last time", "last night", "last week",
    "last month", "last year", "the other day",
)  # fmt: skip
FUTURE = ("tomorrow", "tonight", "upcoming", "later", "soon", "next", "in future", "in the future")
REFERENCES = ("it", "that", "this", "them", "those", "these", "the same", "the other one")

TEXT_COLUMNS = ("text", "utterance", "sentence", "query", "message", "question", "example", "phrase", "input")
LABEL_COLUMNS = ("label", "intent", "category", "class", "tag")
