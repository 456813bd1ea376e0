"""English words by which a user goes back on what they said in an earlier session."""

ONE_AT_A_TIME = {
    "home": r"\b(?:live|living|based) in\b|\b(?:moved|relocated) to\b",
    "employer": r"\bwork(?:ing)? (?:at|for)\b|\b(?:new|lost my|quit my) job\b|\bi(?:'ve)? joined\b",
    "name": r"\bmy name\b|\b(?:call me|go by) (?-i:[A-Z])",
    "language": r"\b(?:in|to|use) (?:english|chinese|french|german|spanish|japanese)\b",
    "diet": r"\b(?:vegan|vegetarian|meat)\b",
    "budget": r"\b(?:budget|spend|afford)\b",
}
"""Subjects on which a later remark may overturn an earlier one with no word in common."""
LATER = "{statement} (said later: {words})"
ELSEWHERE = "After turn {turn}, the user said in another conversation: {words}"
