"""English words for recognition."""

from turnfold.languages.talk import TalkWords

_MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    "|nov(?:ember)?|dec(?:ember)?"
)
_NUMBER = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    "|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|(?:a )?dozen|half"
)

WORDS = TalkWords(
    function_words="""
        a an the and or but so of to in on at for with by from as is am are was were be been being it its it's this
        never always use forget scrap rule
        that that's these those i i'm i'd i'll i've me my mine we we're we'll us our you you're your he him his she her
        they them their do does did have has had will would can could shall should may might must just really very also
        too please thanks thank there here what when where which who how why about if then than some any all one ok okay
        yes yeah no not don't oh well sure like want need get got make let let's actually instead now sorry wait change
        changed update updated switch go up out into help look looking find new back stop using
    """,
    disposable="""
        a an the been i'm i'd i've please just really very also some your well
    """,
    openers="""
        i is am are it it's that that's there me you you're would like want need can could which and so have
        do to help look looking for find search see what how about confirm we will i'll let's ok okay yes then but
    """,
    around_values="good nice located called named will be find is are i it it's that me you would like want can which",
    abbreviations="Dr Mr Mrs Ms Prof St Mt vs approx",
    qualifiers="""
        not no never none nothing neither nor without cannot can't don't doesn't didn't won't wouldn't isn't aren't
        wasn't weren't haven't hasn't couldn't shouldn't mustn't dont cant wont unable if unless except only until under
        used over least most max maximum minimum before after within
    """,
    negating_prefixes=(),
    links="from to in at on for by with per",
    modifiers="highest lowest maximum minimum average total arrival departure return start end original remaining",
    origins="from since leaving",
    destinations="to until till",
    before_dates="the this next last",
    joiners=", and or /",
    ordinals=(r"\b(?:first|former|1st)\b", r"\b(?:second|2nd)\b", r"\b(?:third|3rd)\b", r"\b(?:last|latter)\b"),
    date=(
        rf"\b(?:{_MONTH}|(?:mon|tues|wednes|thurs|fri|satur|sun)days?|mon|tue|wed|thu|fri|today|tomorrow|yesterday"
        r"|(?:next|this|last) (?:week|month|year|weekend)|\d{1,2}(?:st|nd|rd|th)$|\d{4}-\d\d-\d\d|\d{1,2}/\d{1,2})\b"
    ),
    time=r"\d:\d\d|\d ?[ap]\.?m\b|\b(?:o.?clock|noon|midnight|morning|afternoon|evening|tonight|night|half past)\b",
    money=r"[$£€]|\b(?:dollars?|bucks|pounds|quid|euros?|usd|eur|gbp|grand)\b",
    number=rf"\d[\d.,]*k?|\b(?:{_NUMBER})\b",
    rule_cue=(
        r"\b(?:never|always|must|mustn't|don'?t|do not|from now on|going forward|at most|at least|no more than"
        r"|only|avoid|under no|not allowed|no longer|make sure|every time|whenever|exceed|allergic|can'?t|cannot|limit"
        r"|maximum|max|stop|without|has to|have to|needs to|nothing|no)\b"
    ),
    plain_rule=(
        r"^\W*(?:(?:and|but|also|please|pls|just|oh|important|remember|note|rule|you(?: should| must| may)?)\W+){0,3}"
        r"(?:never|always|do not|don'?t|avoid)\b(?!\W*$)"
        r"(?! (?:mind|worry|know|think|care|bother|remember|see|get it|have|need|want|like|a|happy|\w+ed"
        r"|been|heard|done|had|seen|thought|knew|gone|good|great|fun|nice|here|give up|forget|hesitate)\b)"
        r"|\b(?:from now on|going forward|under no circumstances|must not|mustn't|must never|must always|not allowed"
        r"|(?:not|can't|cannot) exceed|no more than|hard limit|(?:i'm|am|is|'s) (?:\w+ )?allergic to)\b"
    ),
    withdrawal=r"^\W*(?:\w+ )?(?:forget|scrap|disregard|never mind) (?:about |the |that|it\b|what|my )"
    r"|no longer applies|\bhold off\b|\byou can stop\b|\b(?:no|don'?t) need to\b.{0,40}\bany ?more",
    outgoing=r"\b(?:from|not|instead of|rather than|replace|swap)(?: the| an?| on| at)?$",
    incoming=r"\b(?:make (?:it|that)|i meant|go back to"
    r"|(?:change|update|switch|move)d? (?:\w+ ){0,4}to)(?: the| an?)?$",
    plain_change=(
        r"\b(?:chang|updat|switch|mov|swap|correct|replac|reschedul|bump|rais|lower|renam|cancel)(?:e|es|ed|ion|led)?\b"
        r"|\b(?:instead|actually|scratch|make (?:it|that)|meant|wrong|mistake|typo|rather|after all|no longer)\b"
        r"|(?:^|[.!?] )(?:no|not|wait|sorry)\b|\b(?:now|these days)\W*$"
    ),
    statement=r"\b(?:my|our|the) (?:\w+ )?(\w{3,30}) (?:is|are|should be)\b|\bi (?:now )?(live|work|prefer)\b",
    promise=r"\b(?:will|shall|going to|about to)\b|'ll\b",
    pending=r"\b(?:needs?|must|due|still|should|can|could|would|recommend|suggest)\b",
    either=r"\b(?:or|either|alternatively)\b",
    turning=(
        r"\b(?:no longer|any ?more|after all|turns? out|changed my mind|used to|quit|stopped|started|gave up|given up"
        r"|passed away|died|broke up|divorced|sold|left|moved|retired|graduated|switched"
        r"|go(?:ing)? back to|from now on)\b"
        r"|\b(?:fine|ok|okay|allowed|welcome|can|may|free to)\b[^.!?]{0,40}\b(?:now|again)\b|\bfeel free\b"
        r"|\bgo ahead and\b|\bcan (?:now )?(?:spend|afford)\b"
        r"|\b(?:drop|lift|remove|cancel|ignore|forget|scrap|no)\b[^.!?]{0,30}\b(?:limit|rule|restriction|cap|ban)s?\b"
    ),
    lifting=r"\b(?:no longer|any ?more)\b|\b(?:fine|ok|okay|allowed|can|may|works?)\b.{0,40}\b(?:now|again)\W*$",
    no_limit=r"\bno (?:\w+ )?(?:limit|cap|restriction)\b|\bcan stop\b",
    courtesy=r"don'?t (?:worry|mention it)\W*$",
    yet=r"\byet\b",
    reservation=r"\bbut (?:please )?(?:do not|don'?t|not|wait|hold)\b"
    r"|\b(?:go on|carry on|continue|what else|what(?:'s| happens)? next)\W*$",
    nod=r"(?:ok(?:ay)?|right|i see|got it|noted|understood|thanks|thank you|\W)+",
    arranging=r"\b(?:book|reserv|schedul|appointment|request|appl(?:y|ied|ication)|fil(?:e|ed)\b|logg?\b|logged"
    r"|escalat|forward|regist|arrang|order(?:ed| an?| \d)|ticket|rais|report)",
    noting=r"\b(?:not(?:e|es|ed)|record(?:ed)?|check(?:ed)?|flag(?:ged)?|warn(?:ing)?|quot(?:e|ed)|draft(?:ed)?)\b",
    cancelling=r"\b(?:cancel|remov|delet|stop|block|void)",
    consent=r"\b(?:yes|yeah|yep|yup|aye|sure|ok(?:ay)?|fine|good|great|perfect|right|correct|please|agreed?|deal|do"
    r"|works?|take|book|go (?:ahead|with|for)|let's|confirm(?:ed)?)\b",
    hedge=r"\b(?:ask (?:my|him|her|them|if)|think (?:about|it)|check with|let's see|not sure|maybe|might|later"
    r"|after (?:we|i)|if (?:you get|we|i|it|he|she|they)|was going to|originally)\b",
    negation=r"\b(?:no|not|never|nothing|cannot|unable|dont|cant|wont)\b|n['’]t\b",
    refusal=r"^\W*no\W*$|\b(?:can(?:'?t|not)|shouldn't|should not|mustn't|not (?:until|recommend\w*|safe|possible)"
    r"|(?:please |i )(?:do not|don't|wouldn't)(?! (?:worry|hesitate|know|see|have)))\b",
    question=r"^(?:are|is|can|could|do|does|did|will|would|should) (?:you|i|we|he|she|they|there)\b",
    always=r"^\W*(?:always|never(?! (?:mind|done|been|had|seen|heard)\b))\b|\bfrom now on\b"
    r"|\bi(?:'m| am) (?!not)(?:\w+ )?allergic to\b",
    conditions="if unless",
    unreal=r"\b(?:if|unless)\b(?! (?:possible|you can|you could|so|not)\b)"
    r"|\b(?:do not|don'?t|never) (?:change|move|switch|make|update)\b",
    failure=r"\b(?:failed|unsuccessful|unable|(?:has|have)(?: not|n't)"
    r"|could ?n[o']t|was ?n[o']t able|did ?n[o']t go through)\b",
    copula="is are was = :",
    aspects="",
    owners="my our your his her their",
    change_cue=(
        r"\b(?:chang|updat|switch|mov|swap|correct|replac|reschedul|bump|rais|lower|renam)\w{0,4}\b"
        r"|\b(?:instead|actually|scratch|make (?:it|that)|meant|sorry|wrong|mistake|typo|rather|now|new|no|not|wait)\b"
    ),
    addition_cue=r"\b(?:also|too|another|as well|add|plus|other|second|extra|both)\b",
    goes_on=r"(?:oh )?(?:and|also|plus|then)\b",
    about_self=(
        r"\bmy (?!order|ticket|booking|reservation|case|refund|package|parcel|code|password|request)\w|\bcall me\b"
        r"|\bi(?:'m| am)(?! (?:(?!train|study|learn|liv|work|expect|mov)\w+ing"
        r"|not sure|interested|ready|done|here|sorry|good|fine)\b)"
        r"|\bi(?:'ve| have)? (?:live|work|prefer|love|like|hate|speak|study|own|use|drive|moved"
        r"|was born|usually|have a)\b"
    ),
    reference=r"\b(?:it|its|he|him|his|she|her|they|them|their|there|(?:this|that|these|those|the same)(?: (\w+))?)\b",
    one_at_a_time={
        "home": r"\b(?:i|we)(?:'ve|'m|'re| have| am| just| now| recently){0,2} (?:live in|based in|moved to)$",
        "employer": r"\bi(?: now| currently)? work (?:at|for)$",
    },
    type_nouns={"money": "price cost amount fee quote", "date": "date day", "time": "time slot", "phone": "number"},
)
