"""English words and phrases that search and recall go by. Phrases are regular expressions over lower-case text."""

STOP_WORDS = """
a about above after again against ago all almost along already also although always am among an and another any
anybody anyone anything are aren around as at be because been before being below between both but by can cannot could
couldn d did didn do does doesn doing don done down during each either else even ever every few for from further get
gets getting got gotten had hadn has hasn have haven having he hello her here hers herself hey hi him himself his how
however i if in into is isn it its itself just let ll m many may me might mine more most much must my myself neither no
nor not now of off oh ok okay on once only onto or other others our ours ourselves out over please quite rather re
really s same shall she should shouldn since so some somebody someone something such sure t than thank thanks that the
their theirs them themselves then there these they this those though through to too toward towards under until up upon
us ve very was wasn we well were weren what whatever when where whether which while who whom whose why will with within
without would wouldn wow yeah yep yes yet you your yours yourself
"""

IRREGULAR = """
ate:eat eaten:eat became:become began:begin begun:begin blew:blow bought:buy broke:break broken:break
brought:bring built:build came:come caught:catch children:child chose:choose chosen:choose dealt:deal drank:drink
drawn:draw drew:draw driven:drive drove:drive dug:dig fallen:fall fed:feed feet:foot fell:fall felt:feel flew:fly
flown:fly forgot:forget forgotten:forget fought:fight found:find froze:freeze gave:give given:give goes:go gone:go
grew:grow grown:grow heard:hear held:hold hid:hide hung:hang kept:keep knew:know known:know learnt:learn led:lead
lent:lend lost:lose made:make meant:mean men:man met:meet mice:mouse paid:pay ran:run rang:ring ridden:ride rode:ride
said:say sang:sing sat:sit saw:see seen:see sent:send shot:shoot shown:show slept:sleep sold:sell spent:spend
spoke:speak spoken:speak stole:steal stolen:steal stood:stand sung:sing swam:swim taken:take taught:teach teeth:tooth
thought:think threw:throw told:tell took:take understood:understand went:go wives:wife woke:wake women:woman won:win
wore:wear worn:wear written:write wrote:write favourite:favorite colour:color mum:mother mom:mother dad:father
"""

FRAME_WORDS = """
remind remember recall forget mention say tell talk discuss ask know think wonder kind type sort thing earlier previous
previously last time chat conversation back exactly specific likely want need give show go make take use like recently
describe according total one way look check help question actually anyway sorry call recommend recommendation suggest
suggestion idea tip advice happen currently earliest latest altogether
"""
"""They frame a question more than they say what it is about."""

SELF_WORDS = "i my me mine we our"
FIRST_PERSON = {"'s": "my", "": "I"}
"""What stands in for a name, by the ending that follows it."""
OTHER_WORDS = "you your yours"
POINTING_WORDS = "it that this they them he she there those these"
TIME_WORDS = """
yesterday today tonight tomorrow ago last next recently just week weeks weekend month months year years since monday
tuesday wednesday thursday friday saturday sunday january february march april june july august september october
november december
"""
NUMBER_WORDS = "two three four five six seven eight nine ten eleven twelve twenty thirty hundred dozen twice half"
PAST_WORDS = "was were had got been did went bought took made saw met found came gave won ran began"
COURTESY_WORDS = "thanks thank wow great awesome glad congrats congratulations sorry hey hi hello bye sounds cool nice"

OPENERS = r"(?:by the way|anyway|oh|wow|well|hey|also|btw|haha|hmm|um)[,!] +"
"""They can be left off the front of a quoted sentence."""

_TOLD = r"(?:said|told|mentioned|discussed|talked|recommended|suggested|gave|sent|showed|listed|wrote|agreed|decided)"
REFERS_BACK = (
    r"\b(?:remind me (?:of|what|wh\w+|how|about|again|if)|you (?:still |happen to )?(?:remember|recall)\b"
    r"|i (?:forgot|forget|can't remember|don't remember|can't recall)|last time|the other day"
    r"|(?:previous|earlier|last|past) (?:chat|conversation|discussion|session|message|answer)s?"
    rf"|(?:we|i|you)(?:'ve| have| had)? {_TOLD}\b[^.?!]{{0,50}}\b(?:earlier|before|previously|ago|last|yesterday)"
    r"|from (?:earlier|before|yesterday|last \w+)|(?:what|who|where|when|which)\b[^.?!]{0,60} again\?)"
)
QUOTES_BACK = (
    rf"\b(?:(?:we|you)(?:'ve| have| had)? {_TOLD}|i (?:said|told you|mentioned|gave you|sent you|remember|recall))\b"
)
ASKS = (
    r"^(?:(?:and|so|but|ok|okay|hey|also|in|on|at|for|to|with|from|by|since|during|around),? ){0,2}"
    r"(?:what|when|where|which|who|whose|whom|why|how|did|do (?:i|we|you)|does|is|are|was|were|have (?:i|we|you)|has)\b"
)
ASKS_PAST = r"\b(?:did|didn't|was|were|had|have (?:i|we)|(?:i|we)'ve|used to|so far|ago)\b"
ASKS_OWN = (
    r"\b(?:my|our|(?:do|am|will) i|(?:do|are) we|i (?:(?!need\b)[a-z]{2,}ed|bought|took|made|went|got|met|saw))\b"
)
ASKS_OWN_PAST = (
    r"\b(?:(?:did|have|had) (?:i|we)|(?:was|were) (?:i|we|my|our)|(?:what|when|where|who)(?:'s| is) my"
    r"|did you (?:say|tell|mention|recommend|suggest|propose|give|send|find))\b"
)
ASKS_ADVICE = (
    r"\b(?:should|(?:can|could|would|will) you (?!(?:please )?(?:tell|remind))|(?:can|could) (?:i|we)|how (?:do i|to)"
    r"|recommend(?:ations?)?|suggest(?:ions?)?|tips?|advice|ideas?|what are some|are there any|do you (?:think|have)"
    r"|best|good|better|would|could|might|(?:what|how) about|tell me more|have you got)\b"
)
REQUESTS = r"^(?:please |now |ok,? )*(?:remind|tell|show|give|send|resend|find|list|look up|bring up|pull up|open)\b"
FOLLOWS_UP = r"\b(?:they|them|these|those|that's|(?<!would )(?<!is )it\b(?! (?:would|is|was)\b))\b"
RECAP = (
    r"\b(?:recap|summar(?:y|i[sz]e)|sum (?:it |this |things )?up|catch me up|where (?:are|were) we|hand ?over"
    r"|(?:everything|all(?: the details| of it)?|what) (?:that )?(?:we|i)(?:'ve| have)? "
    r"(?:\w+ed|said|got)(?: on| about)?(?: so far|[.?!]|$))"
)
RECAP_WORDS = """
recap summary summarize summarise sum catch handover hand everything detail brief briefly quick quickly short current
status final main key point whole entire today colleague confirm list stand cover
"""
"""With a request for a recap, these add no subject to it."""
VAGUE_WORDS = """
next step continue proceed plan left remain progress update news far agree settle decide arrange right good fine
great nice cool done finish ready mean wrong true still start end set
"""
"""A message with no other words is about the conversation as a whole."""
ASKS_ASSISTANT = rf"\b(?:you(?:'ve| have| had)? (?:{_TOLD}|\w{{3,}}ed)|did you|your (?:answer|list|suggestion|advice))"
ASKS_WHEN = r"\b(?:when|how long|(?:what|which) (?:day|date|month|year|time)|how many (?:day|week|month|year)s|first)\b"
ASKS_AMOUNT = r"\b(?:how (?:many|much|long|old|often|far|tall|big)|number|total|price|cost|amount)\b"
ASKS_NAME = r"\b(?:who|where|which|names?|called|titles?)\b"

MONTHS = "january february march april may june july august september october november december"
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
COUNTS = "a:1 an:1 one:1 two:2 couple:2 three:3 few:3 four:4 five:5 six:6 seven:7 eight:8 nine:9 ten:10"
UNIT_DAYS = {"day": 1, "week": 7, "weekend": 7, "month": 30, "year": 365}
DAYS_BACK = {"yesterday": 1, "last night": 1, "this morning": 0, "earlier today": 0}

_MONTH = rf"(?P<month>{MONTHS.replace(' ', '|')}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)\b"
DATES = (
    rf"\b{_DAY}(?: of)? {_MONTH}(?:,? ?{_YEAR})?",
    rf"\b{_MONTH} {_DAY}(?:,? ?{_YEAR})?",
    rf"\b{_MONTH}(?:,| of)? {_YEAR}",
    rf"\b(?:in|of|during|last|since|and|early|late|mid)[ -]{_MONTH}",
    rf"\b(?:in|of|during|summer|winter|spring|autumn|fall) {_YEAR}",
    r"\b(?P<count>\d{1,3}|[a-z]{1,6})(?: of)? (?P<unit>day|week|month|year)s? ago\b",
    r"\b(?:last|past) (?P<unit>weekend|week|month|year)\b",
    rf"\b(?:last|on) (?P<weekday>{WEEKDAYS.replace(' ', '|')})\b",
    rf"\b(?P<named>{'|'.join(DAYS_BACK)})\b",
)
"""Most exact first."""
