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
    "add apply approve archive assign buy cancel close confirm deploy disable enable escalate forward grant install "
    "invite merge move notify pay publish push put redirect register reject rename reply reschedule reserve reset "
    "resolve restart revoke rollback scale send set start stop submit subscribe terminate unsubscribe upload"
)
ACTING_OR_NOUN = "book change charge commit exchange issue place post refund return schedule transfer"
"""These name the deed only if no other word does: refund_order acts, and refund_status looks."""
LOOKING = "check describe fetch find get list lookup query retrieve search"
LOOKED_AT = "detail details history info policy status"
PLANS = "checklist plan todo todos"

# The last word of a field's name.
ID_KEYS = "arn guid id sku uid uuid"
NUMBER_KEYS = "code no number ref reference"
NAME_KEYS = "login name subject summary title username"
STATUS_KEYS = "state status"

# A field's whole name, in lower case and without underscores.
ERROR_KEYS = "err error errormessage errormsg errors exception fault"
MESSAGE_KEYS = "detail errmsg message msg reason"
CODE_KEYS = "code errcode errno errorcode ret statuscode"
DATA_KEYS = "data payload result"
TRACE_KEYS = "correlationid etag logid reqid spanid traceid"
SUCCESS_KEYS = "ok succeeded success successful"

PLAIN_SUCCESS = r"(?:(?:operation|request) )?(?:ok|succeeded|success|successful)[.!]?"
"""A message that says nothing else."""
SUCCESS = r"^(?:ok|done|saved)\b|(?<!not )\b(?:succeeded|success(?:ful|fully)?)\b"
REFUSAL = (
    r"(?:(?!ed[,;:]|\. |\b(?:and|now|that|who|which)\b).){0,80}\b(?:(?:cannot|can't|could not|couldn't) be|unable to"
    r"|not (?:allowed|permitted|eligible|found)|does not exist|insufficient|(?:did|was|were) not)\b"
    r"|(?:no (?!error|warning|issue|problem)|nothing )(?:\w+ ){0,2}(?:was|were) |false$"
)
"""In the first clause of a change's result."""
BAD_STATUS = "declined denied error errored fail failed failure fatal forbidden rejected timeout unauthorized"

ERROR_STEMS = ("error", "exception", "fail", "fatal", "panic", "traceback", "denied", "critical", "timed out")
"""Plain words that find the likely lines in a huge text."""
ERROR_LINE = (
    r"(?<!/)\b(?:errors?|exception|fail(?:ed|ure|ures)?|fatal|panic(?:ked)?|critical|denied|refused|timed out|not found"
    r"|no such|segmentation fault)\b(?![./][a-z])"
)
NO_ERROR = r"\b(?:0|no|without|zero) (?:errors?|fail\w*)|\b(?:errors?|fail\w*)[=:] ?(?:0|none|null|false)\b"
FAILURE_OPENING = (
    r"(?:(?:an? |tool |api |mcp |http |sql |internal |server |unexpected |validation ){0,3}(?:error|exception)"
    r"(?: ?[:(\[!-]|\.?$| (?:occurred|executing|calling|while|in|from|code|-?\d))"
    r"|fatal\b|failed\b|failure:|(?:\w+ ){1,3}"
    r"(?:failed|timed out|not found|does not exist|(?:was |is )?(?:denied|declined|rejected))"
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
