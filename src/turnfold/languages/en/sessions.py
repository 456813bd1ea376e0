"""English words by which a user goes back on what they said in an earlier session."""

TURNING = (
    r"\b(?:no longer|any ?more|after all|turns? out|changed my mind|used to|quit|stopped|started|gave up|given up"
    r"|passed away|died|broke up|divorced|sold|left|moved|retired|graduated|switched|go(?:ing)? back to|from now on)\b"
    r"|\b(?:fine|ok|okay|allowed|welcome|can|may|free to)\b[^.!?]{0,40}\b(?:now|again)\b|\bfeel free\b"
    r"|\bgo ahead and\b|\bcan (?:now )?(?:spend|afford)\b"
    r"|\b(?:drop|lift|remove|cancel|ignore|forget|scrap|no)\b[^.!?]{0,30}\b(?:limit|rule|restriction|cap|ban)s?\b"
)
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
