"""English words by which tool calls, their results and an agent's remarks are read, and those written about them."""

LABELS = {
    "ok": "ok",
    "empty": "empty",
    "unanswered": "no result",
    "exit": "exit {}",
    "more": "+{} more",
    "read": "read",
    "changed": "changed",
    "written": "written",
    "removed": "removed",
    "restored": "restored",
    "by": "{verb} by {tool}",
    "mentions": "mentions ",
    "left_out": "{} other steps not shown",
}

# Words in a tool's name, or in the argument that picks its operation.
READING = "cat load open read show view"
WRITING = "create save write"
CHANGING = "append edit insert modify patch replace update"
REMOVING = "delete remove rm unlink"
ACTING = (
    "add apply approve assign book buy cancel change charge close commit confirm deploy disable enable exchange "
    "issue merge move pay place post publish put refund reject rename reschedule reserve reset return schedule "
    "send set submit transfer upload"
)
LOOKING = "check describe fetch find get list lookup query retrieve search"

# The last word of a field's name.
ID_KEYS = "arn guid id sku uid uuid"
NUMBER_KEYS = "code no number ref reference"
NAME_KEYS = "name subject title"
STATUS_KEYS = "state status"
ERROR_KEYS = "err error errors exception"
MESSAGE_KEYS = "detail errmsg message msg reason"
SUCCESS_KEYS = "ok succeeded success successful"

GOOD_STATUS = "ok succeeded success successful"
BAD_STATUS = "declined denied error errored fail failed failure forbidden rejected timeout unauthorized"

ERROR_STEMS = ("error", "exception", "fail", "fatal", "panic", "traceback", "denied", "critical", "timed out")
"""Plain words that find the likely lines in a huge text."""
ERROR_LINE = (
    r"\b(?:errors?|exception|fail(?:ed|ure|ures)?|fatal|panic(?:ked)?|critical|denied|refused|timed out|not found"
    r"|no such|segmentation fault)\b"
)
NO_ERROR = r"\b(?:0|no|without|zero) (?:errors?|fail\w*)|\b(?:errors?|fail\w*)[=:] ?(?:0|none|null|false)\b"
FAILURE_OPENING = (
    r"(?:(?:an? |tool |api |http |sql |internal |server |unexpected |validation ){0,3}(?:error|exception)"
    r"(?: ?[:(\[!-]|\.?$| (?:occurred|executing|calling|while|in|code|\d))"
    r"|fatal\b|failed\b|failure:|(?:\w+ ){1,3}(?:failed|timed out|not found|(?:was |is )?(?:denied|declined|rejected))"
    r"(?:[:.,!]|$| (?:with|after|to|because|by|for|in)\b)|(?:could not|couldn't|cannot|can't|unable to|invalid) "
    r"|no such |unauthori[sz]ed\b|forbidden\b|the user (?:doesn't want|rejected|denied|declined))"
)
TALLY = r"\b\d+ (?:passed|failed|passing|failing|errors?|rows?)\b|^ran \d+ tests?|^(?:ok|passed|failed)\b(?: \(|$)"
PASSED_TEST = r"(?-i: PASSED| \.\.\. ok)(?: \[ ?\d+%\])?$|^--- PASS: |^[✓✔] "
FAILED_TALLY = r"\b[1-9]\d* (?:failed|failing)\b|^failed \((?:errors|failures)="

CONCLUSION = (
    r"\b(?:because|bug|caus(?:e|es|ed)|confirm(?:s|ed)|culprit|due to|fail(?:s|ed)|fixed|found|instead|means"
    r"|missing|must|never|pass(?:es|ed)|reproduced?|so the|the (?:fix|issue|problem|reason)|therefore|turns out|works"
    r"|wrong|(?:does|did|is|was)(?: not|n't))\b"
)
PLAN = r"\b(?:let me|let's|i(?:'ll| will| need to| should| am going to| want to)|next,|wait|maybe|perhaps)(?!\w)"
